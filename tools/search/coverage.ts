import type { Action } from '../spec/actions.ts';
import type { Config } from '../spec/config.ts';
import { fileOf } from '../spec/diagnostics.ts';
import type { Model } from '../spec/model.ts';
import type { Source, Spec } from '../spec/tree.ts';
import type { Counts } from '../tlc/tlc.ts';
import type { CheckReport } from './check-schema.ts';
import { LAST_MARK, MarkedSpec } from './marks.ts';

/** A spec and a configuration that TLC can check. */
export interface Subject {
  sources: [Source, ...Source[]];
  spec: Spec;
  config: Config;
  model: Model;
  actions: Action[];
}

/** The same model, made to count each step for its action once the step is complete and within the constraints. */
export function counting({ sources, spec, config, model, actions }: Subject): { marked: MarkedSpec; config: Config } {
  const marked = new MarkedSpec(spec, sources, actions);
  const within = [...config.constraints.map((name) => `${name}'`), ...config.actionConstraints].join(' /\\ ');
  const count = `TlafitCounted(tlafitA) == TlafitCount(${LAST_MARK}[1], ${within || 'TRUE'})`;
  if (!config.specification) {
    marked.append(`${count}\nTlafitNext == ${model.next} /\\ TlafitCounted(0)`);
    return { marked, config: { ...config, next: 'TlafitNext' } };
  }
  // Fairness keeps the plain relation, so that ENABLED counts nothing.
  marked.conjoin(model.nextExpression, 'TlafitStep(0)');
  marked.append(count);
  return { marked, config: { ...config, overrides: { ...config.overrides, TlafitStep: 'TlafitCounted' } } };
}

export function coverageOf(actions: Action[], { counters: taken = {} }: Counts): CheckReport['actions'] {
  return Object.fromEntries(
    actions.map(({ name, definition: { range } }, index) => [
      name,
      { taken: taken[index + 1] ?? 0, file: fileOf(range.source), line: range.line },
    ]),
  );
}
