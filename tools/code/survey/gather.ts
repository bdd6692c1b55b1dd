/** Finds the source files that a survey ranks. In a very large repository, only the likeliest are parsed. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import { listFiles } from '../../base/folder.ts';
import { MEBIBYTE } from '../../base/machine.ts';
import { plural } from '../../base/text.ts';
import { languageOf, type SourceLanguage } from '../parse/parse.ts';
import { type FocusTerm, focusHits, relevanceAmong } from './focus.ts';
import { roughScore } from './marks.ts';
import { leftOutInWords } from './render.ts';
import { hasGeneratedHeader, leftOutByPath } from './select.ts';
import type { SurveyReport } from './survey-schema.ts';
import { unprobedAmong, unprobedInWords } from './unprobed.ts';

export const SUPPORTED = 'Go, Java, Rust, C, C++, Python, JavaScript or TypeScript';
const MAX_FILE_MEBIBYTES = 1;
const MOST_PARSED = 1500;
/** How much of a file its first, rough score rests on. */
const GLANCE_LENGTH = 30_000;
const FOCUS_WEIGHT = 40;

interface SourceFile {
  path: string;
  language: SourceLanguage;
  text: string;
}
export type PassedOver = Pick<SurveyReport, 'leftOut' | 'skipped'>;

export const nothingPassedOver = (): PassedOver => ({ leftOut: { test: 0, generated: 0, vendored: 0 }, skipped: [] });

/** Waiting for each of many small files costs several times as much as reading it. */
function textAt(file: string): string {
  if (statSync(file).size > MAX_FILE_MEBIBYTES * MEBIBYTE)
    throw new Error(`over the limit of ${MAX_FILE_MEBIBYTES} MiB`);
  return new TextDecoder().decode(readFileSync(file));
}

/** The target's own code. What it passes over is counted. Throws if there is none. */
function* codeAmong(root: string, paths: string[], { leftOut, skipped }: PassedOver): Generator<SourceFile> {
  let isEmpty = true;
  for (const path of paths) {
    const language = languageOf(path);
    if (!language) continue;
    const kind = leftOutByPath(path);
    let text: string;
    try {
      text = kind ? '' : textAt(join(root, path));
    } catch (error) {
      skipped.push({ path, reason: messageOf(error) });
      continue;
    }
    if (kind || hasGeneratedHeader(text)) leftOut[kind ?? 'generated']++;
    else {
      isEmpty = false;
      yield { path, language, text };
    }
  }
  if (!isEmpty) return;
  const others = leftOutInWords(leftOut);
  if (skipped[0]) others.push(`${plural(skipped.length, 'skipped file')} (${skipped[0].path}: ${skipped[0].reason})`);
  const unprobed = unprobedAmong(paths);
  const advice = unprobed.length > 0 ? `. ${unprobedInWords(unprobed)}` : '';
  throw new InputError(
    `The repository has no ${SUPPORTED} code${others[0] ? ` besides ${others.join(' and ')}` : ''}${advice}`,
  );
}

/** Throws unless a survey would find something. */
export async function requireCode(root: string): Promise<void> {
  codeAmong(root, await listFiles(root), nothingPassedOver()).next();
}

/** The files to parse, and how many others there are. */
export async function gather(root: string, terms: readonly FocusTerm[], passedOver: PassedOver) {
  const paths = await listFiles(root);
  if (paths.filter(languageOf).length <= MOST_PARSED) return { files: codeAmong(root, paths, passedOver), unparsed: 0 };
  const glances = Array.from(codeAmong(root, paths, passedOver), ({ path, text }) => {
    const start = text.slice(0, GLANCE_LENGTH).toLowerCase();
    const hits = focusHits(terms, path, [], '').map((hit, index) => ({
      ...hit,
      text: start.split(terms[index]?.stem ?? '').length - 1,
    }));
    return { path, score: roughScore(start), hits };
  });
  const relevance = relevanceAmong(glances.map(({ hits }) => hits));
  const best = glances
    .map(({ path, score, hits }) => ({ path, worth: score + FOCUS_WEIGHT * relevance(hits) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_PARSED)
    .map(({ path }) => path);
  return { files: codeAmong(root, best.sort(), passedOver), unparsed: glances.length - best.length };
}
