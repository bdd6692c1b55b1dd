import type { Node } from 'web-tree-sitter';
import { InputError } from '../../tools/base/errors.ts';
import type { StatedProperty } from '../../tools/gate/property-schema.ts';
import { definitionsIn, isComment, unitsIn, withSyntaxTree } from '../../tools/spec/grammar.ts';

const CLAIMS = ['theorem', 'assumption'];

interface Unit {
  name: string;
  tla: string;
  uses: string[];
  comment?: string;
}

function firstError(node: Node): Node {
  const child = node.children.find(({ hasError }) => hasError);
  return child ? firstError(child) : node;
}

function toUnit(node: Node): Unit {
  const above = node.previousNamedSibling;
  const isCaption = above && isComment(above) && above.endPosition.row === node.startPosition.row - 1;
  return {
    name: node.childForFieldName('name')?.text ?? '',
    tla: (' '.repeat(node.startPosition.column) + node.text).trimEnd(),
    uses: node.descendantsOfType('identifier_ref').map(({ text }) => text),
    comment: isCaption ? above.text.replace(/^\\\*|\(\*+|\*+\)/g, '').trim() : undefined,
  };
}

const definedIn = (root: Node) => definitionsIn(root).map(toUnit);

/** Whether the whole text is TLA+ that defines something. */
export function isTla(text: string): Promise<boolean> {
  return withSyntaxTree(text, (root) => !root.hasError && definedIn(root).length > 0);
}

export function lastDefinedIn(text: string): Promise<string | undefined> {
  return withSyntaxTree(text, (root) => definedIn(root).at(-1)?.name);
}

/** Each definition that no other uses is a property, and carries the definitions that it uses. */
export async function fromTla(text: string, file: string): Promise<StatedProperty[]> {
  const units = await withSyntaxTree(text, (root) => {
    const refuse = (node: Node, problem: string) => {
      const line = text.split('\n')[node.startPosition.row]?.trim();
      throw new InputError(`${file}: ${problem}, at or after: ${line}`);
    };
    if (root.hasError) refuse(firstError(root), 'this is not valid TLA+');
    const claim = unitsIn(root).find(({ type }) => CLAIMS.includes(type));
    if (claim) refuse(claim, 'write each property as `Name == ...`, not as a THEOREM or an ASSUME');
    return definedIn(root);
  });
  const carried = new Set<Unit>();
  const properties: StatedProperty[] = [];
  // A helper stands before its users, so from the end every definition is either carried already or a property.
  for (const unit of units.toReversed()) {
    if (carried.has(unit)) continue;
    const needed = new Set([unit]);
    for (const user of needed) for (const used of units) if (user.uses.includes(used.name)) needed.add(used);
    for (const each of needed) carried.add(each);
    const tla = units.flatMap((each) => (needed.has(each) ? [each.tla] : [])).join('\n');
    properties.unshift({ name: unit.name, text: unit.comment, tla });
  }
  return properties;
}
