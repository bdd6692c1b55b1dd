import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import { closest, distance } from 'fastest-levenshtein';

/** A sentence that offers the likeliest of `names` for a misspelt one, with a leading space, or nothing. */
export function didYouMean(name: string, names: readonly string[]): string {
  if (names.length === 0) return '';
  const best = closest(name, names);
  return distance(name.toLowerCase(), best.toLowerCase()) <= Math.max(2, name.length / 3)
    ? ` Did you mean ${best}?`
    : '';
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`;
}

export function percent(share: number): string {
  // Rounding down keeps 99.9% from reading as a perfect score.
  return `${Math.floor(share * 100 + 1e-9)}%`;
}

/** Keeps the start and the end of a long text, and says how much was left out between them. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.floor(maxLength / 2);
  return `${text.slice(0, half)} [... ${text.length - 2 * half} characters left out ...] ${text.slice(-half)}`;
}

/** The first few items, and how many more there are. */
export function listed(items: readonly string[], most: number, separator = ', '): string {
  const more = items.length > most ? `${separator.replace(',', '')}and ${items.length - most} more` : '';
  return items.slice(0, most).join(separator) + more;
}

/** A piece of text, or the value of the condition that leaves it out. */
type Piece = string | false | 0 | null | undefined;

export const inLines = (...pieces: Piece[]) => pieces.filter(Boolean).join('\n');
export const inParagraphs = (...pieces: Piece[]) => pieces.filter(Boolean).join('\n\n');

/** The text on one line, with one space between its words. */
export function singleSpaced(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

/** Indents each line that is not empty. */
export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** A cautious estimate for code and prose, used where no tokenizer is at hand. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 3.5);
}

/** Lays out rows in columns. The first row is the header. */
export function columns(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map(String));
  const padded = (cell: string, column: number) =>
    cell.padEnd(Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

/** Quotes a word for a POSIX shell, where it needs it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The fence is longer than any in the text, so that a repository's words cannot pass for part of a prompt. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Bytes that are not UTF-8 are spelt in hexadecimal, since replacing them would make different texts equal. */
export function textOfBytes(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : `0x${bytes.toString('hex')}`;
}

/** A program's output without a terminal's escapes, and without the characters that no page, prompt or XML can hold. */
export const plainText = (text: string) =>
  stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}|[\uFFFE\uFFFF]/gu, '');
