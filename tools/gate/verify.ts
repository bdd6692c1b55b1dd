import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { commandLine, type Flags } from '../base/commands.ts';
import { InputError } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { isInside } from '../base/paths.ts';
import { readYaml } from '../base/yaml/yaml.ts';
import { copyEarlier, forkPoint } from '../code/repo/earlier.ts';
import { publicUrl } from '../code/repo/url.ts';
import { renderProblem, renderTrace } from '../probe/render.ts';
import { rigOf } from '../probe/trace.ts';
import type { TraceReport } from '../probe/trace-schema.ts';
import { keep } from '../steer/kept.ts';
import { tlcVersion } from '../tlc/toolchain.ts';
import { readTraces } from '../trace/read.ts';
import { annotationsOf, unrunMarks } from './annotations.ts';
import { type CodeCopy, type CodeRequest, withCode } from './code-copy.ts';
import { diagnose, diagnosed } from './diagnosis.ts';
import { confirm } from './evidence/confirm.ts';
import { MOST_SEED } from './evidence/fresh-traces.ts';
import type { ConfirmReport } from './evidence/judge.ts';
import { keepersOf } from './evidence/keepers.ts';
import { changedFiles } from './fitted-schema.ts';
import { gate } from './gate.ts';
import { gateReportSchema, row, rowsNotReached } from './gate-schema.ts';
import type { GateRequest } from './request.ts';
import { RULES, TODAYS_RULES } from './rules.ts';
import type { VerifyReport } from './verify-schema.ts';

export type { VerifyReport };

export interface VerifyRequest
  extends CodeRequest,
    Pick<GateRequest, 'traces' | 'properties' | 'accepted' | 'huntSeconds' | 'codeMutants' | 'mutantSeed' | 'again'> {
  seed?: number;
  /** Applies today's rules, whichever the folder was validated under. */
  strict?: boolean;
  /** Writes the scripts and seeds that add coverage into the spec folder. */
  keep?: boolean;
  /** A commit, from which the changed lines are counted. */
  base?: string;
  /** Searches the spec though the cache has the result. */
  searchAgain?: boolean;
}

/** What `verify` writes below `out`, where an earlier call's could pass for this one's. */
const OWN_OUTPUT = [
  'traces/{,reproduce-*/,counterexamples/}{seed,script}-*.{ndjson,crashed,threads}',
  'traces/{,counterexamples/}scripts/*.tsv',
  'harness/*{Binding,Replay,Trace+([0-9])}.{tla,cfg}',
];

async function clearOutput({ out, logs = [], specFolder }: VerifyRequest): Promise<void> {
  const given = [...logs, specFolder].map((path) => resolve(path));
  for (const file of out ? await glob(OWN_OUTPUT, { cwd: out, absolute: true }) : []) {
    if (!given.some((path) => isInside(path, file) && !isInside(path, resolve(out ?? '')))) await rm(file);
  }
}

/** The report on probes that cannot be placed or built, after which no other check could say anything. */
async function stoppedAt(tracing: TraceReport, rules: number, options: ToolOptions) {
  const problems = tracing.problems.map((problem) => `${tracing.status}: ${renderProblem(problem)}`);
  const report = gateReportSchema.parse({
    verdict: 'failed',
    gate: { ...rowsNotReached('the probes do not fit'), conformance: row('no trace was checked', problems) },
    scores: { syntax: null, runtime: null, conformance: null, invariants: null },
    tier: null,
    rules,
    findings: [],
    loosenings: [],
    actions: [],
    figures: { traces: 0, events: 0, matched: 0, states: null, strictness: null },
    tlc: await tlcVersion(options),
    details: tracing.output ? renderTrace(tracing) : '',
  });
  return { report, diagnosis: diagnosed('probes', tracing.problems.map(renderProblem)), tracing };
}

/** Where the code and the spec folder lie, from the root of the code's repository. */
function placesInRepository({ source, places }: CodeCopy) {
  const code = source?.repository?.prefix ?? '';
  const root = source && !source.remote ? resolve(source.origin, relative(code, '')) : '';
  const isCode = (file: string) => existsSync(join(places.original, file));
  return { code, spec: relative(root, places.specFolder), isCode };
}

/** As `verify`, in a copy that has been made. */
export async function verifyIn(copy: CodeCopy, request: VerifyRequest): Promise<VerifyReport> {
  const { places, options, work, fitted, source } = copy;
  const { seed = randomInt(MOST_SEED), traces, accepted, huntSeconds, codeMutants, mutantSeed, out } = request;
  if (request.base !== undefined && !source) throw new InputError('With --logs no code is run, so --base has no use');
  const logs = request.logs && (await readTraces(request.logs)).map(({ path }) => path);
  const rules = request.strict ? TODAYS_RULES : (fitted?.rules ?? RULES.first);
  const base = source && request.base !== undefined ? await forkPoint(source, request.base, options) : undefined;
  const baseFolder = base && join(work, 'base');
  if (source && base && baseFolder) await copyEarlier(source, base, baseFolder, options);

  const { repo, ref, strict } = request;
  const again: Flags = { repo: repo && publicUrl(repo), ref, logs: request.logs, strict, ...request.again };
  const rig = source && (await rigOf({ ...places, switches: true, baseFolder }, options));
  const built = await rig?.drive({ outFolder: places.outFolder, seeds: [] });
  async function gated() {
    const { report, evidence } = await gate(
      {
        ...places,
        ...{ rig, seed, traces, logs, accepted, rules, huntSeconds, codeMutants, mutantSeed },
        actions: fitted?.task?.actions,
        properties: request.properties ?? fitted?.task?.properties,
        again,
        harnessFolder: out && join(out, 'harness'),
        reuseSearch: !request.searchAgain,
        branchesOnly: !request.keep,
      },
      options,
    );
    const worthKeeping = request.keep && keepersOf(evidence);
    if (worthKeeping) await keep(places.specFolder, worthKeeping);
    return { report, evidence, diagnosis: diagnose(evidence, report), tracing: evidence.tracing };
  }
  const outcome =
    built && built.status !== 'traced'
      ? { ...(await stoppedAt(built, rules, options)), evidence: undefined }
      : await gated();
  const { evidence, diagnosis, tracing } = outcome;
  const unrun = tracing && unrunMarks(tracing).map(({ site: _, ...line }) => line);
  const isMendable = diagnosis && diagnosis.kind !== 'bug' && source;
  const report = {
    ...outcome.report,
    seed,
    changedFiles: fitted && source ? await changedFiles(fitted, places.original) : [],
    reusedSearch: evidence?.isReused ?? false,
    diagnosis,
    changedLines:
      base && unrun && tracing.runs.length > 0 ? { base, total: tracing.marks?.length ?? 0, unrun } : undefined,
    next: isMendable
      ? commandLine('update', request.specFolder, { ...again, strict: false, invariants: undefined })
      : undefined,
  };
  const scene = { tracing, mismatches: evidence?.conformance?.mismatches, ...placesInRepository(copy) };
  return { ...report, annotations: annotationsOf(report, scene) };
}

/** Probes, traces and gates a finished spec folder, with no model. */
export async function verify(request: VerifyRequest, options: ToolOptions = {}): Promise<VerifyReport> {
  await clearOutput(request);
  return withCode(request, options, (copy) => verifyIn(copy, request));
}

/** Runs only the driver that reproduces one finding. */
export async function verifyFinding(
  request: VerifyRequest,
  property: string,
  options: ToolOptions = {},
): Promise<ConfirmReport> {
  await clearOutput(request);
  return withCode(request, options, (copy) => confirm(copy.places, property, copy.options));
}

/** Reads the findings that a user accepts. The file is named on the command line, so no model can supply it. */
export function loadAccepted(file: string): Promise<Record<string, string>> {
  return readYaml(file, z.record(z.string(), z.string().trim().min(1, 'give your reason for accepting it')));
}
