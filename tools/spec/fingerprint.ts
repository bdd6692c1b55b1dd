import { sha256 } from '../base/files.ts';
import type { ConfiguredSpec } from './calls.ts';
import {
  conjunctsOf,
  type Definition,
  definitionOf,
  disjunctsOf,
  type Expression,
  isWritten,
  type Operator,
  textOf,
} from './tree.ts';

/** A hash of a definition's tree and of all that it calls, as the configuration overrides them. */
export function fingerprintOf({ spec, config }: ConfiguredSpec, root: Definition): string {
  const { constants, overrides } = config;
  // Helpers and bound names are numbered as they come, so that renaming one changes nothing.
  const numbers = new Map<Operator, number>();

  function operatorShape(operator: Operator): unknown {
    const override = Object.hasOwn(overrides, operator.name) && definitionOf(spec, overrides[operator.name] ?? '');
    if (numbers.has(operator)) return numbers.get(operator);
    if (operator.kind === 'parameter') return numbers.set(operator, numbers.size).get(operator);
    const definition = override || (operator.kind === 'definition' && isWritten(operator) && operator);
    if (!definition) return operator.name;
    if (Object.hasOwn(constants, operator.name)) return [operator.name, constants[operator.name]];
    numbers.set(operator, numbers.size);
    return [definition.params.map(operatorShape), shape(definition.body)];
  }

  function shape(node: Expression): unknown {
    switch (node.kind) {
      case 'apply': {
        if (conjunctsOf(node)[0] !== node) return ['and', conjunctsOf(node).map(shape)];
        if (disjunctsOf(node)[0] !== node) return ['or', disjunctsOf(node).map(shape)];
        const bounds = node.bounds.map(({ names, tuple, set }) => [names.map(operatorShape), tuple, set && shape(set)]);
        return [operatorShape(node.operator), bounds, node.args.map(shape)];
      }
      case 'let':
        return shape(node.body);
      case 'substitution':
        return [node.substitutions.map(({ declaration, value }) => [declaration.name, shape(value)]), shape(node.body)];
      case 'operator':
        return operatorShape(node.operator);
      case 'number':
        return textOf(node);
      case 'string':
        return [node.kind, node.value];
      default:
        return node.kind;
    }
  }

  return sha256(JSON.stringify(operatorShape(root)));
}
