import { h } from 'hastscript';
import { plural } from '../tools/base/text.ts';
import { CHECKS } from '../tools/gate/gate-schema.ts';
import type { Diagnosis, VerifyReport } from '../tools/gate/verify-schema.ts';
import { banner, code, commandBlock, type Headline, list, section, table } from './document.ts';
import { toMarkdown } from './write.ts';

/** A pull request's comment holds 65,536 characters. */
const MOST_ITEMS = 30;

const TITLES: Record<Diagnosis['kind'], string> = {
  bug: 'Bug',
  'new-behaviour': 'New behaviour',
  probes: 'Probes out of date',
  coverage: 'Too little tested',
  spec: 'Fault in the spec',
};

function headlineOf({ diagnosis, figures }: VerifyReport): Headline {
  if (diagnosis) return { title: TITLES[diagnosis.kind], tone: 'bad', text: diagnosis.summary };
  const text = `The spec explains all ${plural(figures.events, 'event')} in ${plural(figures.traces, 'run')} of the code.`;
  return { title: 'Fits', tone: 'good', text };
}

function some<T>(items: T[], itemOf: (item: T) => Parameters<typeof list>[0][number]) {
  const more = items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more`] : [];
  return list([...items.slice(0, MOST_ITEMS).map(itemOf), ...more]);
}

/** The summary for a pull request. `again` is the command that repeats this very check. */
export function verifySummary(report: VerifyReport, name: string, again: string): string {
  const { diagnosis, changedLines, codeMutants, gate, next } = report;
  const rows = CHECKS.map((check) => {
    const { passed, reached, evidence } = gate[check];
    return [check, passed ? 'pass' : reached ? 'fail' : 'not reached', reached ? evidence.split('\n')[0] : ''];
  });
  const ran = changedLines && changedLines.total - changedLines.unrun.length;
  return toMarkdown(`tlafit: ${name}`, [
    banner(headlineOf(report)),
    ...some(diagnosis?.evidence ?? [], (line) => line),
    ...(next ? [h('p', 'To bring the spec folder up to date:'), commandBlock(next)] : []),
    ...(diagnosis ? [h('p', 'To see it again:'), commandBlock(again)] : []),
    ...section(
      'Changed lines',
      changedLines
        ? [
            h(
              'p',
              `The traces ran ${ran} of ${plural(changedLines.total, 'changed line')} of modelled code.${changedLines.unrun.length > 0 ? ' They never ran:' : ''}`,
            ),
          ]
        : [],
      some(changedLines?.unrun ?? [], ({ file, line, text }) => [code(`${file}:${line}`), ' ', code(text)]),
    ),
    ...section('Checks', table([['Check', 'Result', 'Evidence'], ...rows])),
    ...section(
      'Changes to the code that the spec would not notice',
      some(codeMutants?.survivors ?? [], ({ file, line, change }) => [code(`${file}:${line}`), ` ${change}`]),
    ),
  ]);
}
