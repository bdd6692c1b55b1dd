/** TLC's `-tool` output. Its codes are the same in every version, and its wording is not. */

export const CODE = {
  outOfMemory: 1001,
  outOfMemoryInInit: 1002,
  outOfMemoryInLiveness: 1003,
  nestedExpression: 2103,
  assumptionFalse: 2104,
  assumptionError: 2105,
  invariantViolatedInitially: 2107,
  propertyViolatedInitially: 2108,
  incompleteNextState: 2109,
  invariantViolated: 2110,
  invariantError: 2111,
  actionPropertyViolated: 2112,
  actionPropertyError: 2113,
  deadlock: 2114,
  livenessViolated: 2116,
  noInitialState: 2118,
  backToState: 2122,
  assertFailed: 2132,
  invariantOfWrongLevel: 2146,
  valueError: 2147,
  finished: 2186,
  success: 2193,
  depth: 2194,
  initialState: 2216,
  state: 2217,
  stuttering: 2218,
  parsed: 2219,
  garbageCollector: 2401,
  parsingFailed: 3002,
} as const;

export const MEMORY_CODES: number[] = [CODE.outOfMemory, CODE.outOfMemoryInInit, CODE.outOfMemoryInLiveness];

const SEVERITIES = ['info', 'error', 'bug', 'warning', 'state'] as const;

export interface Message {
  code: number;
  severity: (typeof SEVERITIES)[number];
  text: string;
}

/**
 * Returns a function that takes TLC's output line by line. It gives back a message at its last line, a line that lies
 * outside every message as it is, and otherwise nothing. A message inside another becomes part of its text.
 */
export function messageReader(): (line: string) => Message | string | undefined {
  const open: { code: number; severity: Message['severity']; lines: string[] }[] = [];
  return (line) => {
    const start = /@!@!@STARTMSG (\d+):(\d) @!@!@$/.exec(line);
    const outer = open[0];
    if (start && (outer || start.index === 0)) {
      if (start.index > 0) outer?.lines.push(line.slice(0, start.index));
      open.push({ code: Number(start[1]), severity: SEVERITIES[Number(start[2])] ?? 'info', lines: [] });
    } else if (!outer) {
      return line;
    } else if (!line.startsWith('@!@!@ENDMSG ')) {
      outer.lines.push(line);
    } else if (open.pop() === outer) {
      return { code: outer.code, severity: outer.severity, text: outer.lines.join('\n').trim() };
    }
    return undefined;
  };
}

export const isFailure = (message: Message) => message.severity === 'error' || message.severity === 'bug';

/** Lines and columns count from 1 and include their end, as in SANY's and TLC's messages. */
export interface Location {
  module: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export const LOCATION = /[Ll]ine (\d+), col(?:umn)? (\d+) to line (\d+), col(?:umn)? (\d+) (?:of module|in) (\w+)/g;

/** The source ranges that a message names. In a list of nested expressions, the innermost comes last. */
export function locationsIn(text: string): Location[] {
  return [...text.matchAll(LOCATION)].map(([, line, column, endLine, endColumn, module = '']) => ({
    module,
    line: Number(line),
    column: Number(column),
    endLine: Number(endLine),
    endColumn: Number(endColumn),
  }));
}
