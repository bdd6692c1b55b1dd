import { join } from 'node:path';
import type { Element } from 'hast';
import { h } from 'hastscript';
import { writeJson } from '../tools/base/files.ts';
import { fenced, inParagraphs, singleSpaced } from '../tools/base/text.ts';
import type { Finding } from '../tools/gate/gate-schema.ts';
import { breachLine, shownSteps, stepLines } from '../tools/gate/shown-steps.ts';
import { toItf } from '../tools/search/itf.ts';
import { code, codeBlock, commandBlock, folded, list, pageOnly, pasteBlock, strong } from './document.ts';
import { tlaBlock } from './highlight.ts';
import { sequenceDiagram } from './sequence.ts';

export const confirmation = (confirmed: boolean) =>
  confirmed ? strong('Confirmed.', 'bad') : strong('Unconfirmed.', 'warn');

export const accountOf = (explanation: string | undefined) =>
  explanation ? [h('p', strong("The model's account, unchecked:"), ` ${explanation}`)] : [];

export function authorOf({ suppliedBy, statement }: Pick<Finding, 'suppliedBy' | 'statement'>): string {
  if (suppliedBy !== 'user') return "The spec's author chose this property.";
  return `You asked for this property${statement ? ` ("${statement}")` : ''}.`;
}

function standingOf({ confirmed, crash, unconfirmedBecause }: Finding): string {
  return confirmed
    ? 'A recorded run of the real code does this.'
    : `The ${crash ? 'code did' : 'spec can do'} this, but ${unconfirmedBecause}.`;
}

/** For an issue in a tracker, which its reader opens without this page. */
function bugReport(finding: Finding, origin: string): string {
  const { invariant, statement, inWords, definition, brokenBy, crash, reproduce } = finding;
  const steps = stepLines(shownSteps(finding));
  const promise = statement ?? inWords;
  return inParagraphs(
    `# ${crash ? singleSpaced(definition) : `${invariant} is violated`}`,
    `Code: ${origin}\n\n${standingOf(finding)}`,
    !crash && inParagraphs('## Expected', promise, fenced(definition, 'tla')),
    steps.length > 0 && `## Steps\n\n${fenced(steps.join('\n'))}`,
    (crash || brokenBy) && `## Seen\n\n${fenced(crash?.output ?? (brokenBy ? breachLine(brokenBy) : ''))}`,
    `## To reproduce\n\nWith tlafit and the spec folder:\n\n${fenced(reproduce, 'sh')}`,
  );
}

async function promiseBlocks(finding: Finding): Promise<Element[]> {
  const { inWords, comment, definition, brokenBy } = finding;
  const words = [
    inWords && h('p', strong(inWords)),
    h('p', authorOf(finding), comment && ` The spec's comment on it: "${comment}"`),
  ].flatMap((one) => one || []);
  const formula = await tlaBlock(definition);
  const values = Object.entries(brokenBy?.values ?? {}).map(([name, value]) => [code(name), ' is ', code(value)]);
  return [
    h('h4', 'What should hold'),
    pageOnly(h('.beside', h('div', words), formula), ...words, h('pre', h('code.language-tla', definition))),
    ...(brokenBy
      ? [h('h4', 'What breaks it'), h('p', 'At the last step, ', code(brokenBy.conjunct), ' is false.')]
      : []),
    ...list(values),
  ];
}

/** `origin` names the code. The steps of all but the first are folded, so that the others can be found. */
export async function findingBlocks(finding: Finding, origin: string, isFirst: boolean): Promise<Element[]> {
  const { invariant, explanation, confirmed, witness, counterexample, script, crash, reproduce } = finding;
  const steps = shownSteps(finding);
  const heading = counterexample && !witness ? 'The steps that the spec allows' : 'The steps that the code took';
  const diagram = steps.length > 0 ? sequenceDiagram(steps) : [h('p', 'It happens before the first step.')];
  return [
    h('h3', `${invariant} is violated`),
    h('p', confirmation(confirmed), ` ${standingOf(finding)}`, confirmed ? ' Whether it matters is your call.' : ''),
    ...(crash ? [h('p', 'The run ended so:'), codeBlock(crash.output)] : await promiseBlocks(finding)),
    ...accountOf(explanation),
    ...(isFirst ? [h('h4', heading), ...diagram] : [folded(heading, diagram)]),
    ...(counterexample ? [dataLink(invariant)] : []),
    h('p', 'To see it again:'),
    commandBlock(reproduce),
    folded('A text for a bug tracker', pasteBlock(bugReport(finding, origin), 'markdown')),
    ...(script ? [folded('The script that the driver was given', codeBlock(script))] : []),
  ];
}

type Refutation = Pick<Finding, 'invariant' | 'config' | 'counterexample'>;

const dataLink = (invariant: string) =>
  h('p', "The spec's own way there, as data: ", h('a', { href: itfName(invariant) }, itfName(invariant)));

export function counterexampleBlocks({ invariant, config, counterexample }: Refutation): Element[] {
  if (!counterexample) return [];
  const steps = shownSteps({ counterexample, steps: [] });
  return [
    h('h3', `How ${invariant} breaks in ${config}`),
    ...(steps.length > 0 ? sequenceDiagram(steps) : [h('p', 'It is false in the initial state.')]),
    dataLink(invariant),
  ];
}

const itfName = (invariant: string) => `${invariant.replace(/\W/g, '_')}.itf.json`;

/** Writes the file that the pages link to. */
export async function writeCounterexample({ invariant, config, counterexample }: Refutation, folder: string) {
  const about = { source: config ?? 'spec', description: `${invariant} is violated` };
  if (counterexample) await writeJson(join(folder, itfName(invariant)), toItf(counterexample, about));
}
