import { groupBy, groupsOf } from '../../base/collections.ts';
import { seededRandom } from '../../base/random.ts';
import { clip } from '../../base/text.ts';
import { formatField, formatJson } from '../../trace/json.ts';
import type { Compiled } from '../binding/compile.ts';
import { namesIn } from '../binding/expressions.ts';
import { project } from '../binding/projection.ts';
import { Selection } from '../binding/selection.ts';
import type { Strictness, Tally } from '../conform-schema.ts';
import type { Ask } from '../replay/engine.ts';
import { repliesOf } from '../replay/protocol.ts';
import { Census, namesType, type Spot, type Stratum } from './census.ts';
import { Corrupter, type Forgery, type Replayed } from './corruptions.ts';

const DEFAULT_SEED = 1;
const MAX_VALUE_LENGTH = 200;

type Result = Forgery & { rejected: boolean };

/** Corrupts the matched lines, and counts how many of the corrupted traces the spec and the binding reject. */
export async function measureStrictness(
  replayed: Replayed,
  ask: Ask,
  seed = DEFAULT_SEED,
): Promise<Strictness | undefined> {
  const random = seededRandom(seed);
  const spots = replayed.traces.flatMap(({ events }, trace) =>
    events.flatMap(({ value }, line) => {
      const matches = replayed.outcomes[trace]?.matches.get(line);
      return matches ? { trace, line, value, matches } : [];
    }),
  );
  const census = new Census(replayed.compiled, spots, random);
  const corrupter = new Corrupter(replayed, spots, census, random);
  const fields = groupsOf(census.strata, (stratum) => JSON.stringify(nameOf(stratum)));
  const results = await resultsOf(corrupter.sample(), ask);
  if (!results) return undefined;
  const doubtful = neverRejected(fields, results).filter(
    (strata) => isNamed(strata, census.strata) && !namesType(strata),
  );
  const probes = await resultsOf(corrupter.probe(doubtful), ask);
  if (!probes) return undefined;

  const of = (kind: Forgery['kind']) => results.filter((result) => result.kind === kind);
  const byAction = groupBy(of('compared'), ({ stratum }) => replayed.compiled.labelOf(stratum?.one));
  return {
    ...tally(of('compared')),
    actions: Object.fromEntries([...byAction].map(([action, own]) => [action, tally(own)])),
    fields: fieldsOf(of('compared'), replayed),
    unchecked: neverRejected(doubtful, probes).flatMap(([first]) => (first ? nameOf(first) : [])),
    ...variablesOf(replayed.compiled, spots),
    other: {
      arguments: tally(of('arguments')),
      drops: tally(of('drops')),
      repeats: tally(of('repeats')),
      swaps: tally(of('swaps')),
    },
  };
}

/** Nothing if time ran out. A forgery beside a real mismatch has no result. */
async function resultsOf(forgeries: Forgery[], ask: Ask): Promise<Result[] | undefined> {
  if (forgeries.length === 0) return [];
  const byTrace = groupBy(forgeries, ({ trace }) => trace);
  const { traces, timedOut } = await ask({
    traces: [...byTrace].map(([index, own]) => ({ index, corruptions: own.map(({ corruption }) => corruption) })),
  });
  if (timedOut) return undefined;
  const verdicts = new Map(
    repliesOf([...traces.values()].flat(), 'corruption').map(({ id, rejected }) => [id, rejected]),
  );
  return forgeries.flatMap((forgery) => {
    const rejected = verdicts.get(forgery.corruption.id);
    return rejected === undefined ? [] : [{ ...forgery, rejected }];
  });
}

function tally(results: Result[]): Tally {
  return { rejected: results.filter(({ rejected }) => rejected).length, tried: results.length };
}

function nameOf(stratum: Stratum | undefined): { event: string; field: string } {
  return { event: stratum?.one.event ?? '', field: formatField(stratum?.field ?? []) };
}

function fieldsOf(results: Result[], { outcomes }: Replayed): Strictness['fields'] {
  const rows = groupsOf(results, ({ stratum }) => JSON.stringify(nameOf(stratum))).map((own) => {
    const passed = own.find(({ rejected }) => !rejected);
    const outcome = passed && outcomes[passed.trace];
    const accepted = outcome && {
      trace: outcome.trace.path,
      line: outcome.lineAt(passed.corruption.from),
      value: clip(formatJson(passed.replacement ?? null), MAX_VALUE_LENGTH),
    };
    return { ...nameOf(own[0]?.stratum), ...tally(own), accepted };
  });
  return rows.sort((a, b) => a.rejected / a.tried - b.rejected / b.tried);
}

/** Each field is the strata of one event's cases. It is checked if it is in any of them. */
function neverRejected(fields: Stratum[][], results: Result[]): Stratum[][] {
  const checked = new Set(results.filter(({ rejected }) => rejected).map(({ stratum }) => stratum));
  return fields.filter((strata) => !strata.some((stratum) => checked.has(stratum)));
}

/** A list of records is named by its records' fields. Its length counts as a field only where it has no others. */
function isNamed(strata: Stratum[], all: Stratum[]): boolean {
  const isInside = (inner: Stratum, { one, field }: Stratum) =>
    inner.one.event === one.event &&
    inner.field.length > field.length &&
    field.every((key, at) => inner.field[at] === key);
  return strata.some((stratum) => stratum.hasScalars || !all.some((other) => isInside(other, stratum)));
}

/** For each variable that a matched line compares, whether any one expression over it meets two different values. */
function variablesOf(compiled: Compiled, spots: Spot[]): Pick<Strictness, 'uncompared' | 'constant'> {
  const matched = spots.flatMap(({ matches, value }) => matches.map((match) => ({ id: match.case, value })));
  const met = new Map<string, Set<string>>();
  const keysOf = new Map<string, string[]>();
  for (const [id, events] of groupBy(matched, (match) => match.id)) {
    const { before, after, expect } = compiled.caseOf(id);
    for (const pair of [...before, ...after, ...expect.map((name) => ({ spec: name, trace: name }))]) {
      const [key, recorded] = [compiled.operator(pair.spec), compiled.operator(pair.trace)];
      // One event may name a node in `e.to`, and another in `e.node`.
      const shape = key.text.replace(/\be(\.\w+)+/g, 'e');
      const values = met.get(shape) ?? new Set();
      met.set(shape, values);
      const chosen = compiled.operatorsOf(compiled.caseOf(id), 'select').flatMap(({ fields }) => fields);
      const usesChoice = namesIn(recorded.text).some((name) => recorded.params.slice(1).includes(name));
      const selection = new Selection([...recorded.fields, ...(usesChoice ? chosen : [])]);
      events.some(({ value }) => values.add(recorded.text + formatJson(project(value, selection))).size > 1);
      const { read, primed } = compiled.accessOf([key.definition.body]);
      for (const name of [...read, ...primed]) keysOf.set(name, [...(keysOf.get(name) ?? []), shape]);
    }
  }
  const names = compiled.tree.variables.map(({ name }) => name);
  return {
    uncompared: names.filter((name) => !keysOf.has(name)),
    constant: names.filter((name) => keysOf.get(name)?.every((key) => met.get(key)?.size === 1)),
  };
}
