import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { EnvironmentError } from '../../../tools/base/errors.ts';
import { collectOutput } from '../../../tools/base/process/output.ts';
import { runProcess, startProcess } from '../../../tools/base/process/run.ts';
import { folderWith } from '../../support/folders.ts';
import { needs } from '../../support/needs.ts';
import { shell, shellSpec } from './support.ts';

describe('a process that ends by itself', () => {
  test('gives its exit code and both streams', async () => {
    const result = await shell('echo out; echo err >&2; exit 3');
    expect(result).toMatchObject({ status: 'exited', exitCode: 3 });
    expect(result.output.split('\n').sort()).toEqual(['', 'err', 'out']);
  });

  test('gives whole lines, however they were written', async () => {
    const lines = [];
    await shell(String.raw`printf 'caf\303'; sleep 0.1; printf '\251\r\n\nlast'`, {
      onLine: (line) => lines.push(line),
    });
    expect(lines).toEqual(['café', '', 'last']);
  });

  test('gets its arguments as they are', async () => {
    const args = ['%s|', '$HOME', 'a b', '"; exit 1', ''];
    const { output } = await runProcess({
      command: 'printf',
      args,
      cwd: folderWith(),
      timeoutMs: Number.POSITIVE_INFINITY,
    });
    expect(output).toBe('$HOME|a b|"; exit 1||\n');
  });

  test('reads its standard input', async () => {
    const running = startProcess(shellSpec('cat'));
    running.stdin.end('hello\n');
    expect((await running.done).output).toBe('hello\n');
  });

  test('may leave its standard input unread', async () => {
    const running = startProcess(shellSpec('exit 0'));
    running.stdin.end('x'.repeat(5_000_000));
    expect((await running.done).exitCode).toBe(0);
  });

  test('is not taken for a success when a signal ends it', async () => {
    expect(await shell('kill -KILL $$')).toMatchObject({ status: 'exited', exitCode: 137 });
  });
});

describe('caps', () => {
  test('time', async () => {
    expect(await shell('sleep 600', { timeoutMs: 50 })).toMatchObject({ status: 'timeout', exitCode: null });
  });

  test.each([
    ['endless lines', 'yes'],
    ['one endless line', String.raw`yes | tr -d '\n'`],
    ['a burst before a clean exit', 'yes | head -c 10001'],
  ])('output: %s', async (_, script) => {
    const result = await shell(script, { maxOutputBytes: 10_000 });
    expect(result).toMatchObject({ status: 'flooded', exceeded: 'output' });
    expect(result.output.length).toBeGreaterThanOrEqual(10_000);
    expect(result.output.length).toBeLessThanOrEqual(10_001);
  });

  test('output that just fits is no flood', async () => {
    expect((await shell('yes | head -c 10000', { maxOutputBytes: 10_000 })).status).toBe('exited');
  });

  test('output that is not kept is capped line by line', async () => {
    let lines = 0;
    const spec = { keepOutput: false, maxOutputBytes: 100, onLine: () => lines++ };
    expect(await shell('yes | head -n 5000', spec)).toMatchObject({ status: 'exited', output: '' });
    expect((await shell(String.raw`yes | tr -d '\n'`, spec)).status).toBe('flooded');
    expect(lines).toBe(5000);
  });

  describe.runIf(process.platform === 'linux')('memory', () => {
    needs('node');
    test('counts descendants together', async () => {
      const hog = `node -e 'const held = Buffer.alloc(80e6, 1); setTimeout(() => held, 6e5)'`;
      const result = await shell(`${hog} & ${hog} & wait`, { maxMemoryBytes: 150 * 2 ** 20 });
      expect(result).toMatchObject({ status: 'flooded', exceeded: 'memory' });
      expect(result.output).toContain('150 MiB of memory');
    });
  });
});

describe('failures', () => {
  test.each([undefined, { writable: [] }])('a missing program is named (confine: %j)', async (confine) => {
    const done = runProcess({ command: 'no-such-tool', args: [], cwd: folderWith(), timeoutMs: 1000, confine });
    await expect(done).rejects.toEqual(new EnvironmentError('no-such-tool is not installed, or not on the PATH'));
  });

  test('a missing folder is not blamed on the program', async () => {
    await expect(shell('true', { cwd: `${folderWith()}/gone` })).rejects.toThrow(/gone, which does not exist/);
  });

  test('a signal that was aborted before starts nothing', async () => {
    const signal = AbortSignal.abort(new Error('too late'));
    await expect(shell('sleep 600', {}, { signal })).rejects.toThrow('too late');
  });

  test('a process can be stopped as soon as it is started', async () => {
    const running = startProcess(shellSpec('sleep 600'));
    running.stop();
    expect((await running.done).status).toBe('stopped');
  });

  test('an error in onLine ends the process and reaches the caller', async () => {
    const onLine = () => {
      throw new Error('bad line');
    };
    await expect(shell('echo a; sleep 600', { onLine })).rejects.toThrow('bad line');
  });
});

test('an unfinished last line is kept as soon as its stream ends, and only once', async () => {
  const stream = new PassThrough({ autoDestroy: false });
  const kept = collectOutput([stream], { maxBytes: 100, keep: true, onLine() {}, onFlood() {} });
  await once(stream.end('last'), 'end');
  expect(kept()).toBe('last\n');
  await once(stream.destroy(), 'close');
  expect(kept()).toBe('last\n');
});
