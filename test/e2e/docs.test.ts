import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { lexer, walkTokens } from 'marked';
import { describe, expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { shellWord } from '../../tools/base/text.ts';
import { cliArgs } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';

const pages = ['README.md', ...readdirSync(join(packageRoot, 'docs')).map((file) => `docs/${file}`)]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, tokens: lexer(readFileSync(join(packageRoot, page), 'utf8')) }));

/** A folder that stands for a checkout, so that the commands leave nothing in the real one. */
function checkout() {
  const folder = folderWith({
    'bin/tlafit': `#!/bin/sh\nexec ${[process.execPath, ...cliArgs].map(shellWord).join(' ')} "$@"\n`,
  });
  chmodSync(join(folder, 'bin/tlafit'), 0o755);
  for (const name of ['examples', 'test']) symlinkSync(join(packageRoot, name), join(folder, name));
  return folder;
}

describe.each(pages)('$page', ({ page, tokens }) => {
  // The README's own commands start these very tests, and the demo that package.test.ts runs.
  const scripts = tokens.filter(({ lang, text }) => lang === 'sh' && !text.startsWith('npm '));

  it.each(scripts.map(({ text }) => text))('runs %s', async (script) => {
    const cwd = checkout();
    const env = { PATH: join(cwd, 'bin') + delimiter + process.env.PATH };
    const { exitCode, stdout, stderr } = await execa('sh', ['-ec', script], { cwd, env, reject: false });
    expect(exitCode, stdout + stderr).toBe(0);
    expect(stdout).not.toBe('');
  });

  it('links only to files and headings that exist', () => {
    const broken = [];
    walkTokens(tokens, ({ href }) => {
      if (!href || href.startsWith('http')) return;
      const [path, anchor] = href.split('#');
      const file = join(packageRoot, path ? join(dirname(page), path) : page);
      const anchors = () =>
        lexer(readFileSync(file, 'utf8'))
          .filter(({ type }) => type === 'heading')
          .map(({ text }) =>
            text
              .toLowerCase()
              .replace(/[^\w -]/g, '')
              .replaceAll(' ', '-'),
          );
      if (!existsSync(file) || (anchor && !anchors().includes(anchor))) broken.push(href);
    });
    expect(broken).toEqual([]);
  });
});
