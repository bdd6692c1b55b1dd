import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Cost, MethodName } from '../../report/comparison-schema.ts';
import type { Settings } from '../../report/task-schema.ts';
import { EnvironmentError, ifBadInput } from '../../tools/base/errors.ts';
import { gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { specIn } from '../../tools/gate/spec-folder.ts';
import { TIERS } from '../../tools/grade/grade-schema.ts';
import { check } from '../../tools/search/check.ts';
import { renderCheck } from '../../tools/search/render.ts';
import { prompt } from '../prompts.ts';
import type { Message } from '../providers/provider.ts';
import { resume, run } from '../run.ts';
import { layoutOf } from '../store/store.ts';
import { Caller } from './caller.ts';
import type { Contest } from './contest.ts';
import { saveSpec } from './reply.ts';

const CHECK_MS = 60_000;

export interface Job {
  contest: Contest;
  settings: Settings;
  /** For this try alone. A method that finds its own work there goes on from it. */
  folder: string;
  rounds: number;
  samples: number;
}

export interface Submission {
  /** The module, if the method wrote one. */
  spec?: string;
  /** Whether the spec comes with its own binding and the task's properties. */
  complete: boolean;
  cost: Cost;
  note?: string;
}

type Method = (job: Job) => Promise<Submission>;

/** A method that talks to the model without tools. */
function plain(converse: (caller: Caller, job: Job) => Promise<string | undefined>): Method {
  return async (job) => {
    const { value, cost, ended } = await Caller.with(job.settings, job.folder, job.contest.options, (caller) =>
      converse(caller, job),
    );
    return { spec: value, complete: false, cost, note: ended };
  };
}

/** The spec's errors, and any property that it breaks, as `check` reports them. */
function errorsOf(spec: string, { options }: Contest): Promise<string | undefined> {
  return check({ spec, timeoutMs: CHECK_MS }, options).then(
    (report) => (['ok', 'bounded'].includes(report.verdict) ? undefined : renderCheck(report)),
    ifBadInput(({ message }) => message),
  );
}

async function draft(
  caller: Caller,
  { contest, folder }: Job,
  rounds: number,
  name = 'spec',
): Promise<string | undefined> {
  const messages: Message[] = [{ role: 'user', text: contest.statement }];
  let spec: string | undefined;
  for (let round = 0; round <= rounds; round++) {
    const turn = await caller.ask(prompt('bare'), messages);
    if (!turn) break;
    spec = await saveSpec(turn.text, join(folder, name));
    const errors = round < rounds && (await errorsOf(spec, contest));
    if (!errors) break;
    messages.push({ role: 'assistant', turn }, { role: 'user', text: prompt('bare-repair', { errors }) });
  }
  return spec;
}

async function bestOf(caller: Caller, job: Job): Promise<string | undefined> {
  let best: { spec: string; rank: number } | undefined;
  for (let sample = 1; sample <= job.samples; sample++) {
    const spec = await draft(caller, job, 0, `sample-${sample}`);
    if (!spec) break;
    const rank = await gradeForGate(spec, job.contest.options).then(
      ({ tier }) => TIERS.indexOf(tier),
      ifBadInput(() => 0),
    );
    if (!best || rank > best.rank) best = { spec, rank };
  }
  return best?.spec;
}

async function agent({ contest, settings, folder }: Job): Promise<Submission> {
  const { task, source, files, samples, options } = contest;
  const { repository = '', focus, exclude, actions, properties, probes } = task;
  const out = join(folder, 'run');
  const ref = source?.dirty ? undefined : source?.commit;
  const subject = {
    repository,
    ref,
    focus,
    exclude,
    files,
    actions,
    properties,
    probes,
    traces: probes ? [] : samples,
  };
  const result = await (existsSync(layoutOf(out).record)
    ? resume(out, options)
    : run({ ...subject, ...settings }, { ...options, out }));
  options.signal?.throwIfAborted();
  if (result.outcome === 'failed') throw new EnvironmentError(result.reason);
  const spec = await specIn(layoutOf(out).spec).catch(() => undefined);
  return { spec, complete: true, cost: result.usage, note: `${result.outcome}: ${result.reason}` };
}

export const METHODS: Record<MethodName, Method> = {
  bare: plain((caller, job) => draft(caller, job, 0)),
  repair: plain((caller, job) => draft(caller, job, job.rounds)),
  'best-of-n': plain(bestOf),
  agent,
};
