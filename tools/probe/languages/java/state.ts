import type { SyntaxNode } from 'tree-sitter';
import type { SourceFile } from '../language.ts';
import { codeIn, fieldOf } from '../nodes.ts';
import type { Holding, WriteRules } from '../writes.ts';
import { METHODS } from './java-syntax.ts';

const CHANGES_RECEIVER =
  /^((add|put|remove|offer|poll|retain|replace)(All|First|Last|If|IfAbsent)?|clear|push|pop|take|drainTo|sort|merge|compute\w*|set([A-Z]\w*)?|lazySet|getAnd\w+|\w+AndGet|compareAndSet)$/;
const CHANGES_ARGUMENT = /\b(Collections|Arrays)\.(sort|fill|reverse|shuffle|swap|addAll)$/;

function holdingOf(value: SyntaxNode | undefined): Holding {
  const made = /^new\b|^\{|^null$|\.(clone|duplicate|toArray|toList|collect|copyOf)\(/;
  return !value || made.test(value.text) ? 'fresh' : 'shared';
}

export const WRITE_RULES: WriteRules = {
  functions: [...METHODS, 'lambda_expression'],
  written(node) {
    const [first] = codeIn(node);
    if (first && ['assignment_expression', 'update_expression'].includes(node.type)) return [{ target: first }];
    const object = node.type === 'method_invocation' ? fieldOf(node, 'object') : undefined;
    if (!object || object.type === 'this') return [];
    const name = fieldOf(node, 'name')?.text ?? '';
    const [argument] = codeIn(fieldOf(node, 'arguments'));
    if (argument && CHANGES_ARGUMENT.test(`${object.text}.${name}`)) return [{ target: argument, inPlace: true }];
    return CHANGES_RECEIVER.test(name) && holdingOf(object) === 'shared' ? [{ target: object, inPlace: true }] : [];
  },
  step(place) {
    const inner = ['parenthesized_expression', 'cast_expression'].includes(place.type);
    const from = inner ? codeIn(place).at(-1) : (fieldOf(place, 'object') ?? fieldOf(place, 'array'));
    return from && { from, field: fieldOf(place, 'field')?.text };
  },
  bound(node) {
    const name = fieldOf(node, node.type === 'assignment_expression' ? 'left' : 'name')?.text;
    if (!name) return [];
    if (node.type === 'assignment_expression')
      return [{ name, holds: holdingOf(fieldOf(node, 'right')), declares: false }];
    if (node.type === 'variable_declarator')
      return [{ name, holds: holdingOf(fieldOf(node, 'value')), declares: true }];
    const given = ['formal_parameter', 'enhanced_for_statement'].includes(node.type);
    return given ? [{ name, holds: 'shared', declares: true }] : [];
  },
};

/** Goes by Java's conventions, in which only types and constants are capitalised, less this file's exceptions. */
export async function constants(file: SourceFile): Promise<(name: string) => boolean> {
  const variables = file.root
    .descendantsOfType(['variable_declarator', 'formal_parameter'])
    .filter((node) => !(/\bstatic final\b/.test(node.parent?.text ?? '') && /^[-\w.]+$|^"/.test(initialiser(node))))
    .map((node) => fieldOf(node, 'name')?.text);
  const conversions = ['valueOf', 'name', 'ordinal', 'toString', 'of', 'java', 'util'];
  return (name) => (/^[A-Z]/.test(name) || conversions.includes(name)) && !variables.includes(name);
}

const initialiser = (declarator: SyntaxNode) => fieldOf(declarator, 'value')?.text ?? '';
