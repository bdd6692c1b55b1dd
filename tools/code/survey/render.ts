import { inLines, listed, plural } from '../../base/text.ts';
import type { Handler, SurveyedFile, SurveyReport } from './survey-schema.ts';

const MAX_NAMES = 12;
const MAX_SKIPPED = 5;
const MAX_TYPE_LENGTH = 40;

export function renderSurvey(report: SurveyReport): string {
  return [...report.files.map(renderFile), footer(report)].join('\n\n');
}

function renderFile(file: SurveyedFile, place: number): string {
  const lines = [`${place + 1}. ${file.path} (score ${file.score}, ${plural(file.lines, 'line')})`];
  if (file.reasons.length > 0) lines.push(`   why: ${file.reasons.join(', ')}`);
  const more = file.omitted.state > 0 ? ` and ${file.omitted.state} more` : '';
  if (file.state.length > 0) lines.push(`   state: ${file.state.map(renderField).join(', ')}${more}`);
  lines.push(...file.handlers.toSorted((a, b) => a.startLine - b.startLine).map(renderHandler));
  if (file.omitted.handlers > 0) lines.push(`   ${plural(file.omitted.handlers, 'more handler')}`);
  return lines.join('\n');
}

function renderField({ name, type }: SurveyedFile['state'][number]): string {
  return type && type.length <= MAX_TYPE_LENGTH ? `${name} (${type})` : name;
}

function renderHandler({ name, startLine, endLine, marks, cases, writes, calls }: Handler): string {
  const parts = Object.entries({ on: cases, writes, calls })
    .filter(([, names]) => names.length > 0)
    .map(([label, names]) => `${label} ${listed(names, MAX_NAMES)}`);
  const heading = `   ${name} ${startLine}-${endLine}${marks.length > 0 ? ` [${marks.join(', ')}]` : ''}`;
  return parts.length > 0 ? `${heading}: ${parts.join('; ')}` : heading;
}

export function leftOutInWords(leftOut: SurveyReport['leftOut']): string[] {
  return Object.entries(leftOut).flatMap(([kind, count]) => (count > 0 ? [plural(count, `${kind} file`)] : []));
}

function footer({ files, ranked, unparsed, leftOut, skipped, unmatchedFocus }: SurveyReport): string {
  const kinds = leftOutInWords(leftOut);
  const unread = skipped.map(({ path, reason }) => `${path} (${reason})`);
  const isCut = files.some(({ omitted }) => omitted.state + omitted.handlers > 0);
  return inLines(
    `Showing ${files.length} of ${plural(ranked, 'ranked file')}.${kinds.length > 0 ? ` Left out: ${kinds.join(', ')}.` : ''}`,
    unparsed !== undefined &&
      `${plural(unparsed, 'more file')} had too few words of protocols or of the focus to be parsed.`,
    skipped.length > 0 && `Skipped: ${listed(unread, MAX_SKIPPED)}.`,
    unmatchedFocus.length > 0 && `No ranked file mentions ${unmatchedFocus.join(' or ')}: try the code's own words.`,
    files.every(({ score }) => score === 0) && 'No file has any mark of protocol code.',
    isCut && 'For more of each file, lower `top` or raise `tokens`.',
  );
}
