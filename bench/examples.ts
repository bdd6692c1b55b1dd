// Runs the hints over every module of tlaplus/Examples, and compares `check` with the manifests for the quick models.
// With --hunt it hunts that many seconds in each model that is known to hold, where any violation is a false alarm.
// Usage: npx tsx bench/examples.ts <clone of tlaplus/Examples> [--lib PATH] [--seconds N] [--only TEXT] [--hunt N]
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { messageOf } from '../tools/base/errors.ts';
import { readText } from '../tools/base/files.ts';
import { columns } from '../tools/base/text.ts';
import { hunt } from '../tools/hunt/hunt.ts';
import { check } from '../tools/search/check.ts';
import type { CheckReport } from '../tools/search/check-schema.ts';
import { mistakesIn } from '../tools/spec/hints/mistakes.ts';
import { readSource } from '../tools/spec/sources.ts';
import { tlcVersion } from '../tools/tlc/toolchain.ts';

const TIMEOUT_MS = 120_000;

const modelSchema = z.object({
  path: z.string(),
  runtime: z.string(),
  mode: z.unknown(),
  result: z.string(),
  distinctStates: z.number().optional(),
});
const manifestSchema = z.object({ modules: z.array(z.object({ path: z.string(), models: z.array(modelSchema) })) });
type Model = z.infer<typeof modelSchema> & { spec: string };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    lib: { type: 'string', multiple: true },
    seconds: { type: 'string', default: '1' },
    hunt: { type: 'string' },
    only: { type: 'string', default: '' },
  },
});
const [root] = positionals;
if (!root) throw new Error('Name a clone of tlaplus/Examples.');

async function flagModules(cwd: string): Promise<void> {
  const paths = await glob('specifications/**/*.tla', { cwd, absolute: true });
  const sources = await Promise.all(
    paths.map(async (path) => ({ module: basename(path, '.tla'), path, text: await readSource(path) })),
  );
  const flagged = sources.flatMap((source) =>
    mistakesIn(
      source,
      sources.filter(({ path }) => dirname(path) === dirname(source.path)),
    ),
  );
  for (const { file, line, message } of flagged) console.log(`flagged ${file}:${line}: ${message}`);
  console.log(`${sources.length} modules, ${flagged.length} lines flagged`);
}

async function quickModels(cwd: string): Promise<Model[]> {
  const paths = (await glob('specifications/*/manifest.json', { cwd, absolute: true })).sort();
  const manifests = await Promise.all(
    paths.map(async (path) => manifestSchema.parse(JSON.parse(await readText(path)))),
  );
  const secondsOf = (runtime: string) => runtime.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  return manifests
    .flatMap(({ modules }) => modules.flatMap(({ path, models }) => models.map((model) => ({ ...model, spec: path }))))
    .filter(({ mode, result }) => mode === 'exhaustive search' && result !== 'unknown')
    .filter(({ runtime, path }) => secondsOf(runtime) <= Number(values.seconds) && path.includes(values.only));
}

function resultOf({ verdict, violatedKind }: CheckReport): string {
  if (verdict === 'violation') return violatedKind === 'liveness' ? 'liveness failure' : 'safety failure';
  return verdict === 'ok' ? 'success' : verdict === 'deadlock' ? 'deadlock failure' : verdict;
}

async function compare(model: Model, cwd: string): Promise<[outcome: string, detail: string]> {
  const request = { spec: join(cwd, model.spec), config: join(cwd, model.path), timeoutMs: TIMEOUT_MS };
  const report = await check(request, { lib: values.lib });
  const result = resultOf(report);
  if (result.endsWith('error')) return [result, report.diagnostics[0]?.message ?? ''];
  if (result === 'bounded') return [result, `${report.distinctStates} states`];
  if (result !== model.result) return ['differs', `${result}, not ${model.result}`];
  const { distinctStates = report.distinctStates } = result === 'success' ? model : {};
  if (distinctStates !== report.distinctStates)
    return ['differs', `${report.distinctStates} states, not ${distinctStates}`];
  const steps = Object.values(report.actions).reduce((sum, { taken }) => sum + taken, 0);
  return [
    'agrees',
    `${report.distinctStates} states, ${steps} steps in ${Object.keys(report.actions).length} actions, ${report.ms} ms`,
  ];
}

async function huntIn(model: Model, cwd: string): Promise<[outcome: string, detail: string]> {
  const request = { spec: join(cwd, model.spec), config: join(cwd, model.path), seconds: Number(values.hunt) };
  const report = await hunt({ ...request, workers: 1 }, { lib: values.lib });
  if (report.verdict === 'violation') process.exitCode = 1;
  const outcome = report.verdict === 'bounded' ? (report.reach ? 'explored' : 'simulated') : report.verdict;
  return [outcome, report.violated ?? report.diagnostics[0]?.message ?? `${report.generatedStates} steps`];
}

if (!values.hunt) await flagModules(root);
const tryOut = values.hunt ? huntIn : compare;
const tally = new Map<string, number>();
for (const model of await quickModels(root)) {
  if (values.hunt && model.result !== 'success') continue;
  const [outcome, detail] = await tryOut(model, root).catch((error: unknown) => ['failed', messageOf(error)] as const);
  tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  console.log(`${outcome} ${model.path}: ${detail}`);
}
console.log(`\nTLC ${await tlcVersion()}\n${columns([['Outcome', 'Models'], ...tally])}`);
