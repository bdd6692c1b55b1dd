import { isDeepStrictEqual } from 'node:util';
import type { ToolOptions } from '../base/options.ts';
import { emptyConfig } from '../spec/config.ts';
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
  const job = { module: model.spec.name, files: namingFiles(steps, model), warm: true, timeoutMs: NAMING_TIMEOUT_MS };
  const { printed } = await runTlc(job, options);
  const marks = parsePrinted(printed).filter(
    (value): value is Value[] => Array.isArray(value) && value[0] === 'tlafit',
  );
  const counterexample = steps.map((step, index) => {
    if (index === 0) return step;
    const [number, ...args] = (marks.find((mark) => mark[1] === index)?.[2] as Value[] | undefined) ?? [];
    const action = model.actions[Number(number) - 1]?.name;
    if (!action) return /^(Tlafit|Action$|UnnamedAction$)/.test(step.action) ? { ...step, action: 'Next' } : step;
    return { action, arguments: args.length > 0 ? args : undefined, state: step.state, changed: step.changed };
  });
  return { counterexample, loop };
}

function namingFiles(steps: Step[], model: Model): Record<string, string> {
  const { spec, config, relation } = model;
  const variables = spec.variables.map(({ name }) => name);
  // A model value has no name in TLA+, so the configuration gives each one to a definition.
  const modelValues: Record<string, string> = {};
  const nameOfModelValue = (value: string) => {
    modelValues[`TlafitValue_${value}`] = value;
    return `TlafitValue_${value}`;
  };
  const states = steps.map(({ state }) =>
    formatValue(
      variables.map((name) => state[name] ?? 0),
      nameOfModelValue,
    ),
  );
  const text = [
    '---- MODULE TlafitStates ----',
    'LOCAL INSTANCE Integers',
    'LOCAL INSTANCE TLC',
    'VARIABLE tlafitStep',
    ...Object.keys(modelValues).map((name) => `${name} == 0`),
    `TlafitStates == <<${states.join(',\n')}>>`,
    `TlafitPick == tlafitStep \\in 1..${steps.length - 1}`,
    'TlafitAfter == TlafitStates[tlafitStep + 1]',
    'TlafitPrint(tlafitA) == PrintT(<<"tlafit", tlafitStep, tlafitA>>)',
    '====',
  ].join('\n');

  const edited = withNotes(model);
  const start = variables.map((name, index) => `${name} = TlafitStates[tlafitStep][${index + 1}]`);
  const next = edited.variant(relation, marksOf(model, { withArguments: true }));
  edited.extend({ module: 'TlafitStates', text });
  edited.append(
    `TlafitInit == TlafitPick /\\ ${start.join(' /\\ ')}`,
    `TlafitNext == ${next} /\\ TlafitSame(${tupleOf(model)}', TlafitAfter) /\\ TlafitPrint(${LAST_MARK}) /\\ FALSE`,
  );
  return edited.files({
    ...{ ...emptyConfig(), init: 'TlafitInit', next: 'TlafitNext', checkDeadlock: false },
    constants: { ...config.constants, ...modelValues },
    overrides: config.overrides,
  });
}
