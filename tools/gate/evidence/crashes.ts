import { parse } from 'node:path';
import { sumOf } from '../../base/collections.ts';
import { ifBadInput } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import type { Setting } from '../../conform/binding/setting.ts';
import { conformTo } from '../../conform/conform.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import type { Crash, DriverRun, TraceReport } from '../../probe/trace-schema.ts';
import { markOf } from '../../steer/script.ts';
import { type Confirmation, doubtAbout } from './judge.ts';

/** What every program promises, and no spec has to state. */
export const UNSTATED = { crash: 'NoCrash', deadlock: 'NoDeadlock' } as const;
/** With these mismatches the spec has a step for the call, and the call did not get to its end. */
const ALLOWED = ['wrong-effect', 'too-permissive'];
const UNCHECKED_CALL =
  'nothing shows that the spec allows the last call, so the driver may have broken a precondition of the code. To show it, the call that crashes needs a probe that fires before the crash, such as one at `entry`, and whose event is bound to an action';

/** A run that ended in the target's own code, after steps that the spec all allows. */
export interface Crashed {
  property: string;
  run: DriverRun & { crash: Crash };
  confirmation: Confirmation;
}

async function isLegal({ script, crash, path, events }: Crashed['run'], setting: Setting, options: ToolOptions) {
  if (script && parse(script).name.endsWith(markOf(await readText(script)))) return true;
  if (!crash.withLastCall) return false;
  const check = (trace: string) => conformTo(setting, { traces: [trace] }, options).catch(ifBadInput(() => undefined));
  const report = await check(crash.withLastCall);
  if (report?.verdict !== 'conforms') return ALLOWED.includes(report?.mismatches[0]?.kind ?? '');
  // A line that matches as a refusal takes no step.
  const stepsIn = (some?: ConformReport) => sumOf(Object.values(some?.coverage ?? {}), ({ taken }) => taken);
  return crash.isAtEntry === true && stepsIn(report) > (events > 0 ? stepsIn(await check(path)) : 0);
}

/** `followsSpec` says that the runs' scripts are behaviours of the spec. */
export async function crashesIn(
  {
    tracings,
    conformance,
    followsSpec,
  }: { tracings: TraceReport[]; conformance?: ConformReport; followsSpec?: boolean },
  setting: Setting,
  options: ToolOptions,
): Promise<Crashed[]> {
  const found: Crashed[] = [];
  for (const { crash, ...rest } of tracings.flatMap(({ runs }) => runs)) {
    const { path, events } = rest;
    const conforms = conformance?.traces.some((trace) => trace.path === path && trace.matched === trace.events);
    if (!crash || (events > 0 && !conforms)) continue;
    const run = { ...rest, crash };
    const legal = followsSpec || (await isLegal(run, setting, options));
    const because = legal ? doubtAbout(setting.binding, tracings) : UNCHECKED_CALL;
    const confirmation: Confirmation = because
      ? { confirmed: false, because }
      : { confirmed: true, witness: { trace: path, line: events } };
    found.push({ property: UNSTATED[crash.kind], run, confirmation });
  }
  return found;
}

/** The most telling first: confirmed, with a script, and short. */
export function inOrderOfWorth(crashes: Crashed[]): Crashed[] {
  const rankOf = ({ confirmation, run }: Crashed) => (confirmation.confirmed ? 0 : 2) + (run.script ? 0 : 1);
  return crashes.toSorted((a, b) => rankOf(a) - rankOf(b) || a.run.events - b.run.events);
}
