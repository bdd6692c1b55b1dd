import { join } from 'node:path';
import type { Element } from 'hast';
import { h } from 'hastscript';
import { writeJson } from '../tools/base/files.ts';
import type { Finding } from '../tools/gate/gate-schema.ts';
import { toItf } from '../tools/search/itf.ts';
import { code, codeBlock, folded, list, strong } from './document.ts';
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

export async function findingBlocks(finding: Finding): Promise<Element[]> {
  const { invariant, definition, explanation, steps, confirmed, unconfirmedBecause, script, crash, reproduce } =
    finding;
  const why = confirmed
    ? ' A recorded run of the real code does this. Whether it matters is your call.'
    : ` The ${crash ? 'code did' : 'spec can do'} this, but ${unconfirmedBecause}.`;
  const what = crash
    ? [h('p', 'The run ended so:'), codeBlock(crash.output)]
    : [h('p', `${authorOf(finding)} In TLA+ it reads:`), await tlaBlock(definition)];
  const items = steps.map(({ name, detail, code: place }) => [
    strong(name),
    ...(place ? [' at ', code(`${place.file}:${place.line}`)] : []),
    ...(detail ? [' ', code(detail)] : []),
  ]);
  return [
    h('h3', `${invariant} is violated`),
    h('p', confirmation(confirmed), why),
    ...accountOf(explanation),
    ...what,
    folded(confirmed ? 'The steps that the code took' : 'The steps, and where they lie in the code', list(items, 'ol')),
    ...(script ? [folded('The script that the driver was given', codeBlock(script))] : []),
    h('p', 'To see it again: ', code(reproduce)),
  ];
}

type Refutation = Pick<Finding, 'invariant' | 'config' | 'counterexample'>;

export function counterexampleBlocks({ invariant, config, counterexample }: Refutation): Element[] {
  if (!counterexample) return [];
  return [
    h('h3', `How ${invariant} breaks in ${config}`),
    counterexample.length > 1 ? sequenceDiagram(counterexample) : h('p', 'It is false in the initial state.'),
    h('p', 'As data: ', h('a', { href: itfName(invariant) }, itfName(invariant))),
  ];
}

const itfName = (invariant: string) => `${invariant.replace(/\W/g, '_')}.itf.json`;

/** Writes the file that `counterexampleBlocks` links to. */
export async function writeCounterexample({ invariant, config, counterexample }: Refutation, folder: string) {
  const about = { source: config ?? 'spec', description: `${invariant} is violated` };
  if (counterexample) await writeJson(join(folder, itfName(invariant)), toItf(counterexample, about));
}
