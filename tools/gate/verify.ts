import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { withTempFolder } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { readYaml } from '../base/yaml/yaml.ts';
import { copySource } from '../code/repo/copy.ts';
import { confinedTo, requireSandboxFor } from '../code/repo/trust.ts';
import { PROBES_FILE } from '../probe/probes-schema.ts';
import type { Places } from '../probe/trace.ts';
import { keep } from '../steer/kept.ts';
import { readTraces } from '../trace/read.ts';
import { confirm } from './evidence/confirm.ts';
import { MOST_SEED } from './evidence/fresh-traces.ts';
import type { ConfirmReport } from './evidence/judge.ts';
import { keepersOf } from './evidence/keepers.ts';
import { changedFiles, readFittedSource, SOURCE_FILE } from './fitted-schema.ts';
import { gate } from './gate.ts';
import type { GateReport } from './gate-schema.ts';
import { BINDING_FILE, type GateRequest } from './request.ts';
import { RULES, TODAYS_RULES } from './rules.ts';

export interface VerifyRequest
  extends Pick<
    GateRequest,
    'specFolder' | 'traces' | 'logs' | 'properties' | 'accepted' | 'huntSeconds' | 'codeMutants' | 'mutantSeed'
  > {
  /** The code to check against. By default, the source and commit that the folder records. */
  repo?: string;
  ref?: string;
  seed?: number;
  /** Applies today's rules, whichever the folder was validated under. */
  strict?: boolean;
  /** Writes the scripts and seeds that add coverage into the spec folder. */
  keep?: boolean;
  /** Keeps the traces and the harness. */
  out?: string;
}

export type VerifyReport = GateReport & {
  seed: number;
  /** Probed files that differ from those that the spec was fitted to. */
  changedFiles: string[];
};

/** Lends `use` a private copy of the code, which is gone afterwards. */
async function withCode<T>(
  request: VerifyRequest,
  options: ToolOptions,
  use: (places: Places, options: ToolOptions, changed: string[]) => Promise<T>,
): Promise<T> {
  const { specFolder, repo, out, logs } = request;
  for (const file of logs ? [BINDING_FILE] : [BINDING_FILE, PROBES_FILE]) {
    if (!existsSync(join(specFolder, file)))
      throw new InputError(`${specFolder} is not a spec folder: it has no ${file}`);
  }
  const fitted = await readFittedSource(specFolder);
  const origin = repo ?? fitted?.origin;
  if (!origin && !logs) throw new InputError(`${specFolder} has no ${SOURCE_FILE}, so name the code with --repo`);
  // Uncommitted changes exist only in the folder that they were made in.
  const ref = request.ref ?? (repo || fitted?.dirty ? undefined : fitted?.commit);
  return withTempFolder(async (work) => {
    const [original, copy] = [join(work, 'original'), join(work, 'source')];
    const places = { specFolder, original, copy, outFolder: join(resolve(out ?? work), 'traces') };
    if (!origin || logs) return use(places, options, []);
    requireSandboxFor(origin, options);
    const source = await copySource({ source: origin, ref, exclude: fitted?.exclude, dest: original }, options);
    return use(places, confinedTo(source, options), fitted ? await changedFiles(fitted, original) : []);
  });
}

/** Probes, traces and gates a finished spec folder, with no model. */
export function verify(request: VerifyRequest, options: ToolOptions = {}): Promise<VerifyReport> {
  const {
    seed = randomInt(MOST_SEED),
    traces,
    properties,
    accepted,
    huntSeconds,
    codeMutants,
    mutantSeed,
    out,
  } = request;
  return withCode(request, options, async (places, confined, changed) => {
    const logs = request.logs && (await readTraces(request.logs)).map(({ path }) => path);
    const harnessFolder = out && join(out, 'harness');
    const rules = request.strict ? TODAYS_RULES : ((await readFittedSource(request.specFolder))?.rules ?? RULES.first);
    const { report, evidence } = await gate(
      {
        ...places,
        seed,
        traces,
        logs,
        properties,
        accepted,
        harnessFolder,
        rules,
        huntSeconds,
        codeMutants,
        mutantSeed,
      },
      confined,
    );
    const worthKeeping = request.keep && keepersOf(evidence);
    if (worthKeeping) await keep(request.specFolder, worthKeeping);
    return { ...report, seed, changedFiles: changed };
  });
}

/** Runs only the driver that reproduces one finding. */
export function verifyFinding(
  request: VerifyRequest,
  property: string,
  options: ToolOptions = {},
): Promise<ConfirmReport> {
  return withCode(request, options, (places, confined) => confirm(places, property, confined));
}

/** Reads the findings that a user accepts. The file is named on the command line, so no model can supply it. */
export function loadAccepted(file: string): Promise<Record<string, string>> {
  return readYaml(file, z.record(z.string(), z.string().trim().min(1, 'give your reason for accepting it')));
}
