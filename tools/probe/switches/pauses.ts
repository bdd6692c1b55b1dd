/** Finds where a thread should now and then wait, so that others get in. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, INNER_SCOPES, isA } from '../languages/nodes.ts';
import type { Write } from '../languages/writes.ts';
import { type Calls, type OwnFunction, reachedFrom } from '../resolve/reach.ts';
import type { Unit } from '../resolve/sources.ts';
import type { Point } from './changes.ts';
import { holds, MAX_FUNCTIONS } from './modelled.ts';
import { SWITCHING } from './spellings.ts';

/** One in how many arrivals waits, for how many microseconds at most, and until the run has waited how many ms. */
const WINDOW = [2, 25_000, 2_000];
const ANY_LOCK = [16, 2_000, 300];
const MAY_LOCK = [
  'call_expression',
  'method_invocation',
  'call',
  'synchronized_statement',
  'with_statement',
  'declaration',
];

export interface Surroundings {
  calls: Calls;
  writesOf(definition: OwnFunction): Write[];
  probed: OwnFunction[];
  /** Those with an event that is logged at entry or exit under no lock, and has no interval. */
  unguarded: { definition: OwnFunction; at: 'entry' | 'exit' }[];
}

function paused(node: SyntaxNode, odds: number[]): Point {
  return { node, changes: [], spell: (spelling, site) => spelling.pause([site, ...odds].join(', '), node) };
}

/** For a function, its pauses. */
export function pauseFinder({
  calls,
  writesOf,
  probed,
  unguarded,
}: Surroundings): (definition: OwnFunction) => Point[] {
  const rulesOf = ({ syntax }: Unit) => SWITCHING[syntax.name];
  const isLocked = ({ unit, node }: OwnFunction) => rulesOf(unit)?.isLocked?.(node) ?? false;
  const atomicRead = memoized((unit: Unit) => rulesOf(unit)?.atomicRead(unit));
  const takesOf = memoized(({ unit, node, body = node }: OwnFunction) => {
    if (!/lock|synchronized|guard|\bwith |\.acquire\(|\.(read|write)\(\)/i.test(body.text)) return [];
    const { lockTakenBy } = rulesOf(unit) ?? {};
    return body.descendantsOfType(MAY_LOCK).flatMap((use) => {
      if (lockTakenBy) return [lockTakenBy(use) ?? []].flat().map((name) => ({ name, node: use }));
      return unit.syntax.lockUses(use, body).flatMap(({ name, takes }) => (takes ? { name, node: use } : []));
    });
  });
  const locks = (definition: OwnFunction) => isLocked(definition) || takesOf(definition).length > 0;
  const sharedWrites = (definition: OwnFunction) => writesOf(definition).filter(({ local }) => !local);
  const acts = memoized((definition: OwnFunction) =>
    [...reachedFrom([definition], calls, MAX_FUNCTIONS)].some(
      (one) => probed.includes(one) || sharedWrites(one).length > 0,
    ),
  );

  // A pause between such an event and its effect would let other events be logged on the wrong side of it.
  const exposed = unguarded.filter(({ definition }) => !isLocked(definition));
  const callees = exposed.flatMap(({ definition }) => calls(definition).map(({ callee }) => callee));
  const barred = reachedFrom(callees, calls, MAX_FUNCTIONS);
  function safeUntil(definition: OwnFunction): number {
    const own = exposed.filter(
      (one) => one.definition.unit === definition.unit && holds(definition.node, one.definition.node),
    );
    if (barred.has(definition) || own.some(({ at }) => at === 'entry')) return -1;
    if (own.length === 0) return Number.POSITIVE_INFINITY;
    const effects = [...sharedWrites(definition), ...calls(definition).filter(({ callee }) => acts(callee))];
    return Math.min(...effects.map(({ node }) => node.startIndex));
  }

  return (definition) => {
    const { unit, node, body = node, suspends } = definition;
    const limit = safeUntil(definition);
    // A probe may call a function that only reads. An async function would hold up the tasks that should get in.
    if (limit < 0 || suspends) return [];
    if (isLocked(definition)) return acts(definition) ? [paused(node, ANY_LOCK)] : [];

    const takes = takesOf(definition);
    const lockingCalls = calls(definition).filter(({ callee }) => locks(callee));
    const scopeOf = (inner: SyntaxNode) => ancestors(inner, body).find((above) => isA(above, ...INNER_SCOPES))?.id;
    const precedes = (first: SyntaxNode, then: SyntaxNode) =>
      first.endIndex <= then.startIndex && scopeOf(first) === scopeOf(then);
    const isAgain = (then: SyntaxNode, name?: string) =>
      takes.some((take) => (name ?? take.name) === take.name && precedes(take.node, then)) ||
      lockingCalls.some((call) => precedes(call.node, then));
    const actingCalls = calls(definition).filter(({ callee }) => acts(callee));
    const statementOf = (inner: SyntaxNode) =>
      [inner, ...ancestors(inner, body)].find((above) => unit.syntax.isStatement(above));
    const reads = [...body.text.matchAll(atomicRead(unit) ?? /(?!)/g)].map(({ index }) => body.startIndex + index);
    const steps = (reads.length > 0 ? [...takes, ...sharedWrites(definition), ...actingCalls] : [])
      .flatMap((step) => statementOf(step.node) ?? [])
      .sort((a, b) => a.startIndex - b.startIndex);

    const windows = [
      ...takes.filter((take) => isAgain(take.node, take.name)).map((take) => take.node),
      ...actingCalls.filter((call) => locks(call.callee) && isAgain(call.node)).map((call) => call.node),
      ...reads.flatMap((read) => steps.find(({ startIndex }) => startIndex > read) ?? []),
    ];
    const found = new Map<number, Point>();
    for (const [places, odds] of [
      [takes.map((take) => take.node), ANY_LOCK],
      [windows, WINDOW],
    ] as const) {
      for (const statement of places.flatMap((place) => statementOf(place) ?? [])) {
        if (statement.startIndex <= limit) found.set(statement.id, paused(statement, odds));
      }
    }
    return found.size > 0 && acts(definition) ? [...found.values()] : [];
  };
}
