import { type Edit, wrap } from '../spec/edit/edits.ts';
import type { Model } from '../spec/model.ts';
import type { Route } from '../spec/routes.ts';
import { calleeOf, type Expression, LEVEL, textOf } from '../spec/tree.ts';

export const LAST_MARK = 'TlafitMarked(<<0>>)';

/** Numbers from here on are those of no action, which a mark has only inside an instance. */
const PASSING = 1_000_000;

export const conjoin = (node: Expression, conjunct: string) => wrap(node, '((', `) /\\ ${conjunct})`);

const spanKey = ({ range }: Expression) => `${range.source.module} ${range.start} ${range.end};`;

/** A route's site, and the calls into an instance above it, innermost first. Two instances share a module's text. */
function chainOf({ site, calls }: Route): Expression[] {
  return [site, ...calls.filter((call) => calleeOf(call)?.name.includes('!')).reverse()];
}

/**
 * TLC files a step under `Next` when its action stands below a quantifier over a variable or below a guard. With these
 * edits each step leaves a mark: a tuple that starts with its action's number, counted from 1, or with 0 for no action.
 */
export function marksOf({ actions, idle }: Model, { withArguments = false } = {}): Edit[] {
  const keyOf = (chain: Expression[]) => chain.map(spanKey).join('');
  const numbers = new Map(actions.flatMap(({ routes }, index) => routes.map((r) => [keyOf(chainOf(r)), index + 1])));
  const numberOf = (chain: Expression[]) => {
    const number = numbers.get(keyOf(chain)) ?? PASSING + numbers.size;
    numbers.set(keyOf(chain), number);
    return number;
  };
  const sites = new Map(idle.map(({ site }) => [spanKey(site), conjoin(site, 'TlafitMark(<<0>>)')]));
  const calls = new Map<string, { call: Expression; arms: Set<string> }>();
  for (const route of actions.flatMap(({ routes }) => routes)) {
    const mark = [numberOf([route.site]), ...(withArguments ? argumentsOf(route) : [])];
    sites.set(spanKey(route.site), conjoin(route.site, `TlafitMark(<<${mark.join(', ')}>>)`));
    // On its way out of an instance, a mark gets the number of the longer chain.
    const chain = chainOf(route);
    for (const [depth, call] of [...chain.entries()].slice(1)) {
      const { arms } = calls.get(spanKey(call)) ?? { arms: new Set<string>() };
      arms.add(`@ = ${numberOf(chain.slice(0, depth))} -> ${numberOf(chain.slice(0, depth + 1))}`);
      calls.set(spanKey(call), { call, arms });
    }
  }
  const renumbering = [...calls.values()].map(({ call, arms }) =>
    conjoin(call, `TlafitMark([${LAST_MARK} EXCEPT ![1] = CASE ${[...arms].join(' [] ')} [] OTHER -> @])`),
  );
  return [...sites.values(), ...renumbering];
}

/** The arguments of an action's call, if each is a value on one line. */
function argumentsOf({ site }: Route): string[] {
  const args = site.kind === 'apply' && calleeOf(site) ? site.args : [];
  const plain = args.every(
    ({ kind, level, range }) => kind !== 'operator' && level <= LEVEL.state && range.line === range.endLine,
  );
  return plain ? args.map(textOf) : [];
}
