import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import type { Measures } from '../../report/run-schema.ts';
import { sumOf } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { resolveInside, writeText } from '../../tools/base/files.ts';
import { hashOf } from '../../tools/base/folder.ts';
import { inParagraphs, plural } from '../../tools/base/text.ts';
import type { Binding } from '../../tools/conform/binding/binding.ts';
import { conform } from '../../tools/conform/conform.ts';
import type { ConformReport } from '../../tools/conform/conform-schema.ts';
import { inspect } from '../../tools/conform/inspect.ts';
import { renderConform, renderInspect } from '../../tools/conform/render/render.ts';
import { codeWaiverFor } from '../../tools/gate/evidence/code-sample.ts';
import { confirm } from '../../tools/gate/evidence/confirm.ts';
import { pathsOf } from '../../tools/gate/evidence/fresh-traces.ts';
import { renderConfirm } from '../../tools/gate/render.ts';
import { BINDING_FILE } from '../../tools/gate/request.ts';
import { bindingProblems } from '../../tools/gate/rows/fit.ts';
import { tightnessRow } from '../../tools/gate/rows/tightness.ts';
import { bindingIn } from '../../tools/gate/spec-folder.ts';
import { scoreConformance } from '../../tools/grade/conformance.ts';
import { renderTrace, renderUnrun } from '../../tools/probe/render.ts';
import { unrunBranches } from '../../tools/probe/switches/branches.ts';
import { type Places, trace } from '../../tools/probe/trace.ts';
import type { TraceReport } from '../../tools/probe/trace-schema.ts';
import { readKept } from '../../tools/steer/kept.ts';
import { readTraces } from '../../tools/trace/read.ts';
import { firstLinesOf } from '../logs.ts';
import { noteConformance, pastOf } from '../past.ts';
import { prompt } from '../prompts.ts';
import { entriesOf, lastOf } from '../store/journal.ts';
import { isAuthored } from '../store/revisions.ts';
import type { Store } from '../store/store.ts';
import type { Workbench } from '../workbench.ts';
import { defineTool, measured } from './tool.ts';

const DEFAULT_SEEDS = 3;
const SAMPLE_LINES = 12;
const SAMPLE_LINE_LENGTH = 500;

export function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((file) => join(folder, file)) : [];
}

/** The user's logs that the model may see. */
export const shownLogs = ({ paths }: Store) => filesIn(join(paths.traces, 'logs'));

export function latestTraces(store: Store): string[] {
  return lastOf(store.entries, 'traced')?.traces.map((path) => join(store.paths.folder, path)) ?? shownLogs(store);
}

/** The run's folders, with a new one for the next traces. */
export function placesOf({ paths }: Store): Places {
  const outFolder = join(paths.traces, String(filesIn(paths.traces).length + 1));
  return { specFolder: paths.spec, original: paths.original, copy: paths.source, outFolder };
}

/** A hash of the files that can change a trace. */
function inputsOf({ paths }: Store): Promise<string> {
  return hashOf(
    paths.spec,
    (file) => isAuthored(file) && file !== BINDING_FILE && !/\.(tla|cfg|md)$|seeds\.txt$/.test(file),
  );
}

export function newSeeds({ entries }: Store, count: number): number[] {
  const first = 1 + sumOf(entriesOf(entries, 'traced'), ({ traces }) => traces.length);
  return Array.from({ length: count }, (_, index) => first + index);
}

export async function noteTraces(store: Store, report: TraceReport): Promise<void> {
  const traces = pathsOf(report).map((path) => relative(store.paths.folder, path));
  if (traces.length === 0) return;
  const unrun = unrunBranches(report.changes ?? [], report.runs);
  store.append({ type: 'traced', inputs: await inputsOf(store), traces, sites: report.sites, unrun });
  await writeText(store.paths.patch, report.patch);
}

export async function takeTraces({ store, options }: Workbench, count: number) {
  const { scripts } = await readKept(store.paths.spec);
  const report = await trace({ ...placesOf(store), seeds: newSeeds(store, count), scripts, switches: true }, options);
  await noteTraces(store, report);
  return report;
}

/** The branches of the code that the latest traces left out, and that the binding does not waive. */
export function unrunInWords({ entries }: Store, binding: Binding): string {
  const open = lastOf(entries, 'traced')?.unrun?.filter((branch) => !codeWaiverFor(binding, branch)) ?? [];
  return open.length > 0 ? `${renderUnrun(open)}\n${prompt('unrun')}` : '';
}

export function measuresOf(report: ConformReport): Measures {
  const { events, matched, actions } = report;
  return { scores: { syntax: 1, conformance: scoreConformance(report).score }, events, matched, actions };
}

export const traceTool = defineTool({
  name: 'trace',
  description:
    'Inserts the probes, builds, and runs the driver under new seeds. Gives the events that fired and any errors.',
  input: { seeds: z.int().min(1).max(20).default(DEFAULT_SEEDS).describe('How many traces to take') },
  async run({ seeds }, bench) {
    const logs = shownLogs(bench.store);
    if (logs.length === 0) return renderTrace(await takeTraces(bench, seeds));
    const samples = (await readTraces(logs)).map((log) => [
      `${log.path}: ${plural(log.events.length, 'event')}`,
      ...firstLinesOf(log, SAMPLE_LINES, SAMPLE_LINE_LENGTH),
    ]);
    return samples.flat().join('\n');
  },
});

export const conformTool = defineTool({
  name: 'conform',
  description:
    'Checks the latest traces, and those that failed before, against the spec, and gives every mismatch and the branches of the spec and the code that never ran. It traces the code first if the probes or the driver have changed.',
  input: {
    strictness: z.boolean().default(false).describe('Also find fields and variables that nothing compares, and slack'),
    action: z.string().optional().describe("Show only this action's mismatches, in more detail"),
  },
  async run({ strictness, action }, bench) {
    const { store, options } = bench;
    const binding = await bindingIn(store.paths.spec);
    const logs = shownLogs(store);
    const isStale = logs.length === 0 && lastOf(store.entries, 'traced')?.inputs !== (await inputsOf(store));
    const tracing = isStale ? await takeTraces(bench, DEFAULT_SEEDS) : undefined;
    if (tracing && pathsOf(tracing).length === 0) return renderTrace(tracing);

    const traced = lastOf(store.entries, 'traced');
    const traces = [...new Set([...latestTraces(store), ...(await pastOf(store)).failing])];
    const before = tracing ? `${renderTrace(tracing)}\n\n` : '';
    const job = {
      binding: binding.path,
      traces,
      strictness,
      invariants: true,
      branches: true,
      harnessFolder: store.paths.harness,
    };
    const report = await conform(job, options).catch((error) => {
      throw error instanceof InputError ? new InputError(before + error.message) : error;
    });
    await noteConformance(bench, binding.spec, report);
    const text = await measured(bench, measuresOf(report), renderConform(report, { sites: traced?.sites, action }));
    // Learning this from `finish` would cost a whole run of the gate.
    const loose =
      report.verdict === 'conforms'
        ? [...bindingProblems(binding, report), ...tightnessRow({ binding, tracing: traced }, report).problems]
        : [];
    return (
      before +
      inParagraphs(text, unrunInWords(store, binding), ...loose.map((problem) => `The gate will object: ${problem}`))
    );
  },
});

export const inspectTool = defineTool({
  name: 'inspect',
  description:
    "Evaluates a TLA+ expression in the spec's state before and after one line of a trace. `e` is that line.",
  input: {
    trace: z.string().describe('As the reports name it, such as traces/1/seed-2.ndjson'),
    line: z.int().positive(),
    expression: z.string().min(1),
  },
  async run({ trace, line, expression }, { store, options }) {
    const job = { trace: resolveInside(store.paths.traces, trace.replace(/^traces\//, '')), line, expression };
    return renderInspect(await inspect({ ...job, binding: (await bindingIn(store.paths.spec)).path }, options));
  },
});

export const confirmTool = defineTool({
  name: 'confirm',
  description:
    "Runs the real code along a property's latest counterexample with `steer`, or along your scripts if it has none, or else runs its command under `reproduce`, and decides whether the trace conforms and breaks the property.",
  input: { property: z.string().min(1) },
  async run({ property }, bench) {
    const { spec } = await bindingIn(bench.store.paths.spec);
    const { search } =
      (await pastOf(bench.store)).failures.findLast((each) => each.name === property && each.search) ?? {};
    const report = await confirm(
      placesOf(bench.store),
      property,
      bench.options,
      search?.counterexample && { property, config: search.config, counterexample: search.counterexample },
    );
    if (report.conformance && !('fitsBinding' in report && !report.fitsBinding))
      await noteConformance(bench, spec, report.conformance);
    return renderConfirm(report);
  },
});
