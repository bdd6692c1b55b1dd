/** An exit probe knows of the locks in its own function. This finds a callee that gives one up behind its back. */
import { uniqueBy } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, fieldOf, INNER_SCOPES, isA, lineOf } from '../languages/nodes.ts';
import { variableOf } from '../languages/rust/rust-syntax.ts';
import { calleeText, isCall, writesIn } from '../languages/writes.ts';
import { declaredBy, parametersOf } from '../resolve/declarations.ts';
import { type Definition, partsOf, type Unit } from '../resolve/sources.ts';
import { argumentsOf } from '../resolve/value.ts';
import type { Values } from '../resolve/values.ts';
import type { PlacedIn } from './state.ts';

const MAX_CALL_DEPTH = 3;
/** Waits on a condition, which give its lock up meanwhile. */
const WAIT: Record<string, RegExp> = {
  go: /(cond|cv)\w*\.Wait$/i,
  java: /(^|\.)wait$|(?<![lL]atch|[bB]arrier)\.await(Nanos|Until|Uninterruptibly)$/,
  c: /_cond_(timed)?wait$|^cnd_(timed)?wait$/,
  cpp: /_cond_(timed)?wait$|(cond|cv)\w*(\.|->)wait(_for|_until)?$/i,
};

interface Step {
  does: 'takes' | 'releases' | 'waits';
  /** The last part of its name. It is missing for a wait, and for a lock that came as a parameter. */
  lock?: string;
  /** The function that does it, and the place. */
  by: string;
  place: string;
}

const lastPart = (name: string) => partsOf(name).at(-1);
const placeOf = (node: SyntaxNode, { path }: Unit) => `${path}:${lineOf(node)}`;
const isOwnCall = (node: SyntaxNode) => isCall(node) && !isA(node.parent, 'go_statement');

/** The nodes of a body that may call or lock, without those in its closures. */
function candidatesIn(body: SyntaxNode): SyntaxNode[] {
  const inner = body.descendantsOfType(INNER_SCOPES);
  return body
    .descendantsOfType([
      'call_expression',
      'method_invocation',
      'synchronized_statement',
      'declaration',
      'func_literal',
    ])
    .filter(({ startIndex }) => !inner.some((scope) => scope.startIndex < startIndex && startIndex < scope.endIndex));
}

function calleesOf(call: SyntaxNode, unit: Unit, { calleeOf, scopeOf }: Values): Definition[] {
  const callee = calleeOf(call, scopeOf(unit));
  return callee ? [callee.definition] : [];
}

function isWait(call: SyntaxNode, unit: Unit, { valueAt, scopeOf }: Values): boolean {
  if (!/wait/i.test(calleeText(call))) return false;
  const { type } = valueAt(fieldOf(call, 'object') ?? fieldOf(call, 'function')?.firstNamedChild, scopeOf(unit));
  const isCondition = /^(Cond|Condition|condition_variable\w*)$/.test(type?.name ?? '');
  return isCondition ? /wait\w*$/i.test(calleeText(call)) : Boolean(WAIT[unit.syntax.name]?.test(calleeText(call)));
}

/** What a function does to locks itself, and its calls, in the order of the text. */
function outlineOf({ name: by, unit, node: definition }: Definition, values: Values): (Step | Definition)[] {
  const body = fieldOf(definition, 'body');
  if (!body) return [];
  const parameters = parametersOf(definition)
    .flatMap(declaredBy)
    .map(({ name }) => name.text);
  const guards = new Set<string | undefined>();
  return candidatesIn(body).flatMap((node): (Step | Definition)[] => {
    const where = { by, place: placeOf(node, unit) };
    const uses = unit.syntax.lockUses(node, body).filter(({ takes, releases }) => takes || releases);
    if (uses.length === 0 && isOwnCall(node)) {
      return isWait(node, unit, values) ? [{ does: 'waits', ...where }] : calleesOf(node, unit, values);
    }
    return uses.flatMap(({ name, takes, guard }) => {
      if (guards.add(guard).has(name)) return [];
      return {
        does: takes ? 'takes' : 'releases',
        lock: parameters.includes(name) ? undefined : lastPart(name),
        ...where,
      };
    });
  });
}

const outlines = new WeakMap<Definition, (Step | Definition)[]>();

/** The same through the calls that it makes. */
function stepsOf(callee: Definition, values: Values, depth = 1): Step[] {
  const outline = outlines.get(callee) ?? outlineOf(callee, values);
  outlines.set(callee, outline);
  return outline.flatMap((one) =>
    'does' in one ? one : depth < MAX_CALL_DEPTH ? stepsOf(one, values, depth + 1) : [],
  );
}

/** In Rust a callee releases a lock by taking its guard. The probe reads just before that. */
function guardWarning({ probe, lock, unit }: PlacedIn, calls: SyntaxNode[], values: Values): string | undefined {
  const guard = variableOf(lock?.acquire);
  for (const call of calls.filter((one) => guard && argumentsOf(one).some(({ text }) => text === guard))) {
    const [callee] = calleesOf(call, unit, values);
    const taker = ancestors(call).find((above) => isA(above, 'assignment_expression', 'let_declaration', 'block'));
    if (!callee || (fieldOf(taker, 'left')?.text ?? variableOf(taker)) === guard) continue;
    return `${probe.id} reads under ${lock?.name}, but the call at ${placeOf(call, unit)} hands the guard to ${callee.name}, which releases it. The probe reads before that call, and misses what ${callee.name} changes. Probe the statement in ${callee.name} after its last change instead.`;
  }
  return undefined;
}

export function releaseWarning(placed: PlacedIn, all: PlacedIn[], values: Values): string | undefined {
  const { probe, target, lock, unit } = placed;
  const isInterval = all.some((other) => other.probe.kind === 'opens' && other.probe.event === probe.event);
  if (probe.kind !== 'event' || probe.at !== 'exit' || probe.lock === false || isInterval || !target.body)
    return undefined;
  const { body } = target;
  // What is called after the probe has read no longer matters.
  const end = lock && !lock.heldToEnd ? Math.max(...lock.releases.map(({ endIndex }) => endIndex)) : body.endIndex;
  const calls = candidatesIn(body).filter((node) => isOwnCall(node) && node.startIndex < end);
  if (unit.syntax.name === 'rust') return guardWarning(placed, calls, values);

  const isRelied = (step: Step) => !lock || !step.lock || step.lock === lastPart(lock.name);
  const writesBefore = (call: SyntaxNode) =>
    writesIn(body, unit.syntax).some(({ node, local }) => !local && node.startIndex < call.startIndex);
  for (const call of calls) {
    const steps = calleesOf(call, unit, values)
      .flatMap((callee) => stepsOf(callee, values))
      .filter(isRelied);
    // A lock that the callee took first is its own business.
    const release = uniqueBy(steps, (step) => step.lock).find(
      ({ does, lock: name }) => does === 'releases' && (name || steps[0]?.does !== 'takes'),
    );
    // A wait before anything has happened only puts the whole step off.
    const isMidway = steps[0]?.does === 'waits' && (writesBefore(call) || Object.keys(probe.entry).length > 0);
    const step = release ?? (isMidway ? steps[0] : undefined);
    if (!step) continue;
    const isRetaken = steps.findLast((other) => other.lock === step.lock)?.does !== 'releases';
    const cause = `${probe.id} reads at the exit of ${target.name}, but ${step.by} ${step.does === 'waits' ? 'waits and so releases' : 'releases'} ${lock?.name ?? step.lock ?? 'the lock'} at ${step.place}, through the call at ${placeOf(call, unit)}.`;
    return isRetaken
      ? `${cause} Other threads can act before it is taken again, so the call is not one step. Give the part before the release an event of its own, with a probe \`before\` that line.`
      : `${cause} The probe then reads with no lock, and its line can be out of order. Move it \`before\` that line, or set \`lock: false\` if it needs no lock.`;
  }
  return undefined;
}
