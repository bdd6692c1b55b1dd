import { estimateTokens } from '../../base/text.ts';
import { renderSurvey } from './render.ts';
import type { SurveyedFile, SurveyReport } from './survey-schema.ts';

/** A field takes a few words and a handler a line, so more fields are kept. */
const FIELDS_PER_HANDLER = 2;

/**
 * Cuts the lists of state and handlers until the report's text fits, giving a better file more room.
 * Where even bare headings do not fit, the last files go. The best file always stays.
 */
export function fitToBudget(report: SurveyReport, tokens: number): SurveyReport {
  const fits = (candidate: SurveyReport) => estimateTokens(renderSurvey(candidate)) <= tokens;
  const cut = (files: number, room: number): SurveyReport => ({
    ...report,
    files: report.files.slice(0, files).map((file, place) => shorten(file, Math.ceil(room / (place + 1)))),
  });
  const files = largest(1, report.files.length, (count) => fits(cut(count, 0)));
  const longest = report.files.reduce((max, file) => Math.max(max, file.handlers.length, file.state.length), 0);
  const room = largest(0, longest * files, (tried) => fits(cut(files, tried)));
  return cut(files, room);
}

function shorten(file: SurveyedFile, room: number): SurveyedFile {
  const state = file.state.slice(0, room * FIELDS_PER_HANDLER);
  const handlers = file.handlers.slice(0, room);
  const omitted = { state: file.state.length - state.length, handlers: file.handlers.length - handlers.length };
  return { ...file, state, handlers, omitted };
}

/** The largest number from `low` to `high` that passes, or else `low`. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return passes(middle) ? largest(middle, high, passes) : largest(low, middle - 1, passes);
}
