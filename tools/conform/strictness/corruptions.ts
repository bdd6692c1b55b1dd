import { groupsOf } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { pick, type Random } from '../../base/random.ts';
import type { Json } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import type { Compiled } from '../binding/compile.ts';
import type { Outcome } from '../explain/outcome.ts';
import type { LineMaker } from '../replay/lines.ts';
import type { Corruption, Line } from '../replay/protocol.ts';
import type { Census, Spot, Stratum } from './census.ts';
import { type Occurrence, occurrencesOf, plausibleFor, replaced, wildFor } from './occurrences.ts';

/** Enough that a share of 90% is known to within 3 points. */
const COMPARED_TARGET = 400;
const LEAST_PER_FIELD = 3;
const PER_ARGUMENT = 3;
const PER_REORDERING = 20;
/** A field is taken to have no more corruptions to give after this many draws in a row that were not new. */
const PATIENCE = 12;
const MAX_SITUATIONS = 40;
const PER_DOUBTFUL_FIELD = 60;

/** A finished replay, whose matched lines are there to be corrupted. */
export interface Replayed {
  compiled: Compiled;
  maker: LineMaker;
  /** As ranked. */
  traces: Trace[];
  lines: Line[][];
  outcomes: Outcome[];
}

export interface Forgery {
  /** `probe` counts in no figure. It only shows whether a field is checked at all. */
  kind: 'compared' | 'arguments' | 'probe' | 'drops' | 'repeats' | 'swaps';
  trace: number;
  corruption: Corruption;
  stratum?: Stratum;
  replacement?: Json;
}

interface Target {
  stratum: Stratum;
  spot: Spot;
  occurrence: Occurrence;
}

/** Draws corruptions, no two of them the same. */
export class Corrupter {
  private forgeries: Forgery[] = [];
  private readonly drawn = new Set<string>();

  constructor(
    private readonly replayed: Replayed,
    private readonly spots: Spot[],
    private readonly census: Census,
    private readonly random: Random,
  ) {}

  /** A sample that is even over the cases and their fields, so that a rare action weighs as much as a common one. */
  sample(): Forgery[] {
    this.forgeries = [];
    const { strata } = this.census;
    let open = strata.filter(({ use }) => use === 'compared');
    const wantsMore = (round: number) => round < LEAST_PER_FIELD || this.forgeries.length < COMPARED_TARGET;
    for (let round = 0; open.length > 0 && wantsMore(round); round++) {
      open = open.filter((stratum) => this.corruptSomewhere('compared', stratum));
    }
    for (const stratum of strata.filter(({ use }) => use !== 'unread')) {
      const target = this.targetIn(stratum);
      if (target) this.corruptWildly(target);
      if (stratum.use !== 'argument') continue;
      for (let round = 0; round < PER_ARGUMENT; round++) this.corruptSomewhere('arguments', stratum);
    }
    if (!this.replayed.compiled.setting.binding.windows) this.reorder();
    return this.forgeries;
  }

  /**
   * A second look at fields of which the sample had nothing rejected. A field may matter for one kind of message or
   * one branch alone, so each is tried in every kind of situation that it occurs in, the rarest first.
   */
  probe(fields: Stratum[][]): Forgery[] {
    this.forgeries = [];
    for (const strata of fields) {
      const targets = strata.flatMap((stratum) => stratum.spots.flatMap((spot) => this.targetsAt(stratum, spot)));
      const situations = groupsOf(targets, (target) => this.situationOf(target))
        .sort((a, b) => a.length - b.length)
        .slice(0, MAX_SITUATIONS);
      for (let round = 0; round < PER_DOUBTFUL_FIELD; round++) {
        const target = pick(situations[round % situations.length] ?? [], this.random);
        if (!target) break;
        this.corruptWildly(target);
        this.corruptPlausibly('probe', target);
      }
    }
    return this.forgeries;
  }

  private situationOf({ spot, occurrence }: Target): string {
    const [match] = spot.matches;
    const labels = Object.values(occurrence.record ?? {}).filter(
      (value) => typeof value === 'boolean' || isWord(value),
    );
    return JSON.stringify([match.case, match.taken, match.changed, labels]);
  }

  /** The places of a stratum's field in an event, leaving out scalars where only their number is read. */
  private targetsAt(stratum: Stratum, spot: Spot): Target[] {
    const all = stratum.use === 'unread' ? [] : occurrencesOf(spot.value, stratum.field);
    return all
      .filter(({ items }) => items || stratum.readsScalars)
      .map((occurrence) => ({ stratum, spot, occurrence }));
  }

  private targetIn(stratum: Stratum): Target | undefined {
    const spot = pick(stratum.spots, this.random);
    return spot && pick(this.targetsAt(stratum, spot), this.random);
  }

  private corruptSomewhere(kind: Forgery['kind'], stratum: Stratum): boolean {
    for (let attempt = 0; attempt < PATIENCE; attempt++) {
      const target = this.targetIn(stratum);
      if (target && this.corruptPlausibly(kind, target)) return true;
    }
    return false;
  }

  private corruptPlausibly(kind: Forgery['kind'], target: Target): boolean {
    for (const seen of this.census.seenAt(target.occurrence, target.stratum.one.event)) {
      const replacement = plausibleFor(target.occurrence, seen, this.random);
      if (replacement !== undefined) return this.corrupt(kind, target, replacement);
    }
    return false;
  }

  private corruptWildly(target: Target): void {
    this.corrupt('probe', target, wildFor(target.occurrence, this.census.seenAt(target.occurrence, undefined).flat()));
  }

  private corrupt(kind: Forgery['kind'], { stratum, spot, occurrence }: Target, replacement: Json): boolean {
    const { maker, lines } = this.replayed;
    const value = replaced(spot.value, occurrence.steps, replacement);
    try {
      const line = { ...lines[spot.trace]?.[spot.line], ...maker.lineOf(value) };
      return this.add({ kind, stratum, replacement }, spot, 1, [line]);
    } catch (error) {
      // The replacement is a value that TLC cannot hold.
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  /** Lines that span intervals are free to move, so a trace that has any is left alone. */
  private reorder(): void {
    const { outcomes, lines } = this.replayed;
    const hasIntervals = lines.map((own) => own.some(({ opens }) => opens !== undefined));
    const steps = this.spots.filter(({ trace, matches }) => !hasIntervals[trace] && matches[0].changed.length > 0);
    for (let round = 0; round < PER_REORDERING; round++) {
      const spot = pick(steps, this.random);
      const [line, following] = (spot && lines[spot.trace]?.slice(spot.line, spot.line + 2)) ?? [];
      if (!spot || !line) return;
      this.add({ kind: 'repeats' }, spot, 1, [line, line]);
      if (!following || !outcomes[spot.trace]?.isMatched(spot.line + 1)) continue;
      this.add({ kind: 'drops' }, spot, 1, []);
      this.add({ kind: 'swaps' }, spot, 2, [following, line]);
    }
  }

  private add(
    about: Omit<Forgery, 'trace' | 'corruption'>,
    { trace, line }: Spot,
    count: number,
    lines: Line[],
  ): boolean {
    const text = JSON.stringify(lines);
    const identity = `${trace} ${line} ${count} ${text}`;
    if (this.drawn.has(identity) || text === JSON.stringify(this.replayed.lines[trace]?.slice(line, line + count))) {
      return false;
    }
    this.forgeries.push({ ...about, trace, corruption: { id: this.drawn.size, from: line, count, lines } });
    this.drawn.add(identity);
    return true;
  }
}

/** A string without digits is likely a kind or a role, and one with digits an id. */
function isWord(value: Json): boolean {
  return typeof value === 'string' && !/\d/.test(value);
}
