import { positionAt } from '../lexical.ts';
import type { Route } from '../routes.ts';
import { contains, type Node, type Source, type Span } from '../tree.ts';

/** Puts `text` in place of a span, or `before` and `after` around it. */
export interface Edit extends Span {
  text?: string;
  before?: string;
  after?: string;
}

/** A comment that says where the next line of an edited text comes from. */
const ORIGIN = /\\\* tlafit: (?:(\w+) (\d+)|added)$/;

/** What follows this is not the user's text. */
export const ADDED = ' \\* tlafit: added\n';

export const replace = ({ range }: Node, text: string): Edit => ({ ...range, text });
export const wrap = ({ range }: Node, before: string, after: string): Edit => ({ ...range, before, after });
export const insert = (source: Source, at: number, before: string): Edit => ({ source, start: at, end: at, before });

/** Whether the edits leave nothing of a node. */
export function isReplaced({ range }: Node, edits: Edit[]): boolean {
  return edits.some((edit) => edit.text !== undefined && contains(edit, range));
}

/** The edits that leave the next-state relation with these routes alone, under their own quantifiers and guards. */
export function isolate(routes: Route[]): Edit[] {
  const choices = routes.flatMap((route) => route.choices);
  const rivals = new Set(choices.flatMap(({ among }) => among));
  for (const { taken } of choices) rivals.delete(taken);
  return [...rivals].map((rival) => replace(rival, 'FALSE'));
}

/** Starts a new line at the column of `offset`. Bulleted lists depend on columns, so no edit may move text sideways. */
export function resumeAt(source: Source, offset: number): string {
  const { line, column } = positionAt(source, offset);
  return ` \\* tlafit: ${source.module} ${line}\n${' '.repeat(column - 1)}`;
}

/** The text of a span with the edits that lie in it. Of two edits of the same text, the first is the outer one. */
export function applyEdits(span: Span, edits: Edit[], resume = resumeAt): string {
  const { source } = span;
  const pending = edits.filter((edit) => contains(span, edit)).sort((a, b) => a.start - b.start || b.end - a.end);
  const edited = ({ start, end }: Span): string => {
    let text = '';
    let offset = start;
    for (let edit = pending[0]; edit && edit.end <= end; edit = pending[0]) {
      pending.shift();
      const inside = edited(edit);
      text += source.text.slice(offset, edit.start) + (edit.before ? edit.before + resume(source, edit.start) : '');
      text += (edit.text ?? inside) + (edit.after ?? '') + resume(source, edit.end);
      offset = edit.end;
    }
    return text + source.text.slice(offset, end);
  };
  return edited(span);
}

/** The user's line that a line of an edited module came from, if it came from one. */
export function originOf({ module, text }: Source, line: number): { module: string; line: number } | undefined {
  const above = text.split('\n', line - 1);
  const index = above.findLastIndex((each) => ORIGIN.test(each));
  if (index < 0) return { module, line };
  const [, from, first] = ORIGIN.exec(above[index] ?? '') ?? [];
  return from ? { module: from, line: Number(first) + line - index - 2 } : undefined;
}
