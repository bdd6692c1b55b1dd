import { groupBy } from '../../tools/base/collections.ts';
import { TIERS } from '../../tools/grade/grade-schema.ts';
import { repairReward } from '../../tools/grade/tier.ts';
import { nameOf, replyOf } from '../compare/reply.ts';
import { prompt } from '../prompts.ts';
import { keyOf, type Lineage, type TieredDraft } from './draft.ts';
import type { Grade } from './grader.ts';

// TRL's conversational formats. No column is ever null, because `datasets` infers types from a file's first rows.

/** All that was written for one statement, in any run or comparison. */
export interface Corpus {
  statement: string;
  lineages: TieredDraft[][];
}

/** Whether a spec may be shown as the one to write. */
export type IsTarget = (draft: TieredDraft) => boolean;

const rank = ({ tier }: TieredDraft) => TIERS.indexOf(tier);
const said = (role: 'system' | 'user' | 'assistant', content: string) => ({ role, content });
const asking = (statement: string) => [said('system', prompt('bare')), said('user', statement)];
const answer = (draft: TieredDraft) => [said('assistant', replyOf(draft))];
const provenance = ({ fit, model, origin }: TieredDraft) => ({ fit, model, origin });

/** Groups lineages by statement. Equal specs become one object, which carries the last fit that was measured. */
export function corporaOf(lineages: Lineage<TieredDraft>[]): Corpus[] {
  return [...groupBy(lineages, ({ statement }) => statement)].map(([statement, own]) => {
    const known = new Map<string, TieredDraft>();
    const merged = (draft: TieredDraft) => {
      const first = known.get(keyOf(draft)) ?? { ...draft };
      known.set(keyOf(draft), first);
      if (draft.fit !== 'unmeasured') first.fit = draft.fit;
      return first;
    };
    return { statement, lineages: own.map(({ drafts }) => drafts.map(merged)) };
  });
}

export const specsOf = ({ lineages }: Corpus) => [...new Set(lineages.flat())];

export function sftRows(task: Corpus, isTarget: IsTarget) {
  return specsOf(task)
    .filter((draft) => draft.tier === 'diamond' && isTarget(draft))
    .map((draft) => ({ prompt: asking(task.statement), completion: answer(draft), ...provenance(draft) }));
}

/** As few pairs as use every member of both lists. All pairs would let one much-revised task swamp the rest. */
function pairUp<T>(left: T[], right: T[]): [T, T][] {
  return Array.from({ length: Math.max(left.length, right.length) }).flatMap((_, index): [T, T][] => {
    const [one, other] = [left[index % left.length], right[index % right.length]];
    return one && other ? [[one, other]] : [];
  });
}

export function preferenceRows(task: Corpus, isTarget: IsTarget) {
  const byTier = TIERS.map((tier) => specsOf(task).filter((draft) => draft.tier === tier));
  return byTier
    .flatMap((better, index) => byTier.slice(0, index).flatMap((worse) => pairUp(better.filter(isTarget), worse)))
    .map(([chosen, rejected]) => ({
      prompt: asking(task.statement),
      chosen: answer(chosen),
      rejected: answer(rejected),
      chosen_tier: chosen.tier,
      rejected_tier: rejected.tier,
      ...provenance(chosen),
      rejected_origin: rejected.origin,
    }));
}

export interface Repair {
  statement: string;
  broken: TieredDraft;
  mended: TieredDraft;
}

/** Each spec that a later one of its lineage outranks, with the first of the best such. */
export function repairsOf({ statement, lineages }: Corpus, isTarget: IsTarget): Repair[] {
  const repairs = new Map<TieredDraft, TieredDraft>();
  for (const lineage of lineages) {
    for (const [index, broken] of lineage.entries()) {
      for (const later of lineage.slice(index + 1).filter(isTarget)) {
        if (rank(later) > rank(repairs.get(broken) ?? broken)) repairs.set(broken, later);
      }
    }
  }
  return [...repairs].map(([broken, mended]) => ({ statement, broken, mended }));
}

export function repairRow({ statement, broken, mended }: Repair, { feedback, guessedConfig }: Grade) {
  return {
    prompt: [...asking(statement), ...answer(broken), said('user', prompt('bare-repair', { errors: feedback }))],
    completion: answer(mended),
    feedback,
    broken_name: nameOf(broken.module),
    broken_module: broken.module,
    // Without one, `grade --before` would lend the broken spec the configuration of the repair.
    broken_config: broken.config || (guessedConfig ?? ''),
    broken_tier: broken.tier,
    mended_tier: mended.tier,
    reward: repairReward(broken.tier, mended.tier),
    ...provenance(mended),
    broken_origin: broken.origin,
  };
}
