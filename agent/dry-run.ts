import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Budget, Task, TaskInput } from '../report/task-schema.ts';
import { dollars } from '../report/words.ts';
import { messageOf } from '../tools/base/errors.ts';
import { readJson, withTempFolder } from '../tools/base/files.ts';
import { listFiles } from '../tools/base/folder.ts';
import type { ToolOptions } from '../tools/base/options.ts';
import { installCommand } from '../tools/base/process/install.ts';
import { findProgram } from '../tools/base/process/programs.ts';
import { columns, plural } from '../tools/base/text.ts';
import type { SourceLanguage } from '../tools/code/parse/parse.ts';
import { sourceSchema, type TargetSource } from '../tools/code/repo/source-schema.ts';
import { requireSandboxFor } from '../tools/code/repo/trust.ts';
import { survey } from '../tools/code/survey/survey.ts';
import type { SurveyedFile } from '../tools/code/survey/survey-schema.ts';
import { type Unprobed, unprobedAmong, unprobedInWords } from '../tools/code/survey/unprobed.ts';
import { tlcVersion } from '../tools/tlc/toolchain.ts';
import { create, resolveTask } from './create.ts';
import { TOKENS_PER_PRICE } from './providers/cost.ts';
import { checkModel, checkModelName, priceNoteOf, priceOf } from './providers/open.ts';
import { layoutOf } from './store/store.ts';

const FILES_SHOWN = 5;

const COMPILERS: Record<SourceLanguage, string> = {
  go: 'go',
  java: 'javac',
  rust: 'cargo',
  c: 'cc',
  cpp: 'c++',
  python: 'python3',
  javascript: 'node',
  typescript: 'node',
};
const PACKAGES: Record<string, string> = { javac: 'java', mvn: 'maven', node: 'nodejs' };
/** A build file, the program that reads it, and a wrapper that makes the program needless. */
const BUILD_TOOLS = [
  ['pom.xml', 'mvn', 'mvnw'],
  ['build.gradle', 'gradle', 'gradlew'],
  ['build.gradle.kts', 'gradle', 'gradlew'],
  ['CMakeLists.txt', 'cmake'],
  ['Makefile', 'make'],
] as const;

/** What a run would work on and could cost, found without calling a model. */
export interface DryRun {
  source: Pick<TargetSource, 'origin' | 'commit' | 'dirty' | 'files'>;
  /** The files that the survey ranks highest. */
  files: Pick<SurveyedFile, 'path' | 'language' | 'lines'>[];
  /** The languages in it that tlafit cannot probe. */
  unprobed: Unprobed[];
  /** `install` is the command that gets a missing one. */
  toolchains: { program: string; install?: string }[];
  model: string;
  budget: Budget;
  /** Null when the model's price is unknown. */
  maxDollars: number | null;
  priceNote?: string;
  /** What would keep the run from starting on this machine. */
  problems: string[];
}

/** Prepares the run in a temporary folder, so that it fails on exactly the input that a real one would. */
export async function dryRun(input: TaskInput, options: ToolOptions = {}): Promise<DryRun> {
  const task = resolveTask(input);
  checkModelName(task.model, task);
  const scope = await withTempFolder(async (folder) => {
    await create(task, folder, options);
    const paths = layoutOf(folder);
    const { origin, commit, dirty, files: count } = await readJson(paths.origin, sourceSchema);
    // With the user's own logs, nothing is probed or built.
    const request = { root: paths.original, focus: task.focus, top: FILES_SHOWN };
    const ranked = task.traces.length > 0 ? [] : (await survey(request, options)).files;
    const files = ranked.map(({ path, language, lines }) => ({ path, language, lines }));
    const unprobed = task.traces.length > 0 ? [] : unprobedAmong(await listFiles(paths.original));
    return {
      source: { origin, commit, dirty, files: count },
      files,
      unprobed,
      toolchains: toolchainsOf(paths.original, files),
    };
  });
  const { model, budget } = task;
  return {
    ...scope,
    model,
    budget,
    maxDollars: maxDollarsOf(task),
    priceNote: priceNoteOf(model, task),
    problems: await problemsOf(task, options),
  };
}

function toolchainsOf(root: string, files: DryRun['files']): DryRun['toolchains'] {
  const has = (file: string | undefined) => file !== undefined && existsSync(join(root, file));
  const builders = BUILD_TOOLS.filter(([file, , wrapper]) => files.length > 0 && has(file) && !has(wrapper));
  const programs = new Set([...files.map(({ language }) => COMPILERS[language]), ...builders.map(([, name]) => name)]);
  return [...programs].map((program) => ({
    program,
    install: findProgram(program) ? undefined : installCommand(PACKAGES[program] ?? program),
  }));
}

/** The dollar budget, unless the token budget would run out first even at the dearest rate. */
function maxDollarsOf(task: Task): number | null {
  const price = priceOf(task.model, task);
  if (!price) return null;
  return Math.min(task.budget.dollars, (task.budget.tokens * Math.max(...Object.values(price))) / TOKENS_PER_PRICE);
}

async function problemsOf(task: Task, options: ToolOptions): Promise<string[]> {
  const steps = [
    () => checkModel(task.model, task),
    () => tlcVersion(options),
    () => requireSandboxFor(task.repository, options),
  ];
  const checks = await Promise.allSettled(steps.map(async (step) => step()));
  return checks.flatMap((check) => (check.status === 'rejected' ? messageOf(check.reason) : []));
}

export function renderDryRun({
  source,
  files,
  unprobed,
  toolchains,
  model,
  budget,
  maxDollars,
  priceNote,
  problems,
}: DryRun): string {
  const commit = source.commit ? ` at ${source.commit.slice(0, 12)}` : '';
  const limits = [plural(budget.tokens, 'token'), plural(budget.turns, 'turn'), plural(budget.minutes, 'minute')];
  const cost = maxDollars === null ? 'an unknown cost (see --price)' : dollars(maxDollars);
  const lines = {
    Source: [`${source.origin}${commit}${source.dirty ? ' with its changes' : ''}, ${plural(source.files, 'file')}`],
    Scope: files.map(({ path, lines }) => `${path} (${plural(lines, 'line')})`),
    Beware: unprobed.length > 0 ? [unprobedInWords(unprobed)] : [],
    Toolchain: toolchains.map(({ program, install }) => `${program} ${install ? `is missing: ${install}` : 'found'}`),
    Model: [model, ...(priceNote ? [priceNote] : [])],
    'At most': [[cost, ...limits].join(', ')],
    Problem: problems,
  };
  return columns(
    Object.entries(lines).flatMap(([label, values]) =>
      values.map((value, index) => [index === 0 ? `${label}:` : '', value]),
    ),
  );
}
