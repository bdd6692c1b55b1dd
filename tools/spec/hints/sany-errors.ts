import { uniqueBy } from '../../base/collections.ts';
import { singleSpaced } from '../../base/text.ts';
import { locationsIn } from '../../tlc/messages.ts';
import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import type { Source } from '../tree.ts';
import { mistakesIn } from './mistakes.ts';
import { nameDiagnostic } from './name-errors.ts';
import { syntaxDiagnostic } from './parse-errors.ts';

const SYNTAX_ERROR =
  /\*\*\*Parse Error\*\*\*([\s\S]*?)(?:Residual stack trace|Fatal errors|(?![\s\S]))|(Lexical \{?error.*)/;
const ERROR_LIST =
  /^\*\*\* (?:Errors|Abort messages): \d+\n([\s\S]*?)(?=^\*\*\* |^Semantic |^Fatal |^\S*Exception|^ERROR|(?![\s\S]))/gm;
const ENTRY_START = /^(?=line \d+, col \d+ to .*\n\n|Unknown location\n|In module \S+\n)/m;

/** The errors in what SANY printed, each with its fix where that is known. SANY's exit code tells nothing. */
export function sanyDiagnostics(output: string, sources: [Source, ...Source[]]): Diagnostic[] {
  const sourceOf = (module?: string) => sources.find((source) => source.module === module) ?? sources[0];
  const lastRead = sourceOf(
    (/Could not parse module (\S+)/.exec(output) ??
      [...output.matchAll(/^Parsing file .*?([^/]+)\.tla/gm)].at(-1))?.[1],
  );
  const syntax = SYNTAX_ERROR.exec(output);
  if (syntax) return syntaxDiagnostics(singleSpaced(syntax[1] ?? syntax[2] ?? ''), lastRead, sources);

  const entries = [...output.matchAll(ERROR_LIST)].flatMap(([, list = '']) => list.trim().split(ENTRY_START));
  if (entries.length === 0 || /^File name '/m.test(output)) {
    if (!/^Fatal errors/m.test(output)) return [];
    const mistakes = mistakesIn(lastRead, sources);
    return mistakes.length > 0 ? mistakes : [diagnosticAt(lastRead, undefined, singleSpaced(output))];
  }
  const diagnostics = entries.flatMap((entry) => {
    const [heading = '', ...rest] = entry.split('\n');
    const [position] = locationsIn(heading);
    const message = singleSpaced(rest.join(' ') || heading).replace(/ failed for node.*/, '');
    const module = position?.module ?? /(?:imported in|^In) module (\w+)/m.exec(entry)?.[1];
    // This follows every "Could not find declaration" of an infix or prefix operator.
    return message.startsWith("Couldn't resolve") ? [] : nameDiagnostic(message, sourceOf(module), position, sources);
  });
  // One missing name is one problem, however often it is used.
  const key = ({ file, line, message }: Diagnostic) =>
    `${file} ${/is not defined/.test(message) ? '' : line} ${message}`;
  return uniqueBy(diagnostics, key);
}

/**
 * SANY stops at the first syntax error, and often lines after its cause. So all the known mistakes of the file are
 * reported at once, and SANY's own error is kept only if none of them comes before it.
 */
function syntaxDiagnostics(message: string, source: Source, sources: Source[]): Diagnostic[] {
  const own = syntaxDiagnostic(message, source);
  // An open comment hides the rest of the module, its end included.
  if (message.includes('open comment')) return [own];
  const mistakes = mistakesIn(source, sources);
  const explained =
    mistakes.some(({ line = 0 }) => line <= (own.line ?? 0)) || (message.includes('<EOF>') && mistakes.length > 0);
  return explained ? mistakes : [own, ...mistakes];
}
