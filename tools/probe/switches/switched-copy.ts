/** A copy with switches, which gives up those that do not compile. */
import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import { listed, plural } from '../../base/text.ts';
import type { ProbedCopy } from '../build/build.ts';
import { compileProblems } from '../build/build-output.ts';
import type { TraceFailure } from '../failure.ts';
import type { TraceReport } from '../trace-schema.ts';
import { findSwitches, type Switch, withSwitches } from './switches.ts';

/** Each costs a build. After these, whole files lose their switches, and then all do. */
const ROUNDS = { ofLines: 3, ofFiles: 5 };
const MAX_LISTED_PLACES = 8;

export class SwitchedCopy {
  private kept: Switch[];
  private round = 0;
  probed: ProbedCopy;

  private constructor(
    private readonly plain: ProbedCopy,
    private readonly all: Switch[],
    private readonly notes: string[],
    readonly modelled: TraceReport['modelled'],
  ) {
    this.kept = all;
    this.probed = this.withKept();
  }

  static of(plain: ProbedCopy, baseFolder?: string): SwitchedCopy {
    const { switches, warnings, modelled } = findSwitches(plain.probes, plain, baseFolder);
    return new SwitchedCopy(plain, switches, warnings, modelled);
  }

  private withKept(): ProbedCopy {
    const changes = this.kept.flatMap((one) => one.changes);
    const marks = this.kept.flatMap((one) => one.mark ?? []);
    return { ...this.plain, files: withSwitches(this.plain, this.kept), changes, marks };
  }

  /** Gives up the switches that may have failed this build. False if it had none, so that the fault is not theirs. */
  retreat({ outcome: { status, problems, output = '' } }: TraceFailure): boolean {
    if (status !== 'build-failed' || this.kept.length === 0) return false;
    // With no sites, an error keeps its own line even where a probe shares it.
    const errors = [...problems, ...compileProblems(output, { ...this.probed, sites: [] })];
    const isBlamed = ({ unit, line: first, endLine }: Switch, isExact: boolean) =>
      errors.some(({ file, line = 0 }) => file === unit.path && first <= line && line <= (isExact ? first : endLine));
    const isMentioned = ({ unit }: Switch) =>
      errors.some(({ file }) => file === unit.path) || output.includes(`${posix.basename(unit.path)}:`);
    const seemsUsers = problems.some(
      ({ probe, file }) => probe || this.plain.drivers.some(({ name }) => name === file),
    );
    const round = this.round++;
    const suspects = [
      (one: Switch) => round < ROUNDS.ofLines && isBlamed(one, true),
      (one: Switch) => round < ROUNDS.ofLines && isBlamed(one, false),
      (one: Switch) => round < ROUNDS.ofFiles && !seemsUsers && isMentioned(one),
    ].find((test) => this.kept.some(test));
    this.kept = suspects ? this.kept.filter((one) => !suspects(one)) : [];
    this.probed = this.withKept();
    return true;
  }

  get warnings(): string[] {
    const kept = new Set(this.kept);
    const lost = this.all.filter((one) => !kept.has(one));
    const places = unique(lost.map(({ unit, line }) => `${unit.path}:${line}`));
    const warning =
      kept.size === 0
        ? 'The code does not build with changes switched in, so it has none, and no pauses.'
        : `The code does not build with a change or a pause at ${plural(places.length, 'line')}, so these have none: ${listed(places, MAX_LISTED_PLACES)}.`;
    return lost.length > 0 ? [...this.notes, warning] : this.notes;
  }
}
