import { isDeepStrictEqual } from 'node:util';
import { unique } from '../base/collections.ts';
import type { ToolOptions } from '../base/options.ts';
import { emptyConfig } from '../spec/config.ts';
import type { EditedSpec } from '../spec/edit/edited.ts';
import { type Edit, isolate } from '../spec/edit/edits.ts';
import type { Model } from '../spec/model.ts';
import { formatValue, parsePrinted, parseState, type Value } from '../spec/values.ts';
import { CODE, type Message } from '../tlc/messages.ts';
import { runTlc } from '../tlc/tlc.ts';
import type { Step } from './check-schema.ts';
import { LAST_MARK, marksOf } from './marks.ts';
import { tupleOf, withNotes } from './notes.ts';

const NAMING_TIMEOUT_MS = 30_000;
const STATE_CODES: number[] = [CODE.state, CODE.initialState];
/** These messages end with the one state that they are about. */
const INITIAL_STATE_CODES: number[] = [CODE.invariantViolatedInitially, CODE.propertyViolatedInitially];

export interface Behaviour {
  counterexample?: Step[];
  loop?: number;
}

/** The behaviour in TLC's messages, with each step under the name that TLC gave it. */
export function behaviourIn(messages: Message[]): Behaviour {
  const steps: Step[] = [];
  let loop: number | undefined;
  for (const { code, text } of messages) {
    if (code === CODE.stuttering) loop = steps.length - 1;
    if (code === CODE.backToState) loop = Number(/\d+/.exec(text)?.[0]) - 1;
    if (!STATE_CODES.includes(code) && !INITIAL_STATE_CODES.includes(code)) continue;
    // With several workers, a second behaviour can follow the first.
    if (steps.length > 0 && text.startsWith('1:')) break;
    const state = parseState(text.slice(Math.max(0, text.search(/^(\/\\ )?\w+ = /m))));
    const before = steps.at(-1)?.state;
    const action = before ? (/^\d+: <(\w+)/.exec(text)?.[1] ?? 'Next') : 'Init';
    steps.push({
      action,
      state,
      changed: Object.keys(state).filter((name) => !isDeepStrictEqual(state[name], before?.[name])),
    });
  }
  // What TLC shows last here is not a state, since it lacks a variable.
  if (messages.some(({ code }) => code === CODE.incompleteNextState)) steps.pop();
  return steps.length > 0 ? { counterexample: steps, loop } : {};
}

/** As `behaviourIn`, with the action of each step and its arguments: a short run of TLC tries `Next` on every step. */
export async function namedBehaviourIn(messages: Message[], model: Model, options: ToolOptions): Promise<Behaviour> {
  const { counterexample: steps, loop } = behaviourIn(messages);
  if (!steps || steps.length < 2) return { counterexample: steps, loop };
  const { edited, config } = along(
    steps.map(({ state }) => state),
    model,
  );
  edited.append('TlafitInit == TlafitBeforeLast /\\ TlafitHere', 'TlafitNext == TlafitOnward /\\ FALSE');
  const job = { module: model.spec.name, files: edited.files(config), warm: true, timeoutMs: NAMING_TIMEOUT_MS };
  return { counterexample: withActions(steps, (await runTlc(job, options)).printed, model), loop };
}

/** The printed marks, which are those of `TlafitPrint`, give each step its action. */
export function withActions(steps: Step[], printed: string[], { actions }: Model): Step[] {
  const marks = parsePrinted(printed).filter(
    (value): value is Value[] => Array.isArray(value) && value[0] === 'tlafit',
  );
  return steps.map((step, index) => {
    if (index === 0) return step;
    const [number, ...args] = (marks.find((mark) => mark[1] === index)?.[2] as Value[] | undefined) ?? [];
    const action = actions[Number(number) - 1]?.name;
    if (!action) return /^(Tlafit|Action$|UnnamedAction$)/.test(step.action) ? { ...step, action: 'Next' } : step;
    return { action, arguments: args.length > 0 ? args : undefined, state: step.state, changed: step.changed };
  });
}

/**
 * Defines `TlafitStates`, with a tuple of the variables for each state. It needs Integers and TLC. A model value has no
 * name in TLA+, so the configuration must have `modelValues` among its constants.
 */
export function statesInTla(states: Step['state'][], { spec }: Model) {
  const modelValues: Record<string, string> = {};
  const nameOfModelValue = (value: string) => {
    modelValues[`TlafitValue_${value}`] = value;
    return `TlafitValue_${value}`;
  };
  const tuples = states.map((state) => spec.variables.map(({ name }) => state[name] ?? 0));
  const listed = tuples.map((tuple) => formatValue(tuple, nameOfModelValue));
  const names = Object.keys(modelValues).map((name) => `${name} == 0`);
  return { definitions: [...names, `TlafitStates == <<${listed.join(',\n')}>>`], modelValues };
}

/**
 * A copy of the spec that knows some states. `TlafitHere` says that the variables are those of state `tlafitStep`, and
 * `TlafitOnward` that a step of the model leads to the next one. It prints the mark of that step. With `actions`,
 * the number of each step's action, it tries no other. `prepare` gives more edits of the relation.
 */
export function along(
  states: Step['state'][],
  model: Model,
  actions?: number[],
  prepare?: (edited: EditedSpec) => Edit[],
) {
  const { spec, config, relation } = model;
  const variables = spec.variables.map(({ name }) => name);
  const { definitions, modelValues } = statesInTla(states, model);
  const text = [
    '---- MODULE TlafitStates ----',
    'LOCAL INSTANCE Integers',
    'LOCAL INSTANCE TLC',
    'VARIABLE tlafitStep',
    ...definitions,
    `TlafitBeforeLast == tlafitStep \\in 1..${states.length - 1}`,
    'TlafitAfter == TlafitStates[tlafitStep + 1]',
    "TlafitAdvance == tlafitStep' = tlafitStep + 1",
    'TlafitPrint(tlafitA) == PrintT(<<"tlafit", tlafitStep, tlafitA>>)',
    '====',
  ].join('\n');

  const edited = withNotes(model);
  const marks = [...marksOf(model, { withArguments: true }), ...(prepare?.(edited) ?? [])];
  const only = (number: number) => {
    const steps = actions?.flatMap((each, index) => (each === number ? index + 1 : [])).join(', ');
    const isolation = isolate(model.actions[number - 1]?.routes ?? []);
    return `(tlafitStep \\in {${steps}} /\\ ${edited.variant(relation, [...isolation, ...marks])})`;
  };
  const next = actions ? `(${[...unique(actions).map(only), 'FALSE'].join(' \\/ ')})` : edited.variant(relation, marks);
  edited.extend({ module: 'TlafitStates', text });
  edited.append(
    `TlafitHere == ${variables.map((name, index) => `${name} = TlafitStates[tlafitStep][${index + 1}]`).join(' /\\ ')}`,
    `TlafitOnward == ${next} /\\ TlafitBeforeLast /\\ TlafitSame(${tupleOf(model)}', TlafitAfter) /\\ TlafitPrint(${LAST_MARK})`,
  );
  const own = { ...emptyConfig(), init: 'TlafitInit', next: 'TlafitNext', checkDeadlock: false };
  return {
    edited,
    config: { ...own, constants: { ...config.constants, ...modelValues }, overrides: config.overrides },
  };
}
