import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Revision, RunResult } from '../../report/run-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { isHeld } from '../../tools/base/lock.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { readFittedSource } from '../../tools/gate/fitted-schema.ts';
import { gateReportSchema } from '../../tools/gate/gate-schema.ts';
import { specIn } from '../../tools/gate/spec-folder.ts';
import { importsOf } from '../../tools/spec/lexical.ts';
import { configBeside, configsOf, readSource } from '../../tools/spec/sources.ts';
import { filesFor } from '../compare/contest.ts';
import { nameOf } from '../compare/reply.ts';
import { listingsOf } from '../prompts.ts';
import { recordingOf } from '../providers/open.ts';
import { gateFile, revisionFolder } from '../store/revisions.ts';
import { type Layout, layoutOf, readResult, readStored } from '../store/store.ts';
import { describeTask } from '../task/describe.ts';
import { type Draft, fitOf, type Lineage } from './draft.ts';
import type { Skips } from './skip.ts';

/** A recording's name is a path on the user's machine. */
export const modelName = (model: string) => (recordingOf(model) ? 'replay' : model);

async function revisionOf(paths: Layout, { number, events, matched = 0 }: Revision) {
  const spec = await specIn(revisionFolder(paths, number));
  const textOf = async (file: string) => (await readSource(file)).trimEnd();
  const config = configBeside(spec);
  const texts = { module: await textOf(spec), config: existsSync(config) ? await textOf(config) : '' };
  const needed = importsOf(texts.module).find((name) => existsSync(join(dirname(spec), `${name}.tla`)));
  if (needed) throw new InputError(`it needs ${needed}.tla, and a reply holds one module`);
  const { tier } = (await readStored(gateFile(paths, number), gateReportSchema.pick({ tier: true }))) ?? {};
  const exact =
    basename(spec, '.tla') === nameOf(texts.module) && (await configsOf(spec)).length === (texts.config ? 1 : 0);
  return { ...texts, fit: fitOf(events ? matched / events : null), stored: tier ? { tier, exact } : undefined };
}

export async function finishedResult(folder: string): Promise<RunResult> {
  if (await isHeld(folder)) throw new InputError('it is still running');
  const result = await readResult(folder);
  if (['interrupted', 'environment'].includes(result.stop))
    throw new InputError(`it stopped early (${result.reason}). Finish it with: tlafit resume ${folder}`);
  return result;
}

/** A run's revisions, oldest first. `label` stands for its folder in their origins. */
export async function revisionsIn(folder: string, result: RunResult, label: string, skips: Skips): Promise<Draft[]> {
  const paths = layoutOf(folder);
  const pathOf = ({ number }: Revision) => revisionFolder(paths, number);
  return skips.flatMap(result.revisions, pathOf, async (revision) => {
    const origin = `${label}/revisions/${basename(pathOf(revision))}`;
    return [{ ...(await revisionOf(paths, revision)), origin, model: modelName(result.task.model) }];
  });
}

/** The files that `compare` would show a bare model, and any others that the spec was fitted to. */
async function filesInScope(paths: Layout, { files, focus }: RunResult['task'], options: ToolOptions) {
  if (files.length > 0) return files;
  const probed = Object.keys((await readFittedSource(paths.spec))?.files ?? {});
  return [...new Set([...(await filesFor(paths.original, focus, options)), ...probed])];
}

export async function readRun(folder: string, label: string, skips: Skips, options: ToolOptions): Promise<Lineage[]> {
  const result = await finishedResult(folder);
  const paths = layoutOf(folder);
  if (result.revisions.length === 0) throw new InputError('it ended without a spec');
  if (!existsSync(paths.original)) throw new InputError('its copy of the code, original/, is gone');
  const files = await filesInScope(paths, result.task, options);
  const sections = [describeTask({ ...result.task, files }), ...(await listingsOf(paths.original, files))];
  return [{ statement: sections.join('\n\n'), drafts: await revisionsIn(folder, result, label, skips) }];
}
