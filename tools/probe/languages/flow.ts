/** Where control goes in a function, and where it takes and releases locks. */
import { uniqueBy } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, codeIn, fieldOf, INNER_SCOPES, isA, type MaybeNode, nodesIn, withoutSpace } from './nodes.ts';

/** A statement that takes a lock, releases it, or both. */
export interface LockUse {
  /** As the code spells it, such as `s.mu`. */
  name: string;
  statement: SyntaxNode;
  takes?: boolean;
  releases?: boolean;
  /** What the lock is held after, where that is neither the statement nor its opening brace. */
  acquire?: SyntaxNode;
  /** The variable that holds the lock until its block ends, and in whose name it can be released before that. */
  guard?: string;
  /** The release comes only when the function is on its way out, by its place or because it is put off until then. */
  atEnd?: 'last' | 'deferred' | false;
}

export interface FlowRules {
  /** The tokens by which a call can end early. */
  leaves: string[];
  /** Matches the text of a call that never returns. */
  neverReturns?: RegExp;
  /** For a switch or the like that is sure to end in one of its parts, those parts. */
  ways?(node: SyntaxNode): MaybeNode[] | undefined;
  lockUses(node: SyntaxNode, body: SyntaxNode): LockUse[];
  /** Whether the compiler may leave out a statement that stands among others. */
  isOptional?(statement: SyntaxNode): boolean;
}

/** A lock that a function takes and releases itself. */
export interface TakenLock {
  name: string;
  /** What the lock is held after, unless a condition takes it. */
  acquire?: SyntaxNode;
  /** For a guard, the later guards of the same lock. */
  retakes: SyntaxNode[];
  /** Statements, and the block of a guard. */
  releases: SyntaxNode[];
  /** No call can return without taking it. */
  always: boolean;
  /** It is released only when the function is on its way out, with its result known. */
  heldToEnd: boolean;
}

export const BREAKABLE = /(^|_)(for|while|do|loop|switch|select)_(statement|expression|range_loop)$/;
const SEQUENCE = /^(block|(compound|labeled|expression|synchronized)_statement|(else|catch|finally)_clause|\w+_case)$/;
const JUMP = /^(return|break|continue|goto|throw|fallthrough)_(statement|expression)$|^yield_statement$/;
const ENDLESS = /^(('\w+:)?loop|for|for[^;]*;;[^;]*|(do)?while\((1|true)\);?)$/;

/** Whether a `break` leaves this statement, by its label or as the nearest one that a `break` can leave. */
function isBrokenOutOf(node: SyntaxNode): boolean {
  const label = isA(node.parent, 'labeled_statement') ? node.parent?.firstNamedChild : node.firstChild;
  return node.descendantsOfType(['break_statement', 'break_expression']).some((jump) => {
    const [named] = codeIn(jump).filter(({ type }) => jump.type === 'break_statement' || type === 'label');
    if (named) return named.text === label?.text;
    return [...ancestors(jump, node), node].find(({ type }) => BREAKABLE.test(type))?.id === node.id;
  });
}

function waysOf(node: SyntaxNode, rules: FlowRules): MaybeNode[] | undefined {
  if (SEQUENCE.test(node.type)) {
    const last = codeIn(node).at(-1);
    return [last && rules.isOptional?.(last) ? undefined : last];
  }
  if (isA(node, 'if_statement', 'if_expression')) return [fieldOf(node, 'consequence'), fieldOf(node, 'alternative')];
  const head = node.children.filter(({ id }) => BREAKABLE.test(node.type) && id !== fieldOf(node, 'body')?.id);
  return ENDLESS.test(withoutSpace(head.map(({ text }) => text).join(''))) ? [] : rules.ways?.(node);
}

/** Whether control never reaches the end of a statement. */
export function isJump(node: MaybeNode, rules: FlowRules): boolean {
  if (!node) return false;
  const ways = waysOf(node, rules);
  if (ways) return ways.every((way) => isJump(way, rules)) && !isBrokenOutOf(node);
  return JUMP.test(node.type) || (rules.neverReturns?.test(node.text) ?? false);
}

/** In the order in which they are taken. */
export function locksIn(body: SyntaxNode, rules: FlowRules): TakenLock[] {
  const nodes = nodesIn(body, INNER_SCOPES);
  const uses = nodes.flatMap((node) => rules.lockUses(node, body));
  const firstWayOut = nodes.find((node) => node.childCount === 0 && rules.leaves.includes(node.text));
  const takers = uses.filter(({ takes }) => takes);
  return uniqueBy(takers, ({ name }) => name).flatMap((taker) => {
    const { name, statement, guard } = taker;
    const later = uses.slice(uses.indexOf(taker)).filter((use) => use.releases && use.name === (guard ?? name));
    // After a deferred release, others only bracket a wait. Before it, they belong to ways out of their own.
    const deferred = later.findIndex(({ atEnd }) => atEnd === 'deferred');
    const unlocks = later.filter(({ atEnd }, index) => deferred < 0 || index < deferred || atEnd);
    const releases = [...(guard && statement.parent ? [statement.parent] : []), ...unlocks.map((use) => use.statement)];
    if (releases.length === 0) return [];
    // A statement that also releases holds the lock from its opening brace on.
    const isPlain = isA(statement, 'expression_statement', 'declaration', 'let_declaration');
    const acquire =
      taker.acquire || (taker.releases && fieldOf(statement, 'body')?.firstChild) || (isPlain ? statement : undefined);
    const isReached =
      statement.parent?.id === body.id &&
      !rules.isOptional?.(statement) &&
      !(firstWayOut && firstWayOut.startIndex < statement.startIndex);
    const heldToEnd = !guard && unlocks.every(({ atEnd }) => atEnd);
    const again = takers.filter((use) => guard && use !== taker && use.name === name);
    return {
      name,
      acquire,
      retakes: again.map((use) => use.statement),
      releases,
      always: acquire !== undefined && isReached,
      heldToEnd,
    };
  });
}
