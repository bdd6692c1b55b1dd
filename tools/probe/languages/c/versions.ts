/** A function that lies across a ragged conditional has a version in each reading, and one text must serve them all. */
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { OWNED, RefusedProbe } from '../emits.ts';
import type { ProbedFunction, SourceFile, TargetFunction } from '../language.ts';
import type { Wrap } from '../wraps.ts';
import { layoutOf } from './layout.ts';

export function versionsOf(file: SourceFile, functions: (root: SyntaxNode) => TargetFunction[]): TargetFunction[] {
  const { readings, rootOf, touchesSeam } = layoutOf(file);
  return readings.flatMap((_, reading) =>
    functions(rootOf(reading)).flatMap((target) => {
      if (touchesSeam(target.node)) return { ...target, reading };
      return readings.findIndex(({ holds }) => holds(target.node.startIndex)) === reading ? target : [];
    }),
  );
}

const piecesOf = ({ start, end, before, after }: Wrap) =>
  [
    { index: start, code: before ?? '', key: `${start}<${before}` },
    { index: end, code: after ?? '', key: `${end}>${after}` },
  ] as const;

/** The wraps of all functions. A probe is refused if one reading would compile code that only another asks for. */
export function agreedWraps(file: SourceFile, functions: ProbedFunction[], wrapsOf: (one: ProbedFunction) => Wrap[]) {
  const all = functions.filter(({ reading }) => reading === undefined).flatMap(wrapsOf);
  const asked = layoutOf(file).readings.map(({ holds }, index) => {
    const wraps = functions.filter(({ reading }) => reading === index).flatMap(wrapsOf);
    return { holds, wraps, keys: new Set(wraps.flatMap(piecesOf).map(({ key }) => key)) };
  });
  for (const [place, { wraps }] of asked.entries()) {
    for (const wrap of wraps) {
      const [before, after] = piecesOf(wrap).map(({ index, code, key }) => {
        if (code && asked.some(({ holds, keys }) => holds(index) && !keys.has(key)))
          throw disagreement(file, wrap, index);
        return asked.slice(0, place).some(({ keys }) => keys.has(key)) ? '' : code;
      });
      all.push({ ...wrap, before, after });
    }
  }
  return all;
}

function disagreement({ text }: SourceFile, { before = '', after = '' }: Wrap, index: number): RefusedProbe {
  const line = text.slice(0, index).split('\n').length;
  return new RefusedProbe(
    [...(before + after).matchAll(OWNED)].at(-1)?.[1],
    `it needs code at line ${line} that is right only for some arms of a nearby #if: probe a statement that lies inside one arm, or outside all`,
  );
}
