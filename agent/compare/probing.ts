/** Has a model write the probes and the driver that all methods are then given. It writes no spec. */
import type { Cost } from '../../report/comparison-schema.ts';
import type { Settings } from '../../report/task-schema.ts';
import { EnvironmentError } from '../../tools/base/errors.ts';
import { hashOfFile } from '../../tools/base/files.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { inParagraphs } from '../../tools/base/text.ts';
import { pathsOf } from '../../tools/gate/evidence/fresh-traces.ts';
import { renderTrace } from '../../tools/probe/render.ts';
import type { TraceReport } from '../../tools/probe/trace-schema.ts';
import { historyTool, readTool, runTool, searchTool, surveyTool } from '../calls/code.ts';
import { editTool, writeTool } from '../calls/edit.ts';
import { defineTool } from '../calls/tool.ts';
import { takeTraces, traceTool } from '../calls/traces.ts';
import { create, resolveTask } from '../create.ts';
import { guideOf } from '../prompts.ts';
import { work } from '../run.ts';
import { lastOf, usageOf } from '../store/journal.ts';
import { snapshot } from '../store/revisions.ts';
import { hasRun, Store } from '../store/store.ts';
import type { ComparedTask } from '../task/file-schema.ts';

const TRIAL_TRACES = 3;

async function objectionTo(report: TraceReport): Promise<string | undefined> {
  const { status, runs, faults, neverFired, driverWrites } = report;
  if (status !== 'traced' || faults.length > 0 || runs.some((run) => run.status !== 'ok' || run.events === 0))
    return 'Every run must end well, with events and with no fault of a probe.';
  if (neverFired.length > 0) return 'Make the driver reach every event, or take its probes out.';
  if (driverWrites.length > 0) return "The driver must leave the probed state to the target's code.";
  const distinct = new Set(await Promise.all(pathsOf(report).map(hashOfFile)));
  return distinct.size < runs.length ? 'Different seeds must give different traces.' : undefined;
}

const finishTool = defineTool({
  name: 'finish',
  description: 'Takes fresh traces, and ends your work if the probes and the driver are sound.',
  input: {},
  async run(_, bench) {
    const report = await takeTraces(bench, TRIAL_TRACES);
    const objection = await objectionTo(report);
    if (objection) return inParagraphs(objection, renderTrace(report));
    bench.store.append({ type: 'verdict', revision: await snapshot(bench.store), outcome: 'validated', final: true });
    return 'The probes are accepted.';
  },
});

const TOOLS = [surveyTool, readTool, searchTool, historyTool, runTool, writeTool, editTool, traceTool, finishTool];

/** Leaves them in the `spec` of a run's folder. Work that is there goes on. Gives what it has cost. */
export async function makeProbes(
  task: ComparedTask,
  settings: Settings,
  folder: string,
  options: ToolOptions,
): Promise<Cost> {
  const { repository = '', ref, focus, exclude, files, actions } = task;
  const asked = resolveTask({ repository, ref, focus, exclude, files, actions, ...settings });
  if (!hasRun(folder)) await create(asked, folder, options);
  return Store.with(folder, async (store) => {
    if (!lastOf(store.entries, 'verdict')) {
      options.progress?.(`${task.name}: making the probes with ${settings.model}`);
      const { ending, provider } = await work(store, options, { guide: guideOf('probing', 'probes'), tools: TOOLS });
      await provider?.close?.(ending.stop === 'verdict' ? 'finished' : 'incomplete');
      if (ending.stop !== 'verdict')
        throw new EnvironmentError(
          `No probes were made for ${task.name}, since ${ending.reason}. The work so far is in ${folder}.`,
        );
    }
    return usageOf(store.entries);
  });
}
