import { readFileSync } from 'node:fs';
import { EnvironmentError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip } from '../base/text.ts';
import type { Config } from '../spec/config.ts';
import { filesOf } from '../spec/sources.ts';
import { CODE, isFailure, LOCATION, MEMORY_CODES, type Message } from '../tlc/messages.ts';
import { runTlc, type TlcResult } from '../tlc/tlc.ts';
import { originalLine } from './edits.ts';
import type { Subject } from './subject.ts';
import { VARIANT_SUFFIX, type Variants } from './variants.ts';

export const HARNESS = 'TlafitGrade';
/** A simulation runs on for a moment after these, so what it has marked by then differs from run to run. */
const OVERRUN_CODES: number[] = [
  ...[CODE.invariantViolated, CODE.invariantError, CODE.actionPropertyViolated, CODE.actionPropertyError],
  ...[CODE.incompleteNextState, CODE.deadlock],
];
const MARKS = readFileSync(new URL('./TlafitMarks.tla', import.meta.url), 'utf8');

/** A generated module that extends the spec. It reaches TlafitMarks as `Tlafit!`. */
export interface Harness {
  /** How many slots of TlafitMarks it uses. */
  slots: number;
  units: string[];
  variants: Variants;
  /** What it changes in the subject's configuration. */
  config: Partial<Config>;
}

export interface Simulation {
  behaviours: number;
  depth: number;
  seed: number;
}

export interface HarnessRun extends TlcResult {
  /** The first thing that went wrong, a violation included. */
  failure?: Message;
  marked: number[];
  /** The action that was announced last. */
  announced?: number;
  /** The harness's text. */
  text: string;
}

export const bullets = (bullet: '/\\' | '\\/', items: string[]) =>
  items.map((item) => `\n    ${bullet} ${item}`).join('') || (bullet === '/\\' ? ' TRUE' : ' FALSE');

/** Puts the user's own lines and names back into a message about the edited modules. */
function restore(text: string, edited: Map<string, string>): string {
  return text.replace(VARIANT_SUFFIX, '').replace(LOCATION, (location, ...groups) => {
    const module = edited.get(groups[4]);
    return module ? location.replace(/(?<=[Ll]ine )\d+/g, (line) => `${originalLine(module, Number(line))}`) : location;
  });
}

/** Searches, or simulates, with one worker and a fixed seed, so that a second run does just the same. */
export async function runHarness(
  subject: Subject,
  { slots, units, variants, config }: Harness,
  { simulation, timeoutMs }: { simulation?: Simulation; timeoutMs: number },
  options: ToolOptions,
): Promise<HarnessRun> {
  const head = `---- MODULE ${HARNESS} ----\nEXTENDS ${subject.spec.name}\nTlafit == INSTANCE TlafitMarks`;
  const text = [head, `ASSUME Tlafit!Clear(${slots})`, ...units, '====\n'].join('\n\n');
  const edited = variants.modules();
  const generated = [...edited, ['TlafitMarks', MARKS], [HARNESS, text]] as const;
  const result = await runTlc(
    {
      files: filesOf(
        [{ module: HARNESS, text }, ...subject.sources, ...generated.map(([module, text]) => ({ module, text }))],
        {
          ...subject.config,
          ...{ alias: undefined, postcondition: undefined, ...config },
          overrides: { ...subject.overrides, ...variants.overrides },
        },
      ),
      module: HARNESS,
      args: [
        ...['-seed', `${simulation?.seed ?? 0}`],
        ...(simulation ? ['-simulate', `num=${simulation.behaviours}`, '-depth', `${simulation.depth}`] : []),
        // A simulation ignores CHECK_DEADLOCK before TLC 1.8.0.
        ...(config.checkDeadlock ? [] : ['-deadlock']),
      ],
      timeoutMs,
      warm: true,
    },
    options,
  );
  const notes = (kind: string) =>
    result.printed.flatMap((line) => new RegExp(`^<<"tlafit", "${kind}", (\\d+)>>`).exec(line)?.[1] ?? []).map(Number);
  const messages = result.messages.map((message) => ({ ...message, text: restore(message.text, edited) }));
  const failure = messages.find(isFailure);
  if (messages.length === 0 && result.status === 'exited') {
    throw new EnvironmentError(`TLC did not start:\n${clip(result.parserOutput, 2000)}`);
  }
  const marked = simulation && OVERRUN_CODES.includes(failure?.code ?? 0) ? [] : notes('marked');
  const ending = MEMORY_CODES.includes(failure?.code ?? 0) ? { status: 'out-of-memory' as const } : { failure };
  return { ...result, ...ending, messages, text, marked, announced: notes('trying').at(-1) };
}
