import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readForeign, resolveInside } from '../tools/base/files.ts';
import { listFiles } from '../tools/base/folder.ts';
import { clip } from '../tools/base/text.ts';
import { languageOf } from '../tools/code/parse/parse.ts';
import { idleExclusion } from '../tools/code/repo/copy.ts';
import { linesOf } from '../tools/code/repo/read.ts';
import { renderSurvey } from '../tools/code/survey/render.ts';
import { survey } from '../tools/code/survey/survey.ts';
import { listing, probeNotes, prompt } from './prompts.ts';
import { entriesOf } from './store/journal.ts';
import { isAuthored } from './store/revisions.ts';
import { describeTask } from './task/describe.ts';
import type { Workbench } from './workbench.ts';

export const CHARACTERS_PER_TOKEN = 3;
const SURVEY = { top: 6, tokens: 3000 };
const LATEST_REPORTS = 2;
const FIRST_READING = 20_000;
/** A short README states what the code promises. A long one is mostly about other things. */
const SHORT_README = 4000;

type Show = (file: string, text: string) => { title: string; text: string };

const asOwn: Show = (file, text) => ({ title: `spec/${file}`, text });
const numbered: Show = (title, text) => ({
  title,
  text: linesOf(text)
    .map((line, index) => `${index + 1}\t${line}`)
    .join('\n'),
});

/** Shows as many of some files as fit, in order, and names the others. */
async function listings(root: string, files: string[], room: number, show: Show): Promise<string[]> {
  const sections: string[] = [];
  let left = room;
  for (const file of files) {
    const { title, text } = show(file, await readForeign(resolveInside(root, file)));
    const fits = text.length <= left;
    if (fits) left -= text.length;
    sections.push(fits ? listing(title, text) : `## ${title}\n\nNot shown: read it.`);
  }
  return sections;
}

async function specFolder({ store: { paths } }: Workbench, room: number): Promise<string[]> {
  const files = (await listFiles(paths.spec)).filter(isAuthored);
  const notesFirst = files.toSorted((a, b) => Number(b === 'notes.md') - Number(a === 'notes.md'));
  return listings(paths.spec, notesFirst, room, asOwn);
}

/** The code that the model would ask for first, which saves it a turn. */
async function firstReading({ store: { paths, task } }: Workbench, best: string[], room: number): Promise<string[]> {
  const show = (files: string[], most: number) =>
    listings(
      paths.original,
      files.filter((file) => statSync(join(paths.original, file), { throwIfNoEntry: false })?.isFile()),
      Math.min(room, most),
      numbered,
    );
  return [
    ...(await show(task.files.length > 0 ? task.files : best, FIRST_READING)),
    ...(await show(['README.md'], SHORT_README)),
  ];
}

/** The first message of a context, in at most about `tokens`. `reason` says why an earlier context was dropped. */
export async function briefing(bench: Workbench, tokens: number, reason?: string): Promise<string> {
  const { task, entries, paths } = bench.store;
  const room = tokens * CHARACTERS_PER_TOKEN;
  const job = {
    ...SURVEY,
    root: paths.original,
    focus: task.focus,
    tokens: Math.ceil(Math.min(SURVEY.tokens, tokens / 5)),
  };
  // The user's own logs may come from a language that the survey does not read.
  const surveyed = await survey(job, bench.options).catch((error) =>
    task.traces.length > 0 ? undefined : Promise.reject(error),
  );
  const languages = [...task.files.map(languageOf), ...(surveyed?.files ?? []).map(({ language }) => language)];
  const reports = entriesOf(entries, 'measured').slice(-LATEST_REPORTS);
  return [
    describeTask(task),
    task.model !== 'mcp' && `You have at most ${task.budget.turns} turns in all.`,
    task.traces.length > 0 && prompt('own-traces'),
    task.probes && prompt('fixed-probes'),
    ...entriesOf(entries, 'hint').map(({ text }) => text),
    surveyed && `# Survey\n\n${renderSurvey(surveyed)}`,
    ...(task.probes || task.traces.length > 0 ? [] : probeNotes(languages)),
    ...(await firstReading(bench, surveyed?.files.slice(0, 1).map(({ path }) => path) ?? [], room / 8)),
    // A warning about a flag is for the user.
    ...bench.source.warnings.filter((warning) => !bench.source.exclude.map(idleExclusion).includes(warning)),
    !bench.source.commit && 'The source has no history.',
    reason ? prompt('continue', { reason }) : task.from && prompt('repair'),
    entriesOf(entries, 'verdict').length > 0 && prompt('hunt'),
    ...(await specFolder(bench, room / 2)),
    ...reports.map(({ revision, report }) => `## Report on revision ${revision}\n\n${clip(report, room / 8)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
