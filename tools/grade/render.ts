import { clip, columns, indent, percent, plural } from '../base/text.ts';
import { renderCounterexample, renderDiagnostics } from '../search/render.ts';
import type { ActionGrade, Configuration, GradeReport, MutantResult, PropertyGrade } from './grade-schema.ts';

const LISTED = 8;
const EXPRESSION_LENGTH = 100;

const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const at = ({ module, line, text }: Pick<MutantResult, 'module' | 'line' | 'text'>) =>
  `${module}.tla:${line}  ${clip(text, EXPRESSION_LENGTH)}`;

function list(title: string, items: string[], limit: number): string[] {
  if (items.length === 0) return [];
  const rest = items.length > limit ? [`... and ${items.length - limit} more (--all lists them)`] : [];
  return [[title, ...[...items.slice(0, limit), ...rest].map((line) => indent(line))].join('\n')];
}

function headline({ tier, reason, scores, repair }: GradeReport): string {
  const shares = Object.entries(scores).map(
    ([name, score]) => `${name} ${score === null ? 'not measured' : percent(score)}`,
  );
  return [
    `${capitalised(tier)}: ${reason}.`,
    `Scores: ${shares.join(', ')}.`,
    ...(repair ? [`Repair reward: ${repair.reward} (${capitalised(repair.before)} to ${capitalised(tier)}).`] : []),
  ].join('\n');
}

function failures({ diagnostics, definitions = [], invariants, configurations }: GradeReport, limit: number): string[] {
  const broken = definitions.filter(({ parses }) => !parses).map(({ name, line }) => `${name} (line ${line})`);
  const parsing = `${definitions.length - broken.length} of ${plural(definitions.length, 'definition')} parse alone`;
  return [
    ...list(
      'Errors:',
      diagnostics.map((each) => renderDiagnostics([each])),
      limit,
    ),
    ...(definitions.length > 0
      ? [broken.length > 0 ? `${parsing}. These do not: ${broken.join(', ')}.` : `${parsing}.`]
      : []),
    ...Object.entries(invariants).flatMap(([name, { counterexample, loop, config }]) =>
      counterexample ? [`${name} is violated in ${config}:\n${renderCounterexample(counterexample, loop)}`] : [],
    ),
    ...configurations.flatMap(({ file, deadlock }) =>
      deadlock ? [`Deadlock in ${file} (CHECK_DEADLOCK FALSE allows it):\n${renderCounterexample(deadlock)}`] : [],
    ),
  ];
}

function propertyRow([name, { kind, holds, exhaustive, typeOnly, error, mutantsCaught }]: [string, PropertyGrade]) {
  const success = exhaustive ? 'holds in the whole bounded model' : 'nothing found before the limit';
  const failure = holds === null ? 'not checked' : error ? 'error' : 'violated';
  const caught = holds && kind !== 'liveness' ? mutantsCaught : '';
  return [name, typeOnly ? 'types only' : kind, holds ? success : failure, caught];
}

function actionRow([name, { taken, error, mutants }]: [string, ActionGrade], { conformance }: GradeReport) {
  const lines = conformance?.actions[name];
  return [
    name,
    error ? 'error' : taken ? 'taken' : 'never taken',
    mutants.tried > 0 ? `${mutants.caught} of ${mutants.tried}` : '',
    ...(conformance ? [lines ? `${lines.matched} of ${lines.events}` : ''] : []),
  ];
}

function configurationRow({ file, verdict, finished, simulated, distinctStates }: Configuration) {
  const search = finished ? 'finished' : simulated ? 'not finished, then simulated' : 'not finished';
  return [file, verdict, distinctStates.toLocaleString('en-US'), search];
}

function tables(report: GradeReport): string[] {
  const table = (header: string[], rows: (string | number)[][]) =>
    rows.length > 0 ? [columns([header, ...rows])] : [];
  return [
    ...table(['Property', 'Kind', 'Result', 'Mutants caught'], Object.entries(report.invariants).map(propertyRow)),
    ...table(
      ['Action', 'TLC', 'Mutants caught', ...(report.conformance ? ['Events matched'] : [])],
      Object.entries(report.actions).map((entry) => actionRow(entry, report)),
    ),
    ...table(['Configuration', 'Verdict', 'States', 'Search'], report.configurations.map(configurationRow)),
  ];
}

function conformanceNote({ conformance }: GradeReport): string[] {
  if (!conformance) return [];
  const { matched, events, pooled, withoutEvents, actions, otherRelation } = conformance;
  const failing = Object.keys(actions).filter((name) => actions[name]?.matched !== actions[name]?.events);
  return [
    [
      `${matched.toLocaleString('en-US')} of ${plural(events, 'event')} match (${percent(pooled)}).`,
      ...(failing.length > 0 ? [`Mismatches in ${failing.join(', ')}: \`conform\` explains them.`] : []),
      ...(withoutEvents.length > 0 ? [`No events, and so not in the score: ${withoutEvents.join(', ')}.`] : []),
      ...(otherRelation
        ? [`Warning: the replay used ${otherRelation.binding}, and TLC checked ${otherRelation.config}.`]
        : []),
    ].join('\n'),
  ];
}

function weaknesses({ vacuousImplications, unprotectedGuards }: GradeReport, limit: number): string[] {
  const bounded = (exhaustive: boolean) => (exhaustive ? '' : '  (within the limits)');
  return [
    ...list(
      'Implications whose left side is never true, so that they claim nothing:',
      vacuousImplications.map((each) => `${each.property}  ${at(each)}${bounded(each.exhaustive)}`),
      limit,
    ),
    ...list(
      'Guards that can be dropped without breaking any property:',
      unprotectedGuards.map((each) => `${each.action}  ${at(each)}${bounded(each.exhaustive)}`),
      limit,
    ),
  ];
}

function mutationNotes({ mutation, tlaProver }: GradeReport, all: boolean): string[] {
  const notes: string[] = [];
  if (mutation) {
    const { caught, tried, possible, mutants } = mutation;
    const errors = mutants.filter(({ outcome }) => outcome === 'error').length;
    const untried = possible > tried ? `; ${possible - tried} more were not tried` : '';
    notes.push(
      `Mutated actions: ${caught} of ${tried} caught${errors > 0 ? `; ${errors} only made errors` : ''}${untried}.`,
    );
    const row = (each: MutantResult) =>
      `${each.caughtBy.join(', ') || each.outcome}: ${each.target}  ${at(each)}  ->  ${clip(each.replacement, EXPRESSION_LENGTH)}`;
    if (all) notes.push(...mutants.map(row).map((line) => indent(line)));
  }
  if (tlaProver) {
    const { caught, tried, diamond } = tlaProver;
    notes.push(
      `Mutated invariants: ${caught} of ${tried} fail. TLA-Prover would ${diamond ? '' : 'not '}give Diamond.`,
    );
  }
  return notes.length > 0 ? [notes.join('\n')] : [];
}

/** The tier and its reason, what to fix, and then the evidence. `all` lists every mutant, and cuts no list short. */
export function renderGrade(report: GradeReport, { all = false } = {}): string {
  const { guessedConfig, timeouts } = report;
  const limit = all ? Number.POSITIVE_INFINITY : LISTED;
  return [
    headline(report),
    ...(guessedConfig ? [`The spec has no .cfg, so this one was guessed:\n${indent(guessedConfig.trimEnd())}`] : []),
    ...failures(report, limit),
    ...conformanceNote(report),
    ...tables(report),
    ...weaknesses(report, limit),
    ...mutationNotes(report, all),
    ...list('Cut short by a limit of time or memory, so another run may find more:', timeouts, limit),
  ].join('\n\n');
}
