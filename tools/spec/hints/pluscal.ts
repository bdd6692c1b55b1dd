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
    `${inComment ? 'Translate it' : 'Put it inside (* *) and translate it'} with ` +
      `java -cp JAR pcal.trans -nocfg ${source.module}.tla (tlafit setup shows the jar), or write Init and Next in TLA+.`,
  );
}
