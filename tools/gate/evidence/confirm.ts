import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolOptions } from '../../base/options.ts';
import { loadSetting } from '../../conform/binding/setting.ts';
import { conformTo } from '../../conform/conform.ts';
import { loadProbes, PROBES_FILE } from '../../probe/probes-schema.ts';
import { type Places, type Rig, rigOf } from '../../probe/trace.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';
import { readKept, scriptPath } from '../../steer/kept.ts';
import { BINDING_FILE } from '../request.ts';
import { crashesIn, inOrderOfWorth } from './crashes.ts';
import { pathsOf } from './fresh-traces.ts';
import { type ConfirmReport, judge } from './judge.ts';
import { type Refutation, steerInto } from './steering.ts';

/** A reproducing driver should not depend on luck, but a race may need a second try. */
const REPRODUCING_SEEDS = [1, 2, 3];

/** Runs the driver that `reproduce` names for a property. */
export function reproduce(rig: Rig, { outFolder }: Places, property: string): Promise<TraceReport> {
  const own = join(outFolder, `reproduce-${property.replace(/\W/g, '_')}`);
  return rig.drive({ outFolder: own, seeds: REPRODUCING_SEEDS, reproduce: property });
}

/**
 * Takes the real code towards breaking a property, and checks what it did: with the property's `reproduce` command,
 * or else along the given counterexample, or else along the script that the folder keeps for it, or else along all that it keeps and under some seeds.
 */
export async function confirm(
  places: Places,
  property: string,
  options: ToolOptions = {},
  refutation?: Refutation,
): Promise<ConfirmReport> {
  const { specFolder, outFolder } = places;
  const setting = await loadSetting(join(specFolder, BINDING_FILE), undefined, options);
  const probes = await loadProbes(join(specFolder, PROBES_FILE));
  const rig = await rigOf({ ...places, switches: true }, options);
  const isScripted = probes.steer && !Object.hasOwn(probes.reproduce, property);
  if (isScripted && refutation) return steerInto({ rig, setting, outFolder }, refutation, options);
  const script = scriptPath(specFolder, property);
  const own = existsSync(script);
  const scripts = own ? [script] : (await readKept(specFolder)).scripts;
  const tracing = await (isScripted && scripts.length > 0
    ? rig.drive({ outFolder, seeds: own ? [] : REPRODUCING_SEEDS, scripts })
    : reproduce(rig, places, property));
  const traces = pathsOf(tracing);
  const conformance = traces.length > 0 ? await conformTo(setting, { traces, invariants: true }, options) : undefined;
  const crashes = inOrderOfWorth(await crashesIn({ tracings: [tracing], conformance }, setting, options));
  const confirmation =
    crashes.find((one) => one.property === property)?.confirmation ??
    judge(property, setting.binding, [tracing], conformance);
  return { property, confirmation, tracing, conformance };
}
