import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip, plural } from '../../base/text.ts';
import { pathMatcher } from './exclude.ts';
import { commitOf, GitRefusal, git, inGitFolder, records, tryGit } from './git.ts';
import type { Repository, TargetSource } from './source-schema.ts';

const DEFAULT_LIMIT = 20;
const COMMITS_PER_PAGE = 500;
const MAX_DIFF_FILES = 40;
const MAX_DIFF_CHARACTERS = 16_000;
const MAX_MESSAGE_CHARACTERS = 3000;
const FILES_SHOWN = 4;
const SHORT_ID = 10;
const FIX_WORDS =
  '(^|[^a-z])(fix|bug|race|racy|deadlock|livelock|hang|stuck|stale|panic|crash|corrupt|violat|inconsisten|incorrect|wrong|regress|lost|unsafe|split.brain)';

/** Whatever the user's settings, the log has this one form and needs no file's content. */
const LOG = ['log', '-z', '--name-only', '--no-renames', '--root', '--no-show-signature', '--no-mailmap', '--no-color'];
const FORMAT = '--format=%x00%x00%H %as %B';

export const historyQuerySchema = z.object({
  paths: z.array(z.string()).optional().describe('Only changes to these files, folders or globs.'),
  grep: z
    .string()
    .optional()
    .describe('A regular expression for the message, in place of words that mark a fix. "." lists all.'),
  commit: z.string().optional().describe('The id of one commit, to see its message and diff.'),
  limit: z.number().int().min(1).max(200).optional().describe(`The most commits to list (${DEFAULT_LIMIT}).`),
});
export type HistoryQuery = z.infer<typeof historyQuerySchema>;

export interface Commit {
  id: string;
  date: string;
  message: string;
  files: string[];
}

export type History =
  | { kind: 'none' }
  | { kind: 'log'; commits: Commit[]; more: boolean }
  | { kind: 'commit'; commit: Commit; diff: string; cut: boolean };

interface View extends Repository {
  head: string;
  shows: (path: string) => boolean;
}

/** Past fixes, newest first, or one commit's diff. Excluded paths and commits after the source's own do not exist here. */
export async function history(source: TargetSource, query: HistoryQuery, options: ToolOptions = {}): Promise<History> {
  const { repository, commit: head } = source;
  if (!repository || !head || !existsSync(repository.gitFolder)) return { kind: 'none' };
  const excluded = pathMatcher(source.exclude);
  const paths = (query.paths ?? []).map(posix.normalize).filter((path) => !/^\.\/?$/.test(path));
  const wanted = paths.length > 0 ? pathMatcher(paths) : () => true;
  const view = { ...repository, head, shows: (path: string) => wanted(path) && !excluded(path) };
  return query.commit === undefined ? listCommits(view, query, options) : showCommit(view, query.commit, options);
}

async function log({ gitFolder, prefix, shows }: View, args: string[], options: ToolOptions): Promise<Commit[]> {
  const output = await git(inGitFolder(gitFolder), [...LOG, FORMAT, ...args, '--'], options);
  return output
    .split(/\0\0+/)
    .filter((entry) => entry !== '')
    .map((entry) => {
      const [header = '', ...names] = records(entry.replace('\0\n', '\0'));
      const [id = '', date = '', ...words] = header.split(' ');
      const files = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
      return { id, date, message: words.join(' ').trim(), files: files.filter(shows) };
    });
}

async function listCommits(view: View, query: HistoryQuery, options: ToolOptions): Promise<History> {
  const { grep = FIX_WORDS, limit = DEFAULT_LIMIT } = query;
  const filter = ['--no-merges', '--extended-regexp', '--regexp-ignore-case', `--grep=${grep.replace(/^\(\?i\)/, '')}`];
  const commits: Commit[] = [];
  for (let skip = 0; commits.length <= limit; skip += COMMITS_PER_PAGE) {
    const range = [`--skip=${skip}`, `--max-count=${COMMITS_PER_PAGE}`, view.head];
    const page = await log(view, [...filter, ...range], options).catch((error: unknown) => {
      throw error instanceof GitRefusal ? new InputError(`the history cannot be searched: ${error.message}`) : error;
    });
    commits.push(...page.filter(({ files }) => files.length > 0));
    if (page.length < COMMITS_PER_PAGE) break;
  }
  return { kind: 'log', commits: commits.slice(0, limit), more: commits.length > limit };
}

async function showCommit(view: View, name: string, options: ToolOptions): Promise<History> {
  const place = inGitFolder(view.gitFolder);
  // A name such as a branch's could tell what came later, and so could an error that tells later from unknown.
  const id = /^[0-9a-f]{4,64}$/i.test(name) ? await commitOf(place, name, options) : undefined;
  const isPast = id && (await tryGit(place, ['merge-base', '--is-ancestor', id, view.head], options)) !== undefined;
  const one = ['--max-count=1', '--diff-merges=first-parent', id ?? ''];
  const [commit] = isPast ? await log(view, one, options) : [];
  if (!commit || commit.files.length === 0) {
    throw new InputError(`the history of these files has no commit ${name}. Give an id from the list of commits`);
  }
  const patch = ['show', '--format=', '--no-renames', '--no-color', '--no-ext-diff', '--no-textconv', '--no-mailmap'];
  const relative = view.prefix ? [`--relative=${view.prefix}`] : [];
  const files = commit.files.slice(0, MAX_DIFF_FILES).map((file) => view.prefix + file);
  const diff =
    (await tryGit(place, [...patch, '--no-show-signature', ...relative, ...one, '--', ...files], options)) ??
    'The repository lacks the content of these files at this commit.';
  const cut = diff.length > MAX_DIFF_CHARACTERS || files.length < commit.files.length;
  return { kind: 'commit', commit, diff: diff.slice(0, MAX_DIFF_CHARACTERS), cut };
}

function fileList(files: string[], shown: number): string {
  const more = files.length > shown ? ` and ${files.length - shown} more` : '';
  return files.slice(0, shown).join(', ') + more;
}

export function renderHistory(result: History): string {
  switch (result.kind) {
    case 'none':
      return 'This source has no history.';
    case 'log': {
      if (result.commits.length === 0) return 'No commit matches. With grep "." every commit is listed.';
      const lines = result.commits.map(
        ({ id, date, message, files }) =>
          `${id.slice(0, SHORT_ID)} ${date} ${clip(message.split('\n')[0] ?? '', 160)} (${fileList(files, FILES_SHOWN)})`,
      );
      const header = `${plural(lines.length, 'commit')}, newest first. Give one's id as commit to see its diff.`;
      return [header, ...lines, ...(result.more ? ['[There are more. Give paths, grep or a higher limit.]'] : [])].join(
        '\n',
      );
    }
    case 'commit': {
      const { id, date, message, files } = result.commit;
      const rest = result.cut ? `\n[Cut here. Give paths to see one of ${fileList(files, MAX_DIFF_FILES)}.]` : '';
      return `${id.slice(0, SHORT_ID)} ${date}\n${clip(message, MAX_MESSAGE_CHARACTERS)}\n\n${result.diff.trim()}${rest}`;
    }
  }
}
