/** Walks the declarations and statements of a file, and puts plain syntax where a macro would mislead the grammar. */
import { type Overwrite, overwritten } from '../overwrite.ts';
import { type Findings, kindOfWord, readHead } from './declarations.ts';
import { looksLikeMacro, type Macros, macrosIn, shapeOfMacro } from './macros.ts';
import type { Reading } from './readings.ts';
import { isDirective, isOneOf, isWord, nested, type Token } from './tokens.ts';

interface Walk extends Findings {
  macros: Macros;
}

const LOOP_HEAD = 'for(;;)';
const LOOP_NAME = /each|loop|iter|while|repeat|(^|_)for/i;
const TYPE_NAME = /_t$|type|_of$/i;

const holdsCode = ({ text, inner = [] }: Token): boolean =>
  text === '{' && inner.some((item) => isOneOf(item, ';') || holdsCode(item));

/** Looks for the bodies of lambdas and the like in the item at `index`. */
function readInside(items: readonly Token[], index: number, walk: Walk): void {
  const item = items[index];
  if (!item?.inner) return;
  if (!holdsCode(item)) {
    for (const inner of item.inner.keys()) readInside(item.inner, inner, walk);
    return;
  }
  readBody(items, index, walk);
}

/** A lambda's annotations, and those after a trailing return type, are no part of a head. */
function readBody(items: readonly Token[], index: number, walk: Walk): void {
  for (let end = index; ; ) {
    const name = end - (isOneOf(items[end - 1], '(') ? 2 : 1);
    const [macro, before] = [items[name], items[name - 1]];
    const endsHead = isOneOf(before, '(', '[', '>', '*', '&', 'mutable', 'noexcept');
    const endsType =
      /^(name|type)$/.test(kindOfWord(before) ?? '') &&
      items.slice(Math.max(name - 8, 0), name).some((item) => isOneOf(item, '->'));
    if (!macro || !walk.isMacro(macro.text) || !(endsHead || endsType)) break;
    walk.overwrites.push({ start: macro.start, end: items[end - 1]?.end ?? macro.end });
    end = name;
  }
  readStatements(items[index]?.inner ?? [], walk);
}

/** Reads a declaration, or an expression with its semicolon, and gives the index after it. */
function readDeclaration(items: readonly Token[], from: number, walk: Walk, owner?: string, hasType = false): number {
  const { opens, name, next } = readHead(items, from, walk, owner, hasType);
  if (isOneOf(items[next - 1], 'public', 'private', 'protected') || isOneOf(items[next - 2], 'public', 'private'))
    if (isOneOf(items[next], ':')) return next + 1;
  for (let index = from; index < next; index++) readInside(items, index, walk);
  let hasInitialisers = false;
  for (let index = next; index < items.length; index++) {
    const item = items[index];
    if (isOneOf(item, ';')) return index + 1;
    hasInitialisers ||= isOneOf(item, ':');
    const isInitialiser = hasInitialisers && (isWord(items[index - 1]) || isOneOf(items[index - 1], '>'));
    const body = isOneOf(item, '{') && !isOneOf(items[next], '=') ? item?.inner : undefined;
    if (!body || opens === 'value' || (opens === 'function' && isInitialiser)) {
      readInside(items, index, walk);
      if (body && index === from) return index + 1;
      continue;
    }
    if (opens === 'function' && isOneOf(items[next], '->')) readBody(items, index, walk);
    else if (opens === 'function') readStatements(body, walk);
    else if (opens !== 'enum') readDeclarations(body, walk, name?.replace(/<.*>|.*::/g, ''));
    return opens === 'class' || opens === 'enum' ? readDeclaration(items, index + 1, walk, owner, true) : index + 1;
  }
  return items.length;
}

function readDeclarations(items: readonly Token[], walk: Walk, owner?: string): void {
  for (let index = 0; index < items.length; ) index = readDeclaration(items, index, walk, owner);
}

/**
 * Whether the name at `index`, with its arguments, is a macro that heads a statement or stands as one without a
 * semicolon. Where no definition says which, the layout does.
 */
function roleOfMacro(items: readonly Token[], index: number, after: number, walk: Walk): 'head' | 'alone' | undefined {
  const [name, last, next, second] = [items[index], items[after - 1], items[after], items[after + 1]];
  if (!name || !last) return undefined;
  const [hasArguments, kind] = [last !== name, kindOfWord(next)];
  if (!next || isOneOf(next, 'else', 'case', 'default')) return 'alone';
  const shapes = walk.macros.get(name.text)?.map(shapeOfMacro) ?? [];
  const isStatement = shapes.some((shape) => shape === 'whole' || shape === 'several');
  const isHead = !isStatement && shapes.includes('head');
  const isBelow = next.line > last.endLine;
  const isKeyword = kind === 'other' && !/^(and|or|xor|bit\w+|not_eq)$/.test(next.text);

  if (isOneOf(next, '{')) {
    const isBlock = hasArguments || holdsCode(next) || next.inner?.length === 0;
    return isBlock && (hasArguments || !isOneOf(second, '.', '(')) ? (isStatement ? 'alone' : 'head') : undefined;
  }
  const startsExpression = isOneOf(next, '++', '--') ? !isOneOf(second, ';') : isOneOf(next, '*', '(', '::');
  if (!(isKeyword || startsExpression || (kind && kind !== 'other'))) return undefined;
  if (isHead) return 'head';
  if (isStatement) return 'alone';
  const mayBeMacro = hasArguments || walk.isMacro(name.text);
  if (!isKeyword && !mayBeMacro) return undefined;
  // `LIST(int) *all = 0;` declares, and `find(key)(value);` calls.
  const isDeclaration = kind !== undefined && !isKeyword && (kind !== 'name' || isWord(second));
  const isUnclear = !kind || isDeclaration || isOneOf(second, '=', ';', ',', '[');
  const mayBeType = looksLikeMacro(name.text) || TYPE_NAME.test(name.text);
  const isBody = isOneOf(items[index - 1], '(', 'else');
  const isNamedAsHead = LOOP_NAME.test(name.text) || (!isOneOf(next, '(') && (isBody || !mayBeType));
  if (
    !isKeyword &&
    !isBelow &&
    (!hasArguments || isDeclaration || (isUnclear && !isOneOf(next, '++', '--') && !isNamedAsHead))
  )
    return undefined;
  if (isBelow && kind === 'name' && isOneOf(second, ';') && !hasArguments) return undefined;
  return !isDeclaration && (!isBelow || next.indent > name.indent) ? 'head' : 'alone';
}

function disguiseOf(role: 'head' | 'alone', start: number, end: number): Overwrite[] {
  // A head that is too short for a loop goes, and what it heads becomes a statement like any other.
  if (role === 'head') return [{ start, end, by: end - start < LOOP_HEAD.length ? '' : LOOP_HEAD }];
  return [
    { start, end: end - 1, by: 'm' },
    { start: end - 1, end, by: ';' },
  ];
}

function readStatements(items: readonly Token[], walk: Walk): void {
  for (let index = 0; index < items.length; ) {
    const [item, next] = [items[index], items[index + 1]];
    const isName = kindOfWord(item) === 'name';
    const after = index + (isOneOf(next, '(') ? 2 : 1);
    const role = isName ? roleOfMacro(items, index, after, walk) : undefined;
    if (item && role) {
      walk.overwrites.push(...disguiseOf(role, item.start, items[after - 1]?.end ?? item.end));
      index = after;
    } else if (isOneOf(item, '{', ';', 'else', 'do', 'try')) {
      readStatements(item?.inner ?? [], walk);
      index++;
    } else if (isOneOf(item, 'if', 'for', 'while', 'switch', 'catch')) {
      index += isOneOf(next, 'constexpr') ? 3 : 2;
      readInside(items, index - 1, walk);
    } else if (isOneOf(item, 'case', 'default') || (isName && isOneOf(next, ':'))) {
      while (index < items.length && !isOneOf(items[index++], ':'));
    } else index = readDeclaration(items, index, walk);
  }
}

/** The grammar stumbles over comments in the body of a macro and over some conditions, and nothing needs either. */
function plainDirective({ text, start, end }: Token): Overwrite[] {
  const [kept] = /^#[ \t]*(define[ \t]+\w+\b|(el)?if\b)(?=..)/s.exec(text) ?? [];
  return kept ? [{ start: start + kept.length, end, by: ' 1' }] : [];
}

export function findingsIn({ tokens }: Reading): Findings {
  const macros = macrosIn(tokens);
  const isMacro = (name: string) => looksLikeMacro(name) || macros.has(name);
  const walk = { macros, isMacro, overwrites: tokens.filter(isDirective).flatMap(plainDirective), starts: new Map() };
  readDeclarations(nested(tokens.filter((token) => !isDirective(token))), walk);
  return walk;
}

export const disguised = (reading: Reading) => overwritten(reading.text, findingsIn(reading).overwrites);
