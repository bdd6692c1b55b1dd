import type { Finding } from '../tools/gate/gate-schema.ts';
import type { Block, Inline } from './document.ts';
import { tlaListing } from './highlight.ts';
import { sequenceDiagram } from './sequence.ts';

function standing({ confirmed, unconfirmedBecause }: Finding): Inline[] {
  return confirmed
    ? [
        { strong: 'Confirmed.', tone: 'bad' },
        ' A recorded run of the real code does this. Whether it matters is your call.',
      ]
    : [{ strong: 'Unconfirmed.', tone: 'warn' }, ` The spec can do this, but ${unconfirmedBecause}.`];
}

export async function findingBlocks(finding: Finding): Promise<Block[]> {
  const { invariant, suppliedBy, statement, definition, explanation, steps, confirmed, reproduce } = finding;
  const author =
    suppliedBy === 'user'
      ? `You asked for this property${statement ? ` ("${statement}")` : ''}.`
      : "The spec's author chose this property.";
  const list = steps.map(({ name, detail, code }): Inline[] => [
    { strong: name },
    ...(code ? [' at ', { code: `${code.file}:${code.line}` }] : []),
    ...(detail ? [' ', { code: detail }] : []),
  ]);
  return [
    { heading: `${invariant} is violated`, level: 3 },
    { paragraph: standing(finding) },
    ...(explanation ? [{ paragraph: [{ strong: "The model's account, unchecked:" }, ` ${explanation}`] }] : []),
    { paragraph: `${author} In TLA+ it reads:` },
    await tlaListing(definition),
    {
      summary: confirmed ? 'The steps that the code took' : 'The steps, and where they lie in the code',
      folded: [{ list, ordered: true }],
    },
    { paragraph: ['To see it again: ', { code: reproduce }] },
  ];
}

export function counterexampleBlocks({ invariant, config, counterexample }: Finding): Block[] {
  if (!counterexample) return [];
  return [
    { heading: `How ${invariant} breaks in ${config}`, level: 3 },
    counterexample.length > 1 ? sequenceDiagram(counterexample) : { paragraph: 'It is false in the initial state.' },
    { paragraph: ['As data: ', { link: itfName(invariant), href: itfName(invariant) }] },
  ];
}

export const itfName = (invariant: string) => `${invariant.replace(/\W/g, '_')}.itf.json`;
