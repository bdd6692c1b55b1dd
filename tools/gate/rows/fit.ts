import { basename } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { didYouMean, percent, plural } from '../../base/text.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import type { ConformReport, Strictness } from '../../conform/conform-schema.ts';
import { renderProblem } from '../../probe/render.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import { actionsUnder } from '../../spec/actions.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { type Row, row } from '../gate-schema.ts';
import { branchesInWords, branchProblems, codeMutantProblems, codeMutantsInWords } from './reach.ts';

const LEAST_UNSEEN = 2;
const LEAST_CORRUPTIONS = 300;
const LEAST_REJECTED = 0.9;

type Run = TraceReport['runs'][number];

function tracingProblems({ status, problems, faults, runs }: TraceReport, isExcused: (run: Run) => boolean): string[] {
  const broken = runs.filter((run) => (run.status !== 'ok' || (run.events === 0 && !run.script)) && !isExcused(run));
  return [
    ...problems.map((problem) => `${status}: ${renderProblem(problem)}`),
    ...faults.map((fault) => renderProblem({ ...fault, message: `threw ${fault.message}` })),
    ...broken.map(
      ({ seed, script, status }) =>
        `${script ? `Along ${basename(script)}` : `Under seed ${seed}`} the driver ${status === 'ok' ? 'caused no event' : status}.`,
    ),
  ];
}

function mismatchProblems({ mismatches, traces }: ConformReport): string[] {
  const actions = [...groupBy(mismatches, ({ action }) => action)].map(([action, own]) => {
    const kinds = unique(own.map(({ kind }) => kind)).join(', ');
    return `${action} does not match ${plural(own.length, 'event')} (${kinds}).`;
  });
  const stopped = traces.flatMap(({ path, stopped }) =>
    stopped ? [`${basename(path)} was checked only up to line ${stopped.line}: ${stopped.reason}`] : [],
  );
  return [...actions, ...stopped];
}

export function conformanceRow(evidence: Evidence): Row {
  const { request, tracing, reproductions, steerings = [], unseen, conformance, badBinding, crashes = [] } = evidence;
  const problems = [
    ...(tracing ? tracingProblems(tracing, (run) => crashes.some((one) => one.run.path === run.path)) : []),
    // Such a run may end in the very crash that it was written to show.
    ...[...reproductions, ...steerings.map((one) => one.tracing)].flatMap((report) =>
      tracingProblems(report, () => true),
    ),
    ...steerings.flatMap(({ property, conformance: own }) =>
      own ? mismatchProblems(own).map((problem) => `Along the counterexample to ${property}: ${problem}`) : [],
    ),
    ...(badBinding ? [badBinding] : []),
  ];
  if (!conformance) return row('no trace was checked', problems.length > 0 ? problems : ['The driver gave no trace.']);
  if (tracing && request.past && unseen < LEAST_UNSEEN) {
    problems.push(
      'New seeds gave traces that were seen before, so they test nothing. Make the driver draw its choices from TLAFIT_SEED.',
    );
  }
  const { matched, events, traces } = conformance;
  const kept = request.past?.failing.length ?? 0;
  return row(
    `${matched.toLocaleString('en-US')} of ${plural(events, 'event')} match, in ${plural(traces.length, 'trace')}${kept > 0 ? `, of which ${kept} had mismatched or broken a property before` : ''}`,
    [...problems, ...mismatchProblems(conformance)],
  );
}

/** An action that only mismatched has events. That is the conformance row's to report. */
const isExercisedIn = ({ coverage, mismatches }: ConformReport, name: string) =>
  (coverage[name]?.taken ?? 0) > 0 || mismatches.some(({ leaf, action }) => (leaf ?? action) === name);

/** The actions that no trace took and no waiver covers, and whether an event is bound to each. */
function idleActions({ waive }: Binding, report: ConformReport) {
  return Object.entries(report.coverage).flatMap(([name, { events }]) =>
    isExercisedIn(report, name) || Object.hasOwn(waive.unobservable, name) ? [] : { name, isBound: events.length > 0 },
  );
}

const idleInWords = ({ name, isBound }: { name: string; isBound: boolean }) =>
  isBound
    ? `No trace exercises ${name}. Make the driver reach it.`
    : `No event is bound to ${name}. Probe and bind it, or waive it as unobservable if no trace can show it.`;

/** What no further trace would mend, so that it can be said before the gate is asked. */
export const bindingProblems = (binding: Binding, report: ConformReport) =>
  idleActions(binding, report).flatMap((action) => (action.isBound ? [] : idleInWords(action)));

export function coverageRow(evidence: Evidence, report: ConformReport): Row {
  const { request, binding, setting } = evidence;
  const names = Object.keys(report.coverage);
  const isExercised = (name: string) => isExercisedIn(report, name);
  const problems = idleActions(binding, report).map(idleInWords);
  for (const required of request.actions ?? []) {
    const under = actionsUnder(setting?.actions ?? [], required);
    if (under.length === 0) {
      problems.push(
        `The task requires an action named ${required}, which ${report.model.next} lacks.${didYouMean(required, names)}`,
      );
    } else if (!under.some(({ name }) => isExercised(name))) {
      problems.push(`The task requires that traces exercise ${required}. No waiver covers that.`);
    }
  }
  const exercised = names.filter(isExercised).length;
  if (exercised === 0) problems.push('No event takes any action of the spec.');
  return row(`traces exercise ${exercised} of ${plural(names.length, 'action')}${branchesInWords(evidence)}`, [
    ...problems,
    ...branchProblems(evidence),
  ]);
}

function uncheckedProblems(binding: Binding, { unchecked, uncompared, constant }: Strictness): string[] {
  const problems: string[] = [];
  for (const [event, own] of groupBy(unchecked, ({ event }) => event)) {
    const names = own.map(({ field }) => field);
    problems.push(
      `Nothing checks these fields of ${event}: ${names.join(', ')}. Compare them, stop recording them, or list them as unused.`,
    );
  }
  const visible = (name: string) => !Object.hasOwn(binding.waive.hidden, name);
  for (const name of uncompared.filter(visible)) {
    problems.push(`Nothing compares the variable ${name}. Record and compare it, or waive it as hidden.`);
  }
  for (const name of constant.filter(visible)) {
    problems.push(
      `The variable ${name} is compared only with values that never vary. Record the code's own state, and drive it to change.`,
    );
  }
  return problems;
}

export function strictnessRow(evidence: Evidence, { strictness }: ConformReport): Row {
  const { binding } = evidence;
  if (!strictness) return row('strictness was not measured', ['No corruption could be tried.']);
  const { tried, rejected, fields } = strictness;
  const problems: string[] = [];
  if (tried < LEAST_CORRUPTIONS) {
    problems.push(
      `Only ${tried} of the ${LEAST_CORRUPTIONS} corruptions needed could be tried. Compare the recorded state in \`after\`, and give longer traces.`,
    );
  }
  if (rejected < tried * LEAST_REJECTED) {
    const lax = fields.filter((field) => field.rejected < field.tried * LEAST_REJECTED);
    const names = lax.map(({ event, field }) => `${event}.${field}`).join(', ');
    problems.push(`Under ${percent(LEAST_REJECTED)} of corruptions are rejected. Wrong values pass in ${names}.`);
  }
  return row(`${rejected} of ${plural(tried, 'corruption')} are rejected${codeMutantsInWords(evidence)}`, [
    ...problems,
    ...uncheckedProblems(binding, strictness),
    ...codeMutantProblems(evidence),
  ]);
}
