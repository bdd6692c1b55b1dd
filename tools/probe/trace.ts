import { join, resolve } from 'node:path';
import { InputError, ifBadInput } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { build, type ProbedCopy } from './build/build.ts';
import { WorkingCopy } from './build/working-copy.ts';
import { badProbes, TraceFailure } from './failure.ts';
import { instrument, patchOf } from './instrument/instrument.ts';
import { loadProbes, PROBES_FILE } from './probes-schema.ts';
import { type DriveRequest, drive, jobsOf } from './run/drive.ts';
import { SwitchedCopy } from './switches/switched-copy.ts';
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
  /** With switches: an earlier version of the target. The lines that differ from it are marked. */
  baseFolder?: string;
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
    Object.assign(
      report,
      { sites: added.sites, driverWrites: added.driverWrites },
      added.warnings && { warnings: added.warnings },
    );
    if (added.problems.length > 0) throw badProbes(...added.problems);
    report.patch = patchOf(added);

    const probed = { ...added, probes, copy: await WorkingCopy.open(resolve(places.original), resolve(places.copy)) };
    const switched = places.switches ? SwitchedCopy.of(probed, places.baseFolder) : undefined;
    let built: Promise<void> | undefined;
    let hasRun = false;
    const run = async (request: DriveRequest): Promise<TraceReport> => {
      const jobs = await jobsOf(probes, request);
      const current: ProbedCopy = switched?.probed ?? probed;
      if (request.mutant !== undefined && !current.changes?.some(({ id }) => id === request.mutant))
        throw new InputError(`the build holds no change with the id ${request.mutant}`);
      try {
        built ??= build(current, options);
        await built;
        const driven = await drive(current, jobs, request, options);
        hasRun ||= driven.runs.length > 0;
        const warnings = [...(report.warnings ?? []), ...(switched?.warnings ?? [])];
        const marks = places.baseFolder ? current.marks : undefined;
        return {
          ...report,
          ...driven,
          ...(switched && { changes: current.changes, modelled: switched.modelled, marks, warnings }),
        };
      } catch (error) {
        // A `run` command may compile the code too, so the first run can still show that a switch does not build.
        if (hasRun || !(error instanceof TraceFailure) || !switched?.retreat(error)) throw error;
        built = undefined;
        return run(request);
      }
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
