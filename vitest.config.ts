import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** These files are short but slow. Left to the end, as their size would have it, they keep one core busy and the rest idle. */
const SLOWEST = /\/(demos|package|docs|mcp|overnight)\.test\.ts$/;

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Tests start real JVMs and compilers, so the limits only catch a hang.
    testTimeout: 900_000,
    hookTimeout: 900_000,
    maxWorkers: '100%',
    sequence: { sequencer: SlowestFirst },
  },
});
