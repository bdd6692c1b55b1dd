import { statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import { readText, resolveInside } from '../../base/files.ts';
import { listFiles } from '../../base/folder.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { languageOf } from '../parse/parse.ts';
import { analyseFile } from './analyse.ts';
import { focusTerms, isHit } from './focus.ts';
import { type Candidate, candidateOf, rankFiles } from './rank.ts';
import { leftOutInWords } from './render.ts';
import { hasGeneratedHeader, leftOutByPath } from './select.ts';
import { fitToBudget } from './shorten.ts';
import { DEFAULT_TOKENS, DEFAULT_TOP, type SurveyInput, type SurveyReport } from './survey-schema.ts';

const MAX_FILE_MEBIBYTES = 1;
const SUPPORTED = 'Go, Java, Rust, C, C++ or Python';

/** Ranks the source files under `root` by how much they look like protocol code, and describes the best. */
export async function survey(input: SurveyInput, options: ToolOptions = {}): Promise<SurveyReport> {
  const { root, focus = '', top = DEFAULT_TOP, tokens = DEFAULT_TOKENS } = input;
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${root} is not a folder`);
  const terms = focusTerms(focus);
  const candidates: Candidate[] = [];
  const leftOut = { test: 0, generated: 0, vendored: 0 };
  const skipped: SurveyReport['skipped'] = [];
  for (const path of await listFiles(root)) {
    options.signal?.throwIfAborted();
    const language = languageOf(path);
    if (!language) continue;
    const [file, kind] = [join(root, path), leftOutByPath(path)];
    const skip = (error: unknown) => void skipped.push({ path, reason: messageOf(error).replace(`${file} is `, '') });
    const text = kind ? '' : await readText(file, MAX_FILE_MEBIBYTES).catch(skip);
    if (text === undefined) continue;
    if (kind || hasGeneratedHeader(text)) leftOut[kind ?? 'generated']++;
    else candidates.push(candidateOf(path, language, text, terms));
  }
  if (candidates.length === 0) {
    const others = leftOutInWords(leftOut);
    if (skipped[0]) others.push(`${plural(skipped.length, 'skipped file')} (${skipped[0].path}: ${skipped[0].reason})`);
    throw new InputError(
      `The repository has no ${SUPPORTED} code${others[0] ? ` besides ${others.join(' and ')}` : ''}`,
    );
  }
  const unmatchedFocus = terms.flatMap(({ word }, term) =>
    candidates.some(({ hits }) => isHit(hits[term])) ? [] : word,
  );
  const files = rankFiles(candidates, terms).slice(0, top);
  return fitToBudget({ files, ranked: candidates.length, leftOut, skipped, unmatchedFocus }, tokens);
}

/** All the state and all the handlers of one file, whatever its rank. Handlers are in the order of the text. */
export async function surveyFile(root: string, path: string) {
  const language = languageOf(path);
  if (!language) throw new InputError(`${path} is not a ${SUPPORTED} file`);
  const { state, handlers } = analyseFile(language, await readText(resolveInside(root, path)));
  return { state, handlers: handlers.map(({ handler }) => handler) };
}
