import { basename } from 'node:path';
import { plural } from '../../base/text.ts';
import type { Configuration } from '../../grade/grade-schema.ts';
import type { Diagnostic } from '../../spec/diagnostic-schema.ts';
import { definitionOf } from '../../spec/tree.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { huntsOf } from '../evidence/hunting.ts';
import { notReached, type Row, row } from '../gate-schema.ts';
import { applies } from '../rules.ts';

function inWords({ line, message, hint }: Diagnostic): string {
  return `${line ? `line ${line}: ` : ''}${message}${hint ? ` Fix: ${hint}` : ''}`;
}

export function syntaxRow({ spec, grade, binding }: Evidence): Row {
  const file = basename(binding.spec);
  return spec ? row(`SANY accepts ${file}`, []) : row(`SANY rejects ${file}`, grade.diagnostics.map(inWords));
}

/** Actions that only a trace has taken. That will do only while some search has yet to finish. */
export function unsearchedActions({ grade, conformance }: Evidence): string[] {
  if (grade.configurations.every(({ finished }) => finished)) return [];
  return Object.entries(grade.actions).flatMap(([name, { taken }]) =>
    !taken && (conformance?.coverage[name]?.taken ?? 0) > 0 ? [name] : [],
  );
}

/** Without the errors that a hunt met, which count only under some rules. */
function configurationProblems({ file, errors, deadlock, hunt }: Configuration): string[] {
  const dead = `${file}: TLC reaches a state with no next step. If the bounds cause that, write CHECK_DEADLOCK FALSE.`;
  return [
    ...errors.filter((error) => !hunt?.errors.includes(error)).map((error) => `${file}: ${inWords(error)}`),
    ...(deadlock ? [dead] : []),
  ];
}

export function runtimeRow(evidence: Evidence): Row {
  const { grade, binding } = evidence;
  const [main] = grade.configurations;
  if (!main || grade.guessedConfig) {
    return row('there is no configuration', [
      `Write ${basename(binding.spec, '.tla')}.cfg, a model that TLC finishes.`,
    ]);
  }
  const problems = grade.configurations.flatMap(configurationProblems);
  const hunts = huntsOf(evidence);
  // The binding's constants may be too large for an action that no trace has taken with them.
  for (const { config, errors } of hunts.filter(({ tracedStates }) => tracedStates === undefined)) {
    if (applies('hunting', evidence.request))
      problems.push(...errors.map((error) => `${config}, in a hunt: ${inWords(error)}`));
  }
  if (main.verdict === 'bounded') {
    problems.push(
      `${main.file} does not finish (${plural(main.distinctStates, 'state')} so far). Make it smaller, and keep larger models in labelled configurations.`,
    );
  }
  const excused = unsearchedActions(evidence);
  for (const [name, { taken, error }] of Object.entries(grade.actions)) {
    if (error) problems.push(`${name} cannot be evaluated: ${error}`);
    else if (!taken && !excused.includes(name) && !main.errors.length) {
      problems.push(
        `No configuration takes ${name}, so no property is checked against it. A bound, a constraint or a guard disables it: add or widen a configuration.`,
      );
    }
  }
  const searches = grade.configurations.map(
    ({ file, finished, distinctStates }) =>
      `${file}: ${plural(distinctStates, 'state')}, ${finished ? 'finished' : 'bounded'}`,
  );
  return row(searches.join('; '), problems);
}

const squeezed = (text: string | undefined) => text?.replace(/\s/g, '');

/** The constants whose value in replay is not that of the main configuration. */
export function differingConstants({ grade, conformance }: Evidence) {
  return Object.entries(grade.configurations[0]?.model?.constants ?? {}).flatMap(([name, model]) => {
    const replay = conformance?.model.constants[name] ?? model;
    return squeezed(replay) === squeezed(model) ? [] : [{ name, replay, model }];
  });
}

/** A binding may name a configuration of its own, which must not replace a definition that the main one leaves alone. */
function replayProblems({ spec, grade, conformance }: Evidence): string[] {
  const [main] = grade.configurations;
  if (!spec || !conformance || !main?.model || grade.guessedConfig) return [];
  const { file, model } = main;
  const isReplacedOnlyInReplay = (name: string) =>
    definitionOf(spec, name) && !Object.hasOwn(model.constants, name) && !Object.hasOwn(model.overrides, name);
  return Object.keys(conformance.model.constants)
    .filter(isReplacedOnlyInReplay)
    .map((name) => `Traces are checked with a value in place of the definition ${name}, and ${file} has none for it.`);
}

export function sameModelRow(evidence: Evidence): Row {
  const replayed = evidence.conformance?.model;
  if (!replayed) return notReached('no trace was checked');
  const problems = evidence.grade.configurations.flatMap(({ file, model }) => {
    if (!model) return [];
    const overridden = new Set(Object.keys({ ...model.overrides, ...replayed.overrides }));
    const pairs = [
      ['the initial predicate', model.init, replayed.init],
      ['the next-state relation', model.next, replayed.next],
      ...[...overridden].map((name) => [name, model.overrides[name] ?? name, replayed.overrides[name] ?? name]),
    ];
    return pairs
      .filter(([, checked, conformed]) => checked !== conformed)
      .map(
        ([what, checked, conformed]) =>
          `For ${what}, ${file} uses ${checked} and the binding uses ${conformed}. Use one in both.`,
      );
  });
  const constants = differingConstants(evidence).map(({ name }) => name);
  const differing = constants.length > 0 ? `constants that differ: ${constants.join(', ')}` : 'no constant differs';
  return row(`traces are checked against ${replayed.init} and ${replayed.next}; ${differing}`, [
    ...problems,
    ...replayProblems(evidence),
  ]);
}
