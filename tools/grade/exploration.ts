import type { ToolOptions } from '../base/options.ts';
import { explore } from '../hunt/explore.ts';
import { extentOf, skippedExtent } from '../hunt/extent.ts';
import type { Extent } from '../hunt/hunt-schema.ts';
import { type Behaviour, behaviourIn, namedBehaviourIn } from '../search/counterexample.ts';
import { counting, countingApart } from '../search/coverage.ts';
import { runtimeDiagnostics } from '../search/hints/runtime.ts';
import { withNotes } from '../search/notes.ts';
import { type SearchLimits, type SearchResult, search } from '../search/search.ts';
import { liesIn } from '../search/verdict.ts';
import { effective } from '../spec/calls.ts';
import type { Diagnostic } from '../spec/diagnostic-schema.ts';
import { type Implication, implicationsOf, unboxingOf } from '../spec/edit/properties.ts';
import type { Model, Property } from '../spec/model.ts';
import { definitionOf, operatorsUsedBy } from '../spec/tree.ts';
import { locationsIn } from '../tlc/messages.ts';
import type { GradeLimits } from './grade-schema.ts';
import { hasCounted, watching } from './watches.ts';

const STATE_LIMIT = 'TlafitStateLimit';
const stateLimit = (states = 0) => `${STATE_LIMIT} == TlafitStatesAtMost(${states})`;

export interface Refutation extends Behaviour {
  error?: Diagnostic;
  hunted?: true;
}

/** What is left to check. It shrinks with each failure, so that the next run gets further. */
interface Agenda {
  properties: Property[];
  deadlock: boolean;
  /** Whether TLC tries the actions one by one, which tells in which of them an error lies. */
  apart: boolean;
  /** Actions that met an error, and the depth from which they are no longer tried. */
  cutOff: Map<string, number>;
  /** The limit of a search, or else the simulation. */
  states?: number;
  simulate?: SearchLimits['simulate'];
}

/** The count of a step evaluates the constraints, so an error in one would pass for the action's. */
function isInConstraint({ messages }: SearchResult, model: Model): boolean {
  const { spec, config, relation } = model;
  const frames = messages.filter(({ severity }) => severity !== 'state').flatMap(({ text }) => locationsIn(text));
  const ofActions = operatorsUsedBy(effective(model, relation).body);
  return [...config.constraints, ...config.actionConstraints]
    .flatMap((name) => definitionOf(spec, name) ?? [])
    .some((constraint) => !ofActions.has(constraint) && frames.some((frame) => liesIn(frame, constraint.range)));
}

/**
 * All that TLC finds in one configuration. TLC stops at the first thing that fails, and a sound spec takes one run.
 * After a failure the search starts again without what failed, until every action and every property has been judged.
 */
export class Exploration {
  finished = false;
  simulated = false;
  hunt?: Extent;
  distinctStates = 0;
  readonly taken = new Set<string>();
  readonly actionErrors = new Map<string, Diagnostic>();
  /** An error that is no action's and no property's, such as one in Init. Nothing could be checked past it. */
  fatal?: Diagnostic;
  deadlock?: Behaviour;
  readonly failures: Map<string, Refutation>;
  /** The properties that TLC got to check. */
  readonly checked = new Set<string>();
  readonly implications: Implication[];
  /** Those of them whose left side was true at least once. */
  readonly exercised = new Set<Implication>();
  readonly timeouts: string[] = [];
  readonly #agenda: Agenda;

  constructor(
    /** The configuration's file name. */
    readonly file: string,
    readonly model: Model,
    /** What it lists as a property and TLC could not take as one. */
    readonly misfits: Map<string, Diagnostic>,
    private readonly limits: GradeLimits,
    private readonly options: ToolOptions,
  ) {
    const properties = model.properties.filter(({ kind }) => kind !== 'liveness');
    this.#agenda = { properties, deadlock: model.config.checkDeadlock !== false, apart: false, cutOff: new Map() };
    this.failures = new Map([...misfits].map(([name, error]) => [name, { error }]));
    this.implications = properties.flatMap((property) => implicationsOf(model, property));
  }

  /** Searches up to its limit, simulates and hunts if that leaves states out, and checks liveness. */
  async explore(): Promise<this> {
    const { states, behaviours: traces, depth, seed, labelledStates } = this.limits;
    this.options.progress?.(`Searching ${this.file}`);
    this.#agenda.states = states;
    const run = await this.#untilSound('search');
    this.distinctStates = run.counts.distinctStates ?? 0;
    this.finished = run.verdict === 'ok' && this.#agenda.cutOff.size === 0;
    if (!this.finished && !this.fatal) {
      this.options.progress?.(`Simulating ${this.file}`);
      Object.assign(this.#agenda, { states: undefined, apart: true, simulate: { traces, depth, seed } });
      await this.#untilSound('simulation');
      this.simulated = true;
      if (this.limits.huntSteps > 0 && !this.fatal && this.actionErrors.size === 0) await this.#hunt();
    }
    const liveness = this.model.properties.filter(({ kind }) => kind === 'liveness');
    if (liveness.length > 0 && !this.fatal && this.actionErrors.size === 0) {
      this.options.progress?.(`Checking liveness in ${this.file}`);
      await this.#checkLiveness(liveness, this.finished ? undefined : Math.min(states, labelledStates));
    }
    return this;
  }

  async #hunt(): Promise<void> {
    const { huntSteps: steps, configurationMs: searchMs, seed } = this.limits;
    this.options.progress?.(`Hunting in ${this.file}`);
    const model = { ...this.model, properties: this.#agenda.properties };
    const found = await explore(model, { steps, searchMs, seed: seed % 2 ** 31, workers: 1 }, this.options);
    if (typeof found === 'string') {
      this.hunt = skippedExtent(this.file, found);
      return;
    }
    const { sighting, exercised, isLate } = found;
    this.hunt = extentOf(this.file, sighting);
    if (isLate) this.timeouts.push(`hunt in ${this.file}`);
    for (const { violated, violatedKind, counterexample } of sighting.violations) {
      if (violatedKind !== 'assertion') this.failures.set(violated, { counterexample, hunted: true });
    }
    for (const [name, { taken }] of Object.entries(sighting.actions ?? {})) if (taken > 0) this.taken.add(name);
    for (const own of this.implications) {
      if (exercised.some(({ property, left }) => property === own.property && left === own.left))
        this.exercised.add(own);
    }
  }

  /** A counterexample within `states` is one of the whole model too. After a failure each is checked alone. */
  async #checkLiveness(properties: Property[], states?: number): Promise<void> {
    const edited = withNotes(this.model);
    edited.append(stateLimit(states));
    const config = {
      ...this.model.config,
      postcondition: undefined,
      checkDeadlock: false,
      invariants: [],
      properties: properties.map(({ name }) => name),
      constraints: [...this.model.config.constraints, ...(states ? [STATE_LIMIT] : [])],
    };
    const limits = { timeoutMs: this.limits.configurationMs, repeatable: true };
    const run = await search(edited, config, limits, this.options);
    if (run.failure) {
      const isAlone = properties.length === 1;
      for (const each of properties) await (isAlone ? this.#drop(each, run) : this.#checkLiveness([each], states));
    } else if (this.#endedByItself(run, 'liveness')) {
      for (const { name } of properties) this.checked.add(name);
    } else this.finished = false;
  }

  async #untilSound(step: string): Promise<SearchResult> {
    const { actions } = this.model;
    for (;;) {
      const run = await this.#run();
      for (const [index, { name }] of actions.entries()) if (hasCounted(run, index + 1)) this.taken.add(name);
      for (const [index, implication] of this.implications.entries()) {
        if (hasCounted(run, actions.length + index + 1)) this.exercised.add(implication);
      }
      if (run.verdict === 'ok' || run.verdict === 'bounded' || run.property === STATE_LIMIT) {
        this.#endedByItself(run, step);
        if (run.counts.states) for (const { name } of this.#agenda.properties) this.checked.add(name);
        return run;
      }
      if (run.failure && (await this.#setAside(run))) continue;
      this.fatal = this.#errorIn(run);
      return run;
    }
  }

  /** The counters after those of the actions are for the left sides of the implications. */
  #run(changes: Partial<Agenda> = {}): Promise<SearchResult> {
    const { properties, deadlock, apart, cutOff, states, simulate } = { ...this.#agenda, ...changes };
    const listed = (section: Property['section']) =>
      properties.flatMap((property) => (property.section === section ? property.name : []));
    const config = {
      ...this.model.config,
      invariants: [...listed('invariants'), ...(states ? [STATE_LIMIT] : [])],
      properties: listed('properties'),
      checkDeadlock: deadlock,
      ...(apart && { postcondition: undefined }),
    };
    const model = { ...this.model, config };
    const edited = withNotes(model);
    edited.append(stateLimit(states));
    const watches = this.implications.flatMap(({ property, edit }, index) => {
      if (!properties.includes(property)) return [];
      const formula = edited.variant(property.definition, [...unboxingOf(model, property), edit]);
      return { section: property.section, counter: model.actions.length + index + 1, formula };
    });
    const counted = apart ? countingApart(model, edited, cutOff) : counting(model, edited);
    const limits = { timeoutMs: this.limits.configurationMs, simulate, repeatable: true };
    return search(edited, watching(counted, edited, watches), limits, this.options);
  }

  #endedByItself({ limit }: SearchResult, step: string): boolean {
    if (!limit || limit === 'traces') return true;
    this.timeouts.push(`${step} of ${this.file}${limit === 'time' ? '' : ` (out-of-${limit})`}`);
    return false;
  }

  /** Finds what failed, and takes it off the agenda. False when it is nothing that can be taken off. */
  async #setAside(run: SearchResult): Promise<boolean> {
    const agenda = this.#agenda;
    if (run.verdict === 'deadlock') {
      this.deadlock = await namedBehaviourIn(run.messages, this.model, this.options);
      agenda.deadlock = false;
      return true;
    }
    const named = agenda.properties.find(({ name }) => name === run.property);
    if (named) return this.#drop(named, run);
    const depth =
      run.inProperty || isInConstraint(run, this.model) ? 0 : (behaviourIn(run.messages).counterexample?.length ?? 0);
    if (depth > 0 && !agenda.apart) {
      agenda.apart = true;
      return true;
    }
    const action = this.model.actions[(run.counts.tried?.[depth] ?? 0) - 1]?.name;
    if (depth === 0 || !action || agenda.cutOff.get(action) === 0) return this.#dropUnnamed(run);
    // The action keeps the steps that it made above its error, since other actions may need them.
    agenda.cutOff.set(action, this.actionErrors.has(action) ? 0 : depth);
    agenda.deadlock = false;
    if (!this.actionErrors.has(action)) this.actionErrors.set(action, this.#errorIn(run, action));
    return true;
  }

  async #drop(property: Property, run: SearchResult): Promise<true> {
    const isViolation = run.inProperty && run.violatedKind;
    this.failures.set(
      property.name,
      isViolation ? await namedBehaviourIn(run.messages, this.model, this.options) : { error: this.#errorIn(run) },
    );
    this.checked.add(property.name);
    this.#agenda.properties = this.#agenda.properties.filter((each) => each !== property);
    return true;
  }

  /** TLC names no property for some failures, such as an error in an initial state. Then each is tried alone. */
  async #dropUnnamed(failed: SearchResult): Promise<boolean> {
    const { properties, simulate } = this.#agenda;
    const states = simulate ? undefined : (failed.counts.distinctStates ?? 0) + 1;
    const failsAlike = (run: SearchResult) =>
      run.failure?.code === failed.failure?.code && run.property !== STATE_LIMIT;
    if (properties.length === 0 || failsAlike(await this.#run({ properties: [], states }))) return false;
    for (const property of properties) {
      const run = await this.#run({ properties: [property], states });
      if (failsAlike(run)) return this.#drop(property, run);
    }
    return false;
  }

  #errorIn(run: SearchResult, action?: string): Diagnostic {
    const actions = this.model.actions.filter(({ name }) => name === (action ?? name));
    return runtimeDiagnostics(run, { ...this.model, actions })[0];
  }
}
