import { clip } from '../../base/text.ts';
import { onOneLine } from '../../spec/lexical.ts';
import { type Expression, isWritten, type Node, type Spec, textOf, walk } from '../../spec/tree.ts';
import { decodeStrings } from '../binding/strings.ts';
import type { Blame } from '../conform-schema.ts';
import type { NodePlace, RawBlame } from '../replay/protocol.ts';

const MAX_CONJUNCT_LENGTH = 400;

export function placeOf({ range }: Node): NodePlace {
  return [range.source.module, range.line, range.column, range.endLine, range.endColumn].join(':');
}

export function oneLine(text: string): string {
  return clip(onOneLine(text), MAX_CONJUNCT_LENGTH);
}

/** Turns the places that the engine names back into a spec's text. */
export class SpecPlaces {
  private nodes?: Map<NodePlace, Expression>;

  constructor(private readonly spec: Spec) {}

  nodeAt(place: NodePlace): Expression | undefined {
    if (!this.nodes) {
      const bodies = this.spec.modules.flatMap(({ definitions, assumptions }) => [
        ...definitions.map(({ body }) => body),
        ...assumptions,
      ]);
      const nodes = [...new Set(bodies)].flatMap((body) => [...walk(body)]).filter(isWritten);
      this.nodes = new Map(nodes.map((node) => [placeOf(node), node]));
    }
    return this.nodes.get(place);
  }

  blameOf({ at, names, negated, values }: RawBlame): Blame {
    const node = this.nodeAt(at);
    if (!node) return {};
    const text = oneLine(textOf(node));
    const bound = names && (names.length > 1 ? `<<${names.join(', ')}>>` : names[0]);
    const shown: [string, string][] = [];
    for (const { at: place, label, value } of values) {
      const operand = place === undefined ? undefined : this.nodeAt(place);
      const name = label ?? (operand && oneLine(textOf(operand)));
      if (name && name !== value) shown.push([decodeStrings(name), decodeStrings(value)]);
    }
    return {
      specModule: node.range.source.module,
      specLine: node.range.line,
      conjunct: decodeStrings(bound ? `${bound} \\in ${text}` : negated ? `~(${text})` : text),
      values: Object.fromEntries(shown),
    };
  }
}
