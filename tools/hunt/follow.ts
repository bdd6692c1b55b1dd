import type { ToolOptions } from '../base/options.ts';
import type { Step } from '../search/check-schema.ts';
import { along, behaviourIn, withActions } from '../search/counterexample.ts';
import type { Sighting } from '../search/frame.ts';
import { runtimeDiagnostics } from '../search/hints/runtime.ts';
import { search } from '../search/search.ts';
import { formulaOf, type Model } from '../spec/model.ts';
import { parseState } from '../spec/values.ts';
import type { Lead } from './explorer.ts';
import type { Footholds } from './traces.ts';

const TIMEOUT_MS = 120_000;
const OWN_VARIABLE = 'tlafitStep';

/** A behaviour that is said to end in a fault: of the named property, or else of an action. */
interface Claimed {
  name?: string;
  states: Step['state'][];
  /** The number of each step's action, where that is known. */
  actions?: number[];
}

export function followLead({ name, states, actions }: Lead, model: Model, options: ToolOptions, footholds?: Footholds) {
  // An error in an action is met by trying every action from the last state.
  return follow(
    { name, states: states.map(parseState), actions: name ? actions : [...actions, 0] },
    model,
    options,
    footholds,
  );
}

/**
 * Has TLC itself follow a behaviour, from the spec's initial predicate, by its next-state relation and within its
 * constraints. The verdict is `ok` when that is no behaviour of the spec, or does not end in a fault.
 */
export async function follow(
  lead: Claimed,
  model: Model,
  options: ToolOptions,
  footholds?: Footholds,
): Promise<Sighting> {
  const { edited, config } = along(lead.states, model, lead.actions, footholds?.narrow);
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
