import { advice } from '../../base/advice.ts';
import { type Diagnostic, diagnosticAt } from '../diagnostic-schema.ts';
import { codeOf } from '../lexical.ts';
import type { Source } from '../tree.ts';

/** For a module that has failed: says so if its algorithm has no translation. */
export function plusCalHint(source: Source): Diagnostic | undefined {
  const algorithm = /--(fair\s+)?algorithm\b/.exec(source.text);
  if (!algorithm || /\bNext\s*==/.test(codeOf(source.text).slice(algorithm.index))) return undefined;
  const inComment = codeOf(source.text)[algorithm.index] === ' ';
  return diagnosticAt(
    source,
    algorithm.index,
    'The PlusCal algorithm has not been translated, and TLC reads only TLA+.',
    advice('translate', inComment ? 'translate it' : 'put it inside (* *) and translate it', source.module),
  );
}
