import { plural } from '../base/text.ts';
import { type GradeReport, TIERS, type Tier } from './grade-schema.ts';

/** TLA-Prover's reward for reaching each tier from the one below, in tenths, which add up exactly. */
const TENTHS: Record<Tier, number> = { bronze: 0, silver: 1, gold: 3, diamond: 6 };

/** The sum over the tiers gained. A repair that gains none, or loses some, earns 0. */
export function repairReward(before: Tier, after: Tier): number {
  const gained = TIERS.slice(TIERS.indexOf(before) + 1, TIERS.indexOf(after) + 1);
  return gained.reduce((sum, tier) => sum + TENTHS[tier], 0) / 10;
}

type TierBasis = Pick<GradeReport, 'configurations' | 'invariants' | 'mutation'>;

function whyNotGold({ configurations, invariants }: TierBasis): string | undefined {
  const failing = configurations.find(({ errors }) => errors.length > 0);
  if (failing) return `TLC meets an error in ${failing.file}`;
  const [violated, grade] = Object.entries(invariants).find(([, { holds }]) => holds === false) ?? [];
  if (grade) return `${violated} is violated in ${grade.config}`;
  const stuck = configurations.find(({ deadlock }) => deadlock);
  if (stuck) return `it deadlocks in ${stuck.file}`;
  const [main] = configurations;
  return !main || main.finished
    ? undefined
    : `TLC did not finish ${main.file}, after ${plural(main.distinctStates, 'state')}`;
}

/** The tier of a spec that parses. */
export function tierOf(basis: TierBasis): { tier: Tier; reason: string } {
  const problem = whyNotGold(basis);
  if (problem) return { tier: 'silver', reason: problem };
  const properties = Object.entries(basis.invariants).filter(([, { kind }]) => kind !== 'liveness');
  const catchers = properties.filter(([, { mutantsCaught }]) => mutantsCaught > 0).map(([name]) => name);
  const passes = 'TLC passes the main configuration exhaustively';
  if (catchers.length > 0) {
    return { tier: 'diamond', reason: `${passes}, and mutants are caught by ${catchers.join(', ')}` };
  }
  if (properties.length === 0) return { tier: 'gold', reason: `${passes}, but checks no invariant or action property` };
  const tried = basis.mutation?.tried ?? 0;
  const mutants = tried > 0 ? `no property catches any of ${plural(tried, 'mutant')}` : 'no mutant was tried';
  return { tier: 'gold', reason: `${passes}, but ${mutants}` };
}
