import {
  type Application,
  builtinOf,
  childrenOf,
  type Definition,
  type Expression,
  isWritten,
  LEVEL,
  type Operator,
} from '../../spec/tree.ts';
import type { FieldPath } from '../../trace/json.ts';
import { ANY_KEY } from './selection.ts';

/** The last step of a path whose end must exist and is not itself read, as under DOMAIN. */
const NO_FIELD = '\0';

/** The names in scope that stand for a part of the line, and the LET definitions that may use them. */
type Scope = ReadonlyMap<Operator, FieldPath | 'local'>;

/**
 * The parts of the line that an operator of the harness reads, where the line is its first parameter. Field
 * selections are followed through LET and through the operators that it calls. Any other use reads a part whole.
 */
export function fieldsReadBy(operator: Definition, isStep: boolean): FieldPath[] {
  const paths: FieldPath[] = [];

  function use(expression: Expression | undefined, scope: Scope): undefined {
    const path = expression && partOf(expression, scope);
    if (path) paths.push(path);
  }

  /** The part of the line that an expression is, if it is one. */
  function partOf(expression: Expression, scope: Scope): FieldPath | undefined {
    if (expression.kind === 'let') {
      const inner = new Map(scope);
      for (const definition of expression.definitions) {
        if (definition.recursive) use(definition.body, inner);
        else inner.set(definition, 'local');
      }
      return partOf(expression.body, inner);
    }
    if (expression.kind === 'substitution') return partOf(expression.body, scope);
    if (expression.kind === 'operator' && expression.operator.kind === 'definition')
      return use(expression.operator.body, scope);
    if (expression.kind !== 'apply') return undefined;
    const known = scope.get(expression.operator);
    if (known && known !== 'local') return known;
    if (expression.operator.kind === 'definition') return call(expression, expression.operator, scope);
    return builtin(expression, scope);
  }

  function call({ args, level }: Application, callee: Definition, scope: Scope): FieldPath | undefined {
    if (!isWritten(callee) && callee.name === 'Len') return shapeOf(args[0], ANY_KEY, scope);
    const isOpaque = !isWritten(callee) || callee.recursive || (isStep && level >= LEVEL.action);
    const inner = new Map(scope.has(callee) ? scope : []);
    for (const [index, arg] of args.entries()) {
      const path = isOpaque ? use(arg, scope) : partOf(arg, scope);
      const param = callee.params[index];
      if (path && param) inner.set(param, path);
    }
    return isOpaque || inner.size === 0 ? undefined : partOf(callee.body, inner);
  }

  function shapeOf(expression: Expression | undefined, key: string, scope: Scope): undefined {
    const path = expression && partOf(expression, scope);
    if (path) paths.push([...path, key, NO_FIELD]);
  }

  function builtin(expression: Application, scope: Scope): FieldPath | undefined {
    const [first, second] = expression.args;
    const name = builtinOf(expression) ?? '';
    if (first && second && (name === '$RcdSelect' || name === '$FcnApply')) {
      const path = partOf(first, scope);
      use(second, scope);
      return path && [...path, second.kind === 'string' ? second.value : ANY_KEY];
    }
    if (name === 'DOMAIN') return shapeOf(first, ANY_KEY, scope);
    if (
      /^\\(not)?in$/.test(name) &&
      first?.kind === 'string' &&
      second?.kind === 'apply' &&
      builtinOf(second) === 'DOMAIN'
    ) {
      return shapeOf(second.args[0], first.value, scope);
    }
    if (/^\$(BoundedExists|BoundedForall|SetOfAll)$/.test(name)) return use(first, boundBy(expression, scope));
    for (const child of childrenOf(expression)) use(child, scope);
    return undefined;
  }

  function boundBy({ bounds }: Application, scope: Scope): Scope {
    const inner = new Map(scope);
    for (const { names, tuple, set } of bounds) {
      const path = tuple ? use(set, scope) : set && partOf(set, scope);
      if (!path) continue;
      paths.push([...path, ANY_KEY, NO_FIELD]);
      for (const name of names) inner.set(name, [...path, ANY_KEY]);
    }
    return inner;
  }

  use(operator.body, new Map(operator.params.slice(0, 1).map((line) => [line, []])));
  return paths;
}

/** Whether a path reads the values of a field, or with `isCollection` at least how many items it has. */
export function reads(path: FieldPath, field: FieldPath, isCollection: boolean): boolean {
  const [step, ...steps] = path;
  if (step === undefined) return true;
  if (field.length === 0) return step === ANY_KEY && (isCollection || reads(steps, field, false));
  // An index into an array is a step of the path and none of the field.
  if (step === ANY_KEY) return reads(steps, field, isCollection) || reads(steps, field.slice(1), isCollection);
  return step === field[0] && reads(steps, field.slice(1), isCollection);
}
