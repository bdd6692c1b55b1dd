import type { ToolOptions } from '../../base/options.ts';
import { formulaOf, type Model } from '../../spec/model.ts';
import { parseState } from '../../spec/values.ts';
import { along, behaviourIn, withActions } from '../counterexample.ts';
import type { Sighting } from '../frame.ts';
import { runtimeDiagnostics } from '../hints/runtime.ts';
import { search } from '../search.ts';
import type { Lead } from './explorer.ts';

const TIMEOUT_MS = 120_000;
const OWN_VARIABLE = 'tlafitStep';

/**
 * Has TLC itself follow a lead, from the spec's initial predicate, by its next-state relation and within its
 * constraints. The verdict is `ok` when that is no behaviour of the spec, or does not end in a fault.
 */
export async function followLead(lead: Lead, model: Model, options: ToolOptions): Promise<Sighting> {
  // An error in an action is met by trying every action from the last state.
  const actions = lead.name ? lead.actions : [...lead.actions, 0];
  const { edited, config } = along(lead.states.map(parseState), model, actions);
  edited.append(
    `TlafitInit == ${OWN_VARIABLE} = 1 /\\ TlafitHere /\\ ${formulaOf(model, 'init')}`,
    'TlafitNext == TlafitOnward /\\ TlafitAdvance',
  );
  const { constraints, actionConstraints, invariants, properties } = model.config;
  const only = (names: string[]) => names.filter((name) => name === lead.name);
  const followed = {
    ...config,
    constraints,
    actionConstraints,
    invariants: only(invariants),
    properties: only(properties),
  };
  const run = await search(edited, followed, { timeoutMs: TIMEOUT_MS, repeatable: true }, options);
  const steps = behaviourIn(run.messages).counterexample?.map(
    ({ state: { [OWN_VARIABLE]: _, ...state }, ...step }) => ({
      ...step,
      state,
      changed: step.changed.filter((name) => name !== OWN_VARIABLE),
    }),
  );
  const { verdict, violatedKind } = run;
  // A behaviour that is cut short can break a liveness property that the spec keeps.
  if (!run.failure || violatedKind === 'liveness' || (!steps && !run.inProperty && lead.states.length > 1)) {
    return { verdict: 'ok' };
  }
  return {
    verdict,
    violatedKind,
    violated: violatedKind && (run.inProperty ? lead.name : 'Assert'),
    counterexample: steps && withActions(steps, run.printed, model),
    diagnostics: violatedKind && run.inProperty ? [] : runtimeDiagnostics(run, model),
  };
}
