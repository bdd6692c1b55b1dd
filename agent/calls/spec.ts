import { availableParallelism, loadavg } from 'node:os';
import { basename } from 'node:path';
import { z } from 'zod';
import { percent } from '../../tools/base/text.ts';
import { gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { configIn, specIn } from '../../tools/gate/spec-folder.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { violationsOf } from '../../tools/hunt/outings.ts';
import { check } from '../../tools/search/check.ts';
import type { CheckReport } from '../../tools/search/check-schema.ts';
import { renderCheck } from '../../tools/search/render.ts';
import { configBeside } from '../../tools/spec/sources.ts';
import { noteGrade, noteViolations } from '../past.ts';
import { defineTool, measured } from './tool.ts';

const BUSY = 0.5;

/** Without this, a model shrinks a model that was never too large. */
function busyNote({ limit }: CheckReport): string {
  const share = availableParallelism() / (loadavg()[0] ?? 0);
  return limit === 'time' && share < BUSY
    ? `\n\nThe machine is busy: TLC got about ${percent(share)} of its usual speed.`
    : '';
}

export const checkTool = defineTool({
  name: 'check',
  description:
    'Parses the spec and model-checks it with TLC. Gives errors with their fix, states per action, or the first counterexample.',
  input: {
    config: z.string().optional().describe('In place of Name.cfg: `three` or `Name.three.cfg`'),
    seconds: z.number().positive().max(600).default(30),
    all: z.boolean().default(false).describe('Show every error, and a long counterexample whole'),
  },
  async run({ config: named, seconds, all }, bench) {
    const spec = await specIn(bench.store.paths.spec);
    const config = named ? await configIn(bench.store.paths.spec, spec, named) : undefined;
    const report = await check({ spec, config, timeoutMs: seconds * 1000 }, bench.options);
    const used = config ?? configBeside(spec);
    await noteViolations(bench, spec, violationsOf([{ config: basename(used), searched: report }]));
    const scores = { syntax: report.verdict === 'syntax-error' ? 0 : 1 };
    return measured(
      bench,
      { scores, ...(used === configBeside(spec) && { checked: report.verdict === 'ok' }) },
      renderCheck(report, { all }) + busyNote(report),
    );
  },
});

export const gradeTool = defineTool({
  name: 'grade',
  description:
    'Judges each property on its own in every configuration, and mutates the actions, as the gate does. It looks at no trace, and lists the guards that no property needs. Tiers: Bronze does not parse, Silver fails or does not finish, Gold passes, and Diamond also catches a mutant.',
  input: {
    all: z.boolean().default(false).describe('List every guard, mutant and error, and show counterexamples whole'),
  },
  async run({ all }, bench) {
    const spec = await specIn(bench.store.paths.spec);
    const { report } = await gradeForGate(spec, bench.options);
    await noteGrade(bench, spec, report);
    const { syntax, runtime, invariants } = report.scores;
    return measured(bench, { scores: { syntax, runtime, invariants } }, renderGrade(report, { all }));
  },
});
