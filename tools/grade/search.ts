import type { ToolOptions } from '../base/options.ts';
import type { Behaviour } from '../search/counterexample.ts';
import type { Diagnostic } from '../spec/diagnostics.ts';
import { CODE } from '../tlc/messages.ts';
import { behaviourOf, blamedAction, depthOf, errorIn, VIOLATIONS } from './failures.ts';
import type { Limits } from './grade-schema.ts';
import { type HarnessRun, runHarness, type Simulation } from './harness.ts';
import { type Implication, implicationsOf, type Property } from './properties.ts';
import { livenessHarness, type Plan, STATE_LIMIT, searchHarness } from './search-harness.ts';
import type { Subject } from './subject.ts';

export interface PropertyFailure extends Behaviour {
  error?: Diagnostic;
}

/** All that TLC finds in one configuration. */
export interface Findings {
  subject: Subject;
  finished: boolean;
  simulated: boolean;
  distinctStates: number;
  taken: Set<string>;
  actionErrors: Map<string, Diagnostic>;
  /** An error that is no action's and no property's, such as one in Init. Nothing could be checked past it. */
  fatal?: Diagnostic;
  deadlock?: Behaviour;
  failures: Map<string, PropertyFailure>;
  /** The properties that TLC got to check. */
  checked: Set<string>;
  implications: Implication[];
  /** Those of them whose left side was true at least once. */
  exercised: Set<Implication>;
  timeouts: string[];
}

const NAMES_A_PROPERTY: number[] = [...VIOLATIONS, CODE.invariantError, CODE.actionPropertyError];

const namesIn = ({ failure }: HarnessRun): string[] =>
  failure && NAMES_A_PROPERTY.includes(failure.code) ? (failure.text.split('\n')[0]?.match(/[\w!]+/g) ?? []) : [];
const hitStateLimit = (run: HarnessRun) => namesIn(run).includes(STATE_LIMIT);

/**
 * TLC stops at the first thing that fails. A sound spec takes one run. After a failure the search starts again without
 * what failed, until every action and every property has been judged.
 */
class Search {
  readonly findings: Findings;
  readonly #plan: Plan;
  readonly #timeoutMs: number;
  readonly #options: ToolOptions;

  constructor(subject: Subject, timeoutMs: number, options: ToolOptions) {
    const properties = subject.properties.filter(({ kind }) => kind !== 'liveness');
    this.#plan = { properties, cutOff: new Map(), deadlock: subject.config.checkDeadlock !== false };
    this.#timeoutMs = timeoutMs;
    this.#options = options;
    this.findings = {
      ...{ subject, finished: false, simulated: false, distinctStates: 0, timeouts: [] },
      ...{
        taken: new Set(),
        checked: new Set(),
        exercised: new Set(),
        actionErrors: new Map(),
        failures: new Map([...subject.misfits].map(([name, error]) => [name, { error }])),
      },
      implications: properties.flatMap((property) => implicationsOf(subject, property)),
    };
  }

  async search(states: number): Promise<void> {
    this.#plan.states = states;
    const run = await this.#untilSound();
    this.findings.distinctStates = run.counts.distinctStates ?? 0;
    const isComplete = !run.failure && !this.findings.fatal && run.messages.some(({ code }) => code === CODE.success);
    this.findings.finished = isComplete && this.#plan.cutOff.size === 0;
  }

  async simulate(simulation: Simulation): Promise<void> {
    this.#plan.states = undefined;
    await this.#untilSound(simulation);
    this.findings.simulated = true;
  }

  /** TLC does not say which liveness property failed, so after a failure each is checked alone. */
  async checkLiveness(properties: Property[], states?: number): Promise<void> {
    const { subject, checked } = this.findings;
    const harness = livenessHarness(subject, properties, states);
    const run = await runHarness(subject, harness, { timeoutMs: this.#timeoutMs }, this.#options);
    if (run.failure && properties.length > 1) {
      for (const property of properties) await this.checkLiveness([property], states);
    } else if (run.failure || this.#endedByItself(run, 'liveness')) {
      for (const { name } of properties) checked.add(name);
      if (run.failure) for (const property of properties) await this.#drop(property, run);
    } else this.findings.finished = false;
  }

  async #untilSound(simulation?: Simulation): Promise<HarnessRun> {
    const { subject, implications, taken, exercised, checked } = this.findings;
    for (;;) {
      const run = await this.#run({}, simulation);
      for (const [slot, { name }] of subject.actions.entries()) if (run.marked.includes(slot)) taken.add(name);
      for (const [index, implication] of implications.entries()) {
        if (run.marked.includes(subject.actions.length + index)) exercised.add(implication);
      }
      // TLC reports success when Init has no solution, though it has then checked nothing.
      const isEmpty = run.status === 'exited' && run.counts.states === 0 && this.#plan.states !== undefined;
      if (run.failure ? hitStateLimit(run) : !isEmpty) {
        this.#endedByItself(run, simulation ? 'simulation' : 'search');
        if (run.counts.states) for (const { name } of this.#plan.properties) checked.add(name);
        return run;
      }
      if (run.failure && (await this.#setAside(run, simulation))) continue;
      this.findings.fatal = errorIn(run, subject);
      return run;
    }
  }

  #run(changes: Partial<Plan>, simulation?: Simulation): Promise<HarnessRun> {
    const { subject, implications } = this.findings;
    const harness = searchHarness(subject, implications, { ...this.#plan, ...changes });
    return runHarness(subject, harness, { simulation, timeoutMs: this.#timeoutMs }, this.#options);
  }

  #endedByItself({ status }: HarnessRun, step: string): boolean {
    const { subject, timeouts } = this.findings;
    if (status !== 'exited') timeouts.push(`${step} of ${subject.file}${status === 'timeout' ? '' : ` (${status})`}`);
    return status === 'exited';
  }

  /** Finds what failed, and takes it out of the plan. False when it is nothing that can be taken out. */
  async #setAside(run: HarnessRun, simulation?: Simulation): Promise<boolean> {
    const { subject } = this.findings;
    if (run.failure?.code === CODE.deadlock) {
      this.findings.deadlock = await behaviourOf(run, subject, this.#options);
      this.#plan.deadlock = false;
      return true;
    }
    const named = this.#plan.properties.find(({ name }) => namesIn(run).includes(name));
    if (named) return this.#drop(named, run);
    if (namesIn(run).length === 0 && depthOf(run) > 0) {
      // A simulation's error comes without its call stack, so the same behaviours run again and name their actions.
      const telling = blamedAction(run) === undefined ? await this.#run({ announceAt: depthOf(run) }, simulation) : run;
      const action = telling.failure && subject.actions[blamedAction(telling) ?? telling.announced ?? -1];
      if (action && this.#plan.cutOff.get(action.name) !== 0) return this.#cutOff(action.name, telling);
    }
    return this.#dropUnnamed(run, simulation);
  }

  async #drop(property: Property, run: HarnessRun): Promise<true> {
    const { subject, failures, checked } = this.findings;
    const isViolation = VIOLATIONS.includes(run.failure?.code ?? 0);
    const failure = isViolation ? await behaviourOf(run, subject, this.#options) : { error: errorIn(run, subject) };
    failures.set(property.name, failure);
    checked.add(property.name);
    this.#plan.properties = this.#plan.properties.filter((each) => each !== property);
    return true;
  }

  /** The action keeps the steps that it made above its error, since other actions may need them. */
  #cutOff(action: string, run: HarnessRun): true {
    const { subject, actionErrors } = this.findings;
    this.#plan.cutOff.set(action, actionErrors.has(action) ? 0 : depthOf(run));
    this.#plan.deadlock = false;
    if (!actionErrors.has(action)) actionErrors.set(action, errorIn(run, subject, action));
    return true;
  }

  /** TLC names no property for some failures, such as an error in an initial state. Then each is tried alone. */
  async #dropUnnamed(failed: HarnessRun, simulation?: Simulation): Promise<boolean> {
    const { properties } = this.#plan;
    const states = simulation ? undefined : (failed.counts.distinctStates ?? 0) + 1;
    const failsAlike = (run: HarnessRun) => run.failure?.code === failed.failure?.code && !hitStateLimit(run);
    if (properties.length === 0 || failsAlike(await this.#run({ properties: [], states }, simulation))) return false;
    for (const property of properties) {
      const run = await this.#run({ properties: [property], states }, simulation);
      if (failsAlike(run)) return this.#drop(property, run);
    }
    return false;
  }
}

/** Searches up to `states`, simulates if that is not all of them, and checks liveness. */
export async function explore(subject: Subject, states: number, limits: Limits, options: ToolOptions) {
  const search = new Search(subject, limits.configurationMs, options);
  const { findings } = search;
  options.progress?.(`Searching ${subject.file}`);
  await search.search(states);
  if (!findings.finished && !findings.fatal) {
    options.progress?.(`Simulating ${subject.file}`);
    await search.simulate(limits);
  }
  const liveness = subject.properties.filter(({ kind }) => kind === 'liveness');
  if (liveness.length > 0 && !findings.fatal && findings.actionErrors.size === 0) {
    options.progress?.(`Checking liveness in ${subject.file}`);
    await search.checkLiveness(liveness, findings.finished ? undefined : Math.min(states, limits.labelledStates));
  }
  return findings;
}
