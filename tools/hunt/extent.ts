import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../base/collections.ts';
import { plural } from '../base/text.ts';
import type { Extent, HuntReport, Reach } from './hunt-schema.ts';

export function extentOf(config: string, sighting: Partial<HuntReport>): Extent {
  const { generatedStates: steps = 0, depth = 0, diagnostics: errors = [], reach, tracedStates } = sighting;
  return { config, steps, depth, errors, reach, tracedStates };
}

export const skippedExtent = (config: string, why: string): Extent => ({
  config,
  steps: 0,
  depth: 0,
  errors: [],
  skipped: why,
});

const inBoth = <T>(some: T[], others: T[]) =>
  some.filter((one) => others.some((other) => isDeepStrictEqual(one, other)));

function joinedReach(a: Reach, b: Reach): Reach {
  const missed = inBoth(a.branches.missed, b.branches.missed);
  return {
    branches: { total: a.branches.total, taken: a.branches.total - missed.length, missed },
    idlePremises: inBoth(a.idlePremises, b.idlePremises),
    goals: Object.fromEntries(
      Object.entries(a.goals).map(([name, goal]) => [name, goal.reached ? goal : (b.goals[name] ?? goal)]),
    ),
  };
}

/** One extent for each configuration, of all the hunts in it. */
export function joinedExtents(extents: Extent[]): Extent[] {
  const joined = new Map<string, Extent>();
  for (const b of extents) {
    const a = joined.get(b.config);
    joined.set(
      b.config,
      !a
        ? b
        : {
            ...b,
            steps: a.steps + b.steps,
            depth: Math.max(a.depth, b.depth),
            errors: uniqueBy([...a.errors, ...b.errors], ({ file, line }) => `${file}:${line}`),
            reach: a.reach && b.reach ? joinedReach(a.reach, b.reach) : (a.reach ?? b.reach),
          },
    );
  }
  return [...joined.values()];
}

/** The goals that some hunt looked for, and none reached. */
export function unreachedGoals(extents: Extent[]): string[] {
  const goals = extents.flatMap(({ reach }) => Object.entries(reach?.goals ?? {}));
  const isReached = (name: string) => goals.some(([other, { reached }]) => other === name && reached);
  return [...new Set(goals.map(([name]) => name))].filter((name) => !isReached(name));
}

export function extentInWords({ steps, depth, reach, tracedStates, skipped }: Extent): string {
  if (skipped && steps === 0) return `not hunted: ${skipped}`;
  const { taken = 0, total = 0 } = reach?.branches ?? {};
  const parts = [
    `${plural(steps, 'step')} to depth ${depth}`,
    tracedStates && `from ${plural(tracedStates, 'state')} on real traces`,
    total > 0 && `${taken} of ${plural(total, 'branch', 'branches')} taken`,
  ];
  return parts.filter(Boolean).join(', ');
}
