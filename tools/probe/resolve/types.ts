/** Types as far as declarations tell them. A library's type is only a name, and a holder of its last argument. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA, type MaybeNode } from '../languages/nodes.ts';
import { type Declared, declaredBy, shapeOf } from './declarations.ts';
import type { Program } from './program.ts';
import { CLASSES, FUNCTIONS, nameIn, ownerOf, partsOf, type Unit } from './sources.ts';

/** A struct or class of the target or the driver. There is one object for each. */
export interface Shape {
  name: string;
  unit: Unit;
  node: SyntaxNode;
  fields: Declared[];
  /** What it extends or implements, in Go embeds, or in Rust dereferences to. */
  bases: SyntaxNode[];
}

export interface Type {
  name: string;
  /** How many pointers lead to the value. */
  pointers: number;
  shape?: Shape;
  /** What a collection or a wrapper holds. */
  inner?: Type;
  /** Several results. */
  parts?: (Type | undefined)[];
}

const MAX_DEPTH = 12;
const POINTER = /^(Arc|Rc|Box|Pin|Ref|RefMut|\w*Guard|(unique|shared|weak)_ptr|reference_wrapper)$/;
/** A library's value, of which nothing is known but that it is not the target's. */
export const FOREIGN: Type = { name: '', pointers: 1 };

export const pointerTo = (type: Type | undefined, pointers = 1) =>
  type && { ...type, pointers: type.pointers + pointers };
export const holding = (name: string, inner: Type | undefined): Type => ({ name, pointers: 1, inner });
/** What a method is called on, past smart pointers. */
export const pointee = (type?: Type): Type | undefined =>
  type && !type.shape && POINTER.test(type.name) ? pointee(type.inner) : type;
/** The declared type at the heart of collections and wrappers. */
export const coreOf = (type?: Type): Type | undefined => (type?.inner && !type.shape ? coreOf(type.inner) : type);

function basesOf(node: SyntaxNode, members: SyntaxNode[], { syntax, root }: Unit): SyntaxNode[] {
  if (syntax.name === 'go') {
    const embedding = isA(node, 'type_spec') ? [node] : members.filter((member) => !fieldOf(member, 'name'));
    return embedding.flatMap((one) => fieldOf(one, 'type') ?? []);
  }
  if (syntax.name === 'rust') {
    const isOwn = (block: SyntaxNode) => partsOf(fieldText(block, 'type')).at(-1) === fieldText(node, 'name');
    return codeIn(node.parent ?? root)
      .filter((block) => isA(block, 'impl_item') && isOwn(block))
      .flatMap((block) => {
        const [trait, [target]] = [fieldOf(block, 'trait'), block.descendantsOfType('type_item')];
        return (/\bDeref$/.test(trait?.text ?? '') ? fieldOf(target, 'type') : trait) ?? [];
      });
  }
  return codeIn(node)
    .filter((part) => isA(part, 'superclass', 'base_class_clause', 'super_interfaces', 'extends_interfaces'))
    .flatMap(codeIn)
    .flatMap((base) => (isA(base, 'type_list') ? codeIn(base) : isA(base, 'access_specifier') ? [] : base));
}

export type Types = ReturnType<typeof typesOf>;

export function typesOf(program: Program) {
  const shapesIn = memoized((_: Unit) => new Map<number, Shape>());

  function shapeAt(node: SyntaxNode, unit: Unit): Shape {
    const known = shapesIn(unit).get(node.id);
    if (known) return known;
    const body = fieldOf(node, 'body') ?? codeIn(node).find((part) => isA(part, 'field_declaration_list'));
    const members = codeIn(body).flatMap((member) => (isA(member, 'enum_body_declarations') ? codeIn(member) : member));
    const shape = {
      name: nameIn(node) || nameIn(node.parent),
      unit,
      node,
      fields: [...members, ...codeIn(fieldOf(node, 'parameters'))]
        .filter((member) => isA(member, 'field_declaration', 'formal_parameter'))
        .flatMap(declaredBy),
      bases: basesOf(node, members, unit),
    };
    shapesIn(unit).set(node.id, shape);
    return shape;
  }

  const shaped = (node: SyntaxNode, unit: Unit): Type => {
    const shape = shapeAt(node, unit);
    return { name: shape.name, pointers: unit.syntax.name === 'java' ? Number.POSITIVE_INFINITY : 0, shape };
  };

  function named(parts: string[], unit: Unit, depth = 0, isTag = false): Type | undefined {
    const name = parts.at(-1) ?? '';
    // In C, `typedef struct node node` gives one name to two things.
    const found = program.find('type', parts, unit).find(({ node }) => !isTag || isA(node, ...CLASSES));
    if (!found)
      return /^([A-Z]|var|auto|_|any|Object|void)$/.test(name)
        ? undefined
        : { name, pointers: Number(/^(java|go)$/.test(unit.syntax.name)) };
    if (isA(found.node, ...CLASSES)) return shaped(found.node, found.unit);
    const spelt = fieldOf(found.node, 'type') ?? fieldOf(found.node, 'path');
    const meant = pointerTo(written(spelt, found.unit, depth + 1), found.pointers ?? 0);
    // A Go type that is no struct still has methods.
    const hasOwnMethods = meant && !isA(spelt, 'struct_type') && isA(found.node, 'type_spec');
    return hasOwnMethods ? { ...meant, name, shape: shapeAt(found.node, found.unit) } : meant;
  }

  /** The type that a node spells. It is missing where it is left to inference, or could be anything. */
  function written(node: MaybeNode, unit: Unit, depth = 0): Type | undefined {
    if (!node || depth > MAX_DEPTH) return undefined;
    const within = (part: MaybeNode) => written(part, unit, depth + 1);
    const last = codeIn(node).at(-1);
    if (isA(node, 'struct_type') || (isA(node, ...CLASSES) && fieldOf(node, 'body'))) return shaped(node, unit);
    if (isA(node, ...CLASSES)) return named(partsOf(fieldText(node, 'name')), unit, depth, true);
    if (isA(node, 'interface_type', 'function_type')) return last && FOREIGN;
    if (isA(node, 'pointer_type', 'reference_type')) return pointerTo(within(last));
    if (/^(slice|array|implicit_length_array|map|channel)_type$/.test(node.type))
      return holding('[]', within(fieldOf(node, 'element') ?? last));
    if (isA(node, 'parameter_list', 'tuple_type')) {
      const parts = codeIn(node).map((part) =>
        within(isA(part, 'parameter_declaration') ? fieldOf(part, 'type') : part),
      );
      return parts.length === 1 ? parts[0] : { ...holding('()', parts.findLast(coreShape)), parts };
    }
    if (isA(node, 'type_descriptor')) {
      const declarator = fieldOf(node, 'declarator');
      return pointerTo(within(fieldOf(node, 'type')), declarator ? shapeOf(declarator).pointers : 0);
    }
    if (isA(node, 'type_elem', 'parenthesized_type', 'wildcard', 'dynamic_type', 'abstract_type')) return within(last);
    if (node.text === 'Self') return enclosing(node, unit)[0];
    const type = named(partsOf(node.text), unit, depth);
    const given = codeIn(node.descendantsOfType(['type_arguments', 'template_argument_list'])[0]).map(within);
    if (!type || given.length === 0) return type;
    const inner = type.name === 'Result' ? given[0] : (given.findLast(coreShape) ?? given.at(-1));
    const isShared = /^(java|go)$/.test(unit.syntax.name) || POINTER.test(type.name);
    return type.shape ? type : { name: type.name, pointers: Number(isShared), inner };
  }

  /** The types whose methods a node stands in, from the innermost. */
  function enclosing(node: SyntaxNode, unit: Unit): Type[] {
    return [node, ...ancestors(node)].flatMap((above) => {
      if (isA(above, ...CLASSES)) return shaped(above, unit);
      const made = isA(above, 'class_body') && isA(above.parent, 'object_creation_expression');
      if (made) return written(fieldOf(above.parent, 'type'), unit) ?? [];
      const owner = isA(above, ...FUNCTIONS) && unit.syntax.name !== 'java' && ownerOf(above);
      return (owner && named([owner], unit)) || [];
    });
  }

  /** A shape, and then all that it extends or embeds. */
  const lineageOf = memoized((shape: Shape): Shape[] => {
    const all = new Set([shape]);
    for (const { bases, unit } of all) for (const base of bases) all.add(written(base, unit)?.shape ?? shape);
    return [...all];
  });

  const declared = ({ type, pointers = 0 }: Pick<Declared, 'type' | 'pointers'>, unit: Unit) =>
    pointerTo(written(type, unit), pointers);
  return { named, written, declared, enclosing, lineageOf };
}

const coreShape = (type?: Type) => coreOf(type)?.shape;
