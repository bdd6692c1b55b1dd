import type { Element, ElementContent } from 'hast';
import { note, strong } from './document.ts';

/** The words of tlafit's trade. A page explains each below the first section that uses it. */
const MEANINGS: Record<string, string> = {
  spec: "a precise model of the code's rules, written in TLA+",
  action: 'one kind of step in the spec',
  property: 'something that must hold however the steps are ordered',
  probe: 'a line that tlafit adds to its own copy of the code, to record an event',
  driver: 'a small program that exercises the real code',
  trace: 'the events of one run of the code',
  gate: 'the eight checks that a spec must pass to be called validated',
  conformance: 'whether the spec allows every step that the code took',
  hunt: 'a guided random search, for models too large to search whole',
  refusal: 'a call that the code turned down, which the spec must forbid too',
  slack: 'a step at which the spec also allows a result that the code did not give',
  corruption: 'a recorded value that was falsified on purpose, which the spec should reject',
  mutant: 'a small change to the spec, which some property should notice',
  guard: 'a condition that must hold for a step to be taken',
  tier: 'a grade of the spec alone, from bronze to diamond',
  revision: 'one version of the spec',
  turn: 'one call of the language model',
};

function proseOf(node: ElementContent): string {
  if (node.type !== 'element') return node.value;
  return ['code', 'pre', 'svg'].includes(node.tagName) ? '' : node.children.map(proseOf).join(' ');
}

/** The sections, each followed by the meanings of the words that it is the first to use. */
export function explained(sections: Element[][]): Element[] {
  const left = new Map(Object.entries(MEANINGS));
  return sections.flatMap((blocks) => {
    const prose = blocks.map(proseOf).join(' ');
    const used = [...left].filter(([word]) =>
      new RegExp(`\\b${word.replace(/y$/, '')}(s|y|ies|ing)?\\b`, 'i').test(prose),
    );
    for (const [word] of used) left.delete(word);
    const meanings = used.map(([word, meaning]) => [strong(word), `: ${meaning}. `]);
    return used.length > 0 ? [...blocks, note(meanings)] : blocks;
  });
}
