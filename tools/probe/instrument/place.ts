/** Finds where a probe goes. A place that is missing or ambiguous is an InputError that lists the candidates. */
import { InputError } from '../../base/errors.ts';
import { didYouMean, listed, plural } from '../../base/text.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { symbolsNamed } from '../../code/parse/symbols.ts';
import { isJump, locksIn, type TakenLock } from '../languages/flow.ts';
import type { Syntax, TargetFunction } from '../languages/language.ts';
import { fieldText, firstLine, isComment, lineOf, nodesIn, withoutSpace } from '../languages/nodes.ts';
import type { Side } from '../languages/wraps.ts';
import { writesIn } from '../languages/writes.ts';
import { type Anchor, leavesOf, type Probe } from '../probes-schema.ts';

const MAX_CANDIDATES = 12;

export interface Placed {
  probe: Probe;
  target: TargetFunction;
  statement?: { at: SyntaxNode; side: Side };
  lock?: TakenLock;
}

const offered = (candidates: string[]) => `\n    ${listed(candidates, MAX_CANDIDATES, '\n    ')}`;
const startsWith = (node: SyntaxNode, text: string) => withoutSpace(node.text).startsWith(withoutSpace(text));

/** Names that are spelt most like `wanted` come first. */
function likeliest<T>(wanted: string, all: T[], textOf: (item: T) => string): T[] {
  const words = wanted.toLowerCase().match(/\w+/g) ?? [];
  const score = (item: T) => words.filter((word) => textOf(item).toLowerCase().includes(word)).length;
  return all.toSorted((a, b) => score(b) - score(a));
}

const signature = ({ name, parameters, node }: TargetFunction) =>
  `${name}(${parameters.join(', ')}) at line ${lineOf(node)}`;

/** `java.util.List<Vote>` and `List` are one type here. */
const erased = (types: string) =>
  withoutSpace(types)
    .replace(/<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>/g, '')
    .replaceAll('...', '[]')
    .replace(/\w+\./g, '');

function findFunction(wanted: string, all: TargetFunction[]): TargetFunction {
  // Go's own spelling of a method, `(*raft).Step`, and the `::` of Rust and C++ are accepted too.
  const spelt = wanted.replace(/^\(\*?(\w+)\)|^\*/, '$1').replaceAll('::', '.');
  const [, name = spelt, parameters] = /^(.+?)\s*\((.*)\)$/s.exec(spelt) ?? [];
  const named = all.filter((target) => `.${target.name}`.endsWith(`.${name}`));
  const takes = (target: TargetFunction) => erased(target.parameters.join()) === erased(parameters ?? '');
  const fitting = parameters === undefined ? named : named.filter(takes);
  const [found, ...others] = symbolsNamed(fitting, name);
  if (found && others.length === 0) return found;
  if (found) {
    const advice = 'add its class or its parameter types';
    throw new InputError(`\`${wanted}\` names several functions: ${advice}.${offered(fitting.map(signature))}`);
  }
  const depth = name.split('.').length;
  const names = all.map((target) => target.name.split('.').slice(-depth).join('.'));
  const hint = named.length > 0 ? '' : didYouMean(name, names);
  const candidates = named.length > 0 ? named : likeliest(name, all, (target) => target.name);
  throw new InputError(
    `no function \`${wanted}\` is in this file.${hint} It has:${offered(candidates.map(signature))}`,
  );
}

/** The statements under each node that starts with `text`. A label such as `case X:` or `else` heads what follows. */
function statementsWithin(text: string, nodes: SyntaxNode[], statements: SyntaxNode[]): SyntaxNode[] {
  const under = (node: SyntaxNode, end = node.endIndex) =>
    statements.filter((statement) => statement.startIndex > node.startIndex && statement.endIndex <= end);
  const heads = nodes.filter((node) => !isComment(node) && startsWith(node, text));
  if (heads.length === 0)
    throw new InputError(`nothing in the function starts with \`${text}\`, which \`within\` names`);
  const outermost = heads.filter((head) => !heads.some((other) => other.id === head.parent?.id));
  const found = outermost.flatMap((head) => {
    if (statements.some((statement) => statement.id === head.id)) return under(head);
    for (let last: SyntaxNode | null = head; last; last = last.nextSibling) {
      if (under(head, last.endIndex).length > 0) return under(head, last.endIndex);
    }
    return [];
  });
  return statements.filter((statement) => found.includes(statement));
}

function findStatement(anchor: Anchor, target: TargetFunction, syntax: Syntax): SyntaxNode {
  const text = anchor.before ?? anchor.after ?? '';
  const nodes = nodesIn(target.body ?? target.node);
  const all = nodes.filter(syntax.isStatement);
  const statements = anchor.within ? statementsWithin(anchor.within, nodes, all) : all;
  const matches = statements.filter((statement) => startsWith(statement, text));
  const found = matches[(anchor.nth ?? 1) - 1];
  if (found && (anchor.nth || matches.length === 1)) return found;

  const where = `${target.name}${anchor.within ? ` within \`${anchor.within}\`` : ''}`;
  const shown = (node: SyntaxNode) => `line ${lineOf(node)}: ${firstLine(node)}`;
  if (matches.length === 0) {
    const candidates = offered(likeliest(text, statements, firstLine).map(shown));
    throw new InputError(`no statement of ${where} starts with \`${text}\`. The closest are:${candidates}`);
  }
  const advice = anchor.nth ? `there is no \`nth: ${anchor.nth}\`` : 'choose one with `nth` or `within`';
  const candidates = offered(matches.map((node, index) => `nth: ${index + 1} is ${shown(node)}`));
  throw new InputError(
    `\`${text}\` starts ${plural(matches.length, 'statement')} of ${where}: ${advice}.${candidates}`,
  );
}

/** A function may take a lock for one step of many. Such a lock says nothing of when the call took effect. */
function guardsTheCall(lock: TakenLock, probe: Probe, target: TargetFunction, syntax: Syntax): boolean {
  const wordsOf = (text: string): string[] => text.match(/\w+/g) ?? [];
  const read = leavesOf({ ...probe.entry, ...probe.fields }).flatMap(({ code }) => wordsOf(code));
  const parameters = wordsOf(fieldText(target.node, 'parameters') || fieldText(target.node, 'declarator'));
  const start = lock.acquire?.startIndex ?? 0;
  const end = lock.heldToEnd ? target.node.endIndex : Math.max(...lock.releases.map(({ endIndex }) => endIndex));
  return writesIn(target.node, syntax).every(({ node, field, owner, local }) => {
    if (local || (node.startIndex >= start && node.startIndex < end)) return true;
    return !read.includes(field) && (node.startIndex < start || parameters.includes(wordsOf(owner)[0] ?? field));
  });
}

function findLock(probe: Probe, target: TargetFunction, syntax: Syntax): TakenLock | undefined {
  const { lock } = probe;
  if (lock === false) return undefined;
  const locks = locksIn(target.body ?? target.node, syntax);
  if (lock === undefined) return locks.find((taken) => guardsTheCall(taken, probe, target, syntax));
  const found = locks.find(({ name }) => name === withoutSpace(lock));
  if (found) return found;
  const names = locks.map(({ name }) => name).join(', ');
  throw new InputError(
    `${target.name} does not take and release \`${lock}\`. ${names ? `It takes: ${names}` : 'Leave out `lock`.'}`,
  );
}

export function placeProbe(probe: Probe, functions: TargetFunction[], syntax: Syntax): Placed {
  const target = findFunction(probe.in, functions);
  if (typeof probe.at === 'string') {
    if (target.body) return { probe, target, lock: findLock(probe, target, syntax) };
    const closures = functions.filter(({ name }) => name.startsWith(`${target.name}.`)).map(signature);
    throw new InputError(`${target.name} has no ${probe.at}. Name one of the functions in it:${offered(closures)}`);
  }
  const node = findStatement(probe.at, target, syntax);
  const side = probe.at.before === undefined ? 'after' : 'before';
  if (side === 'after' && isJump(node, syntax)) {
    const statement = `\`${firstLine(node)}\` (line ${lineOf(node)})`;
    throw new InputError(`control never gets past ${statement}: put the probe \`before\` it, or at \`exit\``);
  }
  return { probe, target, statement: { at: node, side } };
}
