import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import { writeComparison } from '../../report/compare.ts';
import { type Attempt, attemptSchema, type Comparison, type MethodName } from '../../report/comparison-schema.ts';
import type { ModelOptions, Settings } from '../../report/task-schema.ts';
import { type Budget, budgetSchema } from '../../report/task-schema.ts';
import { groupsOf } from '../../tools/base/collections.ts';
import { EnvironmentError, InputError, messageOf } from '../../tools/base/errors.ts';
import { readJson, sha256, writeJson } from '../../tools/base/files.ts';
import { hold } from '../../tools/base/lock.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { tlcVersion } from '../../tools/tlc/toolchain.ts';
import { newRunFolder } from '../create.ts';
import { promptsHash } from '../prompts.ts';
import { checkModel, recordingOf, resolveModel } from '../providers/open.ts';
import type { ComparedTask } from '../task/file-schema.ts';
import { attempt } from './attempt.ts';
import { type Contest, contestOf } from './contest.ts';
import { summarise } from './statistics.ts';

const NOTICE =
  "These scores are tlafit's own. They are not those of SysMoBench's leaderboard, and cannot be set beside them.";
const MIXED_PROMPTS = ' The tries were not all made with the same prompts: comparison.csv names those of each.';
const PLAN_FILE = 'plan.json';
const ROUNDS = 3;
const SAMPLES = 8;

export interface CompareRequest extends ModelOptions {
  tasks: ComparedTask[];
  methods: MethodName[];
  /** In the name of a recording, `{task}` and `{method}` are filled in. */
  models: string[];
  /** Writes the bindings and properties for frozen specs. By default, the first model. */
  mapper?: string;
  repeats?: number;
  /** Rounds of `repair`, and samples of `best-of-n`. */
  rounds?: number;
  samples?: number;
  /** For each try of each method. */
  budget?: Partial<Budget>;
  jobs?: number;
  out?: string;
}

/** A name that is safe as a folder's, and distinct for distinct texts. */
const slug = (text: string) =>
  /^\w[\w.-]*$/.test(text) ? text : `${text.replace(/[^\w.-]+/g, '_').slice(-40)}-${sha256(text).slice(0, 6)}`;

/** A request with its defaults filled in. */
type Plan = CompareRequest &
  Required<Pick<CompareRequest, 'mapper' | 'repeats' | 'rounds' | 'samples'>> & { budget: Budget };

/** One method's one try at one task, with one model. */
type Try = Pick<Attempt, 'task' | 'model' | 'method' | 'repeat'>;

function planOf(request: CompareRequest): Plan {
  const { tasks, models, mapper = models[0] ?? '', repeats = 1, rounds = ROUNDS, samples = SAMPLES } = request;
  const [twice] = groupsOf(tasks, ({ name }) => name).find((namesakes) => namesakes.length > 1) ?? [];
  if (twice) throw new InputError(`Two tasks are named ${twice.name}`);
  return { ...request, mapper, repeats, rounds, samples, budget: budgetSchema.parse(request.budget ?? {}) };
}

function triesOf({ models, methods, repeats }: Plan, task: string): Try[] {
  return models.flatMap((model) =>
    methods.flatMap((method) =>
      Array.from({ length: repeats }, (_, index) => ({ task, model, method, repeat: index + 1 })),
    ),
  );
}

function settingsFor(plan: Plan, model: string, task: string, role: string): Settings {
  const { baseUrl, effort, contextTokens, price, budget } = plan;
  const named = recordingOf(model) ? model.replaceAll('{task}', task).replaceAll('{method}', role) : model;
  return { model: resolveModel(named, process.cwd()), baseUrl, effort, contextTokens, price, budget };
}

function checkModels(plan: Plan): void {
  for (const { task, model, method } of plan.tasks.flatMap(({ name }) => triesOf(plan, name))) {
    checkModel(settingsFor(plan, model, task, method).model, plan);
  }
  if (!recordingOf(plan.mapper)) checkModel(plan.mapper, plan);
}

/**
 * Tries that were made on other terms must not be mixed in. More repeats, methods or models may be added, also by a
 * later tlafit. Gives the hash of the prompts that the comparison began with.
 */
async function keepTerms({ tasks, mapper, rounds, samples, budget }: Plan, folder: string): Promise<string> {
  const file = join(folder, PLAN_FILE);
  const terms: Record<string, unknown> = JSON.parse(JSON.stringify({ tasks, mapper, rounds, samples, budget }));
  if (!existsSync(file)) {
    const isEmpty = (await readdir(folder)).every((name) => name.startsWith('.'));
    if (!isEmpty) throw new InputError(`${folder} is not empty, and holds no comparison`);
    await writeJson(file, { ...terms, prompts: promptsHash() });
  }
  const before = await readJson(file, z.looseObject({ prompts: z.string() }));
  const changed = Object.keys(terms).filter((key) => !isDeepStrictEqual(before[key], terms[key]));
  if (changed.length > 0) {
    throw new InputError(`${folder} holds a comparison with other ${changed.join(' and ')}. Give another --out.`);
  }
  return before.prompts;
}

/** Makes each try that has no result yet. An interrupt or a fault of the machine stops it, and keeps what is done. */
async function runTries(plan: Plan, contests: Contest[], root: string, { signal, progress }: ToolOptions) {
  const { mapper, rounds, samples, jobs = 1 } = plan;
  let stopped: Comparison['stopped'];
  const stop = (error: unknown) => {
    if (!(error instanceof EnvironmentError || signal?.aborted)) throw error;
    stopped ??= { reason: messageOf(error), environment: !signal?.aborted };
  };

  async function resultOf(contest: Contest, key: Try): Promise<Attempt[]> {
    const { task, model, method, repeat } = key;
    const folder = join(root, 'tries', slug(task), slug(model), `${method}-${repeat}`);
    const file = join(folder, 'attempt.json');
    if (!existsSync(file) && !stopped) {
      progress?.(`${task}: ${method} with ${model}, try ${repeat}`);
      const job = { contest, settings: settingsFor(plan, model, task, method), folder, rounds, samples };
      await attempt(method, job, settingsFor(plan, mapper, task, `${method}-mapping`))
        .then((graded) =>
          writeJson(file, { ...key, folder: relative(root, folder), prompts: promptsHash(), ...graded }),
        )
        .catch(stop);
    }
    return existsSync(file) ? [await readJson(file, attemptSchema)] : [];
  }

  const limit = pLimit(jobs);
  const results = contests.flatMap((contest) =>
    triesOf(plan, contest.task.name).map((key) => limit(resultOf, contest, key)),
  );
  const runs = (await Promise.all(results)).flat();
  return { runs, stopped };
}

function summariesOf({ methods, models }: Plan, runs: Attempt[]): Pick<Comparison, 'methods' | 'models'> {
  const byMethod = (some: Attempt[]) =>
    Object.fromEntries(methods.map((method) => [method, summarise(some.filter((run) => run.method === method))]));
  return {
    methods: byMethod(runs),
    models: Object.fromEntries(models.map((model) => [model, byMethod(runs.filter((run) => run.model === model))])),
  };
}

function taskRowOf({ task, source, scoringEvents }: Contest): Comparison['tasks'][number] {
  return { name: task.name, origin: source?.origin, commit: source?.commit, scoringEvents };
}

/** Runs every method on every task with every model. Called again with the same `out`, it does only what is left. */
export async function compare(request: CompareRequest, options: ToolOptions = {}): Promise<Comparison> {
  const plan = planOf(request);
  checkModels(plan);
  const tlc = await tlcVersion(options);
  const folder = resolve(plan.out ?? newRunFolder(plan.tasks[0]?.repository ?? '', 'compare'));
  await mkdir(folder, { recursive: true });
  const release = await hold(folder);
  try {
    const prompts = await keepTerms(plan, folder);
    const contests: Contest[] = [];
    for (const task of plan.tasks)
      contests.push(await contestOf(task, join(folder, 'tasks', slug(task.name)), options));
    const { runs, stopped } = await runTries(plan, contests, folder, options);
    const comparison: Comparison = {
      version: 1,
      folder,
      stopped,
      tasks: contests.map(taskRowOf),
      ...summariesOf(plan, runs),
      mapper: plan.mapper,
      prompts,
      tlc,
      notice: NOTICE + (new Set(runs.map((run) => run.prompts ?? prompts)).size > 1 ? MIXED_PROMPTS : ''),
    };
    await writeComparison(comparison);
    return comparison;
  } finally {
    await release();
  }
}
