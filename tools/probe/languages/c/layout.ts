/** What a file's tree does not show: the directives and macros that the grammar was kept from seeing. */
import { memoized } from '../../../base/collections.ts';
import type { Arm } from '../../../code/parse/c/conditionals.ts';
import { readingsOf } from '../../../code/parse/c/readings.ts';
import { findingsIn } from '../../../code/parse/c/statements.ts';
import { isDirective, type Token } from '../../../code/parse/c/tokens.ts';
import { languageOf, parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { visibleMacros } from './includes.ts';

function newLayout(file: SourceFile) {
  const { tokens, conditionals, beginners, seams, readings } = readingsOf(file.text);
  const starts = memoized(() => new Map(readings.flatMap((reading) => [...findingsIn(reading).starts])));
  const macros = memoized(() => visibleMacros(file));
  const rootOf = memoized((reading: number) =>
    reading === 0 ? file.root : parseSource(languageOf(file.path) ?? 'c', readings[reading]?.text ?? ''),
  );

  /** The place in `tokens` of the first that ends after `index`. */
  function placeAt(index: number): number {
    let [low, high] = [0, tokens.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tokens[middle]?.end ?? 0) > index) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** With the macros that a declaration begins with. */
  const startOf = ({ startIndex }: SyntaxNode) => starts(0).get(startIndex) ?? startIndex;
  const tokenBefore = (node: SyntaxNode): Token | undefined => tokens[placeAt(startOf(node)) - 1];
  const tokenAfter = (node: SyntaxNode): Token | undefined => tokens[placeAt(node.endIndex)];
  const hasSeam = (from: number, to: number) => seams.some(({ start, end }) => from < end && start < to);
  const arms = conditionals.flatMap((conditional) => (conditional.isGuard ? [] : conditional.arms));

  return {
    tokens,
    beginners,
    readings,
    rootOf,
    startOf,
    tokenBefore,
    tokenAfter,
    macros: () => macros(0),
    tokensIn: (node: SyntaxNode) => tokens.slice(placeAt(node.startIndex), placeAt(node.endIndex)),
    /** The arms that hold an index, the outermost first. */
    armsAt: (index: number): Arm[] => arms.filter(({ start, end }) => start < index && index < end),
    /** The directive that opens the conditional of an arm. */
    openingOf: (arm: Arm) => conditionals.find((one) => one.arms.includes(arm))?.directives[0],
    holdsSeam: (node: SyntaxNode) => hasSeam(node.startIndex, node.endIndex),
    /** Whether another reading may see more or less than this node. */
    touchesSeam(node: SyntaxNode): boolean {
      if (seams.length === 0) return false;
      let [first, last] = [placeAt(startOf(node)), placeAt(node.endIndex)];
      while (first > 0 && isDirective(tokens[first - 1] as Token)) first--;
      while (last < tokens.length && isDirective(tokens[last] as Token)) last++;
      return hasSeam(tokens[first]?.start ?? 0, tokens[last - 1]?.end ?? 0);
    },
    /** Whether, under some choice of arms or meaning of a macro, the statement may be the body of what precedes it. */
    mayBeBody: (node: SyntaxNode) => !beginners.has(tokens[placeAt(startOf(node))] as Token),
  };
}

const layouts = new WeakMap<SourceFile, ReturnType<typeof newLayout>>();

export function layoutOf(file: SourceFile) {
  const layout = layouts.get(file) ?? newLayout(file);
  layouts.set(file, layout);
  return layout;
}
