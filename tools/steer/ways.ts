import type { ToolOptions } from '../base/options.ts';
import type { Setting } from '../conform/binding/setting.ts';
import { runExplorer } from '../hunt/explorer.ts';
import { tracedModelOf } from '../hunt/traces.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { notingOf, outcomesOf, placeOf } from '../spec/edit/outcomes.ts';
import { parseState, parseValue } from '../spec/values.ts';
import { markOf, scriptOf } from './script.ts';

const LIMITS = { steps: 60_000, searchMs: 40_000, seed: 1, workers: 1, findings: 0, waypoints: [] };

export interface Way {
  /** The ids of the wanted outcomes that it takes, the first in its last step. */
  outcomes: number[];
  /** For its file. */
  name: string;
  script: string;
}

/** A short script for each of these outcomes that the explorer can reach, from Init or from the traces. */
export async function waysTo(
  setting: Setting,
  traces: string[],
  targets: number[],
  options: ToolOptions,
): Promise<Way[]> {
  const { model, footholds } = await tracedModelOf(setting, traces, options);
  if (!model.formulas.init) return [];
  const outcomes = outcomesOf(model);
  const relations = (edited: EditedSpec) => [
    edited.variant(model.relation, [...footholds.narrow(edited), ...notingOf(outcomes)]),
  ];
  const { replies } = await runExplorer({ ...LIMITS, model, footholds, relations, targets }, options);
  const constants = { ...setting.config.constants, ...setting.binding.constants };
  return replies.flatMap((reply) => {
    const target = reply.type === 'way' && outcomes[reply.outcomes[0] ?? -1];
    if (!target) return [];
    const steps = reply.actions.map((number, index) => ({
      action: model.actions[number - 1]?.name ?? model.next,
      arguments: reply.arguments[index]?.map(parseValue),
    }));
    const script = scriptOf(model, constants, parseState(reply.start), steps);
    return {
      outcomes: reply.outcomes,
      name: placeOf(model, target).operator + markOf(script),
      script,
    };
  });
}
