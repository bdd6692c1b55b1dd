import type { ActionResult, Grading } from '../../report/comparison-schema.ts';
import { sumOf, unique } from '../../tools/base/collections.ts';
import { ifBadInput } from '../../tools/base/errors.ts';
import { loadSetting } from '../../tools/conform/binding/setting.ts';
import { conformTo } from '../../tools/conform/conform.ts';
import type { ConformReport, MismatchKind } from '../../tools/conform/conform-schema.ts';
import { gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { withConformance } from '../../tools/grade/conformance.ts';
import type { GradeReport } from '../../tools/grade/grade-schema.ts';
import { type Action, actionsUnder } from '../../tools/spec/actions.ts';
import { emptyConfig } from '../../tools/spec/config.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { noticedBy } from './changed-code.ts';
import type { Contest } from './contest.ts';
import { MAPPED, type Mapping } from './mapping.ts';
import { gradeForTier } from './tier.ts';

const LACKS_STEP: MismatchKind[] = ['disabled', 'wrong-effect', 'wrong-prestate', 'unbound'];
const CUSTOMARY = { ...emptyConfig(), init: 'Init', next: 'Next' };
const MISSING: ActionResult = { events: 0, matched: 0, allowsTooMuch: 0, lacksStep: 0, missing: true };

export function unscored(note: string, syntax: number | null = null): Grading {
  const scores = { syntax, runtime: null, conformance: null, invariants: null };
  const tier = syntax === null ? null : 'bronze';
  return { scores, tier, events: null, strictness: null, mutation: null, actions: {}, passed: false, notes: [note] };
}

/** What the instruments found out about a spec that parses. */
interface Measurements {
  /** The task's properties, as `checked` names them. */
  names: string[];
  graded: GradeReport;
  /** The grade of the module that states the task's properties. Without a mapping for them, that is the spec. */
  checked?: GradeReport;
  replay?: ConformReport;
  actions: Action[];
}

/** Runs an instrument. If it refuses its input, the reason becomes a note and there is no result. */
type Noting = <T>(step: () => T | Promise<T>) => Promise<T | undefined>;

function notingInto(notes: string[]): Noting {
  return (step) =>
    Promise.resolve()
      .then(step)
      .catch(ifBadInput(({ message }) => void notes.push(message)));
}

function actionResult(name: string, actions: Action[], report: ConformReport): ActionResult {
  const leaves = actionsUnder(actions, name).map((action) => action.name);
  const own = report.mismatches.filter(({ action, leaf }) => action === name || leaves.includes(leaf ?? action));
  const coverage = leaves.flatMap((leaf) => report.coverage[leaf] ?? []);
  const matched = sumOf(coverage, ({ taken, refusals }) => taken + refusals);
  const slack = report.slack?.filter(({ action }) => leaves.includes(action)).length ?? 0;
  return {
    ...(report.actions[name] ?? { events: matched + own.length, matched }),
    allowsTooMuch: own.filter(({ kind }) => kind === 'too-permissive').length + slack,
    lacksStep: own.filter(({ kind }) => LACKS_STEP.includes(kind)).length,
    missing: false,
  };
}

function actionResults(required: string[], missing: string[], { actions, replay }: Measurements): Grading['actions'] {
  const results: Grading['actions'] = {};
  for (const name of unique([...required, ...Object.keys(replay?.actions ?? {})])) {
    if (missing.includes(name)) results[name] = MISSING;
    else if (replay) results[name] = actionResult(name, actions, replay);
  }
  return results;
}

/** The share of the task's properties that hold. One that was not stated does not. */
function heldShare(names: string[], report: GradeReport | undefined): number | null {
  if (!report || report.scores.invariants === null) return report?.scores.runtime ? 0 : null;
  return names.filter((name) => report.invariants[name]?.holds).length / names.length;
}

/** The scores that are shares of the actions. Each required action that is missing counts as one that fails. */
function actionScores({ graded, replay }: Measurements, missing: number) {
  const withMissing = (share: number | null, count: number) => share && (share * count) / (count + missing);
  const withEvents = Object.values(replay?.actions ?? {}).filter(({ events }) => events > 0);
  return {
    runtime: withMissing(graded.scores.runtime, Object.keys(graded.actions).length),
    conformance: withMissing(graded.scores.conformance, withEvents.length),
  };
}

const ratio = (part = 0, whole = 0) => (whole > 0 ? part / whole : null);

/** The share of mutants that the named properties catch. A spec's further properties would make the methods unequal. */
function caughtShare(names: string[], report: GradeReport | undefined): number | null {
  const mutants = report?.mutation?.mutants ?? [];
  const caught = mutants.filter(({ caughtBy }) => caughtBy.some((name) => names.length === 0 || names.includes(name)));
  return ratio(caught.length, mutants.length);
}

const violatedIn = ({ invariants }: GradeReport, { violations = [] }: ConformReport) =>
  unique([
    ...Object.keys(invariants).filter((name) => invariants[name]?.holds === false),
    ...violations.map(({ property }) => property),
  ]);

function gradingOf(found: Measurements, invariants: number | null, contest: Contest, notes: string[]): Grading {
  const { graded, checked, names, replay, actions } = found;
  const missing = contest.task.actions.filter((name) => actionsUnder(actions, name).length === 0);
  const scores = { syntax: graded.scores.syntax, ...actionScores(found, missing.length), invariants };
  const measurable = [scores.runtime, ...(contest.scoring.length > 0 ? [scores.conformance] : []), invariants];
  return {
    scores,
    tier: graded.tier,
    events: ratio(replay?.matched, replay?.events),
    strictness: ratio(replay?.strictness?.rejected, replay?.strictness?.tried),
    mutation: caughtShare(names, checked),
    branches: replay?.branches ? (ratio(replay.branches.taken, replay.branches.total) ?? 1) : null,
    slack: ratio(unique(replay?.slack?.map(({ trace, line }) => `${trace}:${line}`) ?? []).length, replay?.matched),
    violated: replay?.verdict === 'conforms' ? violatedIn(graded, replay) : undefined,
    actions: actionResults(contest.task.actions, missing, found),
    passed: ['gold', 'diamond'].includes(graded.tier) && measurable.every((share) => share === 1),
    notes: [graded.reason, ...notes],
  };
}

/** Scores any method's spec in the same way. `properties` is the spec itself where that states them. */
export async function score(spec: string, { binding, properties }: Mapping, contest: Contest): Promise<Grading> {
  const { task, scoring: traces, options } = contest;
  const notes: string[] = [];
  const noting = notingInto(notes);
  const gradeOf = (module: string, grade = gradeForGate) => noting(() => grade(module, options));
  const isMapped = properties && properties !== spec;

  const parsed = await noting(() => parseSpec(spec, options));
  const { report, model } = (await gradeOf(spec, isMapped ? gradeForTier : gradeForGate)) ?? {};
  if (!report || !parsed?.ok) return unscored(report?.reason ?? notes.join(' '), report?.scores.syntax ?? 0);
  const setting =
    binding && traces.length > 0 ? await noting(() => loadSetting(binding, undefined, options)) : undefined;
  const replay =
    setting &&
    (await noting(() => conformTo(setting, { traces, strictness: true, invariants: true, branches: true }, options)));
  const graded = withConformance(report, replay && { ...replay, violations: undefined });

  const checked = isMapped ? (await gradeOf(properties))?.report : graded;
  const names = task.properties.map(({ name }) => (properties === spec ? name : MAPPED + name));
  const invariants = names.length > 0 ? heldShare(names, properties ? checked : undefined) : graded.scores.invariants;

  if (checked?.timeouts.length) notes.push(`Time ran out for ${checked.timeouts.join(' and ')}.`);
  if (replay && model && replay.model.next !== model.next) {
    notes.push(`the binding uses ${replay.model.next}, and the configuration ${model.next}`);
  }
  const actions =
    (setting ?? model ?? (await noting(() => modelOf({ spec: parsed.spec, config: CUSTOMARY }))))?.actions ?? [];
  const noticed =
    setting &&
    replay &&
    contest.changed.length > 0 &&
    (await noting(() => noticedBy(setting, replay, contest, options)));
  return { ...gradingOf({ graded, checked, names, replay, actions }, invariants, contest, notes), ...noticed };
}
