import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa, execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../../tools/base/paths.ts';
import { runProcess } from '../../../tools/base/process/run.ts';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import { needsSandbox, shellSpec } from './support.ts';

/** A child, and a daemon that has left its session and its environment behind. Both hold a pipe open while they live. */
function family(ending) {
  const cwd = folderWith();
  execaSync('mkfifo', [join(cwd, 'alive')]);
  const script = `exec 5>alive
    sleep 600 &
    (setsid env -i /bin/sh -c 'echo born >&5; : >born; exec sleep 600' >/dev/null 2>&1 &)
    until [ -e born ]; do sleep 0.02; done
    echo ready; ${ending}`;
  return {
    spec: shellSpec(script, { cwd, confine: { writable: [cwd] } }),
    allEnded: text(createReadStream(join(cwd, 'alive'))),
  };
}

/** A program that starts a process through tlafit, and runs `onReady` when that has printed a line. */
function owner(spec, sandbox, onReady) {
  const program = `import { startProcess } from './dist/tools/base/process/run.js';
    const running = startProcess({ ...${JSON.stringify(spec)}, timeoutMs: Infinity, onLine: () => ${onReady} }, { sandbox: ${sandbox} });`;
  return execa(process.execPath, ['--input-type=module', '-e', program], {
    cwd: packageRoot,
    reject: false,
  });
}

describe.each([true, false])('no descendant is left (sandbox: %s)', (sandbox) => {
  needs('setsid');
  if (sandbox) needsSandbox();

  test('after an exit', async () => {
    const { spec, allEnded } = family('exit 0');
    expect(await runProcess(spec, { sandbox })).toMatchObject({ status: 'exited', exitCode: 0 });
    expect(await allEnded).toBe('born\n');
  });

  test('after a timeout', async () => {
    const { spec, allEnded } = family('trap "" TERM; wait');
    expect((await runProcess({ ...spec, timeoutMs: 500 }, { sandbox })).status).toBe('timeout');
    expect(['born\n', '']).toContain(await allEnded);
  });

  test('after an abort', async () => {
    const { spec, allEnded } = family('wait');
    const controller = new AbortController();
    const onLine = () => controller.abort(new Error('enough'));
    await expect(runProcess({ ...spec, onLine }, { sandbox, signal: controller.signal })).rejects.toThrow('enough');
    expect(await allEnded).toBe('born\n');
  });

  test('after tlafit is killed', async () => {
    const { spec, allEnded } = family('wait');
    expect((await owner(spec, sandbox, 'process.kill(process.pid, "SIGKILL")')).signal).toBe('SIGKILL');
    expect(await allEnded).toBe('born\n');
  });

  test('after tlafit exits with the process unreferenced', async () => {
    const { spec, allEnded } = family('wait');
    expect((await owner(spec, sandbox, 'running.unref()')).exitCode).toBe(0);
    expect(await allEnded).toBe('born\n');
  });
});
