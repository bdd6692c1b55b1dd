import { basename } from 'node:path';
import { h } from 'hastscript';
import { sumOf } from '../tools/base/collections.ts';
import { plural } from '../tools/base/text.ts';
import { extentInWords, unreachedGoals } from '../tools/hunt/extent.ts';
import type { LongHunt } from '../tools/hunt/hunt-schema.ts';
import { backToBatch, banner, code, type Headline, list, type NextStep, nextSection, section } from './document.ts';
import { counterexampleBlocks, writeCounterexample } from './run-findings.ts';
import { duration } from './words.ts';
import { writeReport } from './write.ts';

export function huntInWords({ violations, hunts, finished, seconds }: LongHunt): Headline {
  const searched = finished.length > 0 ? `, and searched ${plural(finished.length, 'configuration')} whole` : '';
  const extent = `It took ${plural(
    sumOf(hunts, ({ steps }) => steps),
    'step',
  )} in ${duration(seconds)}${searched}.`;
  if (violations.length > 0) {
    const names = new Intl.ListFormat('en').format(violations.map(({ violated }) => violated));
    return {
      title: 'Possible violation',
      tone: 'warn',
      text: `The spec can break ${names}. The real code was not run. ${extent}`,
    };
  }
  const faulty = hunts.find(({ errors, skipped }) => errors.length > 0 || skipped);
  return faulty
    ? { title: 'Incomplete', tone: 'warn', text: `${faulty.config}: ${faulty.errors[0]?.message ?? faulty.skipped}` }
    : { title: 'Nothing found', tone: 'good', text: `No property was broken. ${extent}` };
}

/** Writes the reports of a batch's hunt in a spec folder. */
export async function writeHuntReports(hunt: LongHunt, folder: string, next: NextStep[]): Promise<void> {
  const { specFolder, hunts, finished } = hunt;
  const findings = hunt.violations.map(({ violated, ...rest }) => ({ invariant: violated, ...rest }));
  const errors = hunts.flatMap(({ config, errors }) =>
    errors.map(({ line, message }) => [code(config), `${line ? `, line ${line}` : ''}: ${message}`]),
  );
  const unreached = hunts.flatMap(({ config, reach }) => [
    ...(reach?.idlePremises ?? []).map(({ property, text }) => [
      code(config),
      `: in ${property}, `,
      code(text),
      ' never held',
    ]),
    ...(reach?.branches.missed ?? []).map(({ line, text, outcome }) => [
      code(config),
      `: at line ${line}, `,
      code(text),
      ` was never ${outcome}`,
    ]),
  ]);
  const extents = [
    ...finished.map((config) => [code(config), ': searched whole']),
    ...hunts.map((extent) => [code(extent.config), `: ${extentInWords(extent)}`]),
  ];
  await writeReport(folder, `${basename(folder)}: hunt in ${basename(specFolder)}`, [
    backToBatch('..'),
    banner(huntInWords(hunt)),
    section('Counterexamples', findings.flatMap(counterexampleBlocks)),
    nextSection(next),
    section('Errors', list(errors)),
    section(
      'How far it looked',
      list(extents),
      h('p', 'A hunt samples behaviours, so it cannot show that none fails.'),
    ),
    section('Never reached', list([...unreachedGoals(hunts).map((goal) => ['The goal ', code(goal)]), ...unreached])),
  ]);
  for (const finding of findings) await writeCounterexample(finding, folder);
}
