import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../../tools/base/paths.ts';
import { copySource } from '../../../tools/code/repo/copy.ts';
import { confinedShell } from '../../base/process/support.ts';
import { fixture, folderWith } from '../../support/folders.ts';
import { QUICK_JVM } from '../../support/jdk.ts';
import { needs } from '../../support/needs.ts';

const example = (...path) => join(packageRoot, 'examples', ...path);

async function inCopyOf(name, script, readable = []) {
  const cwd = folderWith();
  await copySource({ source: example(name, 'repo'), dest: cwd });
  const result = await confinedShell(`export JAVA_TOOL_OPTIONS='${QUICK_JVM}'; ${script}`, {
    cwd,
    readable,
    buildCaches: true,
  });
  return { ...result, output: result.output.replace(/^Picked up .*\n/gm, '') };
}

test('election builds and passes its own tests', async () => {
  expect(await inCopyOf('election', 'sh build.sh && sh test.sh')).toMatchObject({ exitCode: 0, output: 'ok\n' });
});

describe('lease', () => {
  needs('go');
  test('builds and passes its own tests', async () => {
    expect(await inCopyOf('lease', 'go test ./...')).toMatchObject({
      exitCode: 0,
      output: expect.stringMatching(/^ok/),
    });
  });
});

describe('planted-bug', () => {
  const [race, mend] = [fixture('repo/Race.java'), example('planted-bug/mend.patch')];

  test('passes its own tests, and yet can promote a replica that is not in sync, until its patch mends it', async () => {
    const before = `sh build.sh && javac -cp out -d out "${race}" && sh test.sh && java -cp out Race`;
    const after = `git apply "${mend}" && sh test.sh && java -cp out Race`;
    const { output } = await inCopyOf('planted-bug', `${before} && ${after}`, [race, mend]);
    expect(output).toBe('ok\nprimary a, in sync [b]\nok\nprimary none, in sync [b]\n');
  });
});
