import { join } from 'node:path';
import { createContext, Script } from 'node:vm';
import { z } from 'zod';
import { sumOf } from '../../base/collections.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip, plural } from '../../base/text.ts';
import { pathMatcher } from './exclude.ts';
import { isBinary, linesOf } from './read.ts';
import { walk } from './walk.ts';

const DEFAULT_LIMIT = 50;
const MAX_FILE_MEBIBYTES = 4;
const MAX_LINE_LENGTH = 240;
const MATCHING_BUDGET_MS = 5000;
const FILES_IN_SUMMARY = 10;

export const searchQuerySchema = z.object({
  pattern: z
    .string()
    .min(1)
    .describe('A regular expression, matched against each line. Start it with (?i) to ignore case.'),
  glob: z.string().optional().describe('Only these files: *.go, src/raft, src/**/*.java.'),
  limit: z.number().int().min(1).max(500).optional().describe(`The most lines to show (${DEFAULT_LIMIT}).`),
});
export type SearchQuery = z.infer<typeof searchQuerySchema>;

export interface SearchResult {
  matches: { path: string; line: number; text: string }[];
  /** Every file that matches, with its number of matching lines, whether or not they are shown. */
  files: { path: string; count: number }[];
  searched: number;
  /** Files that are binary, too large or unreadable. */
  skipped: number;
}

export async function searchSource(root: string, query: SearchQuery, options: ToolOptions = {}): Promise<SearchResult> {
  const { pattern, glob, limit = DEFAULT_LIMIT } = query;
  const matchingLines = boundedMatcher(pattern);
  const wanted = glob && !/^\.\/?$/.test(glob) ? pathMatcher([glob]) : () => true;
  const result: SearchResult = { matches: [], files: [], searched: 0, skipped: 0 };
  for await (const { path, isLink } of walk(root)) {
    options.signal?.throwIfAborted();
    if (isLink || !wanted(path)) continue;
    const text = await readText(join(root, path), MAX_FILE_MEBIBYTES).catch(() => undefined);
    if (text === undefined || isBinary(text)) {
      result.skipped++;
      continue;
    }
    result.searched++;
    const found = matchingLines(linesOf(text));
    if (found.length > 0) result.files.push({ path, count: found.length });
    for (const { line, text } of found.slice(0, limit - result.matches.length)) {
      result.matches.push({ path, line, text: clip(text.trim(), MAX_LINE_LENGTH) });
    }
  }
  return result;
}

function compile(pattern: string): RegExp {
  try {
    return pattern.startsWith('(?i)') ? new RegExp(pattern.slice('(?i)'.length), 'i') : new RegExp(pattern);
  } catch (error) {
    throw new InputError(`${messageOf(error)}. To match ( [ { * + ? or . as text, put a backslash before it`);
  }
}

/** Only a script's timeout can interrupt a regular expression that backtracks without end. */
function boundedMatcher(pattern: string): (lines: string[]) => { line: number; text: string }[] {
  const regex = compile(pattern);
  const script = new Script('match()');
  const context = createContext();
  let remainingMs = MATCHING_BUDGET_MS;
  return (lines) => {
    context.match = () => {
      const started = performance.now();
      const found = lines.flatMap((text, index) => (regex.test(text) ? [{ line: index + 1, text }] : []));
      remainingMs -= performance.now() - started;
      return found;
    };
    try {
      return script.runInContext(context, { timeout: Math.max(1, Math.ceil(remainingMs)) });
    } catch {
      throw new InputError(`the pattern ${pattern} takes too long. Avoid nested repeats such as (a+)+, or give a glob`);
    }
  };
}

export function renderSearch({ matches, files, searched, skipped }: SearchResult): string {
  const notSearched = skipped > 0 ? ` (not searched: ${plural(skipped, 'binary or large file')})` : '';
  if (matches.length === 0) return `No match in ${plural(searched, 'file')}${notSearched}.`;
  const total = sumOf(files, ({ count }) => count);
  const lines = matches.flatMap(({ path, line, text }, index) => [
    ...(matches[index - 1]?.path === path ? [] : [path]),
    `  ${line}: ${text}`,
  ]);
  const header = `${plural(total, 'matching line')} in ${plural(files.length, 'file')}${notSearched}`;
  if (total === matches.length) return [header, ...lines].join('\n');
  const busiest = files
    .toSorted((a, b) => b.count - a.count)
    .slice(0, FILES_IN_SUMMARY)
    .map(({ path, count }) => `${path} (${count})`);
  const rest = `[${total - matches.length} more. Give a glob or a higher limit. Most are in ${busiest.join(', ')}.]`;
  return [header, ...lines, rest].join('\n');
}
