/**
 * Advice that depends on who reads it. A user passes flags and runs commands, and a model has only its tools' inputs.
 * Reports, hints and errors hold the user's wording, and `forModel` changes it on the way to a model.
 */

/** The user's wording, and then the model's. `%s` is a name or a command, which the model's wording leaves out. */
const ADVICE = {
  restOfList: [' (see --json)', ' (`check` with `all` shows them)'],
  restOfSample: [' (--json has them)', ''],
  restOfSteps: [' (--json has every step)', ' (`check` or `grade` with `all` shows them)'],
  restOfGrade: [' (--all lists them)', ' (`grade` with `all` lists them)'],
  restOfConform: [
    'For the rest, run tlafit conform with --action NAME, a higher --limit, or --json.',
    'For the rest, mend these and call conform again, or call it with `action` set to one name.',
  ],
  seeAgain: ['\n  To see it again: %s', ''],
  moreMemory: ['add a CONSTRAINT, or allow more memory.', 'or add a CONSTRAINT.'],
  moreDisk: ['add a CONSTRAINT, or allow more disk.', 'or add a CONSTRAINT.'],
  otherModule: ['beside the spec, or pass its folder with --lib.', 'beside the spec, or do without it.'],
  proofModules: ['Pass the library/ folder of tlaplus/tlapm with --lib.', 'Take it out, with any proofs.'],
  communityModules: [
    'Pass their modules/ folder or their jar with --lib, or define in the spec the operators that it uses.',
    'Define in the spec the operators that it uses.',
  ],
  communityJar: [
    "Pass the Community Modules' jar with --lib, and a TLC that fits it with --tla2tools.",
    'Do without its operators.',
  ],
  newerJar: ['Pass such a jar with --tla2tools.', 'This run has an older one, so do without it.'],
  newerKeyword: ['Take it out, or pass a newer jar with --tla2tools.', 'Take it out.'],
  translate: [
    'Write Init and Next in TLA+, or %s with java -cp JAR pcal.trans -nocfg %s.tla (tlafit setup shows the jar).',
    'Write Init and Next in TLA+.',
  ],
  exclude: ['leave data out with --exclude', 'leave data out with `exclude`'],
  resume: ['Continue it with: tlafit resume %s', 'To continue it, give it as `run`'],
} satisfies Record<string, [string, string]>;

export function advice(kind: keyof typeof ADVICE, ...values: string[]): string {
  return ADVICE[kind][0].replaceAll('%s', () => values.shift() ?? '');
}

const REWORDINGS = Object.values(ADVICE).map(([forUser, wording]) => {
  const pattern = forUser.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll('%s', '.*');
  return { pattern: new RegExp(pattern, 'g'), wording };
});

/** A text of tlafit's own, with advice that a model can follow. */
export function forModel(text: string): string {
  return REWORDINGS.reduce((worded, { pattern, wording }) => worded.replace(pattern, wording), text);
}
