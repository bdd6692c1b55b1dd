import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { verify } from '../../tools/gate/verify.ts';
import { tlafit } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';

async function json(...args) {
  const { exitCode, stdout } = await tlafit([...args, '--out', join(folderWith(), 'out'), '--json']);
  return { exitCode, ...JSON.parse(stdout) };
}

describe('planted-bug', () => {
  const example = join(packageRoot, 'examples/planted-bug');

  it('ends in a confirmed violation', async () => {
    expect(await json('demo', 'planted-bug')).toMatchObject({
      exitCode: 1,
      outcome: 'violation',
      findings: [
        {
          invariant: 'PrimaryInSync',
          confirmed: true,
          brokenBy: { values: { primary: '"a"' } },
          steps: [{ actor: 'thread 1' }, { actor: 'thread 2', changes: ['inSync loses "a"'] }, { actor: 'thread 1' }],
        },
      ],
    });
  });

  it('validates once it is mended', async () => {
    const repo = folderWith();
    cpSync(join(example, 'repo'), repo, { recursive: true });
    await execa('git', ['apply', join(example, 'mend.patch')], { cwd: repo });
    expect((await verify({ specFolder: join(example, 'mended-spec'), repo, seed: 1 })).verdict).toBe('validated');
  });
});

describe('the demos that hold Go', () => {
  needs('go');

  it('lease ends validated', async () => {
    expect(await json('demo', 'lease')).toMatchObject({ exitCode: 0, outcome: 'validated', tier: 'diamond' });
  });

  // It takes minutes, and compare.test.ts covers all of it but the recordings.
  it.runIf(process.env.TLAFIT_TEST_RECORDINGS)('compare --demo passes the agent on both examples', async () => {
    const { exitCode, methods } = await json('compare', '--demo', '--methods', 'agent');
    expect(exitCode).toBe(0);
    expect(methods.agent.runs.map(({ task, passed }) => [task, passed])).toEqual([
      ['election', true],
      ['lease', true],
    ]);
  });
});
