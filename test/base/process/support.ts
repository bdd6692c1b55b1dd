import { createServer } from 'node:http';
import { afterEach, beforeEach, onTestFinished, vi } from 'vitest';
import { runProcess } from '../../../tools/base/process/run.ts';
import { sandboxProblem } from '../../../tools/base/process/sandbox.ts';
import { folderWith } from '../../support/folders.ts';

afterEach(() => vi.unstubAllEnvs());

export const shellSpec = (script, spec = {}) => ({
  command: 'sh',
  args: ['-c', script],
  cwd: spec.cwd ?? folderWith(),
  timeoutMs: 240_000,
  ...spec,
});

export const shell = (script, spec = {}, options = {}) => runProcess(shellSpec(script, spec), options);

/** Runs a script that may write to `cwd` alone. */
export const confinedShell = (script, { cwd = folderWith(), ...confine } = {}, options = {}) =>
  shell(script, { cwd, confine: { writable: [cwd], ...confine } }, options);

/** Skips the enclosing tests, with the reason, where there is no sandbox. In CI they fail instead. */
export function needsSandbox() {
  beforeEach(({ skip }) => {
    const problem = sandboxProblem();
    if (problem && process.env.CI) throw new Error(problem);
    if (problem) skip(problem);
  });
}

/** Serves HTTP on loopback until the test ends, and returns the address as host:port. */
export async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `127.0.0.1:${server.address().port}`;
}
