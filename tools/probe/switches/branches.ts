import type { CodeChange, DriverRun } from '../trace-schema.ts';

/** A condition of the code, and the outcome that it never had. */
export type UnrunBranch = Pick<CodeChange, 'file' | 'line' | 'symbol' | 'text'> & { change?: string; outcome: boolean };

export const reachedIn = (runs: readonly Pick<DriverRun, 'reached'>[]) =>
  new Set(runs.flatMap((run) => run.reached ?? []));

/** The sites that these runs came to, whether or not a change there would have altered them. */
export function evaluatedSites(changes: readonly CodeChange[], runs: readonly Pick<DriverRun, 'reached'>[]) {
  const reached = reachedIn(runs);
  return new Set(changes.flatMap(({ id, site }) => (reached.has(id) || reached.has(site) ? site : [])));
}

/** The conditions that these runs evaluated, and always with the same outcome. The runs must have had no mutant on. */
export function unrunBranches(
  changes: readonly CodeChange[],
  runs: readonly Pick<DriverRun, 'reached'>[],
): UnrunBranch[] {
  const [reached, evaluated] = [reachedIn(runs), evaluatedSites(changes, runs)];
  return changes
    .filter(({ id, site, isBranch }) => isBranch && evaluated.has(site) && !reached.has(id))
    .map(({ file, line, symbol, text, change, kind }) => ({
      file,
      line,
      symbol,
      text,
      change,
      outcome: kind === 'never-true',
    }));
}
