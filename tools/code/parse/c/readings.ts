/**
 * Only the compiler knows which arm of a conditional counts. Where the grammar cannot hold all arms in one tree, a file
 * has several readings, each with one arm, and every arm is in some reading.
 */
import { type Overwrite, overwritten } from '../overwrite.ts';
import { type Arm, type Conditional, conditionalsOf, negated } from './conditionals.ts';
import { depthChange, type Token, tokensOf } from './tokens.ts';

export interface Reading {
  /** With spaces for the arms that it leaves out, and for the directives that the grammar could not read. */
  text: string;
  tokens: Token[];
  /** Whether code that is added at this index would be compiled. */
  holds(index: number): boolean;
}

/** An arm for each ragged conditional, such that `wanted` holds and no two arms contradict each other. */
function chosenArms(ragged: readonly Conditional[], wanted: readonly string[]): Set<Arm> {
  const [known, chosen] = [new Set(wanted), new Set<Arm>()];
  for (const { arms, parent } of ragged) {
    const live = arms.filter(({ isDead }) => !isDead);
    const own = ({ conditions }: Arm) => conditions.slice(parent?.conditions.length);
    const arm = live.find((one) => !own(one).some((condition) => known.has(negated(condition)))) ?? live[0];
    if (!arm) continue;
    chosen.add(arm);
    for (const condition of own(arm)) known.add(condition);
  }
  return chosen;
}

/** For each arm that no earlier choice has, a choice that also takes as many other such arms as can go with it. */
function* choicesOf(ragged: readonly Conditional[]): Generator<Set<Arm>> {
  let missing = ragged.flatMap(({ arms }) => arms.filter(({ isDead }) => !isDead));
  do {
    const wanted = new Set<string>();
    const taken = missing.filter(({ conditions }) => {
      const fits = !conditions.some((condition) => wanted.has(negated(condition)));
      if (fits) for (const condition of conditions) wanted.add(condition);
      return fits;
    });
    yield chosenArms(ragged, [...wanted]);
    missing = missing.filter((arm) => !taken.includes(arm));
  } while (missing.length > 0);
}

export function readingsOf(text: string) {
  const tokens = tokensOf(text);
  const { conditionals, beginners, strays } = conditionalsOf(tokens);
  const ragged = conditionals.filter(({ isRagged }) => isRagged);
  /** The directives that no reading shows. */
  const seams = [...ragged.flatMap(({ directives }) => directives), ...strays];

  function readingOf(chosen: Set<Arm>): Reading {
    const hidden = ragged.flatMap(({ arms }) => arms.filter((arm) => !chosen.has(arm)));
    const gone: Overwrite[] = [...hidden, ...seams];
    const shown = overwritten(text, gone);
    return {
      text: shown,
      tokens: gone.length > 0 ? tokens.filter(({ start }) => shown[start] !== ' ') : tokens,
      holds: (index) => !hidden.some(({ start, end }) => start < index && index < end),
    };
  }

  const all = [...choicesOf(ragged)].map(readingOf);
  // Two conditions may exclude each other without saying so.
  const isBalanced = (reading: Reading) => reading.tokens.reduce((depth, one) => depth + depthChange(one), 0) === 0;
  const first = (all.length > 1 ? all.find(isBalanced) : undefined) ?? all[0] ?? readingOf(new Set());
  const readings: [Reading, ...Reading[]] = [first, ...all.filter((reading) => reading !== first)];
  return { tokens, conditionals, beginners, seams, readings };
}
