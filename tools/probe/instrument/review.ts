/** The checks of probes and drivers that need the declarations of the whole target. */

import { parseSnippet } from '../languages/snippet.ts';
import type { Write } from '../languages/writes.ts';
import { leavesOf } from '../probes-schema.ts';
import { programOf } from '../resolve/program.ts';
import { type Sources, sourcesOf, type Unit, unitOf } from '../resolve/sources.ts';
import { untypedState } from '../resolve/untyped.ts';
import { valuesOf } from '../resolve/values.ts';
import type { TraceReport } from '../trace-schema.ts';
import { type DriverFile, driverWrites } from './driver.ts';
import type { Placed } from './place.ts';
import { releaseWarning } from './releases.ts';
import { type PlacedIn, recordedState } from './state.ts';

export interface ProbedFile extends Omit<Unit, 'isDriver'> {
  helpers: string;
  placed: Placed[];
}

export interface Review extends Pick<TraceReport, 'driverWrites' | 'warnings'> {
  /** With what has been parsed so far. */
  sources: Sources;
  placed: PlacedIn[];
}

function withCodeRead({ probe, target, unit: { syntax } }: PlacedIn) {
  const leaves = leavesOf({ ...probe.entry, ...probe.fields });
  return { target, read: leaves.map(({ code }) => parseSnippet(syntax, code, syntax.aroundExpression).root) };
}

export async function review(files: ProbedFile[], drivers: DriverFile[], folder: string): Promise<Review> {
  const units = files.map((file) => ({ ...file, isDriver: false }));
  const helpers = files.flatMap(({ path, helpers }) => (helpers ? unitOf({ folder, path, text: helpers }, false) : []));
  const driving = drivers.flatMap(({ path, text }) => unitOf({ folder, path, text }, true));
  const sources = await sourcesOf(folder, units, [...helpers, ...driving]);
  const values = valuesOf(programOf(sources));
  const placed = units.flatMap((unit) => unit.placed.map((one) => ({ ...one, unit })));
  const [untyped = [], typed = []] = [true, undefined].map((is) =>
    placed.filter(({ unit }) => unit.syntax.isUntyped === is),
  );
  const byType = recordedState(driving.length > 0 ? typed : [], values);
  const byName = untypedState(untyped.map(withCodeRead), sources);
  const state = {
    isWrittenBy: (write: Write, unit: Unit) => (unit.syntax.isUntyped ? byName : byType.isWrittenBy)(write, unit),
  };
  const warnings = typed.flatMap((one) => releaseWarning(one, placed, values) ?? []);
  return {
    sources,
    placed,
    ...(warnings.length > 0 && { warnings }),
    driverWrites: drivers.flatMap((driver) =>
      driverWrites(
        driver,
        driving.find(({ path }) => path === driver.path),
        state,
      ),
    ),
  };
}
