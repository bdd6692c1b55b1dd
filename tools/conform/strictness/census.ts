import type { Random } from '../../base/random.ts';
import { type FieldPath, type Json, parseField } from '../../trace/json.ts';
import { STAMPS } from '../../trace/stamps.ts';
import type { Compiled } from '../binding/compile.ts';
import { reads } from '../binding/fields.ts';
import type { HarnessCase, Role } from '../binding/harness.ts';
import type { Match } from '../replay/protocol.ts';
import { type Occurrence, occurrencesOf } from './occurrences.ts';

const MAX_SEEN_VALUES = 64;

/** An even sample of the distinct values of a field. */
interface Reservoir {
  known: Set<Json>;
  sample: Json[];
}

/** A matched line of one of the traces, by indexes, with its ranked event and the ways in which it is explained. */
export interface Spot {
  trace: number;
  line: number;
  value: Json;
  matches: [Match, ...Match[]];
}

/** One recorded field on the lines that one case explains. */
export interface Stratum {
  one: HarnessCase;
  field: FieldPath;
  /** `compared` by `before`, `after` or `expect`; an `argument` of anything else; or `unread`. */
  use: 'compared' | 'argument' | 'unread';
  spots: Spot[];
  hasScalars: boolean;
  readsScalars: boolean;
}

/** The fields that the matched lines record, other than stamps and `unused` ones, and the values that they take. */
export class Census {
  private readonly byCase = new Map<string, Stratum | undefined>();
  private readonly values = new Map<string, Reservoir>();

  constructor(
    private readonly compiled: Compiled,
    spots: Spot[],
    private readonly random: Random,
  ) {
    for (const spot of spots) this.count(spot);
  }

  get strata(): Stratum[] {
    return [...this.byCase.values()].filter((stratum) => stratum !== undefined);
  }

  /** What the occurrence's field holds on lines of the same event, and then on any line. */
  seenAt(occurrence: Occurrence, event: string | undefined): [Json[], Json[]] {
    const seen = (scope?: string) => this.values.get(keyOf(occurrence, scope))?.sample ?? [];
    return [seen(event), seen()];
  }

  private count(spot: Spot): void {
    const one = this.compiled.caseOf(spot.matches[0].case);
    if (one.ignore) return;
    for (const occurrence of occurrencesOf(spot.value)) {
      const key = `${one.id}\0${occurrence.field.join('\0')}`;
      if (!this.byCase.has(key)) this.byCase.set(key, this.stratumOf(one, occurrence));
      const stratum = this.byCase.get(key);
      if (!stratum) continue;
      if (stratum.spots.at(-1) !== spot) stratum.spots.push(spot);
      stratum.hasScalars ||= !occurrence.items;
      if (stratum.use !== 'unread') for (const scope of [one.event, undefined]) this.remember(occurrence, scope);
    }
  }

  private remember(occurrence: Occurrence, scope: string | undefined): void {
    const key = keyOf(occurrence, scope);
    const seen = this.values.get(key) ?? { known: new Set(), sample: [] };
    this.values.set(key, seen);
    for (const item of occurrence.items ?? [occurrence.value]) {
      const count = seen.known.size;
      if (seen.known.add(typeof item === 'object' ? JSON.stringify(item) : item).size === count) continue;
      const slot = count < MAX_SEEN_VALUES ? count : this.random(count + 1);
      if (slot < MAX_SEEN_VALUES) seen.sample[slot] = item;
    }
  }

  private stratumOf(one: HarnessCase, { field }: Occurrence): Stratum | undefined {
    const { compiled } = this;
    const excused = [compiled.setting.binding.name, ...Object.keys(one.written.unused ?? {})].map(parseField);
    const isStamp = field.length === 1 && STAMPS.includes(field[0] ?? '');
    if (isStamp || field.length === 0 || excused.some((path) => path && reads(path, field, false))) return undefined;
    const isIn = (paths: FieldPath[]) => paths.some((path) => reads(path, field, true));
    const readAs = (...roles: Role[]) => isIn(compiled.operatorsOf(one, ...roles).flatMap(({ fields }) => fields));
    // A field that picks the node or the message can turn up in `expect` without being compared there.
    const isCompared = readAs('trace') || (readAs('expect') && !readAs('select', 'step', 'spec'));
    const use = isCompared ? 'compared' : isIn(this.pathsOfEvent(one)) ? 'argument' : 'unread';
    const readsScalars = this.pathsOfEvent(one).some((path) => reads(path, field, false));
    return { one, field, use, spots: [], hasScalars: false, readsScalars };
  }

  /** A field that only another case reads can still decide which case applies. */
  private pathsOfEvent(one: HarnessCase): FieldPath[] {
    const { harness } = this.compiled;
    return [
      ...this.compiled.operatorsOf(one),
      ...this.compiled.casesOf(one.event).flatMap((rival) => this.compiled.operatorsOf(rival, 'select')),
      ...harness.plan.start.map(({ operator }) => this.compiled.operator(operator)),
    ].flatMap(({ fields }) => fields);
  }
}

/** Rust's `Debug` gives a struct inside another its name as `tag`. Unlike a variant's, it never varies, so it says nothing. */
export function namesType(strata: Stratum[]): boolean {
  if (!strata.every(({ field }) => field.length > 1 && field.at(-1) === 'tag')) return false;
  const occurrences = strata.flatMap(({ field, spots }) => spots.flatMap(({ value }) => occurrencesOf(value, field)));
  return occurrences.every(({ value }) => typeof value === 'string' && value === occurrences[0]?.value);
}

function keyOf({ field, items, isMap }: Occurrence, event: string | undefined): string {
  return `${event ?? ''}\0${items ? (isMap ? 'pairs' : 'items') : 'scalars'}\0${field.join('\0')}`;
}
