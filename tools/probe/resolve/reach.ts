/** The call graph of a target's own code. */
import { memoized, unique } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { TargetFunction } from '../languages/language.ts';
import { fieldOf, fieldText, isA } from '../languages/nodes.ts';
import { isCall } from '../languages/writes.ts';
import { programOf } from './program.ts';
import { type Definition, familyOf, partsOf, type Sources, type Unit } from './sources.ts';
import { pointee, type Shape } from './types.ts';
import { untypedCalls } from './untyped.ts';
import { CALLS, callParts } from './value.ts';
import { valuesOf } from './values.ts';

/** What may name a function without calling it. */
const NAMES = ['identifier', 'scoped_identifier', 'qualified_identifier', 'selector_expression'];
const NAMED_BY = ['scoped_identifier', 'qualified_identifier', 'generic_function', 'template_function'];
const COMMON_METHOD = /^(get|size|len|lock|run)$/i;

/** There is one object for each. */
export type OwnFunction = TargetFunction & { unit: Unit };
/** What a function calls or hands on as a value, and where. */
export type Calls = (caller: OwnFunction) => { node: SyntaxNode; callee: OwnFunction }[];

/** These functions and all that they call, transitively. The nearest come first, and are kept if there is a `limit`. */
export function reachedFrom(roots: readonly OwnFunction[], calls: Calls, limit = Number.POSITIVE_INFINITY) {
  const reached = new Set(roots);
  // A set's iterator also visits what is added on the way.
  for (const caller of reached) {
    if (reached.size >= limit) break;
    for (const { callee } of calls(caller)) if (reached.size < limit) reached.add(callee);
  }
  return reached;
}

/** A name that is a part of a longer one, or is called, is resolved with what holds it. */
function standsAlone({ id, parent }: SyntaxNode): boolean {
  return !isA(parent, ...NAMED_BY) && !['function', 'operand'].some((part) => fieldOf(parent, part)?.id === id);
}

/** It covers the `probed` files, and the others that are the target's own. */
export function callGraphOf(sources: Sources, probed: Unit[]) {
  const keeps = (unit: Unit) => probed.includes(unit) || sources.isOwn(unit);
  const program = programOf(sources, keeps);
  const { types, meantBy, fitting, scopeOf } = valuesOf(program);
  const functionsIn = memoized((unit: Unit): OwnFunction[] =>
    unit.syntax.functions(unit.root).map((target) => ({ ...target, unit })),
  );
  const functionAt = (unit: Unit, { id }: SyntaxNode) => functionsIn(unit).find(({ node }) => node.id === id);

  /** What else lies behind an interface is most often the system's surroundings: a network, a disk, a clock. */
  function overridesOf(shape: Shape, name: string): Definition[] {
    const isStructural = isA(fieldOf(shape.node, 'type'), 'interface_type');
    const overrides = ({ owner, node, unit }: Definition) => {
      if (!owner || isStructural) return owner;
      const own = types.enclosing(node, unit)[0]?.shape;
      const trait = partsOf(fieldText(node.parent?.parent, 'trait')).at(-1);
      return trait === shape.name || (own && own !== shape && types.lineageOf(own).includes(shape));
    };
    const inProbed = probed.flatMap((unit) =>
      familyOf(unit.path) === familyOf(shape.unit.path) ? sources.definitionsIn(unit)(name).filter(overrides) : [],
    );
    const usual = [`${shape.name}Impl`, `Default${shape.name}`].flatMap((type) => program.named(type, shape.unit));
    return [...inProbed, ...usual.flatMap((type) => (type.kind === 'type' ? program.methods(type, name) : []))];
  }

  /** With no type to go by, only a name that one type nearby has is safe to follow. */
  function guessed(name: string, unit: Unit): Definition[] {
    const methods =
      unit.syntax.changesReceiver.test(name) || COMMON_METHOD.test(name) ? [] : program.methodsNear(name, unit);
    return unique(methods.map(({ owner }) => owner)).length === 1 ? methods : [];
  }

  function calleesOf(use: SyntaxNode, unit: Unit): Definition[] {
    const { definitions, self } = meantBy(use, scopeOf(unit));
    const { object, parts } = callParts(use);
    const [name = '', type] = [parts.at(-1), pointee(self?.type)];
    // In Go, a variable of the package may hold a closure.
    if (!self)
      return definitions.length > 0 || object || unit.syntax.name !== 'go'
        ? definitions
        : program.find('variable', parts, unit);
    if (!type) return isCall(use) ? guessed(name, unit) : [];
    const isFixed = isA(object, 'super') || parts.length > 1;
    return unique([...definitions, ...(type.shape && !isFixed ? fitting(overridesOf(type.shape, name), use) : [])]);
  }

  const typedCalls: Calls = ({ unit, node, body = node }) =>
    body
      .descendantsOfType([...CALLS, ...(unit.syntax.name === 'java' ? ['method_reference'] : NAMES)])
      .filter((use) => isCall(use) || standsAlone(use))
      .flatMap((use) =>
        calleesOf(use, unit).flatMap((found) => {
          const callee = functionAt(found.unit, found.node);
          return callee ? { node: use, callee } : [];
        }),
      );
  const byName = untypedCalls((from) => sources.unitsLike(from).filter(keeps), functionsIn);
  const calls: Calls = memoized((caller: OwnFunction) => (caller.unit.syntax.isUntyped ? byName : typedCalls)(caller));
  return { functionsIn, functionAt, calls };
}
