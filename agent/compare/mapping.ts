import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { forModel } from '../../tools/base/advice.ts';
import { InputError, ifBadInput } from '../../tools/base/errors.ts';
import { writeText } from '../../tools/base/files.ts';
import { loadBinding } from '../../tools/conform/binding/binding.ts';
import { conform } from '../../tools/conform/conform.ts';
import { renderConform } from '../../tools/conform/render/render.ts';
import { BINDING_FILE } from '../../tools/gate/request.ts';
import { formatConfig } from '../../tools/spec/config.ts';
import { withSyntaxTree } from '../../tools/spec/grammar.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { configBeside, readConfig } from '../../tools/spec/sources.ts';
import { definitionOf, LEVEL } from '../../tools/spec/tree.ts';
import { listingsOf, prompt } from '../prompts.ts';
import type { Caller } from './caller.ts';
import type { Contest } from './contest.ts';
import { blocksOf } from './reply.ts';

const REPAIRS = 3;
/** The frozen spec may define a property of the task's name, and mean something weaker by it. */
export const MAPPED = 'Task_';
const MODULE = 'TaskProperties';

/** What lets a frozen spec be scored. Each part is absent if the task has no use for it, or it could not be made. */
export interface Mapping {
  binding?: string;
  /** A module that extends the spec with the task's properties, beside a configuration that lists them. */
  properties?: string;
}

/** The copy of the spec that a mapping is written beside. */
interface Frozen {
  spec: string;
  contest: Contest;
}

/** The file that a block of the reply became, and its errors. With a file, they still leave it usable. */
interface Saved {
  file?: string;
  errors?: string;
}

/** The blocks of the mapping model's reply. */
const PARTS = {
  binding: { language: 'yaml', save: saveBinding },
  properties: { language: 'tla', save: saveProperties },
};

/** Tries the binding on a sample trace. Only its own errors come back: mismatches would invite it to go easy. */
async function saveBinding(text: string, { spec, contest }: Frozen): Promise<Saved> {
  const file = join(dirname(spec), BINDING_FILE);
  await writeText(file, text);
  if ((await loadBinding(file)).spec !== spec) {
    throw new InputError(`The binding must name ${basename(spec)} as its spec`);
  }
  const report = await conform({ binding: file, traces: contest.samples }, contest.options);
  const mismatches = report.mismatches.filter(({ kind, provisional }) => kind === 'error' && !provisional);
  return { file, errors: mismatches.length > 0 ? forModel(renderConform({ ...report, mismatches })) : undefined };
}

async function saveProperties(definitions: string, { spec, contest }: Frozen): Promise<Saved> {
  const file = join(dirname(spec), `${MODULE}.tla`);
  const bases = [basename(spec, '.tla'), 'Integers', 'Sequences', 'FiniteSets'].join(', ');
  const moduleOf = (body: string) => `---- MODULE ${MODULE} ----\n${body}\n====\n`;
  const hasBases = await withSyntaxTree(moduleOf(definitions), (root) => root.descendantsOfType('extends').length > 0);
  await writeText(file, moduleOf(hasBases ? definitions : `EXTENDS ${bases}\n${definitions}`));
  const parsed = await parseSpec(file, contest.options);
  if (!parsed.ok) {
    throw new InputError(parsed.diagnostics.map(({ line, message }) => `${MODULE}.tla:${line}: ${message}`).join('\n'));
  }
  const defined = contest.task.properties.flatMap(({ name }) => definitionOf(parsed.spec, MAPPED + name) ?? []);
  const config = {
    ...(await readConfig(configBeside(spec))),
    invariants: defined.filter(({ level }) => level <= LEVEL.state).map(({ name }) => name),
    properties: defined.filter(({ level }) => level > LEVEL.state).map(({ name }) => name),
  };
  await writeText(configBeside(file), formatConfig(config));
  return { file };
}

async function savePart(key: keyof Mapping, reply: string, frozen: Frozen, earlier?: string): Promise<Saved> {
  const block = blocksOf(reply).find(({ language }) => language.startsWith(PARTS[key].language));
  if (!block) return { file: earlier, errors: `The reply has no \`${PARTS[key].language}\` block.` };
  return PARTS[key].save(block.text, frozen).catch(ifBadInput(({ message }) => ({ errors: message })));
}

/** Has one model write a binding and the task's properties for a spec that it cannot change. */
export async function writeMapping(caller: Caller, spec: string, contest: Contest, folder: string): Promise<Mapping> {
  await cp(dirname(spec), folder, { recursive: true });
  const frozen = { spec: join(folder, basename(spec)), contest };
  const system = `${prompt('mapping', { prefix: MAPPED })}\n\n${prompt('bindings')}`;
  const files = [spec, configBeside(spec)].filter((file) => existsSync(file)).map((file) => basename(file));
  const request = [contest.statement, '# The frozen spec', ...(await listingsOf(folder, files))].join('\n\n');
  const mapping: Mapping = {};
  const wanted = new Set<keyof Mapping>();
  if (contest.scoring.length > 0) wanted.add('binding');
  if (contest.task.properties.length > 0) wanted.add('properties');
  await caller.converse(system, request, REPAIRS, async (reply) => {
    const errors: string[] = [];
    for (const key of wanted) {
      const saved = await savePart(key, reply, frozen, mapping[key]);
      mapping[key] = saved.file;
      if (saved.errors) errors.push(saved.errors);
      else wanted.delete(key);
    }
    return errors.length > 0 ? prompt('mapping-repair', { errors: errors.join('\n\n') }) : undefined;
  });
  return mapping;
}
