import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { shellWord } from '../../tools/base/text.ts';
import { cliArgs, tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { call, deskFiles, deskRepo, scripted, writes } from '../support/scripted.ts';

const { ANTHROPIC_API_KEY: _, OPENAI_API_KEY: __, ...keyless } = process.env;
const idle = () => scripted([[call('survey')], [call('run', { command: 'env' })], [call('search', { pattern: 'x' })]]);
const newOut = () => join(folderWith(), 'run');

it('every command has an example in its help', async () => {
  const folder = join(packageRoot, 'cli/commands');
  for (const file of readdirSync(folder)) {
    const { default: command } = await import(join(folder, file));
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, command.name()).toMatch(/Example[^\n]*\n.*tlafit/);
  }
});

describe('bad input gets one message, its exit code and no folder', () => {
  it.each([
    ['a missing folder', ['/no/such/repo', '--model', 'manual'], {}, 2, /\/no\/such\/repo/],
    ['a ref like an option', [deskRepo, '--ref=--upload-pack=x', '--model', 'manual'], {}, 2, /upload-pack/],
    ['an unknown model', [deskRepo, '--model', 'antropic/x'], {}, 2, /Did you mean anthropic/],
    ['a bad budget', [deskRepo, '--max-turns', 'many'], {}, 2, /whole number/],
    ['no key', [deskRepo], {}, 3, /ANTHROPIC_API_KEY/],
    ['no Java', [deskRepo, '--model', 'manual'], { PATH: '/no/such/bin', JAVA_HOME: '' }, 3, /Java|JDK/],
  ])('%s', async (_name, args, env, exitCode, message) => {
    const out = newOut();
    const result = await tlafit(['run', ...args, '--out', out], { env: { ...keyless, ...env }, extendEnv: false });
    expect(result).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
    expect(result.stderr).not.toMatch(/\n\s+at /);
    expect(existsSync(out)).toBe(false);
  });
});

it('an incomplete run exits with 4, prints only JSON, and lets no key reach a child or a file', async () => {
  const [out, key] = [newOut(), 'sk-test-0123456789abcdef'];
  const { exitCode, stdout } = await tlafit(
    ['run', deskRepo, '--model', idle(), '--focus', 'keys', '--out', out, '--json'],
    {
      env: { ANTHROPIC_API_KEY: key },
    },
  );
  expect(exitCode).toBe(4);
  expect(JSON.parse(stdout)).toMatchObject({ version: 1, outcome: 'incomplete', usage: { turns: 3 } });
  const transcript = readFileSync(join(out, 'transcript.jsonl'), 'utf8');
  expect(transcript).toContain('PATH=');
  expect(transcript + readFileSync(join(out, 'log.jsonl'), 'utf8')).not.toMatch(/ANTHROPIC_API_KEY|sk-test/);

  const elsewhere = join(folderWith(), 'pages');
  expect((await tlafit(['report', out, '--out', elsewhere])).exitCode).toBe(0);
  expect(readFileSync(join(elsewhere, 'report.md'), 'utf8')).toContain('**Incomplete.**');
});

describe('tlafit.yaml', () => {
  const runIn = (defaults, ...flags) =>
    tlafit(['run', deskRepo, '--out', newOut(), '--json', ...flags], { cwd: folderWith({ 'tlafit.yaml': defaults }) });

  it('gives defaults, which a flag overrides', async () => {
    const { stdout } = await runIn(
      `\uFEFFmodel: ${idle()}\r\nmax-turns: 1\r\nrun:\r\n  focus: a\r\n  exclude: [b, c]\r\n`,
      '--focus',
      'keys',
    );
    expect(JSON.parse(stdout).task).toMatchObject({ focus: 'keys', exclude: ['b', 'c'], budget: { turns: 1 } });
  });

  it('takes yes for true, and a blank key for none', async () => {
    expect(JSON.parse((await runIn(`model: ${idle()}\ndry-run: yes\nfocus:\nverify:`)).stdout)).toHaveProperty(
      'maxDollars',
    );
  });

  it.each([
    ['hunt: perhaps', 'hunt: expected true or false'],
    ['max-turn: 3', 'Did you mean max-turns?'],
    ['max-turns: many', 'tlafit.yaml: max-turns'],
    ['no-sandbox: true', 'must be given on the command line'],
    ['base-url: http://localhost.example/v1', 'must be given on the command line'],
  ])('refuses %s', async (defaults, message) => {
    expect(await runIn(defaults, '--dry-run')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});

describe('on a terminal', () => {
  needs('script');

  it('shows conformance per action in place, without colour under NO_COLOR, and then the next command', async ({
    skip,
  }) => {
    if (process.platform !== 'linux') skip("needs util-linux's script");
    const model = scripted([[...writes(deskFiles()), call('conform')], [call('survey')], [call('survey')]]);
    const command = [
      process.execPath,
      ...cliArgs,
      'run',
      deskRepo,
      '--model',
      model,
      '--max-turns',
      '2',
      '--out',
      newOut(),
    ];
    const env = { NO_COLOR: '1', TERM: 'xterm' };
    const { stdout } = await execa(
      'script',
      ['-qc', `stty cols 120 rows 40; ${command.map(shellWord).join(' ')}`, '/dev/null'],
      { env, reject: false },
    );
    expect(stdout).toMatch(/GiveBack +\d+\/\d+ +█{20}/);
    expect(stdout).toMatch(/turn 2 of 2 .* cost unknown .* left/);
    expect(stdout).not.toContain('[32m');
    expect(stdout).toMatch(/Next: +tlafit resume \S+ --max-turns 4/);
  });
});

it('schemas/ is what the zod schemas give', async () => {
  const folder = folderWith();
  await execa(process.execPath, ['--import', 'tsx', 'scripts/schemas.ts', folder], { cwd: packageRoot });
  expect(readdirSync(folder)).toEqual(readdirSync(join(packageRoot, 'schemas')));
  for (const file of readdirSync(folder)) {
    expect(readFileSync(join(packageRoot, 'schemas', file), 'utf8'), 'run: npm run schemas').toBe(
      readFileSync(join(folder, file), 'utf8'),
    );
  }
});

it('--dry-run names a language that cannot be probed, and points to --traces', async () => {
  const dry = (files) => tlafit(['run', folderWith(files), '--model', 'manual', '--dry-run']);
  const advice = /cannot probe Kotlin \(2 files\).*--traces/;
  const kotlin = { 'Node.kt': '', 'Log.kt': '' };
  expect(await dry(kotlin)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(advice) });
  expect((await dry({ ...kotlin, 'tool.py': 'x = 1' })).stdout).toMatch(advice);
});
