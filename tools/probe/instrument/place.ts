/** Finds where a probe goes. A place that is missing or ambiguous is an InputError that lists the candidates. */
import { unique, uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { didYouMean, listed, plural } from '../../base/text.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { symbolsNamed } from '../../code/parse/symbols.ts';
import { isJump, locksIn, type TakenLock } from '../languages/flow.ts';
import type { SourceFile, Syntax, TargetFunction } from '../languages/language.ts';
import { isMisread, misreadAround } from '../languages/misread.ts';
import { fieldText, firstLine, isComment, lineOf, nodesIn, withoutSpace } from '../languages/nodes.ts';
import type { Side } from '../languages/wraps.ts';
import { writesIn } from '../languages/writes.ts';
import { type Anchor, leavesOf, type Probe } from '../probes-schema.ts';
import { shareText, versionRules } from './versions.ts';

const MAX_CANDIDATES = 12;

export interface Placed {
  probe: Probe;
  target: TargetFunction;
  /** Where the function begins, the same in all its readings. */
  origin: number;
  statement?: { at: SyntaxNode; side: Side };
  lock?: TakenLock;
}

/** One function in each of its readings. */
type Readings = [TargetFunction, ...TargetFunction[]];
type Versions = ReturnType<typeof versionRules>;

const offered = (candidates: string[]) => `\n    ${listed(unique(candidates), MAX_CANDIDATES, '\n    ')}`;
const startsWith = (node: SyntaxNode, text: string) => withoutSpace(node.text).startsWith(withoutSpace(text));

/** Names that are spelt most like `wanted` come first. */
function likeliest<T>(wanted: string, all: T[], textOf: (item: T) => string): T[] {
  const words = wanted.toLowerCase().match(/\w+/g) ?? [];
  const score = (item: T) => words.filter((word) => textOf(item).toLowerCase().includes(word)).length;
  return all.toSorted((a, b) => score(b) - score(a));
}

const signature = ({ name, parameters, node }: TargetFunction) =>
  `${name}(${parameters.join(', ')}) at line ${lineOf(node)}`;

/** `java.util.List<Vote>` and `List` are one type here, and so are `std::string` and `string`. */
const erased = (types: string) =>
  withoutSpace(types)
    .replace(/<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>/g, '')
    .replaceAll('...', '[]')
    .replace(/\w+(\.|::)/g, '');

function findFunctions(wanted: string, all: TargetFunction[], versions: Versions): Readings[] {
  // Go's own spelling of a method, `(*raft).Step`, and the `::` of Rust and C++ are accepted too.
  const spelt = wanted.replace(/^\(\*?(\w+)\)|^\*/, '$1').replaceAll('::', '.');
  const [, name = spelt, parameters] = /^(.+?)\s*\((.*)\)$/s.exec(spelt) ?? [];
  const named = all.filter((target) => `.${target.name}`.endsWith(`.${name}`));
  const takes = (target: TargetFunction) => erased(target.parameters.join()) === erased(parameters ?? '');
  const fitting = parameters === undefined ? named : named.filter(takes);
  const found = symbolsNamed(fitting, name);
  if (found.length > 0 && versions.areOneFunction(found)) {
    const readings = found.map((target) => all.filter((other) => shareText(target, other)) as Readings);
    return uniqueBy(readings, ([first]) => first);
  }
  if (found.length > 0) {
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
function statementsWithin(text: string, nodes: SyntaxNode[], statements: SyntaxNode[]) {
  const under = (node: SyntaxNode, end = node.endIndex) =>
    statements.filter((statement) => statement.startIndex > node.startIndex && statement.endIndex <= end);
  const heads = nodes.filter((node) => !isComment(node) && startsWith(node, text));
  if (heads.length === 0) return undefined;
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

/** The statements that an anchor means, each with its function, or why this function has none. */
function findStatements(anchor: Anchor, readings: Readings, syntax: Syntax, versions: Versions) {
  const text = anchor.before ?? anchor.after ?? '';
  const searched = readings.flatMap((target) => {
    // An arrow function's body may be its one statement.
    const nodes = nodesIn(target.body && !syntax.isStatement(target.body) ? target.body : target.node);
    const all = nodes.filter(syntax.isStatement);
    const statements = anchor.within ? statementsWithin(anchor.within, nodes, all) : all;
    return statements ? { target, all, statements } : [];
  });
  if (searched.length === 0) return `nothing in the function starts with \`${anchor.within}\`, which \`within\` names`;
  const statements = searched.flatMap((one) => one.statements).sort((a, b) => a.startIndex - b.startIndex);
  const matches = uniqueBy(
    statements.filter((statement) => startsWith(statement, text)),
    ({ startIndex }) => startIndex,
  );
  const meant = anchor.nth
    ? matches.slice(anchor.nth - 1, anchor.nth)
    : versions.areOneStatement(matches)
      ? matches
      : [];
  if (meant.length > 0) {
    return searched.flatMap(({ target, all }) =>
      meant
        .flatMap(({ startIndex }) => all.find((node) => node.startIndex === startIndex) ?? [])
        .map((node) => ({ target, node })),
    );
  }

  const where = `${readings[0].name}${anchor.within ? ` within \`${anchor.within}\`` : ''}`;
  const shown = (node: SyntaxNode) => `line ${lineOf(node)}: ${firstLine(node)}`;
  if (matches.length === 0) {
    const candidates = offered(likeliest(text, statements, firstLine).map(shown));
    return `no statement of ${where} starts with \`${text}\`. The closest are:${candidates}`;
  }
  const advice = anchor.nth ? `there is no \`nth: ${anchor.nth}\`` : 'choose one with `nth` or `within`';
  const candidates = offered(matches.map((node, index) => `nth: ${index + 1} is ${shown(node)}`));
  const message = `\`${text}\` starts ${plural(matches.length, 'statement')} of ${where}: ${advice}.${candidates}`;
  if (anchor.nth) return message;
  throw new InputError(message);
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

export const functionsOf = (syntax: Syntax, file: SourceFile) => syntax.versions?.(file) ?? syntax.functions(file.root);

/** Why no code may be added on this side of a statement, if there is a reason. */
export function hazardOf(statement: SyntaxNode, side: Side, syntax: Syntax, file: SourceFile): string | undefined {
  const misread = misreadAround(statement);
  return misread ? `tlafit cannot parse line ${lineOf(misread)}` : syntax.hazardBeside?.(statement, side, file);
}

/** One for each version of the function and of the statement. */
export function placeProbe(probe: Probe, functions: TargetFunction[], syntax: Syntax, file: SourceFile): Placed[] {
  const { at } = probe;
  const versions = versionRules(syntax, file);
  const found = findFunctions(probe.in, functions, versions);
  const named = (node: SyntaxNode) => `\`${firstLine(node)}\` (line ${lineOf(node)})`;
  const check = (node: SyntaxNode | undefined, side: Side, advice: string) => {
    const hazard = node && syntax.isStatement(node) && hazardOf(node, side, syntax, file);
    if (hazard) throw new InputError(`a probe ${side} ${named(node)} is not safe, since ${hazard}: ${advice}`);
  };

  function atEnd(target: TargetFunction, origin: number): Placed {
    if (!target.body) {
      const closures = functions.filter(({ name }) => name.startsWith(`${target.name}.`)).map(signature);
      throw new InputError(`${target.name} has no ${at}. Name one of the functions in it:${offered(closures)}`);
    }
    if (at === 'exit' && isMisread(target.body))
      throw new InputError(`tlafit cannot parse ${target.name} to its end: probe its entry or a statement in it`);
    const lock = findLock(probe, target, syntax);
    const advice = 'probe a statement under the lock, or set `lock: false`';
    check(lock?.acquire, 'after', advice);
    if (at === 'exit') for (const release of lock?.releases ?? []) check(release, 'before', advice);
    return { probe, target, origin, lock };
  }

  if (typeof at === 'string') return found.flatMap((all) => all.map((one) => atEnd(one, all[0].node.startIndex)));
  const side: Side = at.before === undefined ? 'after' : 'before';
  const results = found.map((readings) => ({ readings, statements: findStatements(at, readings, syntax, versions) }));
  const all = results.flatMap(({ readings: [first], statements }) =>
    typeof statements === 'string' ? [] : statements.map((one) => ({ ...one, origin: first.node.startIndex })),
  );
  const [first] = all;
  if (!first) throw new InputError(String(results[0]?.statements));
  if (side === 'after' && all.every(({ node }) => isJump(node, syntax)))
    throw new InputError(`control never gets past ${named(first.node)}: put the probe \`before\` it, or at \`exit\``);
  for (const { node } of all) check(node, side, 'choose another statement');
  return all.map(({ node, ...where }) => ({ probe, ...where, statement: { at: node, side } }));
}
