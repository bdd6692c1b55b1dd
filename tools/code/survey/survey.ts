import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { readForeign, resolveInside } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { languageOf, loadGrammars } from '../parse/parse.ts';
import { analyseFile } from './analyse.ts';
import { focusTerms, isHit, namedBy } from './focus.ts';
import { gather, nothingPassedOver, SUPPORTED } from './gather.ts';
import { type Candidate, candidateOf, rankFiles } from './rank.ts';
import { fitToBudget } from './shorten.ts';
import { DEFAULT_TOKENS, DEFAULT_TOP, type SurveyInput, type SurveyReport } from './survey-schema.ts';

/** Ranks the source files under `root` by how much they look like protocol code, and describes the best. */
export async function survey(input: SurveyInput, options: ToolOptions = {}): Promise<SurveyReport> {
  const { root, focus = '', top = DEFAULT_TOP, tokens = DEFAULT_TOKENS } = input;
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${root} is not a folder`);
  await loadGrammars();
  const terms = focusTerms(focus);
  const passedOver = nothingPassedOver();
  const { files: sources, unparsed } = await gather(root, terms, passedOver);
  const candidates: Candidate[] = [];
  for (const { path, language, text } of sources) {
    await setImmediate();
    options.signal?.throwIfAborted();
    candidates.push(candidateOf(path, language, text, terms));
  }
  const unmatchedFocus = terms.flatMap(({ word }, term) =>
    candidates.some(({ hits }) => isHit(hits[term])) ? [] : word,
  );
  const files = rankFiles(candidates, terms, namedBy(focus)).slice(0, top);
  return fitToBudget(
    { files, ranked: candidates.length, ...(unparsed > 0 && { unparsed }), ...passedOver, unmatchedFocus },
    tokens,
  );
}

/** All the state and all the handlers of one file, whatever its rank. Handlers are in the order of the text. */
export async function surveyFile(root: string, path: string) {
  const language = languageOf(path);
  if (!language) throw new InputError(`${path} is not a ${SUPPORTED} file`);
  await loadGrammars();
  const { state, handlers } = analyseFile(language, await readForeign(resolveInside(root, path)));
  return { state, handlers: handlers.map(({ handler }) => handler) };
}
