import { advice } from '../base/advice.ts';
import { clip, inParagraphs, plural } from '../base/text.ts';
import { firstOf, renderCheck, renderCounterexample, renderCoverage, renderDiagnostics } from '../search/render.ts';
import type { HuntReport, Reach } from './hunt-schema.ts';
import type { Outing } from './outings.ts';

const LISTED = 8;
const TEXT_LENGTH = 100;

const section = (title: string, lines: string[], noun: string) =>
  lines.length > 0 && [title, ...firstOf(lines, LISTED, noun, advice('restOfSample'))].join('\n  ');

function renderReach({ branches, idlePremises, goals }: Reach) {
  const at = ({ line, text }: { line: number; text: string }) => `line ${line}: ${clip(text, TEXT_LENGTH)}`;
  const named = (reached: boolean) => Object.keys(goals).filter((name) => goals[name]?.reached === reached);
  return [
    section('Goals never reached, so the bounds or the spec may hide what they lead to:', named(false), 'goal'),
    named(true).length > 0 && `Goals reached: ${named(true).join(', ')}.`,
    section(
      'Premises that never held, so these properties were not put to the test:',
      idlePremises.map((premise) => `${premise.property}, ${at(premise)}`),
      'premise',
    ),
    section(
      `Branches taken: ${branches.taken} of ${branches.total}. These conditions had one outcome at most:`,
      branches.missed.map((each) => `${each.operator}, ${at(each)}  (never ${each.outcome})`),
      'outcome',
    ) ||
      (branches.total > 0 && `Branches taken: all ${branches.total}.`),
  ];
}

export function renderHunt(report: HuntReport, { all = false } = {}): string {
  const { verdict, reach, violations, checked, generatedStates, depth = 0, seed, limit } = report;
  if (!reach || verdict === 'error') return renderCheck(report, { all });
  const extent = `${plural(generatedStates, 'step')}, to depth ${depth}, under seed ${seed}${report.tracedStates ? `, from ${plural(report.tracedStates, 'state')} on traces` : ''}`;
  const unbroken = checked.filter((name) => !violations.some(({ violated }) => violated === name));
  return inParagraphs(
    verdict === 'bounded' &&
      `bounded: nothing found in ${extent}. ${limit === 'memory' ? 'It ran out of memory.' : 'A hunt samples behaviours, so it cannot show that none fails.'}`,
    ...violations.map(({ violated, violatedKind, counterexample }) => {
      const what = violatedKind === 'assertion' ? 'an Assert fails' : `${violated} is violated`;
      return `violation: ${what}.\n\n${renderCounterexample(counterexample, undefined, { all })}`;
    }),
    renderDiagnostics(report.diagnostics, { all }),
    checked.length === 0 && 'No invariant or action property was checked.',
    unbroken.length > 0 &&
      (verdict === 'bounded' ? `Checked: ${unbroken.join(', ')}.` : `Not broken in ${extent}: ${unbroken.join(', ')}.`),
    ...(verdict === 'bounded' ? renderReach(reach) : []),
    renderCoverage(report),
    report.warnings.map((warning) => `Warning: ${warning}`).join('\n'),
  );
}

/** Counterexamples are whole, since the next hunt has another seed and may not find them again. */
export function renderOutings(outings: Outing[]): string {
  return inParagraphs(
    ...outings.flatMap(({ config, searched, hunted, skipped }) => [
      searched && `${config}, search: ${renderCheck(searched, { all: true })}`,
      hunted &&
        `${hunted.tracedStates === undefined ? `${config}, exploration` : `From the traces, with the constants of ${config}`}: ${renderHunt(hunted, { all: true })}`,
      skipped && `No hunt from the traces: ${skipped}`,
    ]),
  );
}
