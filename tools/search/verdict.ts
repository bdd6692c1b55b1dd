import type { Config } from '../spec/config.ts';
import { propertyKindOf } from '../spec/model.ts';
import { type Definition, definitionOf, operatorsUsedBy, type Spec } from '../spec/tree.ts';
import type { JvmStatus } from '../tlc/jvm.ts';
import { CODE, isFailure, locationsIn, MEMORY_CODES, type Message } from '../tlc/messages.ts';
import type { TlcResult } from '../tlc/tlc.ts';
import type { CheckReport } from './check-schema.ts';

export type Verdict = Pick<CheckReport, 'verdict' | 'limit' | 'violated' | 'violatedKind'>;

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

/** Decides from TLC's messages, since its exit code can be 0 after a failure. */
export function verdictOf(result: TlcResult, spec: Spec, config: Config, simulated: boolean): Verdict {
  const failure = result.messages.find(isFailure);
  if (failure) return verdictOfFailure(failure, spec, config);
  const limit = LIMITS[result.status];
  if (limit) return { verdict: 'bounded', limit };
  const said = (code: number) => result.messages.some((message) => message.code === code);
  if (simulated && said(CODE.finished)) return { verdict: 'bounded', limit: 'traces' };
  // TLC reports success when Init has no solution, though it has then checked nothing.
  const vacuous = Boolean(config.specification ?? config.init) && result.counts.states === 0;
  return { verdict: said(CODE.success) && !vacuous ? 'ok' : 'error' };
}

function verdictOfFailure(failure: Message, spec: Spec, config: Config): Verdict {
  if (MEMORY_CODES.includes(failure.code)) return { verdict: 'bounded', limit: 'memory' };
  if (failure.code === CODE.deadlock) return { verdict: 'deadlock' };
  if (failure.code === CODE.assertFailed)
    return { verdict: 'violation', violated: 'Assert', violatedKind: 'assertion' };
  const violatedKind = VIOLATIONS[failure.code];
  if (!violatedKind) return { verdict: 'error' };
  const candidates =
    violatedKind === 'liveness' ? livenessProperties(spec, config) : [...config.invariants, ...config.properties];
  return { verdict: 'violation', violatedKind, violated: propertyNamedBy(failure.text, candidates, spec) };
}

export function livenessProperties(spec: Spec, config: Config): string[] {
  return config.properties.filter((name) => {
    const property = definitionOf(spec, config.overrides[name] ?? name);
    return property && propertyKindOf(property) === 'liveness';
  });
}

/** TLC may name the property, a definition inside it, a range inside it, or nothing. */
export function propertyNamedBy(message: string, candidates: string[], spec: Spec): string | undefined {
  if (candidates.length === 1) return candidates[0];
  const name = /(?:nvariant|roperty)(?: of)? (\S+) (?:is|was|failed)/.exec(message)?.[1];
  if (name && candidates.includes(name)) return name;
  const [location] = locationsIn(message);
  const isNamed = ({ name: own, range }: Definition) =>
    location
      ? range.source.module === location.module && range.line <= location.line && location.line <= range.endLine
      : own === name;
  return candidates.find((candidate) => {
    const property = definitionOf(spec, candidate);
    const parts = property ? [property, ...operatorsUsedBy(property.body)] : [];
    return parts.some((part) => part.kind === 'definition' && isNamed(part));
  });
}
