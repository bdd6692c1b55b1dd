import { join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import { writeText } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { runProcess } from '../base/process/run.ts';
import { clip, didYouMean, singleSpaced } from '../base/text.ts';
import { compileProblems, failedToCompile, whatMatters } from './build/diagnostics.ts';
import { watch } from './build/integrity.ts';
import { WorkingCopy } from './build/working-copy.ts';
import { type Instrumentation, instrument, patchOf } from './instrument/instrument.ts';
import { loadProbes, PROBES_FILE, type Probes } from './probes-schema.ts';
import { drive, failureOf, shellCommand } from './run/drive.ts';
import { UntrustedLog } from './run/log.ts';
import { Tally } from './run/tally.ts';
import type { Problem, TraceReport } from './trace-schema.ts';

const STEP_TIMEOUT_MS = { setup: 30 * 60_000, build: 20 * 60_000 };
const RUN_TIMEOUT_MS = 120_000;
const MAX_LISTED_CHANGES = 10;
const OFFLINE =
  /unknown ?host|could not (transfer|resolve)|dial tcp|network is unreachable|offline mode|name resolution|GOPROXY=off/i;

export interface TraceRequest {
  specFolder: string;
  /** The pristine copy of the target, which is only read. */
  original: string;
  /** Where the target is built. It is made on first use, with `<copy>.state.json` beside it, and kept up to date. */
  copy: string;
  /** Gets `seed-<seed>.ndjson` for each run. */
  outFolder: string;
  seeds: number[];
  /** Runs this property's `reproduce` command in place of `run`. */
  reproduce?: string;
  /** For one run of the driver. */
  timeoutMs?: number;
  /** For all runs, without setup and build: no further run starts that would likely pass it. */
  budgetMs?: number;
}

/** Ends the work with a status other than `traced`. */
class Stop extends Error {
  constructor(
    readonly status: TraceReport['status'],
    readonly problems: Problem[],
    readonly output?: string,
  ) {
    super(status);
  }
}

interface Job {
  request: TraceRequest;
  probes: Probes;
  instrumentation: Instrumentation;
  copy: WorkingCopy;
  options: ToolOptions;
}

/** Adds the probes and the driver to a copy of the target, builds it, and runs the driver once for each seed. */
export async function trace(request: TraceRequest, options: ToolOptions = {}): Promise<TraceReport> {
  const report: TraceReport = {
    status: 'traced',
    problems: [],
    sites: [],
    runs: [],
    counts: {},
    neverFired: [],
    idleProbes: [],
    faults: [],
    driverWrites: [],
    patch: '',
  };
  try {
    const probes = await loadProbes(join(request.specFolder, PROBES_FILE)).catch((error: unknown) => {
      throw error instanceof InputError ? new Stop('bad-probes', [{ message: error.message }]) : error;
    });
    const command = commandFor(probes, request.reproduce);
    const instrumentation = await instrument(probes, request.specFolder, request.original);
    report.sites = instrumentation.sites;
    report.driverWrites = instrumentation.driverWrites;
    if (instrumentation.problems.length > 0) throw new Stop('bad-probes', instrumentation.problems);
    report.patch = patchOf(instrumentation);

    const copy = await WorkingCopy.open(resolve(request.original), resolve(request.copy));
    const job = { request, probes, instrumentation, copy, options };
    await prepare(job);
    return { ...report, ...(await runSeeds(job, command)) };
  } catch (error) {
    if (error instanceof UntrustedLog)
      return { ...report, status: 'bad-probes', problems: [{ message: error.message }] };
    if (error instanceof Stop)
      return { ...report, status: error.status, problems: error.problems, output: error.output };
    throw error;
  }
}

function commandFor({ run, reproduce }: Probes, property: string | undefined): string {
  if (property === undefined) return run;
  const command = new Map(Object.entries(reproduce)).get(property);
  if (command) return command;
  const message = `\`reproduce\` has no command for ${property}.${didYouMean(property, Object.keys(reproduce))}`;
  throw new Stop('bad-probes', [{ file: PROBES_FILE, message }]);
}

/** Runs a command of probes.yaml. If it changes the target, nothing that was built in the copy is trusted again. */
async function watched<T>({ copy }: Job, name: string, run: () => Promise<T>): Promise<T> {
  const changes = watch(copy);
  const [outcome] = await Promise.allSettled([run()]);
  const changed = changes();
  if (changed.length > 0) {
    await copy.discard();
    const message = `the \`${name}\` command changed this file. Traces must come from the code as it is, so commands may only add files`;
    throw new Stop(
      'target-changed',
      changed.slice(0, MAX_LISTED_CHANGES).map((file) => ({ file, message })),
    );
  }
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

function buildFailure({ instrumentation, copy }: Job, name: string, failure: string, output: string): Stop {
  const problems = compileProblems(output, instrumentation);
  const advice =
    name !== 'setup' && OFFLINE.test(output) ? '. Only `setup` has a network: fetch dependencies there' : '';
  return new Stop(
    name === 'setup' ? 'setup-failed' : 'build-failed',
    problems.length > 0 ? problems : [{ message: `the \`${name}\` command ${failure}${advice}` }],
    whatMatters(output, copy.folder),
  );
}

async function runStep(job: Job, step: 'setup' | 'build', command: string): Promise<void> {
  const { copy, options } = job;
  options.progress?.(`Running ${step}: ${clip(singleSpaced(command), 100)}`);
  const confine = { writable: [copy.folder], buildCaches: true, network: step === 'setup' };
  const spec = { ...shellCommand(command, copy.folder, STEP_TIMEOUT_MS[step]), confine };
  await copy.remember({ [step]: undefined, build: undefined });
  const result = await watched(job, step, () => runProcess(spec, options));
  const failure = failureOf(result, spec.timeoutMs);
  if (failure) throw buildFailure(job, step, failure, result.output);
  await copy.remember({ [step]: command });
}

async function prepare(job: Job): Promise<void> {
  const { probes, instrumentation, copy } = job;
  if (probes.setup && !copy.has('setup', probes.setup)) {
    // Without the probes, so that a broken one does not cost a long setup.
    await copy.update(instrumentation.drivers);
    await runStep({ ...job, instrumentation: { ...instrumentation, files: [] } }, 'setup', probes.setup);
  }
  await copy.update([...instrumentation.files, ...instrumentation.drivers]);
  if (probes.build && !copy.has('build', probes.build)) await runStep(job, 'build', probes.build);
}

async function runSeeds(job: Job, command: string): Promise<Partial<TraceReport>> {
  const { request, probes, instrumentation, copy, options } = job;
  const { seeds, budgetMs = Number.POSITIVE_INFINITY, timeoutMs = RUN_TIMEOUT_MS } = request;
  const name = request.reproduce === undefined ? 'run' : 'reproduce';
  const tally = new Tally(probes, instrumentation);
  const runs: TraceReport['runs'] = [];
  const started = performance.now();
  for (const seed of seeds) {
    options.progress?.(`Running the driver with seed ${seed}`);
    const { meanings } = instrumentation;
    const driven = await watched(job, name, () =>
      drive({ command, copy: copy.folder, seed, probes, meanings, timeoutMs }, options),
    );
    const { status, lines, output, fullOutput, ms } = driven;
    if (status === 'failed' && lines.length === 0 && failedToCompile(fullOutput)) {
      throw buildFailure(job, name, 'failed to compile the code', fullOutput);
    }
    const path = resolve(request.outFolder, `seed-${seed}.ndjson`);
    await writeText(path, lines.map(({ text }) => `${text}\n`).join(''));
    runs.push({ seed, path, status, events: lines.length, output, ms });
    tally.add(driven);
    const stuck =
      status === 'hung' || status === 'flooded' || (runs.length > 1 && runs.every(({ events }) => events === 0));
    if (stuck || performance.now() - started + ms > budgetMs) break;
  }
  return { runs, ...tally.result() };
}
