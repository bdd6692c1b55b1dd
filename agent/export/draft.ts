import { sha256 } from '../../tools/base/files.ts';
import type { Tier } from '../../tools/grade/grade-schema.ts';
import type { SpecText } from '../compare/reply.ts';

/** How a spec fared against traces of the code. The tier says nothing of that. */
export type TraceFit = 'conforms' | 'mismatch' | 'unmeasured';

/** A spec that some model wrote. */
export interface Draft extends SpecText {
  /** Where it was found, starting with the name of its run or comparison. */
  origin: string;
  model: string;
  fit: TraceFit;
  /** The tier on record. Unless `exact`, more went into it than these two texts. */
  stored?: { tier: Tier; exact: boolean };
}

export type TieredDraft = Draft & { tier: Tier };

/** Specs for one task, in the order of writing. Each was meant to improve on those before it. */
export interface Lineage<D extends Draft = Draft> {
  /** The task with its source, as a bare model gets it. */
  statement: string;
  drafts: D[];
}

export const keyOf = ({ module, config }: Draft) => sha256(JSON.stringify([module, config]));

export function fitOf(matchedShare: number | null): TraceFit {
  if (matchedShare === null) return 'unmeasured';
  return matchedShare === 1 ? 'conforms' : 'mismatch';
}
