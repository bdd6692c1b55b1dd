/** A property read aloud. It follows the formula, so unlike a comment it cannot claim more than is checked. */
import { onOneLine } from './lexical.ts';
import {
  type Application,
  builtinOf,
  calleeOf,
  conjunctsOf,
  disjunctsOf,
  type Expression,
  isWritten,
  textOf,
} from './tree.ts';

const RELATIONS: Record<string, string> = {
  '=': 'is',
  '/=': 'is not',
  '\\in': 'is in',
  '\\notin': 'is not in',
  '\\subseteq': 'has only members of',
  '<': 'is less than',
  '>': 'is more than',
  '\\leq': 'is at most',
  '\\geq': 'is at least',
};
const NOUNS: Record<string, string> = {
  "'": 'the new',
  Cardinality: 'the size of',
  Len: 'the length of',
  DOMAIN: 'the keys of',
};
const COMPOUND = /^(\$(Conj|Disj)List|\\land|\\lor|=>|\\equiv|\$Bounded(Forall|Exists)|\$IfThenElse)$/;

const nameOf = (node: Expression) => (node.kind === 'apply' ? node.operator.name : '');

function noun(node: Expression): string {
  const words = NOUNS[nameOf(node)];
  const [only] = node.kind === 'apply' ? node.args : [];
  return words && only ? `${words} ${noun(only)}` : onOneLine(textOf(node));
}

/** A clause inside another is put in parentheses, so that it can be read in one way only. */
function inner(node: Expression): string {
  const [only, other] = conjunctsOf(node);
  const single = only && !other ? only : node;
  return COMPOUND.test(builtinOf(single) ?? '') ? `(${clause(single)})` : clause(single);
}

const boundsOf = ({ bounds }: Application) =>
  bounds.map(({ names, set }) => `${names.map(({ name }) => name).join(' and ')} in ${set && noun(set)}`).join(' and ');

function clause(node: Expression): string {
  if (node.kind === 'let') {
    const meanings = node.definitions.map((definition) => onOneLine(textOf(definition)));
    return `${clause(node.body)}, where ${meanings.join(' and ')}`;
  }
  const [a, b, c] = node.kind === 'apply' ? node.args : [];
  if (node.kind !== 'apply' || !a) return `${noun(node)} holds`;
  const relation = RELATIONS[nameOf(node)];
  if (relation && b) {
    const isEmptiness = ['=', '/='].includes(nameOf(node)) && ['{}', '<<>>'].includes(noun(b).replaceAll(' ', ''));
    return `${noun(a)} ${relation} ${isEmptiness ? 'empty' : noun(b)}`;
  }
  const joined = (parts: Expression[], word: string) => parts.map(parts.length > 1 ? inner : clause).join(` ${word} `);
  switch (builtinOf(node)) {
    case '$ConjList':
    case '\\land':
      return joined(conjunctsOf(node), 'and');
    case '$DisjList':
    case '\\lor':
      return joined(disjunctsOf(node), 'or');
    case '\\lnot':
      return `it is false that ${inner(a)}`;
    case '$BoundedForall':
      return `for every ${boundsOf(node)}, ${clause(a)}`;
    case '$BoundedExists':
      return `for some ${boundsOf(node)}, ${clause(a)}`;
    case 'UNCHANGED':
      return `${noun(a)} stays as it is`;
    case '[]':
      return builtinOf(a) === '$SquareAct' ? clause(a) : `at every moment, ${clause(a)}`;
    case '$SquareAct':
      return `in every step that changes ${b && noun(b)}, ${clause(a)}`;
    case '<>':
      return `sooner or later, ${clause(a)}`;
    case '=>':
      return `if ${clause(a)}, then ${b && clause(b)}`;
    case '~>':
      return `whenever ${clause(a)}, then sooner or later ${b && clause(b)}`;
    case '\\equiv':
      return `${inner(a)} exactly when ${b && inner(b)}`;
    case '$IfThenElse':
      return `if ${clause(a)}, then ${b && inner(b)}, and otherwise ${c && inner(c)}`;
    default:
      return `${noun(node)} holds`;
  }
}

/** A property that only names another definition says nothing by itself. */
function opened(node: Expression): Expression {
  const callee = calleeOf(node);
  return callee && isWritten(callee) && callee.params.length === 0 ? callee.body : node;
}

export function inEnglish(written: Expression, isInvariant: boolean): string {
  const [denied] = written.kind === 'apply' && builtinOf(written) === '\\lnot' ? written.args : [];
  const body = opened(written);
  const said = denied ? `it is false that ${inner(opened(denied))}` : clause(body);
  const text = isInvariant && builtinOf(body) !== '[]' ? `at every moment, ${said}` : said;
  return `${text.replace(/^(at|in|if|for|whenever|sooner|it|the)\b/, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}
