import { join } from 'node:path';
import type { Cost, MethodName } from '../../report/comparison-schema.ts';
import type { Settings } from '../../report/task-schema.ts';
import { forModel } from '../../tools/base/advice.ts';
import { EnvironmentError, ifBadInput } from '../../tools/base/errors.ts';
import { specIn } from '../../tools/gate/spec-folder.ts';
import { TIERS } from '../../tools/grade/grade-schema.ts';
import { check } from '../../tools/search/check.ts';
import { renderCheck } from '../../tools/search/render.ts';
import { prompt } from '../prompts.ts';
import { runOrResume } from '../run.ts';
import { layoutOf } from '../store/store.ts';
import { Caller } from './caller.ts';
import type { Contest } from './contest.ts';
import { specOfReply, writeSpec } from './reply.ts';
import { gradeForTier } from './tier.ts';

const CHECK_MS = 60_000;

export interface Assignment {
  contest: Contest;
  settings: Settings;
  /** For this try alone. A method that finds its own work there goes on from it. */
  folder: string;
  rounds: number;
  samples: number;
}

interface Submission {
  /** The module, if the method wrote one. */
  spec?: string;
  /** Whether the spec comes with its own binding and the task's properties. */
  complete: boolean;
  cost: Cost;
  note?: string;
}

type Method = (assignment: Assignment) => Promise<Submission>;

/** A method that talks to the model without tools. */
function plain(converse: (caller: Caller, assignment: Assignment) => Promise<string | undefined>): Method {
  return async (assignment) => {
    const { value, cost, ended } = await Caller.with(
      assignment.settings,
      assignment.folder,
      assignment.contest.options,
      (caller) => converse(caller, assignment),
    );
    return { spec: value, complete: false, cost, note: ended };
  };
}

/** The spec's errors, and any property that it breaks, as `check` reports them. */
function errorsOf(spec: string, { options }: Contest): Promise<string | undefined> {
  return check({ spec, timeoutMs: CHECK_MS }, options).then(
    (report) => (['ok', 'bounded'].includes(report.verdict) ? undefined : forModel(renderCheck(report))),
    ifBadInput(({ message }) => forModel(message)),
  );
}

async function draft(caller: Caller, { contest, folder }: Assignment, rounds: number, name = 'spec') {
  let spec: string | undefined;
  await caller.converse(prompt('bare'), contest.statement, rounds, async (reply, isLast) => {
    spec = await writeSpec(specOfReply(reply), join(folder, name));
    const errors = isLast ? undefined : await errorsOf(spec, contest);
    return errors && prompt('bare-repair', { errors });
  });
  return spec;
}

async function bestOf(caller: Caller, assignment: Assignment): Promise<string | undefined> {
  let best: { spec: string; rank: number } | undefined;
  for (let sample = 1; sample <= assignment.samples; sample++) {
    const spec = await draft(caller, assignment, 0, `sample-${sample}`);
    if (!spec) break;
    const rank = await gradeForTier(spec, assignment.contest.options).then(
      ({ report: { tier } }) => TIERS.indexOf(tier),
      ifBadInput(() => 0),
    );
    if (!best || rank > best.rank) best = { spec, rank };
  }
  return best?.spec;
}

async function agent({ contest, settings, folder }: Assignment): Promise<Submission> {
  const { task, source, files, samples, options } = contest;
  const { repository = '', focus, exclude, actions, properties, probes } = task;
  const out = join(folder, 'run');
  const ref = source?.dirty ? undefined : source?.commit;
  const subject = { repository, ref, focus, exclude, files, actions, properties, probes };
  const result = await runOrResume({ ...subject, traces: probes ? [] : samples, ...settings }, out, options);
  options.signal?.throwIfAborted();
  if (result.outcome === 'failed') throw new EnvironmentError(result.reason);
  const spec = await specIn(layoutOf(out).spec).catch(() => undefined);
  return { spec, complete: true, cost: result.usage, note: `${result.outcome}: ${result.reason}` };
}

export const METHODS: Record<MethodName, Method> = {
  bare: plain((caller, assignment) => draft(caller, assignment, 0)),
  repair: plain((caller, assignment) => draft(caller, assignment, assignment.rounds)),
  'best-of-n': plain(bestOf),
  agent,
};
