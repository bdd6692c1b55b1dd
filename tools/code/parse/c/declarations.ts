/**
 * Finds the macros in the head of a declaration. It can have only one type and one name, so every other word that is no
 * keyword must be a macro, and what is left to guess is which two to keep.
 */
import type { Overwrite } from '../overwrite.ts';
import { looksLikeMacro } from './macros.ts';
import { isOneOf, isWord, type Token } from './tokens.ts';

const KEYWORDS = {
  type: 'void char int float double bool _Bool auto decltype typeof __typeof __typeof__',
  size: 'signed unsigned short long',
  tag: 'struct class union enum namespace',
  /** Nothing of a declaration comes before these. */
  leader: 'template typedef extern using static_assert public private protected',
  specifier: `const volatile restrict __restrict __restrict__ static inline __inline __inline__ register mutable virtual
    explicit friend constexpr consteval constinit thread_local __thread _Atomic _Noreturn __extension__ typename final
    override noexcept throw alignas _Alignas __attribute__ __attribute __declspec asm __asm __asm__`,
  /** These begin or continue something else. */
  other: `return goto break continue if else for while do switch case default try catch new delete sizeof co_return
    co_await co_yield and or not xor bitand bitor compl not_eq requires concept`,
};
type Kind = keyof typeof KEYWORDS | 'name' | 'call' | 'pointer';
const KINDS = new Map(
  Object.entries(KEYWORDS).flatMap(([kind, words]) => words.split(/\s+/).map((word) => [word, kind as Kind] as const)),
);
const TAKES_ARGUMENTS = /^(decltype|_*typeof_*|noexcept|throw|_?[aA]lignas|_Atomic|__attribute_*|__declspec|_*asm_*)$/;
const DECORATION =
  /API|EXPORT|IMPORT|PUBLIC|CALL|INLINE|DECL|EXTERN|STATIC|LOCAL|PRIVATE|INTERNAL|ATTR|UNUSED|CONST|^__|^_[A-Z]\w*_$/;
const SECTION = /(^|_)(BEGIN|END|NAMESPACE)(_|$)/;

export const kindOfWord = (token?: Token) => (isWord(token) ? (KINDS.get(token?.text ?? '') ?? 'name') : undefined);

/** A keyword, or a name with its qualifiers and arguments. */
interface Part extends Pick<Token, 'text' | 'start' | 'end' | 'line' | 'endLine'> {
  kind: Kind;
  isMacro: boolean;
  args?: Token[];
}

export interface Head {
  /** What its braces would hold. */
  opens: 'namespace' | 'class' | 'enum' | 'function' | 'value';
  name?: string;
  /** The index of the first item after it. */
  next: number;
}

/** What reading a file finds. */
export interface Findings {
  isMacro(name: string): boolean;
  overwrites: Overwrite[];
  /** For the index of a declaration's first token that is not blanked, that of the macros that it begins with. */
  starts: Map<number, number>;
}

/** The index after the template arguments at `from`, if there are any. */
function pastArguments(items: readonly Token[], from: number): number {
  if (!isOneOf(items[from], '<')) return from;
  for (let [index, depth] = [from, 0]; index < items.length && !isOneOf(items[index], ';', '{'); index++) {
    depth += Number(isOneOf(items[index], '<')) - Number(isOneOf(items[index], '>'));
    if (depth === 0) return index + 1;
  }
  return from;
}

/** The index after `a::b<c>::~d` or `a::operator==`. */
function pastName(items: readonly Token[], from: number): number {
  let index = from;
  while (isOneOf(items[index], '::', '~')) index++;
  if (isOneOf(items[index], 'operator')) {
    for (index += 2; index < items.length && !isOneOf(items[index], '(', ';', '{'); ) index++;
    return index;
  }
  if (kindOfWord(items[index]) !== 'name') return from;
  index = pastArguments(items, index + 1);
  return isOneOf(items[index], '::') ? pastName(items, index) : index;
}

/** The kind of the part at `index`, and the index after it. */
function partAt(items: readonly Token[], index: number): [Kind, number] {
  const [item, next] = [items[index], items[index + 1]];
  const kind = kindOfWord(item);
  if (isOneOf(item, '*', '&')) return ['pointer', index + 1];
  if (isOneOf(item, '[') || item?.text.startsWith('"')) return ['specifier', index + 1];
  if (isOneOf(item, '(')) return isOneOf(next, '(', '[') ? ['call', index + 2] : ['other', index];
  if (isOneOf(item, 'template')) return ['leader', pastArguments(items, index + 1)];
  if (kind && kind !== 'name')
    return [kind, index + (TAKES_ARGUMENTS.test(item?.text ?? '') && isOneOf(next, '(') ? 2 : 1)];
  const end = pastName(items, index);
  if (end === index) return ['other', index];
  const isPointerToFunction = isOneOf(items[end]?.inner?.[0], '*', '&') && isOneOf(items[end + 1], '(', '[');
  return isOneOf(items[end], '(') && !isPointerToFunction ? ['call', end + 1] : ['name', end];
}

function partsAt(items: readonly Token[], from: number, { isMacro }: Findings): [Part[], number] {
  const parts: Part[] = [];
  for (let index = from; ; ) {
    const [kind, next] = partAt(items, index);
    const [first, last] = [items[index], items[next - 1]];
    if (kind === 'other' || !first || !last) return [parts, index];
    const words = items.slice(index, kind === 'call' ? next - 1 : next);
    const text = words.map((word) => word.text).join('');
    const { start, line } = first;
    const args = kind === 'call' ? last.inner : undefined;
    // A function may share its name with a macro that wraps it.
    const isOne = declaresParameters(args) ? looksLikeMacro(text) : isMacro(text);
    parts.push({ kind, text, start, line, end: last.end, endLine: last.endLine, args, isMacro: isOne });
    index = next;
  }
}

const isNamed = (part?: Part) => part?.kind === 'name' || part?.kind === 'call';
const isTypeKeyword = ({ kind }: Part) => kind === 'type' || kind === 'size' || kind === 'tag';
const isSureType = (part: Part) => isTypeKeyword(part) || (part.kind === 'name' && !part.isMacro);

function declaresParameters(args: readonly Token[] = []): boolean {
  const words = args.filter((arg) => !isOneOf(arg, '*', '&'));
  return words.some((word, index) => isOneOf(word, 'void') || (isWord(word) && isWord(words[index - 1])));
}

/** The part that is declared. */
function declaredAmong(parts: Part[], hasBraces: boolean): Part | undefined {
  const named = parts.filter((part, index) => isNamed(part) && parts[index - 1]?.kind !== 'tag');
  const calls = named.filter(({ kind }) => kind === 'call');
  const follows = (test: (part: Part) => boolean) => (part: Part) => parts.slice(0, parts.indexOf(part)).some(test);
  const hasType = follows((part) => isTypeKeyword(part) || part.kind === 'name');
  const mayBeVariable = follows((part) => isSureType(part) || part.kind === 'pointer' || (!hasBraces && isNamed(part)));
  const isLast = (part: Part) => !parts.slice(parts.indexOf(part)).some(isSureType);
  return (
    calls.find((call) => !call.isMacro && hasType(call)) ??
    calls.findLast((call) => !call.isMacro && isLast(call)) ??
    calls.find((call) => hasType(call) && isLast(call) && (declaresParameters(call.args) || call.args?.length === 0)) ??
    named.findLast((part) => isSureType(part) && mayBeVariable(part)) ??
    calls.find((call) => hasType(call) && isLast(call)) ??
    named.at(-1)
  );
}

/** The one of these that is the type, unless a keyword is. */
function typeAmong(parts: Part[]): Part | undefined {
  const tag = parts.findLastIndex(({ kind }) => kind === 'tag');
  if (tag < 0 && parts.some(({ kind }) => kind === 'type')) return undefined;
  const rest = parts.slice(parts.findLastIndex(isTypeKeyword) + 1);
  const pointer = rest.findIndex(({ kind }) => kind === 'pointer');
  const likeness = ({ text, args, isMacro }: Part) => {
    if (args) return args.some((arg) => /^(type|size|tag)$/.test(kindOfWord(arg) ?? '') || isOneOf(arg, '*')) ? 3 : 1;
    return !isMacro ? 4 : DECORATION.test(text) ? 0 : 2;
  };
  const candidates = rest.slice(0, pointer < 0 ? undefined : pointer).filter(isNamed);
  return candidates.sort((a, b) => likeness(a) - likeness(b)).at(-1);
}

/** In a function or a variable. `owner` is the class that holds it. */
function macrosAround(parts: Part[], declared: Part, owner: string | undefined, hasBraces: boolean, found: Findings) {
  const [before, after] = [parts.slice(0, parts.indexOf(declared)), parts.slice(parts.indexOf(declared) + 1)];
  const [last, outer = owner] = declared.text.replace(/<.*>/, '').split('::').reverse();
  const needsNoType = declared.kind === 'call' && (last === outer || /^~|^operator(?!new|delete)\w/.test(last ?? ''));
  const type = needsNoType ? undefined : typeAmong(before);
  if (type?.kind === 'call') found.overwrites.push({ ...type, by: 'T'.repeat(type.end - type.start) });
  // Old C declares the parameters after their list.
  const isOldStyle = !hasBraces && after.some(isSureType) && declared.kind === 'call';
  return [...before.filter((part) => part !== type), ...(isOldStyle ? [] : after)].filter(isNamed);
}

/** The class, enum or namespace that the parts define, and the macros among them. */
function definedType(parts: Part[]): (Omit<Head, 'next'> & { macros: Part[] }) | undefined {
  const tag = parts.findLastIndex(({ kind }) => kind === 'tag');
  const word = parts.find(({ kind }) => kind === 'tag')?.text;
  const after = parts.slice(tag + 1).filter(({ kind }) => kind !== 'specifier');
  const names = after.filter(({ kind, text }) => kind === 'name' && !/FINAL$/.test(text));
  const name = names.findLast(({ isMacro }) => !isMacro) ?? names.at(-1);
  const isFunction = word !== 'namespace' && name && after.at(-1)?.kind === 'call';
  if (!word || isFunction || after.some((part) => part !== name && !part.isMacro)) return undefined;
  const opens = word === 'namespace' || word === 'enum' ? word : 'class';
  return { opens, name: name?.text, macros: parts.filter((part) => isNamed(part) && part !== name) };
}

function blank(macros: Part[], parts: Part[], found: Findings): void {
  found.overwrites.push(...macros);
  const first = parts.findIndex((part) => !macros.includes(part));
  let start = parts[first];
  for (const macro of parts.slice(0, Math.max(first, 0)).reverse()) {
    if (!start || SECTION.test(macro.text) || start.line - macro.endLine > (macro.kind === 'call' ? 0 : 1)) break;
    start = macro;
  }
  if (start && parts[first] && start !== parts[first]) found.starts.set(parts[first].start, start.start);
}

/** Reads the head at `from`. After the braces of a class, `hasType` says that only names can follow. */
export function readHead(
  items: readonly Token[],
  from: number,
  found: Findings,
  owner?: string,
  hasType = false,
): Head {
  const [all, next] = partsAt(items, from, found);
  const [first] = all;
  // Most statements begin with one name, and declare nothing.
  if (!first || (all.length === 1 && isOneOf(items[next], ';', '=', '.', '->') && first.kind === 'name'))
    return { opens: 'value', next };
  if (hasType) all.unshift({ ...first, kind: 'type' });
  const hasBraces = isOneOf(items[next], '{', ':', 'try');
  // Macros that stand by themselves, such as those that open a namespace.
  const alone = all.findIndex((part, index) => {
    const isApart = SECTION.test(part.text) || (all[index + 1]?.line ?? 0) - part.endLine > 1;
    return !(isNamed(part) && isApart && index < all.length - 1 && (part.isMacro || part.kind === 'call'));
  });
  const leader = next < items.length || owner === '(' ? all.findLastIndex(({ kind }) => kind === 'leader') : all.length;
  const skipped = Math.max(alone, leader);
  const [leading, parts] = [all.slice(0, skipped).filter(isNamed), all.slice(skipped)];
  const done = (macros: Part[], head: Omit<Head, 'next'>) => {
    blank([...leading, ...macros], all, found);
    return { ...head, next };
  };

  if (/^(public|private|protected)$/.test(parts[0]?.text ?? '')) return done(parts.filter(isNamed), { opens: 'value' });
  if (/^(using|static_assert)$/.test(parts[0]?.text ?? '')) return done([], { opens: 'value' });
  const type = hasBraces ? definedType(parts) : undefined;
  if (type) return done(type.macros, type);
  const declared = declaredAmong(parts, hasBraces);
  if (!declared) return done([], { opens: parts[0]?.text === 'extern' ? 'namespace' : 'value' });
  // No expression has two words in a row.
  const isDeclaration = parts.some((part, index) => part.kind !== 'pointer' && isNamed(parts[index + 1]));
  const macros =
    isDeclaration || parts.some(isTypeKeyword) ? macrosAround(parts, declared, owner, hasBraces, found) : [];
  const args = declared.args ?? [];
  for (const [index, arg] of args.entries())
    if (index === 0 || isOneOf(args[index - 1], ',')) if (isWord(arg)) readHead(args, index, found, '(');
  return done(macros, { opens: declared.kind === 'call' ? 'function' : 'value' });
}
