import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { filesLike, reachedFrom, textOf } from './test/support/imports.ts';

/** What takes seconds for each use: the command line, a toolchain besides Java, tracing a target, and grading. */
const SLOW = /^test\/(e2e\/|release\/|support\/(cli|needs)\.ts)|^tools\/(probe\/trace|grade\/grade)\.ts/;
/** What would outlive a file's tests, or would be set up for the first file only. */
const CHANGES_THE_PROCESS = /\bvi\.(stub|mock|useFake)|process\.env(\.\w+|\[\w+\]) =|^(before|after)(All|Each)\(/m;
/** These files are short but slow. Left to the end, as their size would have it, they keep one core busy and the rest idle. */
const SLOWEST = /\/(demos|package|docs|stored)\.test\.ts$/;

const withImports = (file) => [file, ...reachedFrom(file)];
const isQuick = (file) => !withImports(file).some((used) => SLOW.test(used));
const needsOwnProcess = (file) =>
  withImports(file).some((used) => used.startsWith('test/') && CHANGES_THE_PROCESS.test(textOf(used)));

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig(({ mode }) => {
  const files = filesLike('test/**/*.test.ts').filter((file) => mode !== 'quick' || isQuick(file));
  const project = (name, isolate) => ({
    test: {
      name,
      isolate,
      include: files.filter((file) => needsOwnProcess(file) === isolate),
      // Tests start real JVMs and compilers, so the limits only catch a hang.
      testTimeout: 900_000,
      hookTimeout: 900_000,
    },
  });
  return {
    test: {
      globalSetup: 'test/support/setup.ts',
      maxWorkers: '100%',
      sequence: { sequencer: SlowestFirst },
      // Files that share a process share its loaded modules, its warm JVMs and its parsed specs.
      projects: [project('shared', false), project('apart', true)],
    },
  };
});
