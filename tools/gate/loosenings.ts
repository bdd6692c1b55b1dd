import { basename, join } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import { clip, plural, singleSpaced } from '../base/text.ts';
import { lastName } from '../code/parse/symbols.ts';
import { surveyFile } from '../code/survey/survey.ts';
import type { Binding } from '../conform/binding/binding.ts';
import { extentInWords, unreachedGoals } from '../hunt/extent.ts';
import { leavesOf, loadProbes, PROBES_FILE } from '../probe/probes-schema.ts';
import { unrunBranches } from '../probe/switches/branches.ts';
import { definitionOf, textOf } from '../spec/tree.ts';
import { codeWaiverFor } from './evidence/code-sample.ts';
import type { Evidence } from './evidence/evidence.ts';
import { huntsOf } from './evidence/hunting.ts';
import type { Finding, Loosening } from './gate-schema.ts';
import { differingConstants, unsearchedActions } from './rows/searches.ts';

const CONSTRAINT_LENGTH = 200;
const WAIVERS = ['hidden', 'unobservable', 'spontaneous', 'nondeterministic'] as const;

const entry = (kind: Loosening['kind'], subject: string, reason: string): Loosening => ({ kind, subject, reason });

export function* inBinding({ waive, events, silent, start, windows }: Binding): Generator<Loosening> {
  for (const kind of WAIVERS) {
    for (const [name, reason] of Object.entries(waive[kind])) yield entry(kind, name, reason);
  }
  for (const [event, cases] of Object.entries(events)) {
    for (const { unused, ignore, stutter } of cases) {
      for (const [field, reason] of Object.entries(unused)) yield entry('unused', `${event}.${field}`, reason);
      if (ignore) yield entry('ignored', event, ignore);
      if (stutter) yield entry('stutter', event, stutter);
    }
  }
  for (const { action } of silent) yield entry('silent', action, 'may happen without an event');
  for (const [name, { relation, expression }] of Object.entries(start)) {
    yield entry('start', name, `traces start with ${name} ${relation} ${expression}, whatever Init says`);
  }
  if (windows)
    yield entry('windows', 'all events', 'each line is checked alone, from a state that the binding supplies');
}

function* inModel(evidence: Evidence): Generator<Loosening> {
  for (const { file, finished, distinctStates, model } of evidence.grade.configurations) {
    for (const name of model?.constraints ?? []) {
      const definition = evidence.spec && definitionOf(evidence.spec, name);
      const limit = definition ? singleSpaced(textOf(definition.body)) : name;
      yield entry('constraint', name, `searches keep to ${clip(limit, CONSTRAINT_LENGTH)}`);
    }
    const sizes = Object.entries(model?.constants ?? {}).map(([name, value]) => `${name} = ${value}`);
    const extent = `${finished ? 'all' : 'only the first'} ${plural(distinctStates, 'state')}`;
    yield entry(finished ? 'size' : 'bounded', file, [extent, ...sizes].join(', '));
  }
  const hunts = huntsOf(evidence);
  for (const hunt of hunts) {
    const errors = hunt.errors.map(
      ({ message }) => `TLC met an error: ${clip(singleSpaced(message), CONSTRAINT_LENGTH)}`,
    );
    yield entry('hunted', hunt.config, [extentInWords(hunt), ...errors].join('; '));
  }
  for (const goal of unreachedGoals(hunts)) yield entry('goal', goal, 'no hunt reached it');
  for (const { name, replay, model } of differingConstants(evidence)) {
    yield entry('constant', name, `${model} in the search, ${replay} for the traces`);
  }
  for (const { property, slow, why } of evidence.conformance?.unevaluated ?? [])
    if (slow) yield entry('slow', property, why);
  for (const name of unsearchedActions(evidence))
    yield entry('unsearched', name, 'traces take it, but no search got to it');
}

function* inReach({ conformance, tracing, binding, codeMutants, request }: Evidence): Generator<Loosening> {
  if (!conformance) return;
  for (const [kind, coverage] of [
    ['branch', conformance.branches],
    ['condition', conformance.conditions],
  ] as const) {
    for (const { operator, line, text, outcome, waived } of coverage?.missed ?? []) {
      yield entry(
        kind,
        `${operator}, line ${line}`,
        `${clip(text, CONSTRAINT_LENGTH)} was never ${outcome}${waived ? `: ${waived}` : ''}`,
      );
    }
  }
  for (const branch of tracing?.changes ? unrunBranches(tracing.changes, tracing.runs) : []) {
    const waiver = codeWaiverFor(binding, branch);
    if (!waiver?.isWhole)
      yield entry(
        'unrun',
        `${branch.file}:${branch.line}`,
        `${branch.text} was never ${branch.outcome}${waiver ? `: ${waiver.reason}` : ''}`,
      );
  }
  for (const [key, reason] of Object.entries(binding.waive.code))
    if (!key.includes(': ')) yield entry('outside', key, reason);
  if (!conformance.branches) yield entry('unmeasured', 'branches', 'they could not be counted');
  if (!codeMutants)
    yield entry('unmeasured', 'changes to the code', request.logs ? 'logs stand in for the code' : 'none was tried');
  for (const warning of tracing?.warnings ?? []) yield entry('unmeasured', 'probes', warning);
}

function* inPast({ request, tracing, unseen, changed }: Evidence): Generator<Loosening> {
  const { past } = request;
  if (!past) return;
  if (request.logs && unseen === 0)
    yield entry('seen', 'the logs', 'the spec was fitted to the same logs that judge it');
  for (const { path } of past.withdrawn) yield entry('withdrawn', path, 'it failed, and then the probes changed');
  for (const [name, how] of changed) {
    yield entry('changed', name, `it failed, and ${how}. Reason given: ${past.reasons[name] ?? 'none'}`);
  }
  for (const { file, line, code } of tracing?.driverWrites ?? []) {
    yield entry('driver', `${basename(file)}:${line}`, `the driver writes probed state itself: ${code}`);
  }
}

/** State that probed functions write and no probe mentions, and handlers of the probed files that no probed function calls. */
async function inCode({ request, tracing }: Evidence): Promise<Loosening[]> {
  if (tracing?.status !== 'traced') return [];
  const { probes, helpers } = await loadProbes(join(request.specFolder, PROBES_FILE));
  const code = probes.flatMap(({ entry, fields }) => leavesOf({ ...entry, ...fields }).map(({ code }) => code));
  const mentioned = new Set([...code, ...Object.values(helpers)].join(' ').match(/\w+/g));
  const found: Loosening[] = [];
  for (const file of new Set(tracing.sites.map(({ file }) => file))) {
    const { handlers } = await surveyFile(request.original, file);
    const watched = (tracing.modelled ?? tracing.sites).filter((one) => one.file === file);
    const covered = new Set(
      handlers.filter(({ startLine, endLine }) =>
        watched.some((one) => one.startLine <= endLine && startLine <= one.endLine),
      ),
    );
    for (const field of new Set([...covered].flatMap(({ writes }) => writes))) {
      if (!mentioned.has(lastName(field))) found.push(entry('unrecorded', field, `probed code in ${file} writes it`));
    }
    for (const { name, startLine, writes } of handlers.filter((handler) => !covered.has(handler))) {
      if (writes.length > 0) found.push(entry('unprobed', name, `${file}:${startLine} writes ${writes.join(', ')}`));
    }
  }
  return found;
}

/** Everything that makes the gate's checks say less than they seem to. */
export async function looseningsOf(evidence: Evidence, findings: Finding[]): Promise<Loosening[]> {
  const all = [
    ...findings.flatMap(({ invariant, accepted }) => (accepted ? [entry('accepted', invariant, accepted)] : [])),
    ...inPast(evidence),
    ...inBinding(evidence.binding),
    ...inModel(evidence),
    ...inReach(evidence),
    ...(await inCode(evidence)),
  ];
  return uniqueBy(all, (loosening) => JSON.stringify(loosening));
}
