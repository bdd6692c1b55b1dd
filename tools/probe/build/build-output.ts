/** Reads what builds and drivers print. */
import { posix } from 'node:path';
import { clip, plainText } from '../../base/text.ts';
import type { Instrumentation } from '../instrument/instrument.ts';
import { OWNED } from '../languages/emits.ts';
import type { ProbeProblem } from '../trace-schema.ts';

const MAX_PROBLEMS = 20;
const MAX_LINE_LENGTH = 300;
const MAX_LINES = 40;
const LINES_AFTER_SIGN = 3;
const TAIL_LINES = 8;
/** Kept even if they are chatter, since they show where a process stopped. */
const LAST_LINES = 3;
const TROUBLE = /error|exception|panic|fatal|fail|cannot|not found|undefined|denied|assert|DATA RACE/i;
const CHATTER =
  /^\[WARNING\]|^.{0,80}\b(INFO|DEBUG|TRACE)\b|^\[ERROR\]\s*($|To see the full|Re-run Maven|For more information|\[Help \d|-> \[Help|After correcting| mvn <args>)|^(go: )?[Dd]ownload(ing|ed) /;
/** `file:line:column: text` from most compilers, `file:[line,column] text` from Maven, `--> file:line:column` from rustc. */
const DIAGNOSTIC =
  /^(?:\[(?:ERROR|WARNING)\] |\s*--> |vet: |\s*)(\S.*?\.[a-z]\w*):(?:\[(\d+),(\d+)\]|(\d+)(?::(\d+))?(?::|$)) ?(.*)$/;
const NOT_COMPILED =
  /\[(build|setup) failed\]|^# [\w./-]+$|COMPILATION ERROR|Compilation failed|could not compile|:\d+: error: /m;

const plainLines = (output: string) => plainText(output).trimEnd().split('\n');

/** A short output whole; of a long one, the first signs of trouble and the end. */
export function whatMatters(output: string, copy: string): string {
  const all = plainLines(output.replaceAll(`${copy}/`, ''));
  const lines =
    all.length <= MAX_LINES
      ? all
      : all.filter((line, index) => !CHATTER.test(line) || index >= all.length - LAST_LINES);
  const kept = new Set<number>();
  for (const [index, line] of lines.entries()) {
    if (kept.size >= MAX_LINES - TAIL_LINES) break;
    if (TROUBLE.test(line) || DIAGNOSTIC.test(line))
      for (let next = 0; next <= LINES_AFTER_SIGN; next++) kept.add(index + next);
  }
  const isKept = (index: number) => lines.length <= MAX_LINES || kept.has(index) || index >= lines.length - TAIL_LINES;
  return lines
    .flatMap((line, index) => {
      if (isKept(index)) return clip(line.trimEnd(), MAX_LINE_LENGTH);
      return index === 0 || isKept(index - 1) ? '[...]' : [];
    })
    .join('\n');
}

export const failedToCompile = (output: string): boolean => NOT_COMPILED.test(plainText(output));

/** The line of the text that a compiler calls `line`, after any `#line` that follows added ones. */
function lineInText(text: string, line: number): number {
  const marks = [...text.matchAll(/^#line (\d+)$/gm)];
  const mark = marks.findLast(([, number]) => Number(number) <= line);
  return mark ? text.slice(0, mark.index).split('\n').length + 1 + line - Number(mark[1]) : line;
}

/** Who added the code that a compiler points at. Compilers count columns in several ways, and Go's stops at 255. */
function ownerAt(text: string, line: number, column: number | undefined, message: string): string | undefined {
  const start = text.split('\n', line - 1).join('\n').length + Number(line > 1);
  const [end, pointed] = [`${text}\n`.indexOf('\n', start), start + (column ?? Number.NaN) - 1];
  const onLine = [...text.matchAll(OWNED)].filter(({ index, 0: code }) => index <= end && index + code.length > start);
  const words = message.match(/\w+/g) ?? [];
  const likeness = ([code]: RegExpExecArray) => words.filter((word) => code.split(/\W/).includes(word)).length;
  const pointedAt = onLine.find(({ index, 0: code }) => index <= pointed && pointed < index + code.length);
  return (pointedAt ?? onLine.sort((a, b) => likeness(b) - likeness(a))[0])?.[1];
}

/** The compile errors in probed files and the driver's, each tied to the probe that caused it. */
export function compileProblems(output: string, { files, drivers, sites }: Instrumentation): ProbeProblem[] {
  const lines = plainLines(output);
  const warningsFail = /-Werror|warnings found/.test(output);
  const problems = new Map<string, ProbeProblem>();
  for (const [index, text] of lines.entries()) {
    const [, reported, mavenLine, mavenColumn, plainLine, plainColumn, said] = DIAGNOSTIC.exec(text) ?? [];
    const headline = said || (lines[index - 1] ?? '');
    if (!reported || /^note\b/.test(headline)) continue;
    if (!warningsFail && (text.startsWith('[WARNING]') || /^warning\b/.test(headline))) continue;
    const isReported = ({ path }: { path: string }) =>
      `/${reported}`.endsWith(`/${path}`) ||
      `/${path}`.endsWith(`/${posix.normalize(reported).replace(/^(\.\.\/)+/, '')}`);
    const following = lines.slice(index + 1, index + 6);
    const next = following.findIndex((later) => DIAGNOSTIC.test(later));
    const details = next < 0 ? following : following.slice(0, next);
    const caret = details.find((later) => /^\s*\^$/.test(later))?.length;
    const notes = details.flatMap(
      (later) => /^(?:\[ERROR\])?\s+((?:symbol|required|found|reason):.*|(?:have|want) \(.*)/.exec(later)?.[1] ?? [],
    );
    const message = clip([headline.replace(/^error: /, ''), ...notes].join('; ').replace(/\s+/g, ' '), MAX_LINE_LENGTH);
    const line = Number(mavenLine ?? plainLine);
    const file = files.find(isReported);
    const probe =
      file && ownerAt(file.text, lineInText(file.text, line), Number(mavenColumn ?? plainColumn) || caret, message);
    const name = file?.path ?? drivers.find(isReported)?.name;
    // A probe's code may stand at several places, and is named by its site.
    const problem = { probe, file: name, line: sites.find((site) => site.probe === probe)?.line ?? line, message };
    if (name) problems.set(JSON.stringify(problem), problem);
  }
  return [...problems.values()].slice(0, MAX_PROBLEMS);
}
