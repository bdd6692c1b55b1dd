import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { hashOfFile, sha256 } from '../tools/base/files.ts';
import type { ConformReport } from '../tools/conform/conform-schema.ts';
import { failureOf } from '../tools/gate/evidence/past-failures.ts';
import type { Past } from '../tools/gate/request.ts';
import type { GradeReport } from '../tools/grade/grade-schema.ts';
import { loadProbes, PROBES_FILE } from '../tools/probe/probes-schema.ts';
import type { Step } from '../tools/search/check-schema.ts';
import { parseSpec } from '../tools/spec/sany.ts';
import { entriesOf, splitAtPendingCall } from './store/journal.ts';
import type { Store } from './store/store.ts';
import type { Workbench } from './workbench.ts';

/** A hash of what the probes record. The driver, the commands and the layout of the file are no part of it. */
async function probesHash({ paths }: Store): Promise<string> {
  const file = join(paths.spec, PROBES_FILE);
  if (!existsSync(file)) return '';
  const { probes, helpers } = await loadProbes(file);
  return sha256(JSON.stringify({ probes, helpers }));
}

/** What the gate must know of the run so far, so that no failure is forgotten. */
export async function pastOf(store: Store): Promise<Omit<Past, 'reasons' | 'explanations'>> {
  const probes = await probesHash(store);
  const checks = entriesOf(store.entries, 'replayed').flatMap((entry) =>
    entry.traces.map((trace) => ({ ...trace, current: entry.probes === probes })),
  );
  // The model saw nothing of a call that was cut off, so its traces are still fresh when it runs again.
  const { settled } = splitAtPendingCall(store.entries);
  const answered = entriesOf(settled, 'replayed');
  const failing = checks.filter(({ failed, current }) => failed && current).map(({ path }) => path);
  const lastChecks = [...new Map(checks.map((check) => [check.path, check])).values()];
  return {
    seen: answered.flatMap(({ traces }) => traces.map(({ hash }) => hash)),
    failing: [...new Set(failing)].map((path) => join(store.paths.folder, path)),
    withdrawn: lastChecks
      .filter(({ failed, current }) => failed && !current)
      .map(({ path }) => ({ path, seed: Number(/seed-(\d+)/.exec(path)?.[1]) || undefined })),
    failures: entriesOf(store.entries, 'propertyFailed').map(({ failure }) => failure),
    failedSamples: entriesOf(settled, 'sampleFailed').length,
  };
}

type Failed = Parameters<typeof failureOf>[2];

async function noteFailures({ store, options }: Workbench, specPath: string, failed: Failed[]): Promise<void> {
  const parsed = failed.length > 0 ? await parseSpec(specPath, options) : undefined;
  if (!parsed?.ok) return;
  for (const property of failed) {
    const failure = await failureOf(parsed.spec, specPath, property);
    if (failure) store.append({ type: 'propertyFailed', failure });
  }
}

export function noteViolations(
  bench: Workbench,
  specPath: string,
  violations: { violated: string; config: string; counterexample: Step[] }[],
): Promise<void> {
  return noteFailures(
    bench,
    specPath,
    violations.map(({ violated: name, config, counterexample }) => ({ name, config, counterexample })),
  );
}

export function noteGrade(bench: Workbench, specPath: string, { invariants }: GradeReport): Promise<void> {
  const failed = Object.entries(invariants).filter(([, { holds, error }]) => holds === false && !error);
  return noteFailures(
    bench,
    specPath,
    failed.map(([name, { config, counterexample }]) => ({ name, config, counterexample })),
  );
}

export async function noteConformance(bench: Workbench, specPath: string, report: ConformReport): Promise<void> {
  const { store } = bench;
  const violations = report.violations ?? [];
  const traces = await Promise.all(
    report.traces.map(async ({ path, events, matched }) => ({
      path: relative(store.paths.folder, path),
      hash: await hashOfFile(path),
      failed: matched < events || violations.some(({ trace }) => trace === path),
    })),
  );
  store.append({ type: 'replayed', probes: await probesHash(store), traces });
  // After a mismatch the states are a guess, and a property that fails in them has not really failed.
  const real = violations.filter(
    ({ trace, line }) => !report.mismatches.some((m) => m.trace === trace && m.line <= line),
  );
  await noteFailures(
    bench,
    specPath,
    [...new Set(real.map(({ property }) => property))].map((name) => ({ name })),
  );
}
