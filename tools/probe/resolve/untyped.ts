/** Python and JavaScript declare no types to go by, so names decide what a call runs and what a driver writes. */
import { posix } from 'node:path';
import { memoized, unique } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { TargetFunction } from '../languages/language.ts';
import { ancestors, fieldOf, fieldText, isA, nodesIn, partOf } from '../languages/nodes.ts';
import { isCall, type Write } from '../languages/writes.ts';
import type { Sources, Unit } from './sources.ts';

const MEMBERS = ['attribute', 'member_expression'];
const CLASSES = ['class_definition', 'class_declaration', 'abstract_class_declaration', 'class'];
const SELF = /^(self|cls|this|super(\(.*\))?)$/;
/** What the language's own types have too. */
const COMMON_METHOD =
  /^(get|has|keys|values|items|entries|copy|index|count|join|split|map|filter|find|then|catch|read|write|close|send|start|run|wait|acquire|release|encode|decode|format)$/;
const LITERAL = /^(dictionary|list|set|object|array)(_comprehension)?$/;

type Own = TargetFunction & { unit: Unit };

const classOf = (node: SyntaxNode) => ancestors(node).find((above) => isA(above, ...CLASSES));
const ownerOf = ({ name }: TargetFunction) => name.split('.').slice(0, -1).join('.');
const isMethod = ({ node }: TargetFunction) => {
  const holder = ancestors(node).find((above) => isA(above, ...CLASSES, 'object') || fieldOf(above, 'parameters'));
  return isA(holder, ...CLASSES, 'object') || node.parent?.text.includes('.prototype.');
};
const basesOf = (type: SyntaxNode | undefined): string[] =>
  type?.text.slice(0, (fieldOf(type, 'body')?.startIndex ?? 0) - type.startIndex).match(/\w+/g) ?? [];
const hasWord = (text: string, word: string) => text.split(/[^\w$#]+/).includes(word);

/** For a function, what it calls, reads as a property or hands on. `units` are the files in which to look. */
export function untypedCalls<T extends Own>(units: (from: Unit) => Unit[], functionsIn: (unit: Unit) => T[]) {
  const namedFrom = memoized((from: Unit) =>
    memoized((name: string) =>
      units(from)
        .filter(({ text }) => text.includes(name))
        .flatMap(functionsIn)
        .filter((one) => lastName(one.name) === name),
    ),
  );

  function functionsMeant(name: string, caller: T): T[] {
    const all = namedFrom(caller.unit)(name).filter((one) => !isMethod(one));
    const near = all.filter((one) => one.unit === caller.unit && `.${caller.name}.`.includes(`.${ownerOf(one)}`));
    const imports = caller.unit.root.namedChildren.filter(({ text }) => /^(import|from)\b|\brequire\(/.test(text));
    const isImported = imports.some(({ text }) => hasWord(text, name) || text.endsWith('import *'));
    return near.length > 0 || !isImported ? near : all.filter((one) => !ownerOf(one));
  }

  function methodsMeant(member: SyntaxNode, caller: T): T[] {
    const [object, name] = [fieldText(member, 'object'), partOf(member, 'field')?.text ?? ''];
    const all = namedFrom(caller.unit)(name);
    const methods = all.filter(isMethod);
    if (SELF.test(object)) {
      const own = methods.filter((one) => one.unit === caller.unit && `${caller.name}.`.startsWith(`${ownerOf(one)}.`));
      const inherited = methods.filter((one) => basesOf(classOf(member)).includes(ownerOf(one)) && !own.includes(one));
      return own.length > 0 && !object.startsWith('super') ? own : inherited;
    }
    const named = all.filter((one) => (ownerOf(one) || posix.parse(one.unit.path).name) === object);
    if (named.length > 0 || !member.parent || !isCall(member.parent)) return named;
    const isCommon = caller.unit.syntax.changesReceiver.test(name) || COMMON_METHOD.test(name);
    const likely = isCommon
      ? methods.filter((one) => object.toLowerCase().replace(/_/g, '').endsWith(ownerOf(one).toLowerCase()))
      : methods;
    return unique(likely.map(ownerOf)).length === 1 ? likely : [];
  }

  return (caller: T) =>
    [caller.body ?? caller.node].flatMap((body) =>
      [body, ...nodesIn(body)].flatMap((use) => {
        const isBare =
          isA(use, 'identifier') && !isA(use.parent, ...MEMBERS) && fieldOf(use.parent, 'name')?.id !== use.id;
        const callees = isA(use, ...MEMBERS)
          ? methodsMeant(use, caller)
          : isBare
            ? functionsMeant(use.text, caller)
            : [];
        const node = use.parent && isCall(use.parent) ? use.parent : use;
        return callees.map((callee) => ({ node, callee }));
      }),
    );
}

const fieldsOf = (place: SyntaxNode): string[] =>
  [place, ...nodesIn(place, ['arguments', 'argument_list'])].flatMap((node) =>
    // Outside its class, Python's `__term` is `_Node__term`.
    isA(node, ...MEMBERS) ? (partOf(node, 'field')?.text.replace(/^_[A-Za-z]\w*?(?=__\w)/, '') ?? []) : [],
  );

/** Whether a driver's write is to a field that probes read of their own object, or replaces a probed method. */
export function untypedState(probed: { target: TargetFunction; read: SyntaxNode[] }[], { added }: Sources) {
  const helpers = added
    .filter(({ isDriver, syntax }) => !isDriver && syntax.isUntyped)
    .flatMap(({ root, syntax }) => syntax.functions(root));
  const members = (root: SyntaxNode) => root.descendantsOfType(MEMBERS);
  const ofSelf = probed
    .flatMap(({ read }) => read.flatMap(members))
    .filter((one) => SELF.test(fieldText(one, 'object')));
  const ofParameters = helpers.flatMap(({ node, parameters }) =>
    members(node).filter((one) => parameters.includes(fieldText(one, 'object'))),
  );
  const recorded = new Set([
    ...[...ofSelf, ...ofParameters].flatMap(fieldsOf),
    ...probed.map(({ target }) => lastName(target.name)),
  ]);
  const watched = probed.map(({ target }) => ownerOf(target));

  /** What the driver has made of anything but a watched class, such as a message, is its own. */
  function isOwn(variable: string, place: SyntaxNode, { root }: Unit): boolean {
    if (SELF.test(variable)) return !basesOf(classOf(place)).some((base) => watched.includes(base));
    const values = root.descendantsOfType(['assignment', 'variable_declarator']).flatMap((node) => {
      const [name, value] = [
        fieldOf(node, 'left') ?? fieldOf(node, 'name'),
        fieldOf(node, 'right') ?? fieldOf(node, 'value'),
      ];
      return name?.text === variable ? (value ?? []) : [];
    });
    const isMade = (value: SyntaxNode) => {
      const maker = lastName(fieldText(value, 'constructor') || fieldText(value, 'function'));
      const isLike = (type: SyntaxNode) =>
        fieldText(type, 'name') === maker && basesOf(type).some((base) => watched.includes(base));
      return /^[A-Z]/.test(maker)
        ? !watched.includes(maker) && !root.descendantsOfType(CLASSES).some(isLike)
        : LITERAL.test(value.type);
    };
    return values.length > 0 && values.every(isMade);
  }

  return ({ target }: Write, unit: Unit): boolean =>
    [target, ...nodesIn(target, ['arguments', 'argument_list'])].some((node) => {
      const object = isA(node, ...MEMBERS) && fieldOf(node, 'object');
      const isRecorded = object && recorded.has(fieldsOf(node)[0] ?? '');
      return isRecorded && !(object.childCount === 0 && isOwn(object.text, node, unit));
    });
}
