import {
  builtinOf,
  calleeOf,
  childrenOf,
  type Declaration,
  type Definition,
  definitionOf,
  type Expression,
  isWritten,
  LEVEL,
  operandsOf,
  operatorsUsedBy,
  type Spec,
  walk,
} from '../spec/tree.ts';

const SIZE = 3;
const LOGIC = `$ConjList $DisjList \\land \\lor \\lnot => \\equiv = /= < > \\leq \\geq \\in \\notin \\subseteq
  $BoundedForall $BoundedExists ENABLED IsFiniteSet`.split(/\s+/);
const ARITHMETIC = ['+', '-', '*', '^', '%', '\\div', '<', '>', '\\leq', '\\geq', '..'];
const SET_ALGEBRA = `SUBSET Cardinality IsFiniteSet Seq \\union \\intersect \\ \\subseteq $SetOfFcns
  $CartesianProd`.split(/\s+/);

function isPredicate(node: Expression): boolean {
  if (node.kind === 'let' || node.kind === 'substitution') return isPredicate(node.body);
  if (builtinOf(node) === '$IfThenElse') return childrenOf(node).slice(1).some(isPredicate);
  const callee = calleeOf(node);
  if (callee && isWritten(callee)) return !callee.recursive && isPredicate(callee.body);
  return node.kind === 'apply' && LOGIC.includes(node.operator.name);
}

/** A small number, a small set or a model value, by how the spec uses the constant. */
function guessValue(constant: Declaration, nodes: Expression[]): string {
  const isIt = (node?: Expression) => node?.kind === 'apply' && node.operator === constant;
  const uses = nodes.filter((node) => node.kind === 'apply');
  const isOperandOf = (names: string[]) => uses.some((use) => names.includes(use.operator.name) && use.args.some(isIt));
  if (isOperandOf(ARITHMETIC)) return String(SIZE);
  const isSet =
    isOperandOf(SET_ALGEBRA) ||
    uses.some(({ bounds }) => bounds.some(({ set }) => isIt(set))) ||
    uses.some((use) => isIt(operandsOf(use, '\\in', '\\notin')[1]));
  // Numbers serve both specs that order their processes and specs that only tell them apart.
  return isSet ? `{${Array.from({ length: SIZE }, (_, index) => index + 1).join(', ')}}` : constant.name;
}

/** A configuration for a spec that has none, from the customary names and from what nothing else uses. */
export function guessConfig(spec: Spec): string {
  const [specification, init, next] = ['Spec', 'Init', 'Next'].map((name) => definitionOf(spec, name));
  const written = spec.definitions.filter((definition) => isWritten(definition) && !definition.name.includes('!'));
  const isBehaviour = ({ body }: Definition) =>
    [...operatorsUsedBy(body)].some((used) => used === next || ['$WF', '$SF'].includes(used.name));
  const used = new Set(written.flatMap(({ body }) => [...operatorsUsedBy(body)]));
  const unused = written.filter((each) => each.params.length === 0 && !used.has(each));
  const claims = unused.filter((each) => each !== init && each !== specification);
  const invariants = claims.filter(({ level, body }) => level === LEVEL.state && isPredicate(body));
  const properties = claims.filter((each) => each.level === LEVEL.temporal && !isBehaviour(each));
  const nodes = [...written.map(({ body }) => body), ...spec.assumptions].flatMap((body) => [...walk(body)]);
  return [
    ...(specification ? ['SPECIFICATION Spec'] : init && next ? ['INIT Init', 'NEXT Next'] : []),
    ...spec.constants.map((constant) => `CONSTANT ${constant.name} = ${guessValue(constant, nodes)}`),
    ...invariants.map(({ name }) => `INVARIANT ${name}`),
    ...properties.map(({ name }) => `PROPERTY ${name}`),
    'CHECK_DEADLOCK FALSE\n',
  ].join('\n');
}
