import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { offsetAt, positionAt, withoutComments } from './lexical.ts';
import {
  type Bound,
  type Declaration,
  type Definition,
  type Expression,
  type Level,
  type Module,
  type Node,
  type Operator,
  type Parameter,
  type Range,
  type Source,
  type Sources,
  type Spec,
  textOf,
} from './tree.ts';

/** SANY's number for the kind of a declaration. */
const VARIABLE_KIND = '3';
const NOT_EXPRESSIONS = new Set(['location', 'level', 'uniquename', 'tuple', 'pre-comments']);

const elementsOf = (parent?: XmlElement) => parent?.children.filter((node) => node instanceof XmlElement) ?? [];
const childOf = (parent: XmlElement | undefined, name: string) => elementsOf(parent).find((node) => node.name === name);
const textIn = (parent: XmlElement | undefined, name: string) => childOf(parent, name)?.text.trim() ?? '';
const contentOf = (parent?: XmlElement) => elementsOf(parent).filter(({ name }) => !NOT_EXPRESSIONS.has(name));
const isReference = ({ name }: XmlElement) => name.endsWith('Ref');

/** Builds the typed tree from the output of SANY's XMLExporter. The root module's source comes first. */
export function specFromXml(xml: string, sources: Sources): Spec {
  const root = parseXml(xml).root ?? undefined;
  const reader = new TreeReader(childOf(root, 'context'), sources);
  const modules = elementsOf(root)
    .filter(({ name }) => name === 'ModuleNodeRef')
    .map((reference) => reader.module(reference));
  const main = modules.find(({ name }) => name === sources[0].module);
  if (!main) throw new Error(`SANY's tree has no module ${sources[0].module}`);
  return { ...main, modules, sources };
}

class TreeReader {
  private readonly entries = new Map<string, XmlElement>();
  private readonly operators = new Map<XmlElement, Operator>();
  private readonly sources: Map<string, Source>;

  constructor(context: XmlElement | undefined, sources: Source[]) {
    for (const entry of elementsOf(context)) {
      const [uid, symbol] = elementsOf(entry);
      if (uid && symbol) this.entries.set(uid.text.trim(), symbol);
    }
    this.sources = new Map(sources.map((source) => [source.module, source]));
  }

  module(reference: XmlElement): Module {
    const element = this.resolve(reference);
    const members = (...names: string[]) => elementsOf(element).filter(({ name }) => names.includes(name));
    // SANY numbers symbols as it reads them, and lists some kinds in the order of a hash table.
    const operators = members('OpDeclNodeRef', 'UserDefinedOpKindRef')
      .sort((a, b) => Number(textIn(a, 'UID')) - Number(textIn(b, 'UID')))
      .map((member) => this.operator(member));
    return {
      name: textIn(element, 'uniquename'),
      source: this.range(element).source,
      variables: operators.filter((operator): operator is Declaration => operator.kind === 'variable'),
      constants: operators.filter((operator): operator is Declaration => operator.kind === 'constant'),
      definitions: operators.filter((operator) => operator.kind === 'definition'),
      assumptions: members('AssumeNodeRef').map((member) => this.body(this.resolve(member))),
    };
  }

  private resolve(reference: XmlElement | undefined): XmlElement {
    const entry = this.entries.get(textIn(reference, 'UID'));
    if (!entry) throw new Error(`SANY's tree has a ${reference?.name} that leads nowhere`);
    return entry;
  }

  private operator(reference: XmlElement | undefined): Operator {
    const element = this.resolve(reference);
    const known = this.operators.get(element);
    if (known) return known;
    const operator = this.symbol(element);
    // It is registered before its body is read, because the body may call it.
    this.operators.set(element, operator);
    if (operator.kind === 'definition') {
      const params = elementsOf(childOf(element, 'params'));
      operator.params = params.map((param) => this.operator(elementsOf(param)[0]) as Parameter);
      operator.body = this.body(element);
    }
    return operator;
  }

  private symbol(element: XmlElement): Operator {
    const name = textIn(element, 'uniquename');
    if (element.name === 'BuiltInKind') return { kind: 'builtin', name };
    const node = this.node(element);
    const arity = Number(textIn(element, 'arity'));
    if (element.name === 'FormalParamNode') return { kind: 'parameter', name, ...node };
    if (element.name === 'OpDeclNode') {
      return { kind: textIn(element, 'kind') === VARIABLE_KIND ? 'variable' : 'constant', name, arity, ...node };
    }
    const recursive = childOf(element, 'recursive') !== undefined;
    return { kind: 'definition', name, params: [], body: { kind: 'proof', ...node }, recursive, ...node };
  }

  /** A named ASSUME or THEOREM holds its expression directly. */
  private body(element: XmlElement): Expression {
    const [body] = contentOf(childOf(element, 'body') ?? element);
    return body ? this.expression(body) : { kind: 'proof', ...this.node(element) };
  }

  private expression(element: XmlElement): Expression {
    const node = this.node(element);
    const within = (name: string) => elementsOf(childOf(element, name));
    switch (element.name) {
      case 'OpApplNode': {
        const operator = this.operator(within('operator')[0]);
        const args = within('operands').map((operand) => this.expression(operand));
        const bounds = within('boundSymbols').map((bound) => this.bound(bound));
        placeAtSigns(node.range, [...bounds.flatMap(({ set }) => set ?? []), ...args]);
        return { kind: 'apply', operator, args, bounds, ...node };
      }
      case 'LetInNode': {
        const definitions = within('opDefs').filter(({ name }) => name === 'UserDefinedOpKindRef');
        return {
          kind: 'let',
          definitions: definitions.map((reference) => this.operator(reference) as Definition),
          body: this.body(element),
          ...node,
        };
      }
      case 'SubstInNode':
      case 'APSubstInNode': {
        const substitutions = within('substs').flatMap((substitution) => {
          const [declaration, value] = elementsOf(substitution);
          return value ? { declaration: this.operator(declaration) as Declaration, value: this.expression(value) } : [];
        });
        return { kind: 'substitution', substitutions, body: this.body(element), ...node };
      }
      case 'OpArgNode':
        return { kind: 'operator', operator: this.operator(within('argument')[0]), ...node };
      case 'LabelNode':
        return this.body(element);
      case 'NumeralNode':
        return { kind: 'number', value: Number(textIn(element, 'IntValue')), ...node };
      case 'DecimalNode':
        return { kind: 'number', value: Number(textOf(node)), ...node };
      case 'StringNode':
        return { kind: 'string', value: childOf(element, 'StringValue')?.text ?? '', ...node };
      default:
        return { kind: element.name === 'AtNode' ? 'at' : 'proof', ...node };
    }
  }

  private bound(element: XmlElement): Bound {
    const set = contentOf(element).find((child) => !isReference(child));
    const references = elementsOf(element).filter(isReference);
    const names = references.map((reference) => this.operator(reference) as Parameter);
    return { names, tuple: childOf(element, 'tuple') !== undefined, set: set && this.expression(set) };
  }

  private node(element: XmlElement): Node {
    return { range: this.range(element), level: Number(textIn(element, 'level')) as Level };
  }

  private range(element: XmlElement): Range {
    const location = childOf(element, 'location');
    const module = textIn(location, 'filename');
    const source = this.sources.get(module) ?? { module, text: '' };
    this.sources.set(module, source);
    const numberAt = (axis: string, side: string) => Number(textIn(childOf(location, axis), side));
    const [line, column] = [numberAt('line', 'begin'), numberAt('column', 'begin')];
    const [endLine, endColumn] = [numberAt('line', 'end'), numberAt('column', 'end')];
    const start = offsetAt(source, line, column);
    return { source, line, column, endLine, endColumn, start, end: offsetAt(source, endLine, endColumn) + 1 };
  }
}

/** SANY gives an `@` the range of its whole clause of the EXCEPT. Its own lies between the other operands. */
function placeAtSigns({ source, start, end }: Range, operands: Expression[]): void {
  const signs = operands.filter(({ kind }) => kind === 'at');
  if (signs.length === 0) return;
  const isInOther = (offset: number) =>
    operands.some(({ kind, range }) => kind !== 'at' && range.start <= offset && offset < range.end);
  const offsets = [...withoutComments(source.text.slice(start, end)).matchAll(/(?<!@)@(?!@)/g)]
    .map(({ index }) => start + index)
    .filter((offset) => !isInOther(offset));
  for (const [index, offset] of offsets.entries()) {
    const { line, column } = positionAt(source, offset);
    const sign = signs[index];
    if (sign) sign.range = { source, line, column, endLine: line, endColumn: column, start: offset, end: offset + 1 };
  }
}
