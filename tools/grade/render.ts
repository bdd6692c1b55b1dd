import { advice } from '../base/advice.ts';
import { clip, columns, indent, inLines, inParagraphs, percent, plural } from '../base/text.ts';
import { unreachedGoals } from '../hunt/extent.ts';
import { renderCounterexample, renderDiagnostics } from '../search/render.ts';
import type { ActionGrade, Configuration, GradeReport, MutantResult, PropertyGrade } from './grade-schema.ts';

const LISTED = 8;
const EXPRESSION_LENGTH = 100;

const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const at = ({ module, line, text }: Pick<MutantResult, 'module' | 'line' | 'text'>) =>
  `${module}.tla:${line}  ${clip(text, EXPRESSION_LENGTH)}`;

function section(title: string, items: string[], limit: number): string {
  const rest = items.length > limit && `... and ${items.length - limit} more${advice('restOfGrade')}`;
  return items.length > 0 ? `${title}\n${indent(inLines(...items.slice(0, limit), rest))}` : '';
}

function headline({ tier, reason, scores, repair, mutation }: GradeReport): string {
  const shares = Object.entries(scores).map(
    ([name, score]) => `${name} ${score === null ? 'not measured' : percent(score)}`,
  );
  return inLines(
    `${capitalised(tier)}: ${reason}.${mutation ? ` The properties caught ${mutation.caught} of ${plural(mutation.tried, 'mutant')}.` : ''}`,
    `Scores: ${shares.join(', ')}.`,
    repair && `Repair reward: ${repair.reward} (${capitalised(repair.before)} to ${capitalised(tier)}).`,
  );
}

function failures(
  { diagnostics, definitions = [], invariants, configurations }: GradeReport,
  limit: number,
  all: boolean,
): string {
  const errors = diagnostics.map((each) => renderDiagnostics([each]));
  const broken = definitions.filter(({ parses }) => !parses).map(({ name, line }) => `${name} (line ${line})`);
  const parsing = `${definitions.length - broken.length} of ${plural(definitions.length, 'definition')} parse alone`;
  return inParagraphs(
    section('Errors:', errors, limit),
    definitions.length > 0 && (broken.length > 0 ? `${parsing}. These do not: ${broken.join(', ')}.` : `${parsing}.`),
    ...Object.entries(invariants).flatMap(([name, { counterexample, loop, config }]) =>
      counterexample ? `${name} is violated in ${config}:\n${renderCounterexample(counterexample, loop, { all })}` : [],
    ),
    ...configurations.flatMap(({ file, deadlock }) =>
      deadlock
        ? `Deadlock in ${file} (CHECK_DEADLOCK FALSE allows it):\n${renderCounterexample(deadlock, undefined, { all })}`
        : [],
    ),
  );
}

function propertyRow([name, { kind, holds, exhaustive, typeOnly, error, mutantsCaught }]: [string, PropertyGrade]) {
  const success = exhaustive ? 'holds in the whole bounded model' : 'nothing found before the limit';
  const failure = holds === null ? 'not checked' : error ? 'error' : 'violated';
  const caught = holds && kind !== 'liveness' ? mutantsCaught : '';
  return [name, typeOnly ? 'types only' : kind, holds ? success : failure, caught];
}

function actionRow([name, { taken, error, mutants }]: [string, ActionGrade], { conformance }: GradeReport) {
  const lines = conformance?.actions[name];
  const caught = mutants.tried > 0 ? `${mutants.caught} of ${mutants.tried}` : '';
  const matched = lines ? `${lines.matched} of ${lines.events}` : '';
  return [name, error ? 'error' : taken ? 'taken' : 'never taken', caught, matched];
}

function configurationRow({ file, verdict, finished, simulated, hunt, distinctStates }: Configuration) {
  const hunted = hunt?.steps ? ` and hunted for ${plural(hunt.steps, 'step')}, to depth ${hunt.depth}` : '';
  const search = finished ? 'finished' : simulated ? `not finished, then simulated${hunted}` : 'not finished';
  return [file, verdict, distinctStates.toLocaleString('en-US'), search];
}

function tables(report: GradeReport): string {
  const table = (header: string[], rows: (string | number)[][]) => rows.length > 0 && columns([header, ...rows]);
  const actions = Object.entries(report.actions).map((entry) => actionRow(entry, report));
  return inParagraphs(
    table(['Property', 'Kind', 'Result', 'Mutants caught'], Object.entries(report.invariants).map(propertyRow)),
    table(['Action', 'TLC', 'Mutants caught', report.conformance ? 'Events matched' : ''], actions),
    table(['Configuration', 'Verdict', 'States', 'Search'], report.configurations.map(configurationRow)),
  );
}

function conformanceNote(conformance: NonNullable<GradeReport['conformance']>): string {
  const { matched, events, pooled, withoutEvents, actions, otherRelation } = conformance;
  const failing = Object.keys(actions).filter((name) => actions[name]?.matched !== actions[name]?.events);
  return inLines(
    `${matched.toLocaleString('en-US')} of ${plural(events, 'event')} match (${percent(pooled)}).`,
    failing.length > 0 && `Mismatches in ${failing.join(', ')}: \`conform\` explains them.`,
    withoutEvents.length > 0 && `No events, and so not in the score: ${withoutEvents.join(', ')}.`,
    otherRelation && `Warning: the replay used ${otherRelation.binding}, and TLC checked ${otherRelation.config}.`,
  );
}

/** What the properties and the bounds leave untested. */
export function renderWeaknesses(
  { vacuousImplications, unprotectedGuards, configurations }: GradeReport,
  limit = LISTED,
): string {
  const goals = unreachedGoals(configurations.flatMap(({ hunt }) => hunt ?? []));
  const bounded = (exhaustive: boolean) => (exhaustive ? '' : '  (within the limits)');
  const implications = vacuousImplications.map((each) => `${each.property}  ${at(each)}${bounded(each.exhaustive)}`);
  const guards = unprotectedGuards.map((each) => `${each.action}  ${at(each)}${bounded(each.exhaustive)}`);
  return inParagraphs(
    section('Goals that no hunt reached, so the bounds or the spec may hide what they lead to:', goals, limit),
    section('Implications whose left side is never true, so that they claim nothing:', implications, limit),
    section('Guards that can be dropped without breaking any property:', guards, limit),
  );
}

function mutationNote({ caught, tried, possible, mutants }: NonNullable<GradeReport['mutation']>, all: boolean) {
  const errors = mutants.filter(({ outcome }) => outcome === 'error').length;
  const untried = possible > tried ? `; ${possible - tried} more were not tried` : '';
  const row = (each: MutantResult) =>
    `${each.caughtBy.join(', ') || each.outcome}: ${each.target}  ${at(each)}  ->  ${clip(each.replacement, EXPRESSION_LENGTH)}`;
  return inLines(
    `Mutated actions: ${caught} of ${tried} caught${errors > 0 ? `; ${errors} only made errors` : ''}${untried}.`,
    all && indent(inLines(...mutants.map(row))),
  );
}

const proverNote = ({ caught, tried, diamond }: NonNullable<GradeReport['tlaProver']>) =>
  `Mutated invariants: ${caught} of ${tried} fail. TLA-Prover would ${diamond ? '' : 'not '}give Diamond.`;

/** The tier and its reason, what to fix, and then the evidence. `all` lists every mutant, and cuts no list or counterexample short. */
export function renderGrade(report: GradeReport, { all = false } = {}): string {
  const { guessedConfig, conformance, mutation, tlaProver, timeouts } = report;
  const limit = all ? Number.POSITIVE_INFINITY : LISTED;
  return inParagraphs(
    headline(report),
    guessedConfig && `The spec has no .cfg, so this one was guessed:\n${indent(guessedConfig.trimEnd())}`,
    failures(report, limit, all),
    conformance && conformanceNote(conformance),
    tables(report),
    renderWeaknesses(report, limit),
    inLines(mutation && mutationNote(mutation, all), tlaProver && proverNote(tlaProver)),
    section('Cut short by a limit of time or memory, so another run may find more:', timeouts, limit),
  );
}
