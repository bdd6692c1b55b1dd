import { advice } from '../base/advice.ts';
import { clip, columns, inLines, inParagraphs, plural } from '../base/text.ts';
import { changesOf, memberLines } from '../spec/changes.ts';
import type { Diagnostic } from '../spec/diagnostic-schema.ts';
import { formatValue, type Value, viewOf } from '../spec/values.ts';
import type { CheckReport, Step } from './check-schema.ts';

const MAX_DIAGNOSTICS = 10;
const MAX_STEPS = 30;
const MAX_MEMBER_LINES = 8;
const MAX_VALUE_LENGTH = 400;
const MAX_EXCERPT_LENGTH = 160;
const MAX_PRINTED_LINES = 10;

const LIMITS = {
  time: 'The time limit ended it. Lower the constants, add a CONSTRAINT, or allow more time.',
  memory: `It ran out of memory. Lower the constants, ${advice('moreMemory')}`,
  disk: `Its state files reached their cap. Lower the constants, ${advice('moreDisk')}`,
  output: 'The spec printed too much. Take out its Print and PrintT.',
  traces: 'A simulation samples behaviours, so it cannot show that none fails.',
};

/** `all` cuts no list, counterexample or value short. */
export function renderCheck(report: CheckReport, { all = false } = {}): string {
  const { diagnostics, counterexample, warnings, printed } = report;
  return inParagraphs(
    headlineOf(report),
    renderDiagnostics(diagnostics, { all }),
    counterexample && renderCounterexample(counterexample, report.loop, { all }),
    renderCoverage(report),
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
    printed.length > 0 &&
      ['The spec printed:', ...(all ? printed : firstOf(printed, MAX_PRINTED_LINES, 'line'))].join('\n  '),
  );
}

function headlineOf(report: CheckReport): string {
  const { checked, depth, diagnostics, violated = 'a property' } = report;
  const searched =
    report.mode === 'simulation'
      ? `${plural(report.traces ?? 0, 'random behaviour')}`
      : `${plural(report.distinctStates, 'distinct state')}${depth ? `, to depth ${depth}` : ''}`;
  const properties = checked.length > 0 ? `Checked: ${checked.join(', ')}.` : 'No invariant or property was checked.';
  switch (report.verdict) {
    case 'ok':
      if (report.distinctStates === 0) return 'ok: every assumption holds. There is no behaviour to check.';
      return `ok: nothing fails in the whole model (${searched}).\n${properties}`;
    case 'bounded':
      return `bounded: nothing found in ${searched}. ${LIMITS[report.limit ?? 'time']}\n${properties}`;
    case 'violation':
      return `violation: ${report.violatedKind === 'assertion' ? 'an Assert fails' : `${violated} is violated`}.`;
    case 'deadlock':
      return 'deadlock: no action is enabled in the last state below. If it is a proper end, put CHECK_DEADLOCK FALSE in the .cfg file.';
    case 'error':
      return 'error: TLC cannot check the spec as it stands.';
    case 'syntax-error':
      return `syntax-error: SANY rejects the spec (${plural(diagnostics.length, 'problem')}).`;
  }
}

export function firstOf(items: string[], limit: number, noun: string, more = advice('restOfList')): string[] {
  const rest = items.length - limit;
  return rest > 0 ? [...items.slice(0, limit), `... and ${plural(rest, `more ${noun}`)}${more}`] : items;
}

export function renderDiagnostics(diagnostics: Diagnostic[], { all = false } = {}): string {
  const rendered = diagnostics.map(({ file, line, column, message, hint, excerpt }) =>
    inLines(
      `${[file, line, column].filter((part) => part !== undefined).join(':')}: ${message}`,
      excerpt && `  ${line} | ${clip(excerpt.trim(), MAX_EXCERPT_LENGTH)}`,
      hint && `  hint: ${hint}`,
    ),
  );
  return (all ? rendered : firstOf(rendered, MAX_DIAGNOSTICS, 'problem')).join('\n');
}

/** The first state whole, and after it only what each step changed. */
export function renderCounterexample(steps: Step[], loop?: number, { all = false } = {}): string {
  const show = all ? formatValue : short;
  const rendered = steps.map(({ action, arguments: args, state, changed }, index) => {
    const call = args ? `${action}(${args.map((value) => show(value)).join(', ')})` : action;
    const changes = changed.flatMap((name) =>
      changeLines(name, steps[index - 1]?.state[name], state[name] ?? false, show),
    );
    return [`${index + 1}. ${call}`, ...changes].join('\n     ');
  });
  const skipped = rendered.length - MAX_STEPS;
  if (skipped > 0 && !all)
    rendered.splice(MAX_STEPS / 3, skipped, `... ${plural(skipped, 'step')} left out${advice('restOfSteps')}`);
  if (loop !== undefined) {
    rendered.push(
      loop === steps.length - 1 ? 'Then nothing more happens.' : `Then it returns to state ${loop + 1}, for ever.`,
    );
  }
  return rendered.join('\n');
}

const short = (value: Value) => clip(formatValue(value), MAX_VALUE_LENGTH);

/** A sequence is shown whole, since its order matters. So is a set that changes in many members. */
function changeLines(name: string, before: Value | undefined, after: Value, show: (value: Value) => string): string[] {
  if (before === undefined) return [`${name} = ${show(after)}`];
  return changesOf(name, before, after).flatMap((change) => {
    const members = viewOf(change.after).kind === 'set' ? memberLines(change, show) : [];
    return members.length > 0 && members.length <= MAX_MEMBER_LINES
      ? members
      : `${change.path} = ${show(change.after)}`;
  });
}

/** Counts mean little once a failure has cut the search short. */
export function renderCoverage({ actions, verdict }: CheckReport): string {
  const rows = Object.entries(actions);
  if (rows.length === 0 || (verdict !== 'ok' && verdict !== 'bounded')) return '';
  const never = rows.filter(([, { taken }]) => taken === 0).map(([name, { line }]) => `${name} (line ${line})`);
  const warning =
    verdict === 'ok'
      ? `Never taken: ${never.join(', ')}. Check the guards, the constants and the constraints.`
      : `Not taken before the limit: ${never.join(', ')}.`;
  const counts = rows.map(([name, { taken }]) => [name, taken.toLocaleString('en-US')]);
  return inLines(never.length > 0 && warning, columns([['Action', 'Steps'], ...counts]));
}
