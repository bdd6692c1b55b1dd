/** The checks of probes and drivers that need the declarations of the whole target. */

import { programOf, type Unit, unitOf } from '../resolve/program.ts';
import { valuesOf } from '../resolve/values.ts';
import type { TraceReport } from '../trace-schema.ts';
import { type DriverFile, driverWrites } from './driver.ts';
import type { Placed } from './place.ts';
import { releaseWarning } from './releases.ts';
import { recordedState } from './state.ts';

export interface ProbedFile extends Omit<Unit, 'isDriver'> {
  helpers: string;
  placed: Placed[];
}

export async function review(
  files: ProbedFile[],
  drivers: DriverFile[],
  original: string,
): Promise<Pick<TraceReport, 'driverWrites' | 'warnings'>> {
  const units = files.map((file) => ({ ...file, isDriver: false }));
  const helpers = files.flatMap(({ path, helpers }) => (helpers ? unitOf(path, helpers, false) : []));
  const driving = drivers.flatMap(({ path, text }) => unitOf(path, text, true));
  const values = valuesOf(await programOf(original, [...units, ...helpers, ...driving]));
  const placed = units.flatMap((unit) => unit.placed.map((one) => ({ ...one, unit })));
  const state = recordedState(driving.length > 0 ? placed : [], values);
  const warnings = placed.flatMap((one) => releaseWarning(one, placed, values) ?? []);
  return {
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
