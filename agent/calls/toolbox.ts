import { z } from 'zod';
import { forModel } from '../../tools/base/advice.ts';
import { EnvironmentError, InputError, ModulesUnavailable, messageOf } from '../../tools/base/errors.ts';
import { sha256 } from '../../tools/base/files.ts';
import { hashOf } from '../../tools/base/folder.ts';
import { clip } from '../../tools/base/text.ts';
import { oneNamed } from '../names.ts';
import type { ToolCall, ToolDefinition, ToolResult } from '../providers/provider.ts';
import { entriesOf, since } from '../store/journal.ts';
import type { Workbench } from '../workbench.ts';
import { historyTool, readTool, runTool, searchTool, surveyTool } from './code.ts';
import { editTool, writeTool } from './edit.ts';
import { finishTool } from './finish.ts';
import { huntTool } from './hunt.ts';
import { checkTool, gradeTool } from './spec.ts';
import { steerTool } from './steer.ts';
import { confirmTool, conformTool, inspectTool, traceTool } from './traces.ts';

export const TOOLS = [
  surveyTool,
  readTool,
  searchTool,
  historyTool,
  runTool,
  writeTool,
  editTool,
  checkTool,
  traceTool,
  conformTool,
  steerTool,
  inspectTool,
  gradeTool,
  huntTool,
  confirmTool,
  finishTool,
];

/** These answer with the words of a file or a program, which must stay as they are. */
const QUOTING = [readTool, searchTool, historyTool, runTool];
/** Faults of the machine, which no change to the spec can mend. */
const MACHINE_FAULTS = ['ENOSPC', 'EDQUOT', 'EROFS', 'EIO', 'ENOMEM', 'EMFILE'];
/** Short answers, such as "Edited Name.tla.", repeat for good reason. */
const SHORTEST_REPEAT = 200;

export function toolDefinitions(tools = TOOLS): ToolDefinition[] {
  return tools.map(({ name, description, input }) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
    return { name, description, inputSchema };
  });
}

async function answer(bench: Workbench, { name, input, malformed }: ToolCall): Promise<string> {
  if (malformed) throw new InputError(`The call could not be read, and did not run: ${malformed}`);
  const tool = oneNamed('tool', name, bench.role?.tools ?? TOOLS, (each) => each.name);
  const text = await tool.run(input, bench);
  return QUOTING.includes(tool) ? text : forModel(text);
}

/** Runs one call and journals its result. It rejects only when the run cannot go on. */
export async function callTool(bench: Workbench, call: ToolCall): Promise<ToolResult> {
  const { store, options } = bench;
  const started = performance.now();
  bench.announce();
  const result = { callId: call.id, text: '', isError: false };
  try {
    result.text = await answer(bench, call);
  } catch (error) {
    options.signal?.throwIfAborted();
    const { code = '' } = error as NodeJS.ErrnoException;
    const isMachines = error instanceof EnvironmentError && !(error instanceof ModulesUnavailable);
    if (isMachines || MACHINE_FAULTS.includes(code)) throw error;
    if (!(error instanceof InputError)) store.log.error(error, `${call.name} failed`);
    Object.assign(result, { text: forModel(messageOf(error)), isError: true });
  }
  result.text = clip(result.text.replaceAll(`${store.paths.folder}/`, ''), bench.answerLength);
  const asked = sha256(JSON.stringify([call.input, await hashOf(store.paths.spec)]));
  const previous = entriesOf(
    since(store.entries, ({ type }) => type === 'context' || type === 'traced'),
    'result',
  ).findLast(({ tool }) => tool === call.name);
  const isRepeat = previous?.asked === asked && previous.result.text.startsWith(result.text);
  if (isRepeat && result.text.length > SHORTEST_REPEAT) {
    result.text += '\n\nThis is the very answer that you had before. Change something before you ask again.';
  }
  const ms = Math.round(performance.now() - started);
  store.append({ type: 'result', tool: call.name, result, ms, asked });
  store.log.info({ tool: call.name, ms, isError: result.isError }, 'tool');
  return result;
}
