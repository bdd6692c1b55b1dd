import { groupsOf } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import type { Blame, Mismatch, MismatchKind } from '../conform-schema.ts';
import {
  at,
  codeLines,
  diffLines,
  firstOf,
  indent,
  inline,
  listPlaces,
  number,
  recentLines,
  shortest,
  type View,
} from './parts.ts';

const MESSAGE_LENGTH = 700;
const TITLE_LENGTH = 100;

/** The mismatches of one action that have the same cause. */
export interface Cause {
  mismatches: Mismatch[];
  example: Mismatch;
  /** True if an earlier mismatch may have caused every one of them. */
  provisional: boolean;
}

/** How much of a cause is shown: its title, its evidence too, or also what led up to it. */
export type Detail = 'title' | 'evidence' | 'full';

const MEANINGS: Record<MismatchKind, string> = {
  disabled: 'the code took a step that the spec forbids',
  'too-permissive': 'the spec allows a step that the code refused',
  'wrong-effect': "the spec's step ends in another state than the code's",
  'wrong-prestate': "the spec's state differs from the code's before the step",
  unbound: 'the binding has no case for this line',
  error: 'TLC could not evaluate this line',
};

/** Where to look first. Each is shown once, for the kinds that occur. */
export const ADVICE: Record<MismatchKind, string> = {
  disabled:
    "If the code really acts with these values, the guard is stricter than the code's: give the spec that branch. " +
    'If a value is not what the code had, an earlier step or the argument in the binding is wrong.',
  'too-permissive':
    'Find the condition on which the code did nothing here, and add it to the action as a guard. If the code did ' +
    'change state, bind the line with action and not with refuses.',
  'wrong-effect':
    "Compare the action's updates with the code's on this path. If they agree, check that the probe reads after the " +
    'update, under its lock, and that the binding compares like with like.',
  'wrong-prestate':
    "The state changed with no event, or an earlier action's update is wrong and was not compared. Probe that " +
    'change, or compare the field after the earlier event.',
  unbound: 'Add the event to `events`, or a case whose `when` covers the line.',
  error: 'Usual causes: a field that the line lacks, a key outside a domain, or a string compared with a number.',
};

/** Kinds that hide whatever else is wrong at their lines. */
const BLOCKING: readonly MismatchKind[] = ['error', 'unbound'];

export function causeKey(mismatch: Mismatch): string {
  const { action, kind, event, leaf, specModule, specLine, key, conjunct, diffs, message } = mismatch;
  // TLC's messages quote the values of the line, which differ where the cause does not.
  const error = kind === 'error' ? message?.split('\n')[0]?.replace(/"[^"]*"|\d+|[[{<].*/g, '') : undefined;
  const expressions = kind === 'too-permissive' ? [] : diffs?.map(({ expression }) => expression);
  return JSON.stringify([action, kind, event, leaf, specModule, specLine, key, conjunct, expressions, error]);
}

/** Causes in the order in which to work on them: firm before provisional, blocking first, then by their count. */
export function causesOf(all: readonly Mismatch[]): Cause[] {
  const causes = groupsOf(all, causeKey).map((mismatches) => {
    const [firm, ...others] = mismatches.filter(({ provisional }) => !provisional);
    const example = firm
      ? shortest([firm, ...others], ({ values, diffs, call, context }) => [values, diffs, call, context?.text])
      : mismatches[0];
    return { mismatches, example, provisional: !firm };
  });
  const blocks = ({ example }: Cause) => Number(BLOCKING.includes(example.kind));
  return causes.sort(
    (a, b) =>
      Number(a.provisional) - Number(b.provisional) ||
      blocks(b) - blocks(a) ||
      b.mismatches.length - a.mismatches.length,
  );
}

function sourceOf({ specModule, specLine, key }: Blame): string | undefined {
  if (specLine !== undefined) return specModule ? `${specModule}.tla:${specLine}` : `spec line ${specLine}`;
  return key && `the binding's ${key}`;
}

export function blameLines(blame: Blame, verb: string, mostValues: number): string[] {
  const source = sourceOf(blame);
  if (!source && !blame.conjunct) return [];
  const where = `${source ? ` at ${source}` : ''}${blame.leaf ? `, in ${blame.leaf}` : ''}`;
  const values = Object.entries(blame.values ?? {}).map(([name, value]) => `${inline(name)} is ${inline(value)}`);
  return [
    `${verb}${where}${blame.conjunct ? `: ${inline(blame.conjunct)}` : ''}`,
    ...indent(firstOf(values, mostValues)),
  ];
}

/** What a conjunct that is blamed did. */
export function verbOf(kind: MismatchKind, { conjunct, key }: Blame): string {
  if (kind === 'too-permissive') return 'Enabled';
  if (kind === 'error') return 'Failed';
  if (kind !== 'wrong-effect' || key) return 'False';
  if (!conjunct) return 'Defined';
  return conjunct.startsWith('UNCHANGED') ? 'Kept' : 'Set';
}

function evidenceLines(example: Mismatch, full: boolean): string[] {
  const { kind, action, leaf, message, diffs = [], alternatives = [] } = example;
  const most = full ? 8 : 3;
  const changes = diffLines(diffs, kind === 'too-permissive' ? ['next state', 'this state'] : ['spec', 'trace'], most);
  const branches = alternatives.map((branch) => blameLines(branch, 'Another branch stops', most).join('\n'));
  return [
    ...blameLines({ ...example, leaf: leaf === action ? undefined : leaf }, verbOf(kind, example), most),
    ...(message ? [inline(message, MESSAGE_LENGTH)] : []),
    ...(kind === 'too-permissive' && diffs.length > 0
      ? ['Taking the step would change:', ...indent(changes)]
      : changes),
    ...(full ? firstOf(branches, 4) : []),
  ];
}

function subjectOf({ action, event }: Mismatch): string {
  if (action.startsWith('(')) return `Event ${event}`;
  return action === event ? action : `${action} (event ${event})`;
}

function gistOf({ conjunct, diffs, message }: Mismatch): string {
  return inline(conjunct ?? diffs?.map(({ expression }) => expression).join(', ') ?? message ?? '', TITLE_LENGTH);
}

/** One sentence, for a reader who has no trace at hand. */
export function causeInWords({ example, mismatches }: Cause): string {
  const source = sourceOf(example);
  const gist = [source, gistOf(example)].filter(Boolean).join(': ');
  const subject = subjectOf({ ...example, action: example.leaf ?? example.action });
  return `${subject}: ${MEANINGS[example.kind]}, ${plural(mismatches.length, 'time')}${gist && ` (${gist})`}.`;
}

export function renderCause(cause: Cause, rank: number, detail: Detail, view: View): string {
  const { example, mismatches } = cause;
  const doubtful = cause.provisional ? 0 : mismatches.filter(({ provisional }) => provisional).length;
  const count = plural(mismatches.length, 'line') + (doubtful > 0 ? ` (${number(doubtful)} provisional)` : '');
  const title = `${rank}. ${subjectOf(example)}: ${example.kind} at ${count}`;
  if (detail === 'title') return `${title}, such as ${at(view, example)}: ${gistOf(example)}`;
  const full = detail === 'full';
  const others = mismatches.filter((mismatch) => mismatch !== example);
  const body = [
    ...evidenceLines(example, full),
    ...(example.call
      ? [`${example.kind === 'too-permissive' ? 'Refused step' : 'Step'}: ${inline(example.call)}`]
      : []),
    `Trace: ${at(view, example)}${full && example.context ? ` ${example.context.text}` : ''}`,
    ...codeLines(view, example.probe),
    ...(full && example.context ? recentLines(example.context) : []),
    ...(full && others.length > 0 ? [`Also at ${listPlaces(view, others)}`] : []),
  ];
  return [`${title}: ${MEANINGS[example.kind]}`, ...indent(body)].join('\n');
}
