import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/folders.ts';
import { java, javac } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { DIALECTS, programOf } from './programs.ts';
import { eventsOf, target, upTo } from './support.ts';

const SEEDS = upTo(Number(process.env.TLAFIT_TEST_SEEDS ?? 1));
const eachWay = (ways, compile) => ({
  build: ways.map((flags, index) => `${compile} ${flags} -o main${index}`).join(' && '),
  runs: ways.map((_, index) => `./main${index}`),
});

describe.each([
  { name: 'c', tool: 'cc', ...eachWay(['', '-DWITH_A', '-DWITH_B', '-DWITH_A -DWITH_B'], 'cc main.c') },
  { name: 'cpp', tool: 'c++', ...eachWay(['-DWITH_A'], 'c++ main.cc') },
  { name: 'go', tool: 'go', ...eachWay([''], 'go build') },
  { name: 'rust', tool: 'rustc', ...eachWay(['--cfg a'], 'rustc --edition 2021 -A warnings main.rs') },
  { name: 'java', tool: 'javac', build: `${javac} Main.java`, runs: [`${java} Main`] },
  { name: 'python', tool: 'python3', build: 'true', runs: ['python3 main.py'] },
  { name: 'javascript', tool: 'node', build: 'true', runs: ['node main.js'] },
])('a random program in $name, probed everywhere', ({ name, tool, build, runs }) => {
  needs(tool);
  const dialect = DIALECTS[name];

  it.each(SEEDS)(
    'prints the same, also with switches, and fires the probes of just what ran: seed %i',
    async (seed) => {
      const { files, probes } = programOf(dialect, seed);
      const plain = folderWith(files);
      execSync(build, { cwd: plain, stdio: 'pipe' });
      const printed = runs.map((run) => execSync(run, { cwd: plain, encoding: 'utf8' }));
      const ran = printed.map((text) => text.match(/(?<=^#)\d+/gm).map(Number));

      const program = target(folderWith(files));
      const yaml = {
        build,
        run: `case $TLAFIT_SEED in ${runs.map((run, index) => `${index + 1}) ${run};;`).join(' ')} esac > out$TLAFIT_SEED`,
        probes: probes.map(({ in: owner, at }) => {
          const fields = { count: dialect.count, ...(at === 'exit' && { result: '$result' }) };
          return { event: 'Here', file: dialect.file, in: owner, at, fields };
        }),
      };
      for (const switches of [false, true]) {
        const report = await program.trace(yaml, { seeds: upTo(runs.length), switches });
        expect([report.problems, report.warnings ?? [], report.faults]).toEqual([[], [], []]);
        if (switches) expect(report.changes.length).toBeGreaterThan(20);
        expect(report.runs.map((_, index) => readFileSync(join(program.copy, `out${index + 1}`), 'utf8'))).toEqual(
          printed,
        );

        for (const [index, run] of report.runs.entries()) {
          const fired = eventsOf(run).map(({ probe, count }) => ({ ...probes[probe.split('@')[1]], count }));
          const seen = (wanted) => fired.filter(wanted).map(({ step, count }) => [step, count]);
          const isStep = (number) => probes.some((probe) => probe.step === number && probe.isStep);
          expect(seen(({ side }) => side === 'before')).toEqual(ran[index].map((step, count) => [step, count]));
          expect(seen((probe) => probe.side === 'after' && probe.isStep)).toEqual(
            ran[index].flatMap((step, count) => (isStep(step) ? [[step, count + 1]] : [])),
          );
          const afterIfs = fired.filter((probe) => probe.side === 'after' && !probe.isStep);
          expect(afterIfs.filter(({ step, count }) => !ran[index].slice(0, count).includes(step))).toEqual([]);
          const calls = (at) => fired.filter((probe) => probe.at === at).map((probe) => probe.in);
          const names = probes.filter(({ at }) => at === 'entry').map((probe) => probe.in);
          expect([calls('entry'), calls('exit')]).toEqual(Array(2).fill([...names, ...names, ...names]));
        }
      }
    },
  );
});
