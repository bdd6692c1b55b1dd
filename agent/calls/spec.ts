import { availableParallelism, loadavg } from 'node:os';
import { basename } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { resolveInside } from '../../tools/base/files.ts';
import { listFiles } from '../../tools/base/folder.ts';
import { percent } from '../../tools/base/text.ts';
import { gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { specIn } from '../../tools/gate/spec-folder.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { check } from '../../tools/search/check.ts';
import type { CheckReport } from '../../tools/search/check-schema.ts';
import { hunt } from '../../tools/search/hunt/hunt.ts';
import { renderHunt } from '../../tools/search/hunt/render.ts';
import { renderCheck } from '../../tools/search/render.ts';
import { configBeside } from '../../tools/spec/sources.ts';
import { noteFailures, noteGrade } from '../past.ts';
import { entriesOf } from '../store/journal.ts';
import type { Workbench } from '../workbench.ts';
import { defineTool, measured } from './tool.ts';

type SpecJob = { spec: string; config?: string };

const BUSY = 0.5;
/** The share of a hunt's time in which TLC may finish the model, which would settle it. */
const SEARCH_SHARE = 0.25;

async function noteViolations(
  bench: Workbench,
  job: SpecJob,
  found: Pick<CheckReport, 'violated' | 'counterexample'>[],
) {
  const config = basename(job.config ?? configBeside(job.spec));
  const failed = found.flatMap(({ violated: name, counterexample }) => (name ? { name, config, counterexample } : []));
  await noteFailures(bench, job.spec, failed);
}

async function search(bench: Workbench, job: SpecJob, timeoutMs: number) {
  const report = await check({ ...job, timeoutMs }, bench.options);
  await noteViolations(bench, job, report.violatedKind === 'assertion' ? [] : [report]);
  return report;
}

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
    config: z.string().optional().describe('A labelled configuration, in place of Name.cfg'),
    seconds: z.number().positive().max(600).default(30),
  },
  async run({ config, seconds }, bench) {
    const job = {
      spec: await specIn(bench.store.paths.spec),
      config: config && resolveInside(bench.store.paths.spec, config),
    };
    const report = await search(bench, job, seconds * 1000);
    const scores = { syntax: report.verdict === 'syntax-error' ? 0 : 1 };
    return measured(
      bench,
      { scores, ...(!config && { checked: report.verdict === 'ok' }) },
      renderCheck(report) + busyNote(report),
    );
  },
});

export const gradeTool = defineTool({
  name: 'grade',
  description:
    'Judges each property on its own in every configuration, and mutates the actions, as the gate does. It looks at no trace. Tiers: Bronze does not parse, Silver fails or does not finish, Gold passes, and Diamond also catches a mutant.',
  input: {},
  async run(_, bench) {
    const spec = await specIn(bench.store.paths.spec);
    const { report } = await gradeForGate(spec, bench.options);
    await noteGrade(bench, spec, report);
    const { syntax, runtime, invariants } = report.scores;
    return measured(bench, { scores: { syntax, runtime, invariants } }, renderGrade(report));
  },
});

export const huntTool = defineTool({
  name: 'hunt',
  description:
    'Looks for a violation in the labelled configurations, for longer than the gate does: a short search, then a guided exploration under a new seed. It says which branches, premises and goals it never reached. What it finds stands at the gate.',
  input: {
    configs: z.array(z.string()).optional().describe('By default, every Name.<label>.cfg'),
    seconds: z.number().positive().max(1800).default(60).describe('For all of them together'),
  },
  async run({ configs, seconds }, bench) {
    const { store } = bench;
    const spec = await specIn(store.paths.spec);
    const files = configs ?? (await listFiles(store.paths.spec)).filter((file) => /\.[^.]+\.cfg$/.test(file));
    if (files.length === 0) throw new InputError('Write a Name.<label>.cfg with larger constants or faults first');
    const each = seconds / files.length;
    const seed = entriesOf(store.entries, 'result').length;
    const sections: string[] = [];
    for (const file of files) {
      const job = { spec, config: resolveInside(store.paths.spec, file) };
      const searched = await search(bench, job, each * SEARCH_SHARE * 1000);
      sections.push(`${file}, search: ${renderCheck(searched)}`);
      if (searched.verdict !== 'bounded') continue;
      const hunted = await hunt({ ...job, seconds: each * (1 - SEARCH_SHARE), seed }, bench.options);
      await noteViolations(
        bench,
        job,
        hunted.violations.filter(({ violatedKind }) => violatedKind !== 'assertion'),
      );
      sections.push(`${file}, exploration: ${renderHunt(hunted)}`);
    }
    return sections.join('\n\n');
  },
});
