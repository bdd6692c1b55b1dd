/** Finds the conditionals of a file, and tells which of them the grammar can read. */
import { depthChange, isDirective, isOneOf, isWord, partsOfDirective, type Token } from './tokens.ts';

export interface Arm {
  /** From the start of its directive to the start of the next. The arm of a missing `#else` is empty. */
  start: number;
  end: number;
  /** All that holds where it is compiled, as `X` or `!X`. */
  conditions: string[];
  /** Under `#if 0`, or with an `#error`. */
  isDead: boolean;
  items: (Token | Conditional)[];
}

export interface Conditional {
  arms: Arm[];
  directives: Token[];
  /** The arm that holds it. */
  parent?: Arm;
  /** An include guard, which counts as always true. */
  isGuard: boolean;
  /** Its arms are not whole statements or declarations, so the grammar can be shown only one at a time. */
  isRagged: boolean;
}

export const negated = (condition: string) => (condition.startsWith('!') ? condition.slice(1) : `!${condition}`);
/** Whether two lists of conditions cannot both hold. */
export const exclude = (a: readonly string[], b: readonly string[]) => a.some((one) => b.includes(negated(one)));

function conditionOf(name: string, rest: string): string {
  if (name.endsWith('def')) return `${name.endsWith('ndef') ? '!' : ''}defined(${rest.split(/\s/)[0]})`;
  const plain = rest.replace(/\bdefined\s+(\w+)/g, 'defined($1)').replace(/\s+/g, '');
  return /^!?\w+(\(\w+\))?$/.test(plain) ? plain : `(${plain})`;
}

function treeOf(tokens: readonly Token[], all: Conditional[]): Arm['items'] {
  const top: Arm['items'] = [];
  const open: { conditional: Conditional; earlier: string[] }[] = [];
  for (const [index, token] of tokens.entries()) {
    const around = open.at(-1)?.conditional.arms.at(-1);
    if (!isDirective(token)) {
      (around?.items ?? top).push(token);
      continue;
    }
    const [name, rest] = partsOfDirective(token);
    if (/^if(n?def)?$/.test(name)) {
      const condition = conditionOf(name, rest);
      const [next, defined = ''] = partsOfDirective(tokens[index + 1] ?? token);
      const isFirst = !around && top.every((item) => 'arms' in item || isDirective(item));
      const isGuard = isFirst && next === 'define' && condition === `!defined(${defined.split(/\s/)[0]})`;
      const conditional = { arms: [], directives: [], parent: around, isGuard, isRagged: false };
      (around?.items ?? top).push(conditional);
      all.push(conditional);
      open.push({ conditional, earlier: around?.conditions ?? [] });
    }
    const current = open.at(-1);
    if (!current || !/^((el)?if(n?def)?|else|endif)$/.test(name)) {
      (around?.items ?? top).push(token);
      if (around && name === 'error') around.isDead = true;
      continue;
    }
    const { conditional, earlier } = current;
    const { arms, directives } = conditional;
    const [last, lastDirective] = [arms.at(-1), directives.at(-1)];
    if (last) last.end = token.start;
    directives.push(token);
    if (name === 'endif') open.pop();
    else if (last) conditional.isGuard = false;
    if (name === 'endif' && lastDirective && partsOfDirective(lastDirective)[0] === 'else') continue;
    const own = /^(else|endif)$/.test(name) ? [] : [conditionOf(name, rest)];
    const conditions = [...earlier, ...own];
    const end = name === 'endif' ? token.start : Number.MAX_SAFE_INTEGER;
    const isDead = conditions.includes('0') || conditions.includes('!1') || (name === 'endif' && conditional.isGuard);
    arms.push({ start: token.start, end, conditions, isDead, items: [] });
    current.earlier = [...earlier, ...own.map(negated)];
  }
  return top;
}

/** What comes next: a statement or a declaration, the statement of a label, or more of something that has begun. */
type Position = 'start' | 'label' | 'inside';

interface State {
  position: Position;
  /** What each open bracket holds. */
  open: ('code' | 'values' | 'enum')[];
  /** The tokens since the last `start`. */
  begun: Token[];
}

const opensEnum = (head: Token[]) =>
  /\benum\b( __attribute__ \( \( .*? \) \))?[^()]*$/.test(head.map(({ text }) => text).join(' '));

function advance(state: State, token: Token): void {
  const { open, begun } = state;
  const [first, last, change] = [begun[0], begun.at(-1), depthChange(token)];
  let closed: string | undefined;
  if (change < 0) closed = open.pop();
  else if (change > 0) {
    const isValues = isOneOf(last, '=') || (open.at(-1) === 'values' && isOneOf(last, '{', ','));
    open.push(token.text !== '{' || isValues ? 'values' : opensEnum(begun) ? 'enum' : 'code');
  }
  const inCode = (open.at(-1) ?? 'code') === 'code';
  const endsCase =
    token.text === ':' && (isOneOf(first, 'case', 'default') || isOneOf(last, 'public', 'private', 'protected'));
  if (inCode && (isOneOf(token, ';', '{') || closed === 'code' || endsCase)) state.position = 'start';
  else state.position = inCode && token.text === ':' && begun.length === 1 && isWord(first) ? 'label' : 'inside';
  if (state.position !== 'inside') state.begun = [];
  // Only the ends matter, and a table may have a million tokens.
  else if (begun.length < 64) begun.push(token);
  else begun[begun.length - 1] = token;
}

export function conditionalsOf(tokens: readonly Token[]) {
  const conditionals: Conditional[] = [];
  /** The tokens that begin a statement or a declaration of their own under every choice of arms. */
  const beginners = new Set<Token>();
  /** Directives in the middle of a statement or a declaration, other than those of conditionals. */
  const strays: Token[] = [];
  /** The conditionals that no code has followed yet. */
  let justEnded: Conditional[] = [];

  /** Gives the least depth that it came to. */
  function walk(items: Arm['items'], state: State): number {
    let least = state.open.length;
    for (const item of items) {
      if ('arms' in item) least = Math.min(least, walkArms(item, state));
      else if (isDirective(item)) {
        if (state.position !== 'start') strays.push(item);
      } else {
        if (justEnded.length > 0 && isOneOf(item, 'else', 'catch', ';', ','))
          for (const one of justEnded) one.isRagged ||= !one.isGuard && state.open.at(-1) !== 'enum';
        if (justEnded.length > 0) justEnded = [];
        if (state.position !== 'inside') beginners.add(item);
        advance(state, item);
        least = Math.min(least, state.open.length);
      }
    }
    return least;
  }

  function walkArms(conditional: Conditional, state: State): number {
    const [depth, before, after] = [state.open.length, justEnded, [conditional]];
    const ends = conditional.arms.map((arm) => {
      const end = { ...state, open: [...state.open], begun: [...state.begun] };
      justEnded = [...before, conditional];
      const least = walk(arm.items, end);
      after.push(...justEnded);
      return { arm, end, least };
    });
    justEnded = [...new Set(after)];
    const isWhole = ({ end, least }: (typeof ends)[number]) =>
      least === depth && end.open.length === depth && (end.position === 'start' || state.open.at(-1) === 'enum');
    const begins = state.position === 'start' || state.open.at(-1) === 'enum';
    conditional.isRagged ||= !conditional.isGuard && !(begins && ends.every(isWhole));

    // Where each of several arms opens a brace, the code cannot be meant to compile with none of them.
    const written = ends.filter(({ arm }) => arm.end > arm.start && !arm.isDead);
    if (written.length > 1 && written.every(({ end }) => end.open.length !== depth))
      for (const { arm } of ends) arm.isDead ||= arm.end === arm.start;
    const live = ends.filter(({ arm }) => !arm.isDead);
    const position = (['inside', 'label'] as const).find((one) => live.some(({ end }) => end.position === one));
    if (live[0]) Object.assign(state, live[0].end, { position: position ?? 'start' });
    return live[0]?.least ?? depth;
  }

  walk(treeOf(tokens, conditionals), { position: 'start', open: [], begun: [] });
  return { conditionals, beginners, strays };
}
