import type { ConfiguredSpec } from '../spec/calls.ts';
import { propertiesOf } from '../spec/model.ts';
import { alwaysOf, type Conjunct, temporalConjunctsOf } from '../spec/temporal.ts';
import { calleeOf, type Range } from '../spec/tree.ts';
import type { JvmStatus } from '../tlc/jvm.ts';
import { CODE, isFailure, type Location, locationsIn, MEMORY_CODES, type Message } from '../tlc/messages.ts';
import type { TlcResult } from '../tlc/tlc.ts';
import type { CheckReport } from './check-schema.ts';

export interface Verdict extends Pick<CheckReport, 'verdict' | 'limit' | 'violatedKind'> {
  /** The first thing that went wrong, a violation included. A limit is no such thing. */
  failure?: Message;
  /** Whether a property is violated or cannot be evaluated, and which one if TLC's message tells. */
  inProperty?: boolean;
  property?: string;
}

const LIMITS: Partial<Record<JvmStatus, CheckReport['limit']>> = {
  timeout: 'time',
  'out-of-memory': 'memory',
  'out-of-disk': 'disk',
  flooded: 'output',
};

const VIOLATIONS: Record<number, CheckReport['violatedKind']> = {
  [CODE.invariantViolated]: 'invariant',
  [CODE.invariantViolatedInitially]: 'invariant',
  [CODE.propertyViolatedInitially]: 'invariant',
  [CODE.actionPropertyViolated]: 'action',
  [CODE.livenessViolated]: 'liveness',
};
const PROPERTY_ERRORS: number[] = [CODE.invariantError, CODE.actionPropertyError, CODE.invariantOfWrongLevel];

/** Decides from TLC's messages, since its exit code can be 0 after a failure. */
export function verdictOf(result: TlcResult, configured: ConfiguredSpec, simulated: boolean): Verdict {
  const failure = result.messages.find(isFailure);
  if (failure) return verdictOfFailure(failure, configured);
  const limit = LIMITS[result.status];
  if (limit) return { verdict: 'bounded', limit };
  const said = (code: number) => result.messages.some((message) => message.code === code);
  if (simulated && said(CODE.finished)) return { verdict: 'bounded', limit: 'traces' };
  // TLC reports success when Init has no solution, though it has then checked nothing.
  const vacuous = Boolean(configured.config.specification ?? configured.config.init) && result.counts.states === 0;
  return { verdict: said(CODE.success) && !vacuous ? 'ok' : 'error' };
}

function verdictOfFailure(failure: Message, configured: ConfiguredSpec): Verdict {
  if (MEMORY_CODES.includes(failure.code)) return { verdict: 'bounded', limit: 'memory' };
  if (failure.code === CODE.deadlock) return { verdict: 'deadlock', failure };
  if (failure.code === CODE.assertFailed) return { verdict: 'violation', violatedKind: 'assertion', failure };
  const violatedKind = VIOLATIONS[failure.code];
  if (!violatedKind && !PROPERTY_ERRORS.includes(failure.code)) return { verdict: 'error', failure };
  const suspects = suspectsOf(configured, violatedKind);
  const property = suspects.length === 1 ? suspects[0] : propertyNamedBy(failure, suspects, configured);
  return { verdict: violatedKind ? 'violation' : 'error', violatedKind, failure, inProperty: true, property };
}

/** The properties that a violation of this kind can be of. */
export function suspectsOf(configured: ConfiguredSpec, kind: Verdict['violatedKind']): string[] {
  if (kind !== 'liveness') return [...configured.config.invariants, ...configured.config.properties];
  return propertiesOf(configured).flatMap((property) => (property.kind === kind ? property.name : []));
}

export const liesIn = ({ module, line }: Location, range: Range) =>
  range.source.module === module && range.line <= line && line <= range.endLine;

/** TLC may name the property, the definition or the range of one of its conjuncts, or nothing. */
function propertyNamedBy({ text }: Message, suspects: string[], configured: ConfiguredSpec): string | undefined {
  const name = /(?:nvariant|roperty)(?: of)? (\S+) (?:is|was|failed)/.exec(text)?.[1];
  if (name && suspects.includes(name)) return name;
  const [location] = locationsIn(text.split('\n')[0] ?? '');
  const isNamed = ({ node, within }: Conjunct) =>
    location
      ? liesIn(location, node.range)
      : [...within, calleeOf(alwaysOf(node) ?? node)].some((definition) => definition?.name === name);
  const [only, other] = propertiesOf(configured).filter(
    (property) =>
      property.section === 'properties' &&
      suspects.includes(property.name) &&
      temporalConjunctsOf(configured, property.definition).some(isNamed),
  );
  return other ? undefined : only?.name;
}
