import { percent, plural } from '../../base/text.ts';
import { missedInWords } from '../../conform/render/fit.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Attempt } from '../evidence/steering.ts';
import { type CodeMutants, noticedInWords } from '../gate-schema.ts';
import { applies } from '../rules.ts';

const LEAST_CAUGHT = 0.9;

export function branchesInWords({ conformance }: Evidence): string {
  const { taken, total = 0 } = conformance?.branches ?? {};
  return total > 0 ? ` and ${taken} of ${plural(total, 'branch', 'branches')}` : '';
}

export function attemptInWords(attempt: Attempt | undefined): string {
  if (!attempt) return '';
  if (!attempt.script)
    return ' A short hunt found no way there. If you know one, write its steps in a .tsv file under scripts/.';
  const why = attempt.trace
    ? ` Find where ${attempt.trace} leaves the script: the driver skipped or misread a step there, or the code chose otherwise.`
    : '';
  return ` The spec takes it along ${attempt.script}, and the code did not.${why}`;
}

export function branchProblems({ request, conformance, attempts = [], helm }: Evidence): string[] {
  // While lines do not match, their branches are missing for that reason.
  if (!applies('branches', request) || conformance?.verdict !== 'conforms') return [];
  const open = conformance.branches?.missed.filter(({ waived }) => !waived) ?? [];
  const steer = helm ? '' : ' With a `steer` command, tlafit finds the steps to each.';
  const advice = `Make the driver reach those branches, or list each under \`waive.branches\` as "Operator: condition", with the reason why the code cannot take it.${steer}`;
  const problems = open.map(
    (missed) =>
      `The code never took ${missedInWords(missed)}.${attemptInWords(attempts.find(({ outcome }) => outcome === missed.id))}`,
  );
  return open.length > 0 ? [...problems, advice] : [];
}

export function codeMutantsInWords({ codeMutants, conformance, tracing }: Evidence): string {
  if (codeMutants) return `; the spec ${noticedInWords(codeMutants.report)}`;
  return tracing && conformance?.verdict !== 'conforms'
    ? '; changes to the code are tried once the traces conform'
    : '';
}

const fallsShort = ({ caught = 0, tried = 0 }: Partial<CodeMutants> = {}) => caught < LEAST_CAUGHT * tried;

/** A sample that the author has mended says little about the rest of the code, so the next gate draws another. */
export const hasSpentSample = (report?: CodeMutants) => fallsShort(report?.further ?? report);

export function codeMutantProblems({ request, codeMutants }: Evidence): string[] {
  if (!applies('branches', request) || !codeMutants) return [];
  const { caught, tried, further = { caught: 0, tried: 0 } } = codeMutants.report;
  const first = { caught: caught - further.caught, tried: tried - further.tried };
  if (![first, further].some(fallsShort)) return [];
  const each =
    further.tried > 0
      ? ` in each sample: it noticed ${first.caught} of ${first.tried} in the first, and ${further.caught} of ${further.tried} in a further one`
      : '';
  const next = request.past ? ', and a sample that has failed is followed by a new one' : '';
  return [
    `The spec must notice ${percent(LEAST_CAUGHT)} of the changes to the code${each}. For each that it missed, make the driver reach it, or record and model what it affects. If it changes nothing in scope, list it under \`waive.code\` as "Function: code", with the reason. Another change is then tried in its place${next}, so deal with all of its kind at once.`,
  ];
}
