import { statSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { unique } from '../../base/collections.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { readText, resolveInside } from '../../base/files.ts';
import type { ToolOptions } from '../../base/options.ts';
import { plural } from '../../base/text.ts';
import { languageOf, type SourceLanguage } from '../parse/parse.ts';
import { analyseFile } from './analyse.ts';
import { fitToBudget } from './budget.ts';
import { type FocusTerm, focusHits, focusTerms, isHit } from './focus.ts';
import { type Candidate, rank } from './rank.ts';
import { leftOutInWords } from './render.ts';
import { leftOutByPath, leftOutByText } from './select.ts';
import {
  DEFAULT_TOKENS,
  DEFAULT_TOP,
  type Handler,
  type StateField,
  type SurveyInput,
  type SurveyReport,
} from './survey-schema.ts';

const MAX_FILE_MEBIBYTES = 1;
const SUPPORTED = 'Go, Java, Rust, C, C++ or Python';
/** Names that are likely types: capitalised, or ending in `_t`. */
const TYPE_NAME = /\b([A-Z]\w*[a-z]\w*|\w+_t)\b/g;

type Gathered = Pick<SurveyReport, 'leftOut' | 'skipped'> & { candidates: Candidate[] };

/** Ranks the source files under `root` by how much they look like protocol code, and describes the best. */
export async function survey(input: SurveyInput, options: ToolOptions = {}): Promise<SurveyReport> {
  const { root, focus = '', top = DEFAULT_TOP, tokens = DEFAULT_TOKENS } = input;
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${root} is not a folder`);
  const terms = focusTerms(focus);
  const { candidates, leftOut, skipped } = await gather(root, terms, options);
  if (candidates.length === 0) throw new InputError(whyNothing({ leftOut, skipped }));
  const unmatchedFocus = terms.filter((_, term) => !candidates.some(({ hits }) => isHit(hits[term])));
  return fitToBudget(
    {
      files: rank(candidates, terms).slice(0, top),
      ranked: candidates.length,
      leftOut,
      skipped,
      unmatchedFocus: unmatchedFocus.map(({ word }) => word),
    },
    tokens,
  );
}

/** All the state and all the handlers of one file, whatever its rank. Handlers are in the order of the text. */
export async function surveyFile(root: string, path: string): Promise<{ state: StateField[]; handlers: Handler[] }> {
  const language = languageOf(path);
  if (!language) throw new InputError(`${path} is not a ${SUPPORTED} file`);
  const { state, handlers } = analyseFile(language, await readText(resolveInside(root, path)));
  return { state, handlers: handlers.map(({ handler }) => handler) };
}

async function gather(root: string, terms: readonly FocusTerm[], options: ToolOptions): Promise<Gathered> {
  const gathered: Gathered = { candidates: [], leftOut: { test: 0, generated: 0, vendored: 0 }, skipped: [] };
  // Hidden folders and symbolic links, to files too, are passed over.
  const paths = await glob('**', { cwd: root, followSymbolicLinks: false });
  for (const path of paths.sort()) {
    options.signal?.throwIfAborted();
    const language = languageOf(path);
    if (!language) continue;
    const byPath = leftOutByPath(path);
    const text = byPath ? '' : await readOrSkip(root, path, gathered.skipped);
    if (text === undefined) continue;
    const reason = byPath ?? leftOutByText(text);
    if (reason) gathered.leftOut[reason]++;
    else gathered.candidates.push(candidateOf(path, language, text, terms));
  }
  return gathered;
}

async function readOrSkip(root: string, path: string, skipped: SurveyReport['skipped']): Promise<string | undefined> {
  const file = join(root, path);
  return readText(file, MAX_FILE_MEBIBYTES).catch((error) => {
    skipped.push({ path, reason: messageOf(error).replace(`${file} is `, '') });
    return undefined;
  });
}

function candidateOf(path: string, language: SourceLanguage, text: string, terms: readonly FocusTerm[]): Candidate {
  const analysis = analyseFile(language, text);
  const lines = text.trimEnd().split('\n');
  return {
    path,
    language,
    lines: lines.length,
    analysis,
    uses: unique([...analysis.callees, ...(text.match(TYPE_NAME) ?? [])]),
    hits: focusHits(terms, path, analysis.defines, text),
    handlerHits: analysis.handlers.map(({ handler: { name, startLine, endLine } }) =>
      focusHits(terms, '', [name], lines.slice(startLine - 1, endLine).join('\n')),
    ),
  };
}

function whyNothing({ leftOut, skipped }: Pick<SurveyReport, 'leftOut' | 'skipped'>): string {
  const others = [
    ...leftOutInWords(leftOut),
    ...(skipped[0] ? [`${plural(skipped.length, 'skipped file')} (${skipped[0].path}: ${skipped[0].reason})`] : []),
  ];
  return `The repository has no ${SUPPORTED} code${others.length > 0 ? ` besides ${others.join(' and ')}` : ''}`;
}
