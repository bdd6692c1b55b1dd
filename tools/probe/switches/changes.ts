/** Finds the small changes that can be made to a function. */
import { clip, singleSpaced } from '../../base/text.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, isA, type MaybeNode, partOf, withoutSpace } from '../languages/nodes.ts';
import type { Spelling, Switching } from '../languages/switching.ts';
import type { Wrap } from '../languages/wraps.ts';
import { isCall, type Write } from '../languages/writes.ts';
import type { OwnFunction } from '../resolve/reach.ts';
import type { CodeChange } from '../trace-schema.ts';
import { decidesNothing, isIf, isQuiet } from './quiet.ts';

const MAX_TEXT_LENGTH = 160;
const MOVED: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const LOOP = /^(for|for_in|while|do|enhanced_for)_(statement|expression|range_loop)$/;
const NULL_CHECK = /^\(?([\w.>#-]+?)(?:[!=]==?(?:nil|null|NULL|nullptr|undefined)|is(?:not)?None)\)?$/;
const ERROR_CHECK = /^\w*[eE]rr!=nil$/;
const STATUS_CHECK = /^(e|err\w*|r[cv]|ret|status)(?:!=|<)0$/;
const UNOBSERVED = /metric|stats\b|\blogger\b/i;

/** One expression or statement, and its changes. `offset` is what a change's id adds to the site. */
export interface Point {
  node: SyntaxNode;
  changes: (Pick<CodeChange, 'kind' | 'text' | 'change' | 'isBranch'> & { offset: 1 | 2 })[];
  spell(spelling: Spelling, site: number): Wrap[];
}

function shown(node: SyntaxNode): string {
  const comments = /[/#]/.test(node.text) ? node.descendantsOfType(['comment', 'line_comment', 'block_comment']) : [];
  const code = comments.reduce((text, comment) => text.replace(comment.text, ' '), node.text);
  return clip(singleSpaced(code).replace(/;$/, ''), MAX_TEXT_LENGTH);
}

/** Python's `a < b < c` is none. */
const isBinary = (node: MaybeNode) =>
  isA(node, 'binary_expression', 'boolean_operator') || (isA(node, 'comparison_operator') && codeIn(node).length === 2);
const operatorOf = (node: MaybeNode) =>
  isBinary(node) ? (partOf(node, 'operator')?.text ?? '').replace(/^and$/, '&&').replace(/^or$/, '||') : '';
const isLogical = (operator: string) => operator === '&&' || operator === '||';
const isNegation = (node: SyntaxNode) =>
  isA(node, 'not_operator') || (isA(node, 'unary_expression') && node.text.startsWith('!'));
const isConstant = ({ text }: SyntaxNode) =>
  !/\b(?!([tT]rue|[fF]alse|sizeof|cfg)\b)[A-Za-z_]*[a-z]|\b[A-Z]\b|\w\(/.test(text) || /^!?cfg!/.test(text);

function bare(node: SyntaxNode): SyntaxNode {
  const inner = isA(node, 'condition_clause')
    ? fieldOf(node, 'value')
    : isA(node, 'parenthesized_expression') && codeIn(node)[0];
  return inner ? bare(inner) : node;
}

function operandsOf(node: SyntaxNode, operator: string): SyntaxNode[] {
  return operatorOf(node) === operator ? codeIn(node).flatMap((side) => operandsOf(side, operator)) : [node];
}

function statementsOf(node: MaybeNode): SyntaxNode[] {
  if (!node) return [];
  return isA(node, 'block', 'statement_block', 'compound_statement', 'else_clause')
    ? codeIn(node).flatMap(statementsOf)
    : [node];
}

/** `if a > b { b = a }` and `a > b ? a : b` do the same on both sides of their boundary. */
function picksOperand(choice: SyntaxNode, comparison: SyntaxNode): boolean {
  const [a, b] = ['left', 'right'].map((side) => withoutSpace(partOf(comparison, side)?.text));
  const taken = statementsOf(partOf(choice, 'consequence'));
  const other =
    partOf(choice, 'alternative') ?? (/^return\b/.test(taken[0]?.text ?? '') ? choice.nextNamedSibling : undefined);
  const done = [...taken, ...statementsOf(other)].map(({ text }) => withoutSpace(text.replace(/^return\b|;$/g, '')));
  return [`${a}=${b}`, `${b}=${a}`, `${a},${b}`, `${b},${a}`].includes(done.join());
}

/** `if err != nil { return err }` decides nothing of its own, and nor does `if (rc != 0) return rc;`. */
function passesErrorOn(choice: SyntaxNode, condition: SyntaxNode): boolean {
  if (fieldOf(choice, 'alternative')) return false;
  const test = withoutSpace(condition.text);
  const [taken, status] = [statementsOf(fieldOf(choice, 'consequence')), STATUS_CHECK.exec(test)?.[1]];
  if (status) return taken.length === 1 && withoutSpace(taken[0]?.text) === `return${status};`;
  const isPassing = (node: SyntaxNode) => isQuiet(node) || (isA(node, 'return_statement') && /err/i.test(node.text));
  return ERROR_CHECK.test(test) && taken.every(isPassing);
}

/** Without `p != nil`, `p != nil && p.ready` only crashes, which says nothing of a spec. */
function shieldsLater(operand: SyntaxNode, later: SyntaxNode[]): boolean {
  const checked = NULL_CHECK.exec(withoutSpace(operand.text))?.[1];
  return later.some(({ text }) => ['.', '->', '['].some((access) => checked && text.includes(checked + access)));
}

function forced(node: SyntaxNode, outcomes: boolean[], isBranch: boolean, whole?: SyntaxNode): Point {
  const text = shown(node);
  const changes = outcomes.map((never) => ({
    kind: never ? ('never-true' as const) : ('never-false' as const),
    text,
    change: `\`${text}\` is never ${never}${whole ? ` in \`${shown(whole)}\`` : ''}`,
    isBranch,
    offset: never ? (1 as const) : (2 as const),
  }));
  return { node, changes, spell: (spelling, site) => [spelling.test(site, node)] };
}

function movedBoundary(node: SyntaxNode): Point[] {
  const [left, operator, right] = ['left', 'operator', 'right'].map((part) => partOf(node, part));
  const moved = MOVED[operator?.type ?? ''];
  if (!left || !operator || !right || !moved) return [];
  // For a count, `n > 0` as `n >= 0` is the same change as `n > 0` never being false.
  if (right.text === '0' && !/compare|cmp|-/i.test(left.text.replaceAll('->', '.'))) return [];
  const text = shown(node);
  const change = `\`${text}\` becomes \`${shown(left)} ${moved} ${shown(right)}\``;
  return [
    {
      node,
      changes: [{ kind: 'boundary', text, change, isBranch: false, offset: 1 }],
      spell: (spelling, site) => spelling.boundary(site, { node, left, operator, right, moved }),
    },
  ];
}

/** The statements that do nothing but change state. */
function updatesAmong(writes: Write[], { unit }: OwnFunction): Set<number> {
  const local = new Set(writes.filter((write) => write.local).map(({ node }) => node.id));
  const statements = writes.flatMap(({ node, owner, field }) => {
    if (local.has(node.id) || isA(node, 'send_statement') || node.text.startsWith('<-')) return [];
    if (UNOBSERVED.test(`${owner}.${field}`) || (isCall(node) && /^close\(|\.(send|take)\(/.test(node.text))) return [];
    const statement = isA(node.parent, 'expression_statement') ? node.parent : node;
    // A call that ends a block in Rust gives the block its value.
    const givesValue = isCall(node) && statement === node;
    return statement && !givesValue && unit.syntax.isStatement(statement) ? statement.id : [];
  });
  return new Set(statements);
}

function dropped(node: SyntaxNode): Point {
  const text = shown(node);
  return {
    node,
    changes: [{ kind: 'lost-update', text, change: `\`${text}\` is dropped`, isBranch: false, offset: 1 }],
    spell: (spelling, site) => [spelling.drop(site, node)],
  };
}

/** Outer points come before those inside them. */
export function pointsIn(definition: OwnFunction, writes: Write[], rules: Switching): Point[] {
  const points: Point[] = [];
  const updates = updatesAmong(writes, definition);

  function visitParts(node: SyntaxNode, hasBoundary = true): void {
    const operator = operatorOf(node);
    if (isLogical(operator)) {
      const operands = operandsOf(node, operator).map(bare);
      for (const [index, operand] of operands.entries()) {
        const isIdle = isConstant(operand) || shieldsLater(operand, operands.slice(index + 1));
        if (!isIdle) points.push(forced(operand, [operator === '||'], false, node));
        visitParts(operand);
      }
    } else if (isNegation(node)) {
      for (const inner of codeIn(node)) visitParts(bare(inner));
    } else if (operator) {
      if (hasBoundary && !isConstant(node)) points.push(...movedBoundary(node));
      codeIn(node).forEach(visit);
    } else visit(node);
  }

  function visitCondition(written: SyntaxNode, choice?: SyntaxNode): void {
    const node = bare(written);
    if (written.hasError || isConstant(node) || rules.binds?.(written) || (choice && passesErrorOn(choice, node)))
      return;
    points.push(forced(node, [true, false], choice !== undefined));
    visitParts(node, !(choice && picksOperand(choice, node)));
  }

  function visit(node: SyntaxNode): void {
    if (node.namedChildCount === 0 || isA(node, 'ERROR') || rules.isFixed?.(node)) return;
    const { type } = node;
    if (/^(expression|assert|defer|throw|raise)_statement$/.test(type) && isQuiet(node)) return;
    if (updates.has(node.id)) points.push(dropped(node));
    const operator = operatorOf(node);
    if (isLogical(operator) || /^([<>]=?|[=!]==?)$/.test(operator)) {
      visitCondition(node);
      return;
    }
    const isChoice = isIf(type) || type === 'ternary_expression' || type === 'conditional_expression';
    const isGuard = type === 'expression_case' && !fieldOf(node.parent, 'value');
    const head = isChoice ? partOf(node, 'condition') : isGuard ? fieldOf(node, 'value') : undefined;
    if (head && isGuard) {
      const isIdle = codeIn(node).length > 1 && codeIn(node).slice(1).every(isQuiet) && !node.nextNamedSibling;
      if (!isIdle) for (const condition of codeIn(head)) visitCondition(condition, node);
    } else if (head && !decidesNothing(node)) visitCondition(head, node);
    const parts = LOOP.test(type) ? [fieldOf(node, 'body') ?? []].flat() : node.namedChildren;
    for (const part of parts) if (part.id !== head?.id) visit(part);
  }

  visit(definition.body ?? definition.node);
  return points;
}
