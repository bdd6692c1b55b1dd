/** The modelled code: the probed functions, and all in the target that they call or hand on as values. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { Calls, OwnFunction } from '../resolve/reach.ts';
import { isBystander, isQuiet } from './quiet.ts';

/** The nearest callees come first, so what a large system loses is farthest from its probes. */
export const MAX_FUNCTIONS = 1000;
const REPORTS = ['expression_statement', 'assert_statement', 'defer_statement'];

export const holds = (outer: SyntaxNode, inner: SyntaxNode) =>
  outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;

/** Without the calls that only report, and those of bystanders. */
export function modelledCalls(calls: Calls): Calls {
  return memoized((caller: OwnFunction) => {
    const all = calls(caller).filter(({ callee }) => !isBystander(callee.name));
    const quiet = all.length > 0 ? caller.node.descendantsOfType(REPORTS).filter(isQuiet) : [];
    return all.filter(({ node }) => !quiet.some((statement) => holds(statement, node)));
  });
}

/** Without those that lie inside another, and in the order of the text. */
export function outermost(all: Iterable<OwnFunction>): OwnFunction[] {
  const sorted = [...all].sort((a, b) => a.node.startIndex - b.node.startIndex);
  return sorted.filter(
    (inner, index) =>
      !sorted.slice(0, index).some((outer) => outer.unit === inner.unit && holds(outer.node, inner.node)),
  );
}
