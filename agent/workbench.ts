import type { z } from 'zod';
import type { ToolOptions } from '../tools/base/options.ts';
import { manifest } from '../tools/base/paths.ts';
import type { TargetSource } from '../tools/code/repo/source-schema.ts';
import { confinedTo, requireSandboxFor } from '../tools/code/repo/trust.ts';
import { tlcVersion } from '../tools/tlc/toolchain.ts';
import { prepare } from './prepare.ts';
import { promptsHash } from './prompts.ts';
import { type RunStatus, statusOf } from './status.ts';
import type { Store } from './store/store.ts';

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Gives the text for the model. An InputError is the model's to mend, and goes back to it. */
  run(input: unknown, bench: Workbench): Promise<string>;
}

/** What the model's tools work on. The loop and the MCP server each drive one. */
export interface Workbench {
  store: Store;
  source: TargetSource;
  options: ToolOptions;
  /** For a model whose job is not the whole spec folder. */
  role?: { guide: string; tools: Tool[] };
  /** The longest answer that a tool may give, in characters. */
  answerLength: number;
  /** Tells whoever is watching where the run stands. */
  announce(): void;
}

export interface WorkbenchOptions extends ToolOptions {
  onStatus?: (status: RunStatus) => void;
}

const ANSWER_LENGTH = 48_000;

export const ownVersions = () => ({ tlafit: manifest.version, node: process.version, prompts: promptsHash() });

export async function openWorkbench(store: Store, { onStatus, ...given }: WorkbenchOptions): Promise<Workbench> {
  const { paths, task, record } = store;
  const announce = () => onStatus?.(statusOf(paths.folder, record, store.entries));
  announce();
  const options: ToolOptions = {
    ...given,
    tla2tools: given.tla2tools ?? record.tools.tla2tools,
    lib: given.lib ?? record.tools.lib,
    hidden: [...(given.hidden ?? []), ...(task.traces.length > 0 ? [paths.logs] : [])],
    progress(line) {
      store.log.info(line);
      given.progress?.(line);
    },
  };
  requireSandboxFor(task.repository, options);
  const source = await prepare(store, options);
  await store.change({ versions: { ...ownVersions(), tlc: await tlcVersion(options) } });
  return { store, source, options: confinedTo(source, options), answerLength: ANSWER_LENGTH, announce };
}
