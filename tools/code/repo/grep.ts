import { join } from 'node:path';
import { createContext, Script } from 'node:vm';
import { InputError, messageOf } from '../../base/errors.ts';
import { readForeign } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip, plural } from '../../base/text.ts';
import { DEFAULT_LINES, type SearchQuery } from './query-schema.ts';
import { isBinary, linesOf } from './read.ts';
import { filesAndLinks, wantedBy } from './source-paths.ts';

const MAX_FILE_MEBIBYTES = 4;
const MAX_LINE_LENGTH = 240;
const MATCHING_BUDGET_MS = 5000;
const FILES_IN_SUMMARY = 10;

export async function searchSource(root: string, query: SearchQuery, options: ToolOptions = {}) {
  const { pattern, glob = '', limit = DEFAULT_LINES } = query;
  const [matchingLines, wanted] = [boundedMatcher(pattern), wantedBy([glob])];
  const files: { path: string; count: number }[] = [];
  const shown: string[] = [];
  let [searched, skipped, total] = [0, 0, 0];
  for await (const { path, isLink } of filesAndLinks(root)) {
    options.signal?.throwIfAborted();
    if (isLink || !wanted(path)) continue;
    const text = await readForeign(join(root, path), MAX_FILE_MEBIBYTES).catch(() => undefined);
    if (text === undefined || isBinary(text)) {
      skipped++;
      continue;
    }
    searched++;
    const found = matchingLines(linesOf(text));
    if (found.length === 0) continue;
    if (total < limit) shown.push(path, ...found.slice(0, limit - total));
    files.push({ path, count: found.length });
    total += found.length;
  }
  const notSearched = skipped > 0 ? ` (not searched: ${plural(skipped, 'binary or large file')})` : '';
  if (total === 0) return `No match in ${plural(searched, 'file')}${notSearched}.`;
  const busiest = files.sort((a, b) => b.count - a.count).slice(0, FILES_IN_SUMMARY);
  const most = busiest.map(({ path, count }) => `${path} (${count})`).join(', ');
  if (total > limit) shown.push(`[${total - limit} more. Give a glob or a higher limit. Most are in ${most}.]`);
  return [`${plural(total, 'matching line')} in ${plural(files.length, 'file')}${notSearched}`, ...shown].join('\n');
}

function compile(pattern: string): RegExp {
  try {
    return pattern.startsWith('(?i)') ? new RegExp(pattern.slice('(?i)'.length), 'i') : new RegExp(pattern);
  } catch (error) {
    throw new InputError(`${messageOf(error)}. To match ( [ { * + ? or . as text, put a backslash before it`);
  }
}

/** Only a script's timeout can interrupt a regular expression that backtracks without end. */
function boundedMatcher(pattern: string): (lines: string[]) => string[] {
  const regex = compile(pattern);
  const script = new Script('match()');
  const context = createContext();
  let remainingMs = MATCHING_BUDGET_MS;
  return (lines) => {
    context.match = () => {
      const started = performance.now();
      const found = lines.flatMap((text, index) =>
        regex.test(text) ? `  ${index + 1}: ${clip(text.trim(), MAX_LINE_LENGTH)}` : [],
      );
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
