import type { Kept } from '../../steer/kept.ts';
import type { Evidence } from './evidence.ts';

const MOST_SEEDS = 5;

type Basis = Pick<Evidence, 'tracing' | 'conformance'> & Partial<Pick<Evidence, 'codeMutants' | 'steerings'>>;

/**
 * The runs that reach what a fresh seed might not: a branch of the spec or of the code that some seed missed, a mutant,
 * a crash or a violation. Nothing while a trace does not conform.
 */
export function keepersOf({ tracing, conformance, codeMutants, steerings = [] }: Basis): Kept | undefined {
  if (!tracing || conformance?.verdict !== 'conforms') return undefined;
  const runs = tracing.runs.map((run) => {
    const outcomes = conformance.traces.find(({ path }) => path === run.path)?.outcomes ?? [];
    const features = [
      ...outcomes.map((id) => `spec ${id}`),
      ...(run.reached ?? []).map((id) => `code ${id}`),
      ...(conformance.violations ?? []).flatMap(({ trace, property }) => (trace === run.path ? property : [])),
      ...(codeMutants?.catchers ?? []).flatMap((path, index) => (path === run.path ? `mutant ${index}` : [])),
      ...(run.crash ? [run.path] : []),
    ];
    return { ...run, features };
  });
  const seeded = runs.filter(({ script }) => !script);
  const covered = new Set(seeded[0]?.features.filter((one) => seeded.every(({ features }) => features.includes(one))));
  const gainOf = ({ features }: (typeof runs)[number]) => features.filter((one) => !covered.has(one)).length;
  function chosenFrom(candidates: typeof runs, most: number): typeof runs {
    const [best] = candidates.toSorted((a, b) => gainOf(b) - gainOf(a));
    if (!best || most === 0 || gainOf(best) === 0) return [];
    for (const feature of best.features) covered.add(feature);
    return [best, ...chosenFrom(candidates, most - 1)];
  }
  const scripts = chosenFrom(
    runs.filter(({ script }) => script),
    Number.POSITIVE_INFINITY,
  ).flatMap(({ script }) => script ?? []);
  const confirming = steerings.flatMap(({ confirmation, fitsBinding, script }) =>
    confirmation.confirmed && fitsBinding ? script : [],
  );
  return { scripts: [...scripts, ...confirming], seeds: chosenFrom(seeded, MOST_SEEDS).map(({ seed }) => seed) };
}
