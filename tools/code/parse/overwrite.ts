/** Text to stand in a range of UTF-16 indexes. Spaces fill what it leaves. */
export interface Overwrite {
  start: number;
  end: number;
  by?: string;
}

/** No index and no line moves, so a tree of the result fits `text`. Of ranges that overlap, the first counts. */
export function overwritten(text: string, overwrites: readonly Overwrite[]): string {
  let [result, done] = ['', 0];
  for (const { start, end, by = '' } of overwrites.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    let used = 0;
    result += text.slice(done, start) + text.slice(start, end).replace(/[^\r\n]/g, () => by[used++] ?? ' ');
    done = end;
  }
  return result + text.slice(done);
}
