import type { ToolOptions } from '../base/options.ts';
import { plural } from '../base/text.ts';
import { type SearchResult, search } from '../search/search.ts';
import type { Property } from '../spec/model.ts';
import type { Exploration } from './exploration.ts';
import type { GradeLimits, GradeReport, MutantResult } from './grade-schema.ts';
import { MUTANT, mutantHarness, SLOT, slotsPerMutant, type Trial } from './mutant-harness.ts';
import { huntMutants } from './mutant-hunt.ts';
import { describeMutation, interleave, type Mutation, mutationsOfAction, mutationsOfInvariant } from './mutations.ts';
import { hasCounted } from './watches.ts';

/** An error ends a run, and the rest of its mutants start again. Small batches keep that loss small. */
const BATCH_SIZE = 25;
const STARTUP_MS = 20_000;
const INVARIANT_MUTANTS = 25;
/** A mutant is often infinite. A fault that has not shown in a few times the spec's own states seldom will. */
const GROWTH = 2;
const LEAST_STATES = 300;
/** With `firstCatch`, how long the other properties get their chance at a mutant that is caught. */
const CAUGHT_STATES = 100;

interface Mutant {
  mutation: Mutation;
  caughtBy: Set<string>;
  failed: boolean;
  /** All its states were searched in some configuration. */
  exhausted: boolean;
}

/** One way of trying mutants in one configuration: a search up to `states`, or else a hunt. */
type Round = Omit<Trial, 'mutations'> & { exploration: Exploration; simulates?: boolean };

export interface Bench {
  limits: GradeLimits;
  options: ToolOptions;
  /** Receives the steps that run out of time. */
  timeouts: string[];
}

const mutantOf = (mutation: Mutation): Mutant => ({ mutation, caughtBy: new Set(), failed: false, exhausted: false });

function resultOf({ mutation, caughtBy, failed, exhausted }: Mutant): MutantResult {
  const uncaught = failed ? 'error' : exhausted ? 'survived' : 'bounded';
  return {
    ...describeMutation(mutation),
    outcome: caughtBy.size > 0 ? 'caught' : uncaught,
    caughtBy: [...caughtBy].sort(),
  };
}

function tally(mutants: Mutant[]) {
  const caught = mutants.filter(({ caughtBy }) => caughtBy.size > 0).length;
  return { caught, tried: mutants.length, mutants: mutants.map(resultOf) };
}

/** The index of the mutant in whose states TLC met its error. */
function culpritOf({ messages }: SearchResult): number | undefined {
  const found = messages.flatMap(({ text }) => new RegExp(`${MUTANT} = (\\d+)`).exec(text)?.[1] ?? []);
  return found.map(Number).at(-1);
}

const timeFor = ({ length }: Mutant[], limits: GradeLimits) =>
  Math.min(limits.configurationMs, limits.sideMs, STARTUP_MS + limits.mutantMs * length);

/** Returns those that the explorer cannot take. */
async function huntBatch(batch: Mutant[], { exploration, properties }: Round, bench: Bench): Promise<Mutant[]> {
  const { limits, options, timeouts } = bench;
  const { mutantSteps: steps, mutantMs: searchMs, seed } = limits;
  const hauls = await huntMutants(
    { ...exploration.model, properties },
    batch.map(({ mutation }) => mutation),
    { steps, searchMs, seed: seed % 2 ** 31, timeoutMs: timeFor(batch, limits) },
    options,
  );
  for (const [index, mutant] of batch.entries()) {
    for (const name of hauls[index]?.caughtBy ?? []) mutant.caughtBy.add(name);
    mutant.failed ||= hauls[index]?.failed === true;
  }
  const late = hauls.filter((haul) => haul?.isLate).length;
  if (late > 0) timeouts.push(`${plural(late, 'mutant')} in ${exploration.file}`);
  return batch.filter((_, index) => !hauls[index]);
}

async function tryBatch(batch: Mutant[], round: Round, bench: Bench): Promise<void> {
  if (batch.length === 0) return;
  const { limits, options, timeouts } = bench;
  const trial = { ...round, mutations: batch.map(({ mutation }) => mutation) };
  const simulate = round.states ? undefined : { ...limits, traces: limits.mutantBehaviours * batch.length };
  const timeoutMs = timeFor(batch, limits);
  const { edited, config } = mutantHarness(round.exploration.model, trial);
  const run = await search(edited, config, { simulate, timeoutMs, repeatable: true }, options);

  const width = slotsPerMutant(trial);
  for (const [index, mutant] of batch.entries()) {
    const isMarked = (slot: number) => hasCounted(run, index * width + slot);
    const judges = round.mutates === 'actions' ? round.properties.map(({ name }) => name) : [mutant.mutation.target];
    for (const [offset, name] of judges.entries()) if (isMarked(SLOT.firstProperty + offset)) mutant.caughtBy.add(name);
    mutant.exhausted ||= run.verdict === 'ok' && !isMarked(SLOT.limited);
  }
  if (!run.failure) {
    if (run.limit && run.limit !== 'traces')
      timeouts.push(`${plural(batch.length, 'mutant')} in ${round.exploration.file}`);
    return;
  }
  const culprit = batch[batch.length === 1 ? 0 : (culpritOf(run) ?? -1)];
  if (culprit) culprit.failed = true;
  const rest = batch.filter(({ failed }) => !failed);
  await tryInBatches(rest, round, bench, culprit ? BATCH_SIZE : Math.ceil(batch.length / 2));
}

async function tryInBatches(mutants: Mutant[], round: Round, bench: Bench, size = BATCH_SIZE): Promise<void> {
  for (let start = 0; start < mutants.length; start += size) {
    const batch = mutants.slice(start, start + size);
    await tryBatch(
      round.states || round.simulates ? batch : await huntBatch(batch, round, bench),
      { ...round, simulates: true },
      bench,
    );
  }
}

/** The limit of a search for each mutant, and undefined for a hunt, which suits a model that is too large. */
function roundsOf(
  { finished, distinctStates }: Exploration,
  isMain: boolean,
  limits: GradeLimits,
): (number | undefined)[] {
  const states = Math.min(limits.mutantStates, Math.max(LEAST_STATES, GROWTH * distinctStates));
  if (finished && distinctStates < limits.mutantStates) return [states];
  return isMain ? [undefined, states] : [undefined];
}

/** The configurations in which a mutant's failure can only be the mutant's own. */
function usable(all: Exploration[]): Exploration[] {
  const sound = all.filter(({ fatal, actionErrors }) => !fatal && actionErrors.size === 0);
  return sound.filter(({ model }) => model.relation.body === sound[0]?.model.relation.body);
}

/** By the actions that it takes, then by whether it is too large to finish, and then by its states. */
function isWider(a: Exploration, b: Exploration): boolean {
  return (
    (a.taken.size - b.taken.size || Number(b.finished) - Number(a.finished) || a.distinctStates - b.distinctStates) > 0
  );
}

function judgesIn({ model }: Exploration, grades: GradeReport['invariants']): Property[] {
  return model.properties.filter(({ name, kind }) => kind !== 'liveness' && grades[name]?.holds);
}

/**
 * Tries each mutant in the first configuration, and those that no property beyond type correctness caught in the
 * next. `all` is what the unmutated spec gave, and only the properties that held there can catch a mutant. Their
 * `grades` get the counts.
 */
export async function mutateActions(all: Exploration[], grades: GradeReport['invariants'], bench: Bench) {
  const configurations = usable(all).filter((exploration) => judgesIn(exploration, grades).length > 0);
  const [main] = configurations;
  if (!main || bench.limits.mutants === 0) return undefined;
  const possible = interleave(main.model.actions.map((action) => mutationsOfAction(main.model, action)));
  const mutants = possible.slice(0, bench.limits.mutants).map(mutantOf);
  const widest = configurations.reduce((best, other) => (isWider(other, best) ? other : best));
  const hadTheirTurn = new Set<string>();
  const isSettled = ({ caughtBy }: Mutant) => [...caughtBy].some((name) => !grades[name]?.typeOnly);
  for (const exploration of configurations) {
    const properties = judgesIn(exploration, grades);
    for (const states of roundsOf(exploration, exploration === main, bench.limits)) {
      const isEnough = bench.limits.firstCatch && mutants.some(isSettled);
      if (isEnough && (states || exploration !== widest)) continue;
      const hasNewJudge = !isEnough && properties.some(({ name }) => !hadTheirTurn.has(name));
      const open = mutants.filter((mutant) => !mutant.failed && (hasNewJudge || !isSettled(mutant)));
      if (open.length > 0) bench.options.progress?.(`Trying ${plural(open.length, 'mutant')} in ${exploration.file}`);
      const by = properties.flatMap(({ name }) => (grades[name]?.typeOnly ? [] : name));
      const onceCaught = bench.limits.firstCatch ? { states: CAUGHT_STATES, by } : undefined;
      await tryInBatches(open, { exploration, mutates: 'actions', properties, states, onceCaught }, bench);
      for (const { name } of properties) hadTheirTurn.add(name);
    }
  }
  for (const [name, grade] of Object.entries(grades)) {
    grade.mutantsCaught = mutants.filter(({ caughtBy }) => caughtBy.has(name)).length;
  }
  return { ...tally(mutants), possible: possible.length };
}

/** TLA-Prover's test: it is passed when TLC rejects some mutated invariant in a model of more than one state. */
export async function mutateInvariants(main: Exploration, grades: GradeReport['invariants'], bench: Bench) {
  const { model, distinctStates } = main;
  const properties = judgesIn(main, grades).filter(({ section }) => section === 'invariants');
  if (usable([main]).length === 0 || properties.length === 0) return undefined;
  const possible = interleave(properties.map(({ definition }) => mutationsOfInvariant(model, definition)));
  const mutants = possible.slice(0, INVARIANT_MUTANTS).map(mutantOf);
  const states = roundsOf(main, true, bench.limits).at(-1);
  bench.options.progress?.(`Trying ${plural(mutants.length, 'mutated invariant')}`);
  await tryInBatches(mutants, { exploration: main, mutates: 'invariants', properties, states }, bench);
  const result = tally(mutants);
  return { ...result, diamond: result.caught > 0 && distinctStates > 1 };
}
