/** The modelled code: the probed functions, and all in the target that they call or hand on as values. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { MEMBERS, resolverOf } from './names.ts';
import { isBystander, isQuiet } from './quiet.ts';
import type { Definition, Sources } from './sources.ts';

/** The nearest callees come first, so what a large system loses is farthest from its probes. */
export const MAX_FUNCTIONS = 1000;
const REPORTS = ['expression_statement', 'assert_statement', 'defer_statement'];

export interface Call {
  node: SyntaxNode;
  callee: Definition;
}
export type Calls = (caller: Definition) => Call[];

export const holds = (outer: SyntaxNode, inner: SyntaxNode) =>
  outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;

export function callsAmong(sources: Sources): Calls {
  const resolve = resolverOf(sources);
  return memoized((caller: Definition) => {
    const body = caller.body ?? caller.node;
    const quiet = body.descendantsOfType(REPORTS).filter(isQuiet);
    const ranges = quiet.map(({ startIndex, endIndex }) => ({ startIndex, endIndex }));
    const isJava = caller.source.language.name === 'java';
    return body
      .descendantsOfType(isJava ? ['method_invocation', 'method_reference'] : [...MEMBERS, 'identifier'])
      .filter(({ startIndex: at }) => !ranges.some(({ startIndex, endIndex }) => startIndex <= at && at < endIndex))
      .filter((node) => node.type !== 'identifier' || !MEMBERS.includes(node.parent?.type ?? ''))
      .flatMap((node) => resolve(node, caller).map((callee) => ({ node, callee })))
      .filter(({ callee }) => !isBystander(callee.name));
  });
}

export function reachedFrom(roots: readonly Definition[], calls: Calls): Set<Definition> {
  const reached = new Set(roots);
  // A set's iterator also visits what is added on the way.
  for (const caller of reached) {
    for (const { callee } of calls(caller)) if (reached.size < MAX_FUNCTIONS) reached.add(callee);
  }
  return reached;
}

/** Without those that lie inside another, and in the order of the text. */
export function outermost(all: Iterable<Definition>): Definition[] {
  const sorted = [...all].sort((a, b) => a.node.startIndex - b.node.startIndex);
  return sorted.filter(
    (inner, index) =>
      !sorted.slice(0, index).some((outer) => outer.source === inner.source && holds(outer.node, inner.node)),
  );
}
