import {
  builtinOf,
  calleeOf,
  disjunctsOf,
  type Expression,
  isWritten,
  LEVEL,
  type Operator,
  textOf,
  walk,
} from './tree.ts';

const CONNECTIVES = ['$ConjList', '\\land', '[]'];
const SELECTORS = ['$FcnApply', '$RcdSelect', 'DOMAIN'];
const SHAPE_TESTS = ['IsFiniteSet', 'IsABag'];

/** What the parameters in scope stand for. One that a quantifier binds has no entry. */
type Scope = Map<Operator, { value: Expression; scope: Scope }>;

/** Follows names, LETs and calls down to an expression that does something of its own. */
function resolve(expression: Expression, scope: Scope): [Expression, Scope] {
  if (expression.kind === 'let' || expression.kind === 'substitution') return resolve(expression.body, scope);
  if (expression.kind !== 'apply') return [expression, scope];
  const argument = scope.get(expression.operator);
  if (argument) return resolve(argument.value, argument.scope);
  const callee = calleeOf(expression);
  if (!callee || callee.recursive || !isWritten(callee)) return [expression, scope];
  const inner = new Map(scope);
  for (const [index, param] of callee.params.entries()) {
    const value = expression.args[index];
    if (value) inner.set(param, { value, scope });
  }
  return resolve(callee.body, inner);
}

/** The same set in every state and for every process, such as `0..Max` or `[Server -> Role]`. */
function isFixed(expression: Expression, scope: Scope): boolean {
  const nodes = [...walk(expression)].filter((node) => node.kind === 'apply');
  const bound = new Set<Operator>(nodes.flatMap(({ bounds }) => bounds.flatMap(({ names }) => names)));
  const free = nodes.filter(({ operator }) => operator.kind === 'parameter' && !bound.has(operator));
  return (
    expression.level === LEVEL.constant &&
    free.every(({ operator }) => {
      const argument = scope.get(operator);
      return argument !== undefined && isFixed(argument.value, argument.scope);
    })
  );
}

/** A variable, or a part of one that is picked without looking at the state: `x`, `log[i][k].term`, `DOMAIN bag`. */
function isPart(expression: Expression, outer: Scope): boolean {
  const [node, scope] = resolve(expression, outer);
  if (node.kind !== 'apply') return false;
  if (node.operator.kind === 'variable' || node.operator.kind === 'parameter') return true;
  const [base, ...indexes] = node.args;
  const isSelector = SELECTORS.includes(builtinOf(node) ?? '');
  return isSelector && !!base && isPart(base, scope) && indexes.every(({ level }) => level === LEVEL.constant);
}

/** A fixed set, a part of a variable, or `1..Len(part)`. */
function isPlainDomain(set: Expression, scope: Scope): boolean {
  if (set.level === LEVEL.constant || isPart(set, scope)) return true;
  const isSpan = set.kind === 'apply' && ['..', 'Len'].includes(set.operator.name);
  return isSpan && set.args.every((arg) => isPlainDomain(arg, scope));
}

/** `part = Nil`, `DOMAIN part = Server`. */
function isFixedValue(expression: Expression, outer: Scope, ofDomain = false): boolean {
  const [node, scope] = resolve(expression, outer);
  const [left, right] = node.kind === 'apply' && builtinOf(node) === '=' ? node.args : [];
  if (!left || !right || (ofDomain && builtinOf(left) !== 'DOMAIN')) return false;
  return isPart(left, scope) && isFixed(right, scope);
}

function subjectOf(expression: Expression, outer: Scope): string {
  const [node] = resolve(expression, outer);
  return textOf((node.kind === 'apply' && node.args[0]) || node);
}

/**
 * Whether a property only says which fixed sets the variables, or their parts, range over. Anything that relates two
 * variables, counts, orders or implies is more than a type, whatever the property is called.
 */
export function isTypeOnly(expression: Expression, outer: Scope = new Map()): boolean {
  const [node, scope] = resolve(expression, outer);
  if (node.kind !== 'apply') return false;
  const { name } = node.operator;
  const [left, right] = node.args;
  if (name === '$DisjList' || name === '\\lor') {
    // `vote = Nil \/ vote \in Server` is a union of types, and `a = "idle" \/ b = "idle"` is mutual exclusion.
    const alternatives = disjunctsOf(node);
    const subjects = new Set(alternatives.map((each) => subjectOf(each, scope)));
    return subjects.size === 1 && alternatives.every((each) => isFixedValue(each, scope) || isTypeOnly(each, scope));
  }
  if (CONNECTIVES.includes(name)) return node.args.every((arg) => isTypeOnly(arg, scope));
  if (!left) return name === 'TRUE';
  if (name === '$BoundedForall') {
    return node.bounds.every(({ set }) => set && isPlainDomain(set, scope)) && isTypeOnly(left, scope);
  }
  if (name === '\\in' || name === '\\subseteq') return isPart(left, scope) && !!right && isFixed(right, scope);
  return SHAPE_TESTS.includes(name) || isFixedValue(node, scope, true);
}
