import type { ToolOptions } from '../base/options.ts';
import { type Behaviour, behaviourIn, withActions } from '../search/counterexample.ts';
import { runtimeDiagnostics } from '../search/hints/runtime.ts';
import { type Diagnostic, diagnosticAt } from '../spec/diagnostics.ts';
import { CODE, locationsIn } from '../tlc/messages.ts';
import { HARNESS, type HarnessRun } from './harness.ts';
import { ACTION_NAME } from './search-harness.ts';
import type { Subject } from './subject.ts';

export const VIOLATIONS: number[] = [
  CODE.invariantViolatedInitially,
  CODE.propertyViolatedInitially,
  CODE.constantInvariantViolated,
  CODE.invariantViolated,
  CODE.actionPropertyViolated,
  CODE.livenessViolated,
];

/** The depth of the state from which TLC was looking for steps when it failed, or 0 before it had one. */
export function depthOf({ messages, failure }: HarnessRun): number {
  const states = messages.filter(({ code }) => code === CODE.state || code === CODE.initialState);
  const endsWithSuccessor = failure?.code === CODE.incompleteNextState && /= null$/m.test(states.at(-1)?.text ?? '');
  return states.length - Number(endsWithSuccessor);
}

/** The index of the action that failed, when the error or its call stack tells. The last state's label does not. */
export function blamedAction({ failure, messages, text }: HarnessRun): number | undefined {
  const stack = messages.find(({ code }) => code === CODE.nestedExpression);
  const outermost = locationsIn(stack?.text ?? '').find(({ module }) => module === HARNESS);
  const index = ACTION_NAME.exec((outermost && text.split('\n')[outermost.line - 1]) ?? failure?.text ?? '')?.[1];
  return index ? Number(index) : undefined;
}

/** The behaviour that led to the failure, with the spec's own actions and their arguments. */
export async function behaviourOf(run: HarnessRun, subject: Subject, options: ToolOptions): Promise<Behaviour> {
  const { counterexample = [], loop } = behaviourIn(run.messages);
  const steps = counterexample.map((step) => {
    const action = subject.actions[Number(ACTION_NAME.exec(step.action)?.[1])];
    return { ...step, action: action?.name ?? step.action };
  });
  return { counterexample: await withActions(steps, subject, options), loop };
}

/** The failure at its place in the user's files, with a hint where one is known. */
export function errorIn(run: HarnessRun, subject: Subject, action?: string): Diagnostic {
  const actions = subject.actions.filter(({ name }) => name === (action ?? name));
  const [diagnostic] = runtimeDiagnostics(run, { ...subject, actions });
  return diagnostic ?? diagnosticAt(subject.spec.source, undefined, run.failure?.text ?? 'TLC failed.');
}
