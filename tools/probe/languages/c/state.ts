import type { SyntaxNode } from 'tree-sitter';
import type { SourceFile } from '../language.ts';
import { codeIn, fieldOf } from '../nodes.ts';
import type { Holding, WriteRules } from '../writes.ts';
import { declaratorsOf } from './c-syntax.ts';

const CHANGES_ARGUMENT = /^(std::)?(mem(set|cpy|move)|strn?cpy|swap|(__)?atomic_(store|exchange|fetch|compare)\w*)$/;
const CHANGES_RECEIVER =
  /^(insert\w*|emplace\w*|push\w*|pop\w*|erase|clear|assign|resize|reset|swap|store|exchange|fetch_\w+|compare_exchange\w+)$/;
const ALLOCATION = /^(\([^()]*\)\s*)?(new\b|[mc]alloc\s*\(|tlafit_)/;
const BASIC_TYPE = /^(u?int\d+_t|size_t|bool|nullptr|true|false|NULL|static_cast|std)$/;

function holdingOf(declaration: SyntaxNode, declarator: SyntaxNode): Holding {
  const value = fieldOf(declarator, 'value')?.text ?? '';
  if (ALLOCATION.test(value)) return 'fresh';
  const isIndirect = [declarator, ...declaratorsOf(declarator)].some(({ type }) => /^(pointer|reference)_/.test(type));
  if (isIndirect) return 'shared';
  return declaration.type === 'declaration' && /^($|[{(])/.test(value) ? 'fresh' : 'copy';
}

export const WRITE_RULES: WriteRules = {
  functions: ['function_definition'],
  written(node) {
    const assigned = { assignment_expression: 'left', update_expression: 'argument' }[node.type];
    const target = assigned && fieldOf(node, assigned);
    if (target) return [{ target }];
    const callee = node.type === 'call_expression' ? fieldOf(node, 'function') : undefined;
    const argument = CHANGES_ARGUMENT.test(callee?.text ?? '') ? codeIn(fieldOf(node, 'arguments'))[0] : undefined;
    const receiver = CHANGES_RECEIVER.test(fieldOf(callee, 'field')?.text ?? '')
      ? fieldOf(callee, 'argument')
      : undefined;
    const changed = argument ?? receiver;
    return changed ? [{ target: changed, inPlace: true }] : [];
  },
  step(place) {
    if (place.type === 'parenthesized_expression') return codeIn(place).map((from) => ({ from }))[0];
    const from = fieldOf(place, place.type === 'cast_expression' ? 'value' : 'argument');
    return from && { from, field: fieldOf(place, 'field')?.text };
  },
  bound(node) {
    if (!['declaration', 'parameter_declaration', 'for_range_loop'].includes(node.type)) return [];
    return node.childrenForFieldName('declarator').map((declarator) => ({
      name: (declaratorsOf(declarator).at(-1) ?? declarator).text,
      holds: holdingOf(node, declarator),
      declares: true,
    }));
  },
};

/** Macros are known by their capitals, since most are defined in a header. */
export async function constants({ root }: SourceFile): Promise<(name: string) => boolean> {
  const members = new Set(root.descendantsOfType('enumerator').map((member) => fieldOf(member, 'name')?.text));
  return (name) => members.has(name) || BASIC_TYPE.test(name) || /^([A-Z][A-Z\d_]+|k[A-Z]\w*|tlafit_\w+)$/.test(name);
}
