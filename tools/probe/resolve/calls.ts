/** The functions that a call may run, and the value that it gives. */
import { memoized } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { codeIn, fieldOf, INNER_SCOPES, isA, nodesIn } from '../languages/nodes.ts';
import { isCall, writesIn } from '../languages/writes.ts';
import { declaredBy, parametersOf, shapeOf } from './declarations.ts';
import type { Definition } from './sources.ts';
import { FOREIGN, pointee, pointerTo } from './types.ts';
import {
  argumentsOf,
  callParts,
  elementOf,
  hasBareMembers,
  homeOf,
  NOTHING,
  type Reader,
  type Scope,
  staysCopy,
  type Value,
} from './value.ts';
import type { Variables } from './variables.ts';

/** Methods of libraries that give an element or the content of their receiver, and those that give a view of it. */
const GIVES_CONTENT =
  /^(get(_mut|First|Last|Value|OrDefault|_unchecked_mut)?|at|front|back|top|data|value|(first|last)(_mut)?|peek\w*|next|element|orElse\w*|computeIfAbsent|or_(insert\w*|default)|(try_)?lock|read|write|borrow(_mut)?|Load)$/;
const GIVES_VIEW =
  /^(values(_mut)?|keySet|entrySet|(sub|head|tail)(List|Map|Set)|(list)?[iI]terator|iter(_mut)?|stream|filter|find\w*|begin|enumerate|skip|rev|entry|as_\w+|deref(_mut)?|unwrap\w*|expect)$/;
const WRAPS = /^(Some|Ok|new|pin|clone|of|asList|move|ref|requireNonNull|append)$/;

export function callsOf({ program, types, valueAt }: Reader, variables: Variables) {
  const { stored, isLocal, selvesAt, variable, qualifierOf, objectAt } = variables;
  const parameters = memoized(({ node }: Definition) => parametersOf(node).flatMap(declaredBy));

  /** Those that take as many arguments as a call gives. A function that is only handed on may take any number. */
  const fitting = (all: Definition[], use: SyntaxNode) =>
    isCall(use) ? all.filter((one) => parameters(one).length === argumentsOf(use).length) : all;

  /** The functions that a call or a name may mean by declared types, and the object that they get. */
  function meantBy(use: SyntaxNode, scope: Scope): { definitions: Definition[]; self?: Value } {
    const { object, parts } = callParts(use);
    const [name = '', scoped, home] = [parts.at(-1), parts.at(-2), homeOf(scope)];
    if (!object && scope.unit.syntax.name !== 'java' && isLocal(fieldOf(use, 'function') ?? use, scope))
      return { definitions: [] };
    const qualifier = scope.unit.syntax.name === 'go' ? qualifierOf(object, scope) : undefined;
    const owner =
      scoped === 'Self' ? selvesAt(use, scope)[0]?.type : scoped ? types.named(parts.slice(0, -1), home) : undefined;
    const bare = !object && !scoped && hasBareMembers(scope) ? selvesAt(use, scope) : [];
    const selves = object && !qualifier ? [objectAt(object, scope)] : owner ? [{ type: owner, routes: [] }] : bare;
    const methods = selves.flatMap((self) => {
      const shape = pointee(self.type)?.shape;
      const lineage = shape ? types.lineageOf(shape).slice(Number(isA(object, 'super'))) : [];
      return lineage.map((one) => ({ definitions: program.methods(one, name), self }));
    });
    const isFree = qualifier ?? (!object && !owner?.shape);
    const free = isFree ? program.ranked('function', qualifier ? [qualifier, name] : parts, home) : [];
    const groups = [...methods, ...free.map((definitions) => ({ definitions }))];
    const narrowed = groups.map((group) => ({ ...group, definitions: fitting(group.definitions, use) }));
    return (
      [...narrowed, ...groups].find(({ definitions }) => definitions.length > 0) ?? { definitions: [], self: selves[0] }
    );
  }

  const calleeOf: Reader['calleeOf'] = (call, scope) => {
    const { definitions, self } = meantBy(call, scope);
    const [[definition], home, given] = [definitions, homeOf(scope), argumentsOf(call)];
    if (!definition) return undefined;
    const isHelper = definition.unit !== home && definition.unit.path === home.path;
    const enter = () => ({
      unit: definition.unit,
      given: new Map(parameters(definition).map((one, index) => [one.name.text, valueAt(given[index], scope)])),
      self,
      outer: isHelper ? scope.outer : undefined,
    });
    return { definition, enter };
  };

  /** Only a function that changes nothing lends what it returns. One that does may have handed it over. */
  const lentBy = memoized(({ node, unit }: Definition): SyntaxNode[] => {
    const body = fieldOf(node, 'body');
    if (!body || (!unit.isDriver && writesIn(body, unit.syntax).some((write) => !write.local))) return [];
    const returns = nodesIn(body, INNER_SCOPES).filter((one) => isA(one, 'return_statement', 'return_expression'));
    const tail = unit.syntax.name === 'rust' ? codeIn(body).slice(-1) : [];
    return [...returns.flatMap((one) => codeIn(one).slice(0, 1)), ...tail];
  });
  const running = new Set<Definition>();

  function resultOf(definition: Definition, enter: () => Scope): Value {
    const { node, unit } = definition;
    const declarator = fieldOf(node, 'declarator');
    const type = ['result', 'return_type', 'type'].map((part) => fieldOf(node, part)).find(Boolean);
    const declared = { name: node, node, type, ...(declarator && shapeOf(declarator)) };
    const inner = !running.has(definition) && lentBy(definition).length > 0 && enter();
    if (!inner) return stored(declared, unit, []);
    running.add(definition);
    const lent = lentBy(definition).map((one) => valueAt(one, inner));
    running.delete(definition);
    return stored(declared, unit, lent);
  }

  function called(call: SyntaxNode, scope: Scope): Value {
    const callee = calleeOf(call, scope);
    if (callee) return resultOf(callee.definition, callee.enter);
    const { object, parts } = callParts(call);
    const [name = '', home, [first]] = [parts.at(-1), homeOf(scope), argumentsOf(call)];
    const qualifier = qualifierOf(object, scope);
    const [spelt] = codeIn(fieldOf(call, 'function')?.descendantsOfType(['template_argument_list'])[0]);
    if (object && !qualifier) {
      const receiver = valueAt(object, scope);
      if (GIVES_CONTENT.test(name)) {
        const content = pointee(receiver.type)?.shape
          ? { ...receiver, isCopy: staysCopy(receiver) }
          : elementOf(receiver);
        return scope.unit.syntax.name === 'cpp' ? content : { ...content, type: pointerTo(content.type) };
      }
      if (GIVES_VIEW.test(name)) {
        const isOpened = /^(unwrap|expect)/.test(name) && /^(Option|Result)$/.test(receiver.type?.name ?? '');
        return {
          ...receiver,
          type: pointerTo(isOpened ? receiver.type?.inner : receiver.type),
          isCopy: staysCopy(receiver),
        };
      }
      return { type: receiver.type?.inner || name === 'clone' ? receiver.type : receiver.type && FOREIGN, routes: [] };
    }
    if (spelt)
      return {
        ...(name.endsWith('_cast') ? valueAt(first, scope) : NOTHING),
        type: pointerTo(types.written(spelt, home), Number(name.startsWith('make_'))),
      };
    if (scope.unit.syntax.name === 'go' && /^(new|make)$/.test(name))
      return { type: pointerTo(types.written(first, home)), routes: [] };
    const made = [[...(qualifier ? [qualifier] : []), ...parts], parts.slice(0, -1)]
      .map((one) => (one.length > 0 ? types.named(one, home) : undefined))
      .find((type) => type?.shape);
    if (made) return { type: made, routes: [] };
    if (!WRAPS.test(name) || !first)
      return { type: parts.length > 0 && !variable(name, call, scope) ? FOREIGN : undefined, routes: [] };
    const { type, routes } = valueAt(first, scope);
    return { type: pointerTo(type), routes: /^(Some|Ok|ref|requireNonNull)$/.test(name) ? routes : [] };
  }

  return { fitting, meantBy, calleeOf, called };
}
