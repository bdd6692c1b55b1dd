import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { sumOf } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { readJson, readText, writeJson } from '../../tools/base/files.ts';
import { listFiles } from '../../tools/base/folder.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { copySource } from '../../tools/code/repo/copy.ts';
import { sourceSchema } from '../../tools/code/repo/source-schema.ts';
import { confinedTo, requireSandboxFor } from '../../tools/code/repo/trust.ts';
import { namedBy } from '../../tools/code/survey/focus.ts';
import { survey } from '../../tools/code/survey/survey.ts';
import { MOST_SEED, pathsOf } from '../../tools/gate/evidence/fresh-traces.ts';
import { loadProbes, PROBES_FILE } from '../../tools/probe/probes-schema.ts';
import { renderTrace } from '../../tools/probe/render.ts';
import { rigOf } from '../../tools/probe/trace.ts';
import { readTraces } from '../../tools/trace/read.ts';
import { dealLogs, firstLinesOf } from '../logs.ts';
import { listing, listingsOf } from '../prompts.ts';
import { layoutOf } from '../store/store.ts';
import { describeTask } from '../task/describe.ts';
import type { ComparedTask } from '../task/file-schema.ts';
import { changedTraceSchema, traceChanges } from './changed-code.ts';

const SCORING_TRACES = 5;
const SURVEYED_FILES = 3;
const SAMPLE_LINES = 40;
const SAMPLE_LINE_LENGTH = 1500;
/** No run's own seeds reach as high as those for scoring. */
const SEEDS = { samples: [1], scoring: Array.from({ length: SCORING_TRACES }, (_, index) => 2 * MOST_SEED + index) };

const groundSchema = z.object({
  source: sourceSchema.optional(),
  files: z.array(z.string()),
  scoringEvents: z.number(),
  changed: z.array(changedTraceSchema).default([]),
});

/** A task made ready: one copy of the code, one statement and one set of scoring traces for every method. */
export interface Contest extends z.output<typeof groundSchema> {
  task: ComparedTask;
  folder: string;
  /** The task, the source in scope, the probes and some lines of a trace. */
  statement: string;
  /** Traces that a method may see. */
  samples: string[];
  /** Traces that no method sees. */
  scoring: string[];
  /** These hide the scoring traces from the methods' processes. */
  options: ToolOptions;
}

/** Beside the task's folder, which is laid anew if that was cut short. */
export const probingFolderOf = (folder: string) => `${folder}.probing`;

async function traceProbes(task: string, specFolder: string, folder: string, options: ToolOptions) {
  const places = { specFolder, original: join(folder, 'original'), copy: join(folder, 'source') };
  const rig = await rigOf({ ...places, switches: true }, options);
  async function drive(name: keyof typeof SEEDS) {
    const report = await rig.drive({ outFolder: join(folder, name), seeds: SEEDS[name] });
    if (pathsOf(report).length > 0) return report;
    throw new InputError(`The probes of ${task} give no trace.\n${renderTrace(report)}`);
  }
  await drive('samples');
  return traceChanges(rig, await drive('scoring'), folder, join(folder, 'changed'));
}

async function makeTraces({ name, probes, traces }: ComparedTask, folder: string, options: ToolOptions) {
  if (probes) return traceProbes(name, probes, folder, options);
  if (traces.length === 0) return [];
  const logs = await readTraces(traces);
  if (logs.length < 2) throw new InputError(`${name} needs two traces or more: some to show, and some to score on`);
  await dealLogs(logs, join(folder, 'samples'), join(folder, 'scoring'));
  return [];
}

async function tracesIn(folder: string): Promise<string[]> {
  // A run also leaves what its threads were called, and how it crashed.
  return (await listFiles(folder))
    .filter((file) => !/\.(threads|crashed)$/.test(file))
    .map((file) => join(folder, file));
}

/** Those that the focus names, or else the survey's best. */
export async function filesFor(root: string, focus: string | undefined, options: ToolOptions): Promise<string[]> {
  const best = (await survey({ root, focus, top: SURVEYED_FILES }, options)).files.map(({ path }) => path);
  const named = best.filter(namedBy(focus ?? ''));
  return named.length > 0 ? named : best;
}

async function lay(task: ComparedTask, folder: string, options: ToolOptions): Promise<z.output<typeof groundSchema>> {
  if (!task.repository) return { files: [], scoringEvents: 0, changed: [] };
  await rm(folder, { recursive: true, force: true });
  const root = join(folder, 'original');
  const request = { source: task.repository, ref: task.ref, exclude: task.exclude, dest: root };
  const source = await copySource(request, options);
  const changed = await makeTraces(task, folder, confinedTo(source, options));
  const scoring = await tracesIn(join(folder, 'scoring'));
  return {
    source,
    changed,
    files: task.files.length > 0 ? task.files : await filesFor(root, task.focus, options),
    scoringEvents: scoring.length > 0 ? sumOf(await readTraces(scoring), ({ events }) => events.length) : 0,
  };
}

async function statementOf(task: ComparedTask, files: string[], root: string, samples: string[]): Promise<string> {
  const module = task.module ? `Name the module ${task.module}.` : '';
  const focus = [task.focus, task.description].filter(Boolean).join(' ');
  const described = describeTask({ ...task, focus, files });
  const sections = [task.repository ? described : `# Task\n\nSpecify this system: ${focus}`, module];
  if (!task.repository && task.actions.length + task.properties.length > 0) sections.push(described);
  sections.push(...(await listingsOf(root, files)));
  if (task.probes) {
    const { driver } = await loadProbes(join(task.probes, PROBES_FILE));
    sections.push('The spec is scored on traces from these probes and this driver. Each event is one atomic step.');
    for (const file of [PROBES_FILE, ...Object.keys(driver)])
      sections.push(listing(file, await readText(join(task.probes, file))));
  }
  const [sample] = samples.length > 0 ? await readTraces(samples) : [];
  const lines = sample && firstLinesOf(sample, SAMPLE_LINES, SAMPLE_LINE_LENGTH);
  return [...sections, lines && listing('The start of a trace', lines.join('\n'))].filter(Boolean).join('\n\n');
}

/** Prepares a task in `folder`, once: a comparison that is resumed keeps its commit and its traces. */
export async function contestOf(asked: ComparedTask, folder: string, options: ToolOptions): Promise<Contest> {
  const task = asked.makeProbes ? { ...asked, probes: layoutOf(probingFolderOf(folder)).spec } : asked;
  if (task.repository) requireSandboxFor(task.repository, options);
  const file = join(folder, 'ground.json');
  if (!existsSync(file)) await writeJson(file, await lay(task, folder, options));
  const ground = await readJson(file, groundSchema);
  const [samples, scoring] = [await tracesIn(join(folder, 'samples')), await tracesIn(join(folder, 'scoring'))];
  const statement = await statementOf(task, ground.files, join(folder, 'original'), samples);
  const hidden = [...(options.hidden ?? []), join(folder, 'scoring'), join(folder, 'changed')];
  return { ...ground, task, folder, statement, samples, scoring, options: { ...options, hidden } };
}
