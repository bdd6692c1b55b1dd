/** Only the compiler knows which version of a function or a statement it is given, so a probe goes into all. */
import { exclude } from '../../code/parse/c/conditionals.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { SourceFile, Syntax, TargetFunction } from '../languages/language.ts';

const everyPair = <T>(all: readonly T[], test: (a: T, b: T) => boolean) =>
  all.every((a, index) => all.slice(index + 1).every((b) => test(a, b)));

/** Whether these are one piece of text in two readings. */
export function shareText(a: TargetFunction, b: TargetFunction): boolean {
  if (a.reading === undefined || b.reading === undefined || a.reading === b.reading) return a === b;
  const overlap = a.node.startIndex < b.node.endIndex && b.node.startIndex < a.node.endIndex;
  return overlap && (a.name === b.name || a.node.endIndex === b.node.endIndex);
}

export function versionRules(syntax: Syntax, file: SourceFile) {
  const conditionsOf = (node: SyntaxNode) => syntax.conditionsOf?.(node, file) ?? [];
  const areApart = (a: SyntaxNode, b: SyntaxNode) => exclude(conditionsOf(a), conditionsOf(b));
  const hasOwnCondition = (a: SyntaxNode, b: SyntaxNode) =>
    conditionsOf(a).some((one) => !conditionsOf(b).includes(one));
  /** Two definitions with one signature cannot be compiled together, whatever their conditions seem to say. */
  const clash = (a: TargetFunction, b: TargetFunction) =>
    a.parameters.join() === b.parameters.join() && hasOwnCondition(a.node, b.node) && hasOwnCondition(b.node, a.node);
  return {
    areOneFunction: (all: readonly TargetFunction[]) =>
      everyPair(all, (a, b) => a.name === b.name && (shareText(a, b) || areApart(a.node, b.node) || clash(a, b))),
    areOneStatement: (all: readonly SyntaxNode[]) => everyPair(all, areApart),
  };
}
