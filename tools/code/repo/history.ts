import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { type Git, gitOf, ifRefused } from '../../base/git.ts';
import type { ToolOptions } from '../../base/options.ts';
import { clip, listed, plural } from '../../base/text.ts';
import { DEFAULT_COMMITS, type HistoryQuery } from './query-schema.ts';
import { type PathTest, pathMatcher, wantedBy } from './source-paths.ts';
import type { TargetSource } from './source-schema.ts';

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
const SHOW = ['show', '--format=', '--no-renames', '--no-color', '--no-ext-diff', '--no-textconv', '--no-mailmap'];
const FORMAT = '--format=%x00%x00%H %as %B';

/** The part of a repository that a source may see. */
interface VisibleHistory {
  git: Git;
  prefix: string;
  head: string;
  shows: PathTest;
}

/** Past fixes, newest first, or one commit's diff. Excluded paths and commits after the source's own do not exist here. */
export async function history(source: TargetSource, query: HistoryQuery, options: ToolOptions = {}): Promise<string> {
  const { repository, commit: head } = source;
  if (!repository || !head || !existsSync(repository.gitFolder)) return 'This source has no history.';
  const [excluded, wanted] = [pathMatcher(source.exclude), wantedBy(query.paths?.map(posix.normalize) ?? [])];
  const shows = (path: string) => wanted(path) && !excluded(path);
  const past = { git: gitOf(repository.gitFolder, options), prefix: repository.prefix, head, shows };
  return query.commit === undefined ? listCommits(past, query) : showCommit(past, query.commit);
}

async function log({ git, prefix, shows }: VisibleHistory, args: string[]) {
  const entries = (await git.run([...LOG, FORMAT, ...args, '--'])).split(/\0\0+/).filter(Boolean);
  return entries.map((entry) => {
    const [header = '', ...names] = entry.replace('\0\n', '\0').split('\0').filter(Boolean);
    const [id = '', date, ...words] = header.split(' ');
    const files = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
    return { title: `${id.slice(0, SHORT_ID)} ${date}`, message: words.join(' ').trim(), files: files.filter(shows) };
  });
}

async function listCommits(
  past: VisibleHistory,
  { grep = FIX_WORDS, limit = DEFAULT_COMMITS }: HistoryQuery,
): Promise<string> {
  const filter = ['--no-merges', '--extended-regexp', '--regexp-ignore-case', `--grep=${grep.replace(/^\(\?i\)/, '')}`];
  const refuse = ifRefused((why) => Promise.reject(new InputError(`the history cannot be searched: ${why}`)));
  const lines: string[] = [];
  for (let skip = 0; lines.length <= limit; skip += COMMITS_PER_PAGE) {
    const page = await log(past, [...filter, `--skip=${skip}`, `--max-count=${COMMITS_PER_PAGE}`, past.head]).catch(
      refuse,
    );
    for (const { title, message, files } of page) {
      if (files.length > 0)
        lines.push(`${title} ${clip(message.split('\n')[0] ?? '', 160)} (${listed(files, FILES_SHOWN)})`);
    }
    if (page.length < COMMITS_PER_PAGE) break;
  }
  if (lines.length === 0) return 'No commit matches. With grep "." every commit is listed.';
  const shown = lines.slice(0, limit);
  const more = lines.length > limit ? '\n[There are more. Give paths, grep or a higher limit.]' : '';
  return `${plural(shown.length, 'commit')}, newest first. Give one's id as commit to see its diff.\n${shown.join('\n')}${more}`;
}

async function showCommit(past: VisibleHistory, name: string): Promise<string> {
  const { git, prefix, head } = past;
  // A name such as a branch's could tell what came later, and so could an error that tells later from unknown.
  const id = (/^[0-9a-f]{4,64}$/i.test(name) && (await git.commitOf(name))) || '';
  const isPast = id && (await git.ask(['merge-base', '--is-ancestor', id, head])) !== undefined;
  const one = ['--max-count=1', '--diff-merges=first-parent', id];
  const [commit] = isPast ? await log(past, one) : [];
  if (!commit?.files.length) {
    throw new InputError(`the history of these files has no commit ${name}. Give an id from the list of commits`);
  }
  const relative = prefix ? [`--relative=${prefix}`] : [];
  const files = commit.files.slice(0, MAX_DIFF_FILES).map((file) => prefix + file);
  const diff =
    (await git.ask([...SHOW, '--no-show-signature', ...relative, ...one, '--', ...files])) ??
    'The repository lacks the content of these files at this commit.';
  const isCut = diff.length > MAX_DIFF_CHARACTERS || files.length < commit.files.length;
  const rest = isCut ? `\n[Cut here. Give paths to see one of ${listed(commit.files, MAX_DIFF_FILES)}.]` : '';
  return `${commit.title}\n${clip(commit.message, MAX_MESSAGE_CHARACTERS)}\n\n${diff.slice(0, MAX_DIFF_CHARACTERS).trim()}${rest}`;
}
