import { existsSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readForeign, resolveInside } from '../../tools/base/files.ts';
import { runProcess } from '../../tools/base/process/run.ts';
import { clip, didYouMean } from '../../tools/base/text.ts';
import { languageOf, loadGrammars } from '../../tools/code/parse/parse.ts';
import { symbolsNamed, symbolsOf } from '../../tools/code/parse/symbols.ts';
import { searchSource } from '../../tools/code/repo/grep.ts';
import { history } from '../../tools/code/repo/history.ts';
import { historyQuerySchema, searchQuerySchema } from '../../tools/code/repo/query-schema.ts';
import { readRange, renderExcerpt } from '../../tools/code/repo/read.ts';
import { renderSurvey } from '../../tools/code/survey/render.ts';
import { survey } from '../../tools/code/survey/survey.ts';
import { surveyInputSchema } from '../../tools/code/survey/survey-schema.ts';
import { scratchOf } from '../scratch.ts';
import { defineTool } from './tool.ts';

const OUTPUT_LENGTH = 8000;

export const surveyTool = defineTool({
  name: 'survey',
  description: "Ranks the repository's files by how much they look like protocol code, with their state and handlers.",
  input: surveyInputSchema.omit({ root: true }).shape,
  async run(input, { store, options }) {
    return renderSurvey(await survey({ focus: store.task.focus, ...input, root: store.paths.original }, options));
  },
});

async function rangesOf(root: string, path: string, symbol: string): Promise<[number, number][]> {
  const language = languageOf(path);
  if (!language) throw new InputError(`${path} is not in a language whose symbols can be found. Give lines instead.`);
  await loadGrammars();
  const symbols = symbolsOf(language, await readForeign(resolveInside(root, path)));
  const named = symbolsNamed(symbols, symbol);
  if (named.length > 0) return named.map(({ startLine, endLine }) => [startLine, endLine]);
  const names = symbols.map(({ name }) => name);
  throw new InputError(`${path} defines no ${symbol}.${didYouMean(symbol, names)}`);
}

export const readTool = defineTool({
  name: 'read',
  description:
    'Reads a file, some of its lines or one of its symbols, or lists a folder. It gives up to 1,000 lines a call.',
  input: {
    path: z
      .string()
      .describe("Relative to the repository's root. For your own files write spec/..., and for a trace traces/..."),
    from: z.int().positive().optional(),
    to: z.int().positive().optional(),
    symbol: z.string().optional().describe('A function or type, such as Server.handle'),
  },
  async run({ path, from, to, symbol }, { store: { paths } }) {
    const [, top, rest = ''] = /^(spec|traces)(?:\/(.*))?$/.exec(path) ?? [];
    const own = top === 'spec' ? paths.spec : top && paths.traces;
    const isOwn = own && existsSync(own) && existsSync(resolveInside(own, rest));
    const [root, file] = isOwn ? [own, rest] : [paths.original, path];
    const ranges = symbol ? await rangesOf(root, file, symbol) : [[from, to]];
    const excerpts = await Promise.all(ranges.map(([first, last]) => readRange(root, file, first, last)));
    return excerpts.map(renderExcerpt).join('\n\n');
  },
});

export const searchTool = defineTool({
  name: 'search',
  description: 'Finds lines in the repository.',
  input: searchQuerySchema.shape,
  run: (query, { store, options }) => searchSource(store.paths.original, query, options),
});

export const historyTool = defineTool({
  name: 'history',
  description: 'Lists past fixes in the repository, or shows one. They tell which situations are easy to get wrong.',
  input: historyQuerySchema.shape,
  run: (query, { source, options }) => history(source, query, options),
});

export const runTool = defineTool({
  name: 'run',
  description:
    'Runs a shell command in a scratch copy of the repository, to learn how it builds. It has no network, no probes and no spec folder. After a `trace` with a new `setup` it starts afresh, with what that fetched. Nothing that it does counts as evidence. Long output is cut to 8,000 characters, so use `read` for files.',
  input: { command: z.string().min(1), seconds: z.number().positive().max(600).default(120) },
  async run({ command, seconds }, { store, options }) {
    const cwd = await scratchOf(store);
    const confine = { writable: [cwd], buildCaches: true };
    const job = { command: 'sh', args: ['-c', command], cwd, timeoutMs: seconds * 1000, confine };
    const { status, exitCode, output } = await runProcess(job, options);
    return `${status === 'exited' ? `exit code ${exitCode}` : `stopped: ${status}`}\n${clip(output, OUTPUT_LENGTH)}`;
  },
});
