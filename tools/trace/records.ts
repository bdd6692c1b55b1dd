import { InputError } from '../base/errors.ts';
import { MEBIBYTE } from '../base/machine.ts';

const MAX_EVENT_MEBIBYTES = 1;
const MAX_NESTING = 64;
const MAX_EVENT_LENGTH = MAX_EVENT_MEBIBYTES * MEBIBYTE;

/** The text of one event. `cut` marks one that the end of the file interrupted. */
export interface EventText {
  line: number;
  text: string;
  cut: boolean;
}

/** Where the object or array that opens at `start` ends, or nothing if it is still open at the end of the text. */
function endOfValue(text: string, start: number, place: string): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    if (at - start > MAX_EVENT_LENGTH) throw tooLong(place);
    const character = text[at];
    if (quoted) {
      if (character === '\\') at++;
      else if (character === '"') quoted = false;
    } else if (character === '"') quoted = true;
    else if (character === '{' || character === '[') {
      if (++depth > MAX_NESTING)
        throw new InputError(`${place}: nested deeper than the limit of ${MAX_NESTING} levels`);
    } else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}

function tooLong(place: string): InputError {
  return new InputError(
    `${place}: the event is over the limit of ${MAX_EVENT_MEBIBYTES} MiB. Record what changed, not a whole log or queue.`,
  );
}

/**
 * Where the JSON begins, past any log prefix. Only the first opening is ever tried: a later one could be a whole
 * object inside a damaged line.
 */
function startOfJson(line: string): number {
  return line.search(/^\s*\{\s*\}\s*$|^\s*\[\s*["[{].*\]\s*$|\{\s*"/);
}

function* lines(content: string, file: string): Generator<EventText> {
  const last = content.trimEnd().length;
  let line = 1;
  for (let from = 0; from < last; line++) {
    const newline = content.indexOf('\n', from);
    const to = newline < 0 ? content.length : newline;
    const whole = content.slice(from, to).trim();
    from = to + 1;
    if (whole === '') continue;
    const place = `${file}:${line}`;
    if (whole.length > MAX_EVENT_LENGTH) throw tooLong(place);
    const start = startOfJson(whole);
    const text = whole.slice(Math.max(start, 0));
    const open = start < 0 ? newline < 0 || text === '{' : endOfValue(text, 0, place) === undefined;
    yield { line, text, cut: open && to >= last };
  }
}

/** The items of one JSON array, or indented objects that follow one another. */
function* values(content: string, file: string): Generator<EventText> {
  const first = content.search(/\S/);
  const inArray = content[first] === '[';
  const between = /[\s,]*/y;
  let counted = 0;
  let line = 1;
  for (let at = inArray ? first + 1 : first; ; ) {
    between.lastIndex = at;
    at += between.exec(content)?.[0].length ?? 0;
    for (; counted < at; counted++) if (content[counted] === '\n') line++;
    if (inArray && at === content.length) yield { line, text: '', cut: true };
    if (at === content.length || (inArray && /^\]\s*$/.test(content.slice(at)))) return;
    if (content[at] !== '{') {
      const found = JSON.stringify(content.slice(at, at + 20));
      throw new InputError(`${file}:${line}: expected an event, as a JSON object, but found ${found}`);
    }
    const end = endOfValue(content, at, `${file}:${line}`);
    yield { line, text: content.slice(at, end), cut: end === undefined };
    if (end === undefined) return;
    at = end;
  }
}

/** Splits a trace into the texts of its events, without parsing them. */
export function eventTexts(content: string, file: string): Iterable<EventText> {
  const text = content.replace(/\r\n?/g, '\n');
  return /^\s*(\[\s*(\{|\]\s*$)|\{ *\n)/.test(text) ? values(text, file) : lines(text, file);
}
