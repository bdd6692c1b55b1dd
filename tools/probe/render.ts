import { basename } from 'node:path';
import { sumOf, uniqueBy } from '../base/collections.ts';
import { columns, indent, inLines, plural } from '../base/text.ts';
import { reachedIn, type UnrunBranch, unrunBranches } from './switches/branches.ts';
import type { DriverRun, ProbeProblem, TraceReport } from './trace-schema.ts';

const MAX_LISTED_RUNS = 8;
const DRIVER_WRITES =
  "The driver writes state that the probes record, so its traces cannot confirm a bug. Go through the code's interface:";

const HEADLINES: Record<Exclude<TraceReport['status'], 'traced'>, string> = {
  'bad-probes': 'No traces: mend probes.yaml or the driver.',
  'setup-failed': 'No traces: the setup failed.',
  'build-failed': 'No traces: the build failed.',
  'target-changed': "No traces: a command changed the target's files.",
};

export function renderProblem({ probe, file, line, message }: ProbeProblem): string {
  const place = file && `${file}${line ? `:${line}` : ''}`;
  return [probe && place ? `${probe} (${place})` : (probe ?? place), message].filter(Boolean).join(': ');
}

const nameOf = ({ seed, script }: DriverRun) => (script ? basename(script) : `seed ${seed}`);

/** What is wrong with traces that were made, the most urgent first. */
function warningsOf({ runs, faults, sites, counts, neverFired, idleProbes }: TraceReport): string[] {
  const silent = runs.every(({ events }) => events === 0);
  const troubled = runs.filter(({ status }) => status !== 'ok');
  // A driver can end well after its threads have died, and then most events are missing.
  const shown = troubled[0] ?? (neverFired.length * 2 > Object.keys(counts).length ? runs[0] : undefined);
  const placesOf = (chosen: (site: (typeof sites)[number]) => boolean) =>
    sites
      .filter(chosen)
      .map(({ probe, file, line }) => `${probe} (${file}:${line})`)
      .join(', ');
  const warnings = faults.map((fault) =>
    renderProblem({ ...fault, message: `threw ${plural(fault.count, 'time')}: ${fault.message}` }),
  );
  if (troubled.length > 0) {
    const seeds = troubled.map((run) => `${nameOf(run)} ${run.status}`).join(', ');
    warnings.push(`The driver did not end well (${seeds}). Its events up to then are kept.`);
  }
  for (const { crash } of uniqueBy(runs, ({ crash }) => `${crash?.file}:${crash?.line}`)) {
    if (crash) warnings.push(`A ${crash.kind} in the target's own code, at ${renderProblem(crash)}`);
  }
  if (shown?.output) warnings.push(`Output under ${nameOf(shown)}:\n${indent(shown.output, 4)}`);
  if (silent) {
    warnings.push(
      'No event fired. `build` must compile the probed files, and `run` must call them and not reuse a cached test result.',
    );
  } else if (neverFired.length > 0) {
    const places = placesOf((site) => site.kind === 'event' && neverFired.includes(site.event));
    warnings.push(`Never fired: ${places}. Make the driver reach this code, or check \`when\`.`);
  }
  if (idleProbes.length > 0)
    warnings.push(`These probes added nothing: ${placesOf((site) => idleProbes.includes(site.probe))}.`);
  return warnings;
}

export function renderUnrun(branches: UnrunBranch[]): string {
  const lines = branches.map(
    ({ file, line, symbol, text, outcome }) => `  ${file}:${line} in ${symbol}: ${text} was never ${outcome}`,
  );
  return inLines(lines.length > 0 && 'Branches of the code that never ran:', ...lines);
}

export function renderSwitches({ changes, runs }: TraceReport): string {
  if (!changes) return '';
  const reached = reachedIn(runs);
  const count = changes.filter(({ id }) => reached.has(id)).length;
  return inLines(
    `The build holds ${plural(changes.length, 'change')} to the code, and these runs reached ${count}.`,
    renderUnrun(unrunBranches(changes, runs)),
  );
}

export function renderTrace(report: TraceReport): string {
  const { status, problems, output, runs, counts, sites, driverWrites } = report;
  if (status !== 'traced') {
    // Compile errors that have a place already say all that the output does.
    const showOutput = output && !problems.some(({ line }) => line);
    const lines = problems.map((problem) => `- ${renderProblem(problem)}`);
    return inLines(HEADLINES[status], ...lines, showOutput && indent(output, 4));
  }
  const total = sumOf(runs, ({ events }) => events);
  const probedAt = (event: string) =>
    sites
      .filter((site) => site.kind === 'event' && site.event === event)
      .map(({ file, line, lock }) => `${file.split('/').at(-1)}:${line}${lock ? ` under ${lock}` : ''}`)
      .join(', ');
  const listed = runs.slice(0, MAX_LISTED_RUNS).map(({ path, events }) => `  ${path}: ${plural(events, 'event')}`);
  const writes = driverWrites.map(({ file, line, code }) => `  ${file}:${line}: ${code}`);
  return [
    ...warningsOf(report),
    ...(report.warnings ?? []),
    `${plural(runs.length, 'trace')} with ${plural(total, 'event')}:`,
    ...listed,
    ...(runs.length > listed.length ? [`  and ${runs.length - listed.length} more beside them`] : []),
    columns([
      ['event', 'count', 'probed at'],
      ...Object.entries(counts).map(([event, count]) => [event, count, probedAt(event)]),
    ]),
    ...(writes.length > 0 ? [DRIVER_WRITES, ...writes] : []),
  ].join('\n');
}
