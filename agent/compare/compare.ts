import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { writeComparison } from '../../report/compare.ts';
import { type Attempt, attemptSchema, type Comparison, METHOD_NAMES } from '../../report/comparison-schema.ts';
import {
  type Budget,
  budgetSchema,
  type ModelOptions,
  modelOptionsOf,
  type Settings,
} from '../../report/task-schema.ts';
import { groupsOf, unique } from '../../tools/base/collections.ts';
import type { Flags } from '../../tools/base/commands.ts';
import { EnvironmentError, InputError, messageOf } from '../../tools/base/errors.ts';
import { readJson, sha256, writeJson } from '../../tools/base/files.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { isRemote, publicUrl } from '../../tools/code/repo/url.ts';
import { tlcVersion } from '../../tools/tlc/toolchain.ts';
import { newRunFolder } from '../create.ts';
import { oneNamed } from '../names.ts';
import { promptsHash } from '../prompts.ts';
import { checkModel, priceNoteOf, recordingOf, resolveModel } from '../providers/open.ts';
import { flagsOf } from '../store/flags.ts';
import { changedKeys, withFolder } from '../store/folders.ts';
import { readStored } from '../store/store.ts';
import type { ComparedTask } from '../task/file-schema.ts';
import { attempt } from './attempt.ts';
import { type Contest, contestOf, probingFolderOf } from './contest.ts';
import { makeProbes } from './probing.ts';
import { summarise } from './statistics.ts';

const NOTICE =
  "These scores are tlafit's own. They are not those of SysMoBench's leaderboard, and cannot be set beside them.";
const MIXED_PROMPTS = ' The tries were not all made with the same prompts: comparison.csv names those of each.';
export const TERMS_FILE = 'plan.json';
const ROUNDS = 3;
const SAMPLES = 8;

export interface CompareRequest extends ModelOptions {
  tasks: ComparedTask[];
  /** The flags that described a repository's task, for the command that goes on. */
  subject?: Flags;
  methods?: string[];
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
  /** Where the tasks were read from, and the deadline, for the command that goes on. */
  files?: string[];
  until?: number;
}

/** A name that is safe as a folder's, and distinct for distinct texts. */
const slug = (text: string) =>
  /^\w[\w.-]*$/.test(text) ? text : `${text.replace(/[^\w.-]+/g, '_').slice(-40)}-${sha256(text).slice(0, 6)}`;

/** A request with its defaults filled in. */
type Terms = ReturnType<typeof termsOf>;

/** One method's one try at one task, with one model. */
type TryKey = Pick<Attempt, 'task' | 'model' | 'method' | 'repeat'>;

function termsOf(request: CompareRequest) {
  const { tasks, models, mapper = models[0] ?? '', repeats = 1, rounds = ROUNDS, samples = SAMPLES } = request;
  const [twice] = groupsOf(tasks, ({ name }) => name).find((namesakes) => namesakes.length > 1) ?? [];
  if (twice) throw new InputError(`Two tasks are named ${twice.name}`);
  const methods = unique(request.methods ?? METHOD_NAMES).map((name) => oneNamed('method', name, METHOD_NAMES));
  return { ...request, methods, mapper, repeats, rounds, samples, budget: budgetSchema.parse(request.budget ?? {}) };
}

function triesOf({ models, methods, repeats }: Terms, task: string): TryKey[] {
  return models.flatMap((model) =>
    methods.flatMap((method) =>
      Array.from({ length: repeats }, (_, index) => ({ task, model, method, repeat: index + 1 })),
    ),
  );
}

function settingsFor(terms: Terms, model: string, task: string, role: string): Settings {
  const named = recordingOf(model) ? model.replaceAll('{task}', task).replaceAll('{method}', role) : model;
  return { model: resolveModel(named, process.cwd()), ...modelOptionsOf(terms), budget: terms.budget };
}

function checkModels(terms: Terms): void {
  for (const { task, model, method } of terms.tasks.flatMap(({ name }) => triesOf(terms, name))) {
    checkModel(settingsFor(terms, model, task, method).model, terms);
  }
  if (!recordingOf(terms.mapper)) checkModel(terms.mapper, terms);
}

/**
 * Tries that were made on other terms must not be mixed in. More repeats, methods or models may be added, also by a
 * later tlafit. Gives the hash of the prompts that the comparison began with.
 */
async function keepTerms({ tasks, mapper, rounds, samples, budget }: Terms, folder: string): Promise<string> {
  const file = join(folder, TERMS_FILE);
  const open = tasks.map((task) =>
    task.repository && isRemote(task.repository) ? { ...task, repository: publicUrl(task.repository) } : task,
  );
  const fixed = { tasks: open, mapper, rounds, samples, budget };
  if (!existsSync(file)) await writeJson(file, { ...fixed, prompts: promptsHash() });
  const before = await readJson(file, z.looseObject({ prompts: z.string() }));
  const changed = changedKeys(before, fixed);
  if (changed.length > 0) {
    throw new InputError(`${folder} holds a comparison with other ${changed.join(' and ')}. Give another --out.`);
  }
  return before.prompts;
}

/** Makes each try that has no result yet. An interrupt or a fault of the machine stops it, and keeps what is done. */
async function runTries(terms: Terms, contests: Contest[], root: string, { signal, progress }: ToolOptions) {
  const { mapper, rounds, samples, jobs = 1 } = terms;
  let stopped: Comparison['stopped'];
  const stop = (error: unknown) => {
    if (!(error instanceof EnvironmentError || signal?.aborted)) throw error;
    stopped ??= { reason: messageOf(error), environment: !signal?.aborted };
  };

  async function resultOf(contest: Contest, key: TryKey): Promise<Attempt | []> {
    const { task, model, method, repeat } = key;
    const folder = join(root, 'tries', slug(task), slug(model), `${method}-${repeat}`);
    const file = join(folder, 'attempt.json');
    if (!existsSync(file) && !stopped) {
      progress?.(`${task}: ${method} with ${model}, try ${repeat}`);
      const assignment = { contest, settings: settingsFor(terms, model, task, method), folder, rounds, samples };
      const about = { ...key, folder: relative(root, folder), prompts: promptsHash() };
      await attempt(method, assignment, settingsFor(terms, mapper, task, `${method}-mapping`))
        .then((graded) => writeJson(file, { ...about, ...graded, spec: graded.spec && relative(root, graded.spec) }))
        .catch(stop);
    }
    return (await readStored(file, attemptSchema)) ?? [];
  }

  const limit = pLimit(jobs);
  const results = contests.flatMap((contest) =>
    triesOf(terms, contest.task.name).map((key) => limit(resultOf, contest, key)),
  );
  const runs = (await Promise.all(results)).flat();
  return { runs, stopped };
}

function summariesOf({ methods, models }: Terms, runs: Attempt[]): Pick<Comparison, 'methods' | 'models'> {
  const byMethod = (some: Attempt[]) =>
    Object.fromEntries(methods.map((method) => [method, summarise(some.filter((run) => run.method === method))]));
  return {
    methods: byMethod(runs),
    models: Object.fromEntries(models.map((model) => [model, byMethod(runs.filter((run) => run.model === model))])),
  };
}

function askedIn(terms: Terms, options: ToolOptions): Comparison['asked'] {
  const { files, models, methods, mapper, repeats, rounds, samples, jobs, budget, baseUrl, until } = terms;
  return (
    files && {
      files: files.map((file) => (isRemote(file) ? publicUrl(file) : resolve(file))),
      subject: terms.subject,
      ...{ models, methods, mapper, repeats, rounds, samples, jobs, budget, ...modelOptionsOf(terms) },
      baseUrl: baseUrl && publicUrl(baseUrl),
      cwd: [...models, mapper].some((model) => resolveModel(model, process.cwd()) !== model)
        ? process.cwd()
        : undefined,
      flags: flagsOf({ ...options, until }),
    }
  );
}

function taskRowOf({ task, source, scoringEvents, files, changed }: Contest): Comparison['tasks'][number] {
  const traces = task.probes ? 'probes' : task.traces.length > 0 ? 'logs' : undefined;
  const given = { files, traces, actions: task.actions, properties: task.properties.map(({ name }) => name) } as const;
  return {
    name: task.name,
    origin: source?.origin,
    commit: source?.commit,
    scoringEvents,
    changes: changed.length,
    given,
  };
}

/** Runs every method on every task with every model. Called again with the same `out`, it does only what is left. */
export async function compare(request: CompareRequest, options: ToolOptions = {}): Promise<Comparison> {
  const terms = termsOf(request);
  checkModels(terms);
  for (const note of terms.models.flatMap((model) => (recordingOf(model) ? [] : (priceNoteOf(model, terms) ?? []))))
    options.progress?.(note);
  const tlc = await tlcVersion(options);
  const folder = resolve(terms.out ?? newRunFolder(terms.tasks[0]?.repository ?? '', 'compare'));
  return withFolder(folder, 'comparison', TERMS_FILE, async () => {
    const prompts = await keepTerms(terms, folder);
    const contests: Contest[] = [];
    const tasks: Comparison['tasks'] = [];
    for (const task of terms.tasks) {
      const own = join(folder, 'tasks', slug(task.name));
      const prober = settingsFor(terms, terms.mapper, task.name, 'probes');
      const probingCost = task.makeProbes ? await makeProbes(task, prober, probingFolderOf(own), options) : undefined;
      const contest = await contestOf(task, own, options);
      contests.push(contest);
      tasks.push({ ...taskRowOf(contest), probingCost });
    }
    const { runs, stopped } = await runTries(terms, contests, folder, options);
    const comparison: Comparison = {
      version: 1,
      folder,
      stopped,
      tasks,
      ...summariesOf(terms, runs),
      mapper: terms.mapper,
      asked: askedIn(terms, options),
      prompts,
      tlc,
      notice: NOTICE + (new Set(runs.map((run) => run.prompts ?? prompts)).size > 1 ? MIXED_PROMPTS : ''),
    };
    await writeComparison(comparison);
    return comparison;
  });
}
