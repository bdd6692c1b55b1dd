import { resolve } from 'node:path';
import type { StartFlags } from '../../report/flags-schema.ts';
import type { ToolOptions } from '../../tools/base/options.ts';

/** Options as they are recorded, so that they hold in any working folder. */
export function flagsOf({ tla2tools, lib, sandbox, until }: ToolOptions & { until?: number }): StartFlags {
  return {
    tla2tools: tla2tools && resolve(tla2tools),
    lib: lib?.map((path) => resolve(path)),
    sandbox: sandbox === false ? false : undefined,
    until: until === undefined ? undefined : new Date(until).toISOString(),
  };
}
