import type { ToolOptions } from '../base/options.ts';
import { clip } from '../base/text.ts';
import { withNotes } from '../search/notes.ts';
import { evaluatedBelow, forgettingOf, notingOf, outcomesOf, placeOf, spanOf } from '../spec/edit/outcomes.ts';
import { walk } from '../spec/tree.ts';
import { withJvm } from '../tlc/pool.ts';
import { type Compiled, harnessModelOf } from './binding/compile.ts';
import { waiverFor } from './binding/waivers.ts';
import type { BranchCoverage, ConformReport } from './conform-schema.ts';
import { isShortJob, REPLAY_TIMEOUT_MS, traceFilesOf } from './replay/engine.ts';
import type { Line } from './replay/protocol.ts';

const MAX_MESSAGE_LENGTH = 300;

export interface Taken {
  conforms: boolean;
  /** By their numbers. */
  outcomes: number[];
}

/** For each trace, the outcomes of the spec's conditions that its matched lines take, or else why that is not known. */
export async function outcomesAlong(
  compiled: Compiled,
  traces: Line[][],
  options: ToolOptions,
): Promise<Taken[] | string> {
  const model = harnessModelOf(compiled);
  const edited = withNotes(model);
  const copy = edited.variant(model.relation, [...forgettingOf(model), ...notingOf(outcomesOf(model))]);
  edited.append(`TlafitNext == ${copy}`);
  const files = traceFilesOf(traces);
  const replies: Taken[] = [];
  const printed: string[] = [];
  const request = {
    job: 'replay.BranchJob',
    data: { plan: compiled.harness.plan, files: Object.keys(files), suffix: edited.lastSuffix },
    files: { ...edited.files(compiled.harness.config), ...files },
    timeoutMs: REPLAY_TIMEOUT_MS,
    onLine: (line: string) => void printed.push(line),
    onReply: (reply: Taken) => void replies.push(reply),
  };
  const { status } = await withJvm({ warm: isShortJob(traces) }, options, (jvm) => jvm.ask(request, options));
  return replies.length === traces.length ? replies : `${status}: ${clip(printed.join(' '), MAX_MESSAGE_LENGTH)}`;
}

/** What some traces leave out. An outcome that lies only in unobservable actions, or in none, is not counted. */
export function branchCoverageOf(
  compiled: Compiled,
  traces: Taken[],
): Record<'branches' | 'conditions', BranchCoverage> {
  const model = harnessModelOf(compiled);
  const { unobservable, branches: reasons } = compiled.setting.binding.waive;
  const observable = model.actions.filter(({ name }) => !Object.hasOwn(unobservable, name));
  const inActions = new Set(observable.flatMap(({ definition }) => evaluatedBelow(model, definition).map(spanOf)));
  for (const guard of model.actions.flatMap(({ routes }) => routes.flatMap(({ guards }) => guards))) {
    for (const node of walk(guard)) inActions.delete(spanOf(node));
  }
  const taken = new Set(traces.flatMap(({ outcomes }) => outcomes));
  const counted = [...outcomesOf(model).entries()].filter(([, { node }]) => inActions.has(spanOf(node)));
  const coverageOf = (wanted: 'branch' | 'condition') => {
    const own = counted.filter(([, { kind }]) => kind === wanted);
    const missed = own.flatMap(([id, outcome]) => {
      const place = placeOf(model, outcome);
      return taken.has(id) ? [] : { id, ...place, waived: waiverFor(reasons, [place.operator], place.text)?.reason };
    });
    missed.sort((a, b) => a.module.localeCompare(b.module) || a.line - b.line);
    return { taken: own.length - missed.length, total: own.length, missed };
  };
  return { branches: coverageOf('branch'), conditions: coverageOf('condition') };
}

/** The coverage of a report, with what the conforming traces of others, from the same binding, have taken. */
export function withOutcomesOf(report: ConformReport, others: ConformReport[]): ConformReport {
  const traces = others.flatMap(({ verdict, traces }) => (verdict === 'conforms' ? traces : []));
  const taken = new Set(traces.flatMap(({ outcomes = [] }) => outcomes));
  const widened = ({ total, missed }: BranchCoverage): BranchCoverage => {
    const left = missed.filter(({ id }) => !taken.has(id));
    return { taken: total - left.length, total, missed: left };
  };
  const { branches, conditions } = report;
  return { ...report, branches: branches && widened(branches), conditions: conditions && widened(conditions) };
}
