import type { Document, ErrorCode, YAMLError } from 'yaml';
import { clip } from '../text.ts';
import { type Fault, TOO_DEEP } from './structure.ts';

const QUOTE = "put the whole text in single quotes, and write a quote or a prime inside them twice ('')";
const MARKS = `YAML gives its own meaning to [ ] { } , ": " " #" and to quotes. If this is code or TLA+, ${QUOTE}.`;

const FIXES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: `In double quotes YAML reads a backslash as an escape: ${QUOTE}.`,
  BAD_SCALAR_START: MARKS,
  BLOCK_AS_IMPLICIT_KEY: `Either the indentation is off, or the text holds ": ". In that case ${QUOTE}.`,
  BLOCK_IN_FLOW: MARKS,
  MISSING_CHAR: `Check the indentation and the brackets. ${MARKS}`,
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key has a colon and a space after it.',
  TAB_AS_INDENT: 'Indent with spaces.',
  TAG_RESOLVE_FAILED: `YAML reads a leading ! as a tag: ${QUOTE}.`,
  UNEXPECTED_TOKEN: MARKS,
};

/** The cause of a syntax error, with the fix for what code and TLA+ inside YAML usually do wrong. */
function explain({ code, message }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS') return 'a second YAML document starts here; a file holds only one.';
  if (code === 'RESOURCE_EXHAUSTION') return TOO_DEEP;
  const fix = FIXES[code] ?? (/flow/i.test(message) ? MARKS : '');
  return `not valid YAML: ${message}. ${fix}`.trimEnd();
}

/** The first syntax error, with its line. Later ones are mostly its echoes. */
export function syntaxFaults({ errors, warnings }: Document, text: string): Fault[] {
  // An unknown tag is only a warning to YAML, which then drops the tag's text.
  const error = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (!error) return [];
  const [offset] = error.pos;
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  const cause = line.includes('\u00a0') ? 'this line has a no-break space; type a plain one.' : explain(error);
  return [{ offset, message: `${cause}\n    ${clip(line.trim(), 160)}`.trimEnd() }];
}
