import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { unique } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { listFiles } from '../../tools/base/folder.ts';
import { BINDING_FILE } from '../../tools/gate/request.ts';
import { bindingIn, configIn, specIn } from '../../tools/gate/spec-folder.ts';
import { huntEach, violationsOf } from '../../tools/hunt/outings.ts';
import { renderOutings } from '../../tools/hunt/render.ts';
import { noteViolations } from '../past.ts';
import { entriesOf, lastOf } from '../store/journal.ts';
import type { Workbench } from '../workbench.ts';
import { defineTool } from './tool.ts';
import { latestTraces } from './traces.ts';

/** The latest traces, or else those of the gate, if there is a binding to read them by. */
async function tracesOf({ store }: Workbench) {
  const gated = lastOf(store.entries, 'replayed')?.traces.map(({ path }) => join(store.paths.folder, path)) ?? [];
  const latest = latestTraces(store);
  const paths = (latest.length > 0 ? latest : gated).filter((path) => existsSync(path));
  const isBound = paths.length > 0 && existsSync(join(store.paths.spec, BINDING_FILE));
  return isBound ? { binding: (await bindingIn(store.paths.spec)).path, paths } : undefined;
}

export const huntTool = defineTool({
  name: 'hunt',
  description:
    "Looks for a violation for longer than the gate does. Each labelled configuration gets a short search, then a guided exploration under a new seed. One more exploration starts from the states on the latest traces, with the binding's constants. It says which branches, premises and goals it never reached. What it finds stands at the gate.",
  input: {
    configs: z.array(z.string()).optional().describe('Labels or files. By default, every Name.<label>.cfg'),
    fromTraces: z.boolean().optional().describe('By default, unless `configs` names some'),
    seconds: z.number().positive().max(1800).default(60).describe('For all of them together'),
  },
  async run({ configs: named, fromTraces = !named?.length || named.includes(BINDING_FILE), seconds }, bench) {
    const { store, options } = bench;
    const spec = await specIn(store.paths.spec);
    const files = named ?? (await listFiles(store.paths.spec)).filter((file) => /\.[^.]+\.cfg$/.test(file));
    // Reports give the binding as the configuration of a hunt from the traces.
    const labels = files.filter((file) => file !== BINDING_FILE);
    const configs = unique(await Promise.all(labels.map((label) => configIn(store.paths.spec, spec, label))));
    const traces = fromTraces ? await tracesOf(bench) : undefined;
    if (configs.length === 0 && !traces) {
      const untraced = fromTraces ? 'There are no traces with a binding to start from. ' : '';
      throw new InputError(`${untraced}Write a Name.<label>.cfg with larger constants or faults first`);
    }
    const seed = entriesOf(store.entries, 'result').length;
    const outings = await huntEach({ spec, configs, traces, seconds, seed, searchFirst: true }, options);
    await noteViolations(bench, spec, violationsOf(outings));
    return renderOutings(outings);
  },
});
