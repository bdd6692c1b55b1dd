import type { Node, Source } from '../spec/tree.ts';

/** Puts `text` in place of `source.text.slice(start, end)`. */
export interface Edit {
  source: Source;
  start: number;
  end: number;
  text: string;
}

export type Span = Omit<Edit, 'text'>;

const MARKER = /\\\* goes on at line (\d+)$/;

export function replace({ range: { source, start, end } }: Node, text: string): Edit {
  return { source, start, end, text };
}

export function wrap({ range: { source, start, end } }: Node, before: string, after: string): Edit[] {
  return [
    { source, start, end: start, text: before },
    { source, start: end, end, text: after },
  ];
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.source.module === inner.source.module && outer.start <= inner.start && inner.end <= outer.end;
}

/**
 * Starts a new line at the column of `offset`. Bulleted lists depend on columns, so what follows an edit must not
 * move sideways. The comment lets `originalLine` undo the move downwards.
 */
export function resumeAt({ text }: Source, offset: number): string {
  const lines = text.slice(0, offset).split('\n');
  return ` \\* goes on at line ${lines.length}\n${lines.at(-1)?.replace(/[^\t]/g, ' ')}`;
}

/** The text of a span with the edits that lie in it. An edit inside another is left out. */
export function applyEdits(span: Span, edits: Edit[], resume = resumeAt): string {
  const { source } = span;
  // Of those that start together, insertions come first, and then the outermost.
  const reach = ({ start, end }: Edit) => (start === end ? source.text.length + 1 : end);
  const inOrder = edits.filter((edit) => contains(span, edit)).sort((a, b) => a.start - b.start || reach(b) - reach(a));
  let text = '';
  let offset = span.start;
  for (const edit of inOrder) {
    if (edit.start < offset) continue;
    text += source.text.slice(offset, edit.start) + edit.text + resume(source, edit.end);
    offset = edit.end;
  }
  return text + source.text.slice(offset, span.end);
}

/** The line of the user's module that a line of its edited text came from. */
export function originalLine(edited: string, line: number): number {
  const above = edited.split('\n', line - 1);
  const marker = above.findLastIndex((text) => MARKER.test(text));
  return marker < 0 ? line : Number(MARKER.exec(above[marker] ?? '')?.[1]) + line - marker - 2;
}
