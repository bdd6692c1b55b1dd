import { join, resolve } from 'node:path';
import { ifBadInput } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { build } from './build/build.ts';
import { WorkingCopy } from './build/working-copy.ts';
import { badProbes, TraceFailure } from './failure.ts';
import { instrument, patchOf } from './instrument/instrument.ts';
import { loadProbes, PROBES_FILE } from './probes-schema.ts';
import { type DriveRequest, drive, jobsOf } from './run/drive.ts';
import type { TraceReport } from './trace-schema.ts';

/** The folders that tracing needs. */
export interface Places extends Pick<DriveRequest, 'outFolder'> {
  specFolder: string;
  /** The pristine copy of the target, which is only read. */
  original: string;
  /** Where the target is built. It is made on first use, with `<copy>.state.json` beside it, and kept up to date. */
  copy: string;
}

export interface RigRequest extends Omit<Places, 'outFolder'> {
  /** Builds the modelled code with its changes, counts of its branches, and pauses. */
  switches?: boolean;
}

/** A built copy of the target. */
export interface Rig {
  /** Runs the driver again, with no new instrumenting or build. */
  drive(request: DriveRequest): Promise<TraceReport>;
}

/** A rig that builds when it is first driven, so that a mistake in the request does not wait for a build. */
async function unbuiltRig(places: RigRequest, options: ToolOptions): Promise<Rig> {
  const nothingRun = { runs: [], counts: {}, neverFired: [], idleProbes: [], faults: [] };
  const report: TraceReport = { status: 'traced', problems: [], sites: [], ...nothingRun, driverWrites: [], patch: '' };
  const failed = (error: unknown): TraceReport => {
    if (error instanceof TraceFailure) return { ...report, ...error.outcome };
    throw error;
  };
  try {
    const refuse = ifBadInput(({ message }) => Promise.reject(badProbes({ message })));
    const probes = await loadProbes(join(places.specFolder, PROBES_FILE)).catch(refuse);
    const added = await instrument(probes, places.specFolder, places.original);
    Object.assign(report, { sites: added.sites, driverWrites: added.driverWrites });
    if (added.problems.length > 0) throw badProbes(...added.problems);
    report.patch = patchOf(added);

    const probed = { ...added, probes, copy: await WorkingCopy.open(resolve(places.original), resolve(places.copy)) };
    let built: Promise<void> | undefined;
    const run = async (request: DriveRequest): Promise<TraceReport> => {
      const jobs = await jobsOf(probes, request);
      built ??= build(probed, options);
      await built;
      return { ...report, ...(await drive(probed, jobs, request, options)) };
    };
    return { drive: (request) => run(request).catch(failed) };
  } catch (error) {
    const outcome = failed(error);
    return { drive: async () => outcome };
  }
}

/** Adds the probes and the driver to a copy of the target, and builds it. If that fails, each `drive` says why. */
export async function rigOf(places: RigRequest, options: ToolOptions = {}): Promise<Rig> {
  const rig = await unbuiltRig(places, options);
  await rig.drive({ outFolder: '', seeds: [] });
  return rig;
}

/** Builds a rig, and runs the driver once for each seed and script. */
export async function trace(request: RigRequest & DriveRequest, options: ToolOptions = {}): Promise<TraceReport> {
  return (await unbuiltRig(request, options)).drive(request);
}
