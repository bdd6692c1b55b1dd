import { percent, plural } from '../../base/text.ts';
import { missedInWords } from '../../conform/render/fit.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Attempt } from '../evidence/steering.ts';
import { noticedInWords } from '../gate-schema.ts';
import { applies } from '../rules.ts';

const LEAST_CAUGHT = 0.9;

export function branchesInWords({ conformance }: Evidence): string {
  const { taken, total = 0 } = conformance?.branches ?? {};
  return total > 0 ? ` and ${taken} of ${plural(total, 'branch', 'branches')}` : '';
}

export function attemptInWords(attempt: Attempt | undefined): string {
  if (!attempt) return '';
  return attempt.script
    ? ` The spec takes it along ${attempt.script}, and the code did not.`
    : ' A short hunt found no way there. If you know one, write its steps in a .tsv file under scripts/.';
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

export function codeMutantProblems({ request, codeMutants }: Evidence): string[] {
  const { caught = 0, tried = 0 } = codeMutants?.report ?? {};
  if (!applies('branches', request) || caught >= LEAST_CAUGHT * tried) return [];
  return [
    `The spec must notice ${percent(LEAST_CAUGHT)} of the changes to the code. For each that it missed, make the driver reach it, or record and model what it affects. If it changes nothing in scope, list it under \`waive.code\` as "Function: code", with the reason. Another change is then tried in its place, so deal with all of its kind at once.`,
  ];
}
