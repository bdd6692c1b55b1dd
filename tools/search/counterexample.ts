import { isDeepStrictEqual } from 'node:util';
import type { ToolOptions } from '../base/options.ts';
import { emptyConfig, formatConfig } from '../spec/config.ts';
import { alignedTextOf, definitionOf } from '../spec/tree.ts';
import { formatValue, parsePrinted, parseState, type Value } from '../spec/values.ts';
import { CODE, type Message } from '../tlc/messages.ts';
import { runTlc } from '../tlc/tlc.ts';
import type { Step } from './check-schema.ts';
import type { Subject } from './coverage.ts';
import { LAST_MARK, MarkedSpec } from './marks.ts';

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

/** Names each step by the action that takes it, with its arguments: a short run of TLC tries `Next` on every step. */
export async function withActions(steps: Step[], subject: Subject, options: ToolOptions): Promise<Step[]> {
  if (steps.length < 2) return steps;
  const { printed } = await runTlc({ ...namingJob(steps, subject), warm: true, timeoutMs: NAMING_TIMEOUT_MS }, options);
  const marks = parsePrinted(printed).filter(
    (value): value is Value[] => Array.isArray(value) && value[0] === 'tlafit',
  );
  return steps.map((step, index) => {
    if (index === 0) return step;
    const [number, ...args] = (marks.find((mark) => mark[1] === index)?.[2] as Value[] | undefined) ?? [];
    const action = subject.actions[Number(number) - 1]?.name;
    if (!action) return /^(Tlafit|Action$|UnnamedAction$)/.test(step.action) ? { ...step, action: 'Next' } : step;
    return { action, arguments: args.length > 0 ? args : undefined, state: step.state, changed: step.changed };
  });
}

function namingJob(steps: Step[], { sources, spec, config, model, actions }: Subject) {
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

  const marked = new MarkedSpec(spec, sources, actions, { withArguments: true });
  const next = definitionOf(spec, model.next) ? model.next : `(\n${alignedTextOf(model.nextExpression)})`;
  const start = variables.map((name, index) => `${name} = TlafitStates[tlafitStep][${index + 1}]`);
  marked.append(
    [
      `TlafitInit == TlafitPick /\\ ${start.join(' /\\ ')}`,
      `TlafitNext == ${next} /\\ TlafitSame(<<${variables.join(', ')}>>', TlafitAfter) /\\ TlafitPrint(${LAST_MARK}) /\\ FALSE`,
    ].join('\n'),
    { name: 'TlafitStates', text },
  );
  const constants = { ...config.constants, ...modelValues };
  return {
    module: spec.name,
    files: {
      ...marked.files(),
      [`${spec.name}.cfg`]: formatConfig({
        ...emptyConfig(),
        init: 'TlafitInit',
        next: 'TlafitNext',
        constants,
        overrides: config.overrides,
        checkDeadlock: false,
      }),
    },
  };
}
