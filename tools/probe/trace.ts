import { join, resolve } from 'node:path';
import { ifBadInput } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { didYouMean } from '../base/text.ts';
import { build } from './build/build.ts';
import { WorkingCopy } from './build/working-copy.ts';
import { badProbes, TraceFailure } from './failure.ts';
import { instrument, patchOf } from './instrument/instrument.ts';
import { loadProbes, PROBES_FILE, type Probes } from './probes-schema.ts';
import { type DriveRequest, drive } from './run/drive.ts';
import type { TraceReport } from './trace-schema.ts';

/** The folders that tracing needs. */
export interface Places extends Pick<DriveRequest, 'outFolder'> {
  specFolder: string;
  /** The pristine copy of the target, which is only read. */
  original: string;
  /** Where the target is built. It is made on first use, with `<copy>.state.json` beside it, and kept up to date. */
  copy: string;
}

function commandFor({ run, reproduce }: Probes, property: string | undefined): string {
  const command = property === undefined ? run : new Map(Object.entries(reproduce)).get(property);
  if (command) return command;
  const message = `\`reproduce\` has no command for ${property}.${didYouMean(`${property}`, Object.keys(reproduce))}`;
  throw badProbes({ file: PROBES_FILE, message });
}

/** Adds the probes and the driver to a copy of the target, builds it, and runs the driver once for each seed. */
export async function trace(request: Places & DriveRequest, options: ToolOptions = {}): Promise<TraceReport> {
  const nothingRun = { runs: [], counts: {}, neverFired: [], idleProbes: [], faults: [] };
  const report: TraceReport = { status: 'traced', problems: [], sites: [], ...nothingRun, driverWrites: [], patch: '' };
  try {
    const refuse = ifBadInput(({ message }) => Promise.reject(badProbes({ message })));
    const probes = await loadProbes(join(request.specFolder, PROBES_FILE)).catch(refuse);
    const command = commandFor(probes, request.reproduce);
    const added = await instrument(probes, request.specFolder, request.original);
    Object.assign(report, { sites: added.sites, driverWrites: added.driverWrites });
    if (added.problems.length > 0) throw badProbes(...added.problems);
    report.patch = patchOf(added);

    const probed = { ...added, probes, copy: await WorkingCopy.open(resolve(request.original), resolve(request.copy)) };
    await build(probed, options);
    return { ...report, ...(await drive(probed, command, request, options)) };
  } catch (error) {
    if (error instanceof TraceFailure) return { ...report, ...error.outcome };
    throw error;
  }
}
