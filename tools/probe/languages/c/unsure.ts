/** A switch puts brackets around what the tree shows, which changes the program if the compiler sees something else. */
import { tokensOfBody } from '../../../code/parse/c/macros.ts';
import { isWord, nested } from '../../../code/parse/c/tokens.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { ancestors, fieldText, isA } from '../nodes.ts';
import { C } from './c-syntax.ts';
import { layoutOf } from './layout.ts';

/** Whether a macro's body has an operator, outside brackets, that binds no tighter than a comparison. */
function isLoose(body: string): boolean {
  const outside = nested(tokensOfBody(body)).slice(1);
  return outside.some(({ text }) => /^[?|&^=<>,;]$/.test(text));
}

function isInEveryReading({ type, startIndex, endIndex }: SyntaxNode, file: SourceFile): boolean {
  const { readings, rootOf } = layoutOf(file);
  return readings.every(({ holds }, reading) => {
    if (!holds(startIndex) && !holds(endIndex)) return true;
    const inner = rootOf(reading).descendantForIndex(startIndex, startIndex + 1);
    return [inner, ...ancestors(inner)].some(
      (node) => node.type === type && node.startIndex === startIndex && node.endIndex === endIndex,
    );
  });
}

export function isUnsure(node: SyntaxNode, file: SourceFile): boolean {
  const { macros, tokensIn, holdsSeam, touchesSeam } = layoutOf(file);
  const bodiesOf = (name: string) => macros().get(name) ?? [];
  const isQuoted = (above: SyntaxNode) =>
    isA(above, 'call_expression') && bodiesOf(fieldText(above, 'function')).some((body) => body.includes('#'));
  if (ancestors(node).some(isQuoted) || (touchesSeam(node) && !isInEveryReading(node, file))) return true;
  if (C.isStatement(node)) return false;
  const outside = nested(tokensIn(node)).filter((token) => isWord(token));
  return holdsSeam(node) || outside.some(({ text }) => bodiesOf(text).some(isLoose));
}
