import {
  type Attempt,
  type Estimate,
  MEASURES,
  type MethodSummary,
  measureOf,
} from '../../report/comparison-schema.ts';
import { groupsOf, sumOf } from '../../tools/base/collections.ts';

const Z = 1.96;

/**
 * The mean of shares, with Wilson's interval. No shares vary more than those that are all 0 or 1, so the interval
 * errs on the wide side, and unlike Student's it does not shrink to nothing when a few runs happen to agree.
 */
export function estimate(values: (number | null)[]): Estimate {
  const measured = values.filter((value) => value !== null);
  const n = measured.length;
  if (n === 0) return { mean: null, low: null, high: null, reached: 0 };
  const mean = sumOf(measured, (value) => value) / n;
  const centre = (mean + Z ** 2 / (2 * n)) / (1 + Z ** 2 / n);
  const half = (Z * Math.sqrt((mean * (1 - mean)) / n + Z ** 2 / (4 * n ** 2))) / (1 + Z ** 2 / n);
  return { mean, low: Math.max(0, centre - half), high: Math.min(1, centre + half), reached: n };
}

/** The chance that k runs drawn from n, of which `passed` pass, hold one that passes. */
export function passAt(n: number, passed: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, n - passed - drawn) / (n - drawn);
  return 1 - allFail;
}

export function summarise(runs: Attempt[]): MethodSummary {
  const pairs = MEASURES.map((name) => [name, estimate(runs.map((run) => measureOf(run, name)))]);
  const estimates = Object.fromEntries(pairs) as MethodSummary['estimates'];
  const cells = groupsOf(runs, ({ task, model }) => JSON.stringify([task, model]));
  const repeats = cells.length > 0 ? Math.min(...cells.map(({ length }) => length)) : 0;
  const chances = (k: number) =>
    cells.map((cell) => passAt(cell.length, cell.filter(({ passed }) => passed).length, k));
  const { syntax, runtime, conformance, invariants } = estimates;
  return {
    scores: { syntax: syntax.mean, runtime: runtime.mean, conformance: conformance.mean, invariants: invariants.mean },
    estimates,
    passAt: Array.from({ length: repeats }, (_, index) => estimate(chances(index + 1)).mean ?? 0),
    runs,
  };
}
