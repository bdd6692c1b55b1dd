import type { SourceFile } from '../language.ts';
import { codeIn, fieldOf } from '../nodes.ts';
import type { WriteRules } from '../writes.ts';

const CHANGES_RECEIVER =
  /^(store|swap|set|fetch_\w+|compare_exchange\w*|insert|remove|push\w*|pop\w*|clear|extend\w*|retain|truncate|drain|sort\w*|send)$/;
const CHANGES_ARGUMENT = /\b(mem::(swap|replace|take)|ptr::write\w*)$/;
/** What ends in one of these, or begins as a literal or a constructor does, is the function's own. */
const OWNED =
  /\.(clone|to_vec|to_owned|to_string|collect(::<.*>)?)\(\)$|^(vec!|\[|\d|(\w+::)*[A-Z]\w*(::<.*>)?(::(new|default|with_capacity)\(|\s*\{))/s;
const BASIC_NAME = /^([ui](8|16|32|64|128|size)|bool|vec|format|to_string|into|new)$/;

export const WRITE_RULES: WriteRules = {
  functions: ['function_item', 'closure_expression'],
  written(node) {
    const left = ['assignment_expression', 'compound_assignment_expr'].includes(node.type) && fieldOf(node, 'left');
    if (left) return [{ target: left }];
    const callee = node.type === 'call_expression' ? fieldOf(node, 'function') : undefined;
    const argument = CHANGES_ARGUMENT.test(callee?.text ?? '') ? codeIn(fieldOf(node, 'arguments'))[0] : undefined;
    const receiver = CHANGES_RECEIVER.test(fieldOf(callee, 'field')?.text ?? '') ? fieldOf(callee, 'value') : undefined;
    const target = argument ?? receiver;
    return target ? [{ target, inPlace: true }] : [];
  },
  step(place) {
    if (place.type === 'field_expression' || place.type === 'reference_expression') {
      const from = fieldOf(place, 'value');
      return from && { from, field: fieldOf(place, 'field')?.text };
    }
    // `state.lock().unwrap()` still leads to `state`.
    const receiver = place.type === 'call_expression' ? fieldOf(fieldOf(place, 'function'), 'value') : undefined;
    const from = /^(index|unary|parenthesized|try)_expression$/.test(place.type) ? codeIn(place)[0] : receiver;
    return from && { from };
  },
  bound(node) {
    const name = ['let_declaration', 'parameter'].includes(node.type) ? fieldOf(node, 'pattern') : undefined;
    if (name?.type !== 'identifier') return [];
    if (node.type === 'parameter') {
      return [
        {
          name: name.text,
          holds: fieldOf(node, 'type')?.type === 'reference_type' ? 'shared' : 'copy',
          declares: true,
        },
      ];
    }
    return [
      { name: name.text, holds: OWNED.test(fieldOf(node, 'value')?.text ?? '0') ? 'fresh' : 'shared', declares: true },
    ];
  },
};

/** Types, variants and constants begin with a capital. So do statics, which may vary. */
export async function constants({ root }: SourceFile): Promise<(name: string) => boolean> {
  const fixed = new Set(root.descendantsOfType('const_item').map((item) => fieldOf(item, 'name')?.text));
  return (name) => fixed.has(name) || /^[A-Z]\w*[a-z]/.test(name) || BASIC_NAME.test(name);
}
