import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, write } from '../support/folders.ts';
import { commit, git } from '../support/git.ts';
import { replaced } from '../support/scripted.ts';

/** A team's repository, with the spec folder committed beside the code. */
export function project(code, specFiles) {
  const repo = folderWith();
  if (typeof code === 'string') cpSync(code, repo, { recursive: true });
  else write(repo, code);
  const spec = join(repo, 'spec');
  write(spec, specFiles);
  git(repo, 'init', '-q');
  commit(repo, 'Start');
  const text = (file) => readFileSync(join(repo, file), 'utf8');
  return {
    repo,
    spec,
    text,
    commit: () => commit(repo, 'Change'),
    write: (file, content) => write(repo, { [file]: content }),
    edit: (file, ...pairs) => write(repo, { [file]: replaced(text(file), ...pairs) }),
    move(from, to) {
      write(repo, { [to]: text(from) });
      rmSync(join(repo, from));
    },
  };
}
