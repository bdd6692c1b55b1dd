import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { lexer } from 'marked';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { cacheFolder, packageRoot } from '../../tools/base/paths.ts';
import { paste } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { deskFiles, deskRepo, replaced } from '../support/scripted.ts';
import { project } from '../update/support.ts';

const text = readFileSync(join(packageRoot, 'action.yml'), 'utf8');

describe('actionlint', () => {
  needs('actionlint');

  /** It reads only workflows, so the action's steps are put into one, beside the manual's workflow that uses it. */
  async function problemsIn(actionText) {
    const { inputs, runs } = parse(actionText);
    const typed = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
    const jobs = { steps: { 'runs-on': 'ubuntu-latest', steps: runs.steps } };
    const manual = lexer(readFileSync(join(packageRoot, 'docs/verify.md'), 'utf8'));
    const cwd = folderWith({
      '.git/HEAD': '',
      'action.yml': actionText,
      '.github/workflows/steps.yml': stringify({ on: { workflow_call: { inputs: typed } }, jobs }),
      '.github/workflows/manual.yml': manual
        .find(({ text }) => text?.startsWith('on:'))
        .text.replace(/\S+\/tlafit@\S+/, './'),
    });
    return (await execa('actionlint', [], { cwd, reject: false, all: true })).all;
  }

  it('accepts the action and the workflow of the manual', async () => expect(await problemsIn(text)).toBe(''));

  it('would object to an input that does not exist', async () => {
    expect(await problemsIn(replaced(text, ['inputs.flags', 'inputs.flag']))).toContain('"flag" is not defined');
  });
});

it('the steps fail a pull request that breaks a property, and leave the summary and the SARIF', async () => {
  const team = project(deskRepo, deskFiles());
  team.edit('src/desk/Desk.java', ['holder != 0', 'holder == guest']);
  team.commit();
  const temp = folderWith({ output: '', summary: '' });
  const inputs = { spec: 'spec', repo: '.', base: 'HEAD~1', flags: '--runs 1 --seed 1' };
  const runner = {
    GITHUB_ACTION_PATH: packageRoot,
    GITHUB_OUTPUT: join(temp, 'output'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    RUNNER_TEMP: temp,
    TLAFIT_CACHE: cacheFolder(),
  };
  const exitCodes = [];
  for (const { run, env = {} } of parse(text).runs.steps.filter(({ run }) => run)) {
    const given = Object.entries(env).map(([name, value]) => [name, inputs[/inputs\.(\w+)/.exec(value)[1]]]);
    const options = { cwd: team.repo, env: { ...runner, ...Object.fromEntries(given) }, reject: false };
    exitCodes.push((await execa('bash', ['-eo', 'pipefail', '-c', run], options)).exitCode);
  }
  expect(exitCodes).toEqual([0, 1]);
  const summary = readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8');
  expect(summary).toContain('The code now breaks NoTheft');
  const sarif = /^sarif=(.*)/m.exec(readFileSync(runner.GITHUB_OUTPUT, 'utf8'))[1];
  const lines = JSON.parse(readFileSync(sarif, 'utf8')).runs[0].results.map(({ ruleId, locations }) => [
    ruleId,
    locations[0].physicalLocation.region.startLine,
  ]);
  expect(lines).toContainEqual(['bug', 9]);

  const [again] = lexer(summary).filter(({ lang }) => lang === 'sh');
  expect(await paste(again.text, { cwd: team.repo })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('The code now breaks NoTheft'),
  });
});
