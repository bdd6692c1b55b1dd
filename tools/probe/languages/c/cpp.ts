import type { SyntaxNode } from 'tree-sitter';
import { InputError } from '../../../base/errors.ts';
import { mentions, without } from '../emits.ts';
import { type FunctionPlan, HELPERS, type ProbeLanguage, type SourceFile } from '../language.ts';
import { ancestors, codeIn, fieldOf, insideOf, type Piece, rangeOf, surround, type Wrap, walk } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { c } from './c.ts';
import { CLASSES, declaratorsOf, guardOf, INNER_SCOPES, signatureOf } from './c-syntax.ts';
import { around, calls, firstOf, includeTracer, RESULT, statementWraps } from './insert.ts';

const ONLY_CPP = [
  'class_specifier',
  'namespace_definition',
  'template_declaration',
  'qualified_identifier',
  'reference_declarator',
];
const DIRECTIVE = /^[ \t]*#.*$/gm;

/** A `.h` file may be C. What is inserted into C compiles as C++ too, so the doubt costs nothing. */
function isPlainC({ path, root }: SourceFile, plans: FunctionPlan[]): boolean {
  const isMethod = ({ target }: FunctionPlan) => ancestors(target.node).some(({ type }) => CLASSES.includes(type));
  return path.endsWith('.h') && root.descendantsOfType(ONLY_CPP).length === 0 && !plans.some(isMethod);
}

/** Code that runs when the enclosing scope ends, by a return, a jump or an exception. */
function atExit(name: string, pieces: Piece[]): Piece[] {
  return [{ text: `TLAFIT_AT_EXIT(${name}, ` }, ...pieces, { text: '); ' }];
}

function returnTypeOf({ name, node }: FunctionPlan['target']): string {
  const trailing = signatureOf(node)?.namedChildren.find(({ type }) => type === 'trailing_return_type');
  if (trailing) return oneLine('cpp', trailing.lastNamedChild?.text ?? '');
  const words = node.namedChildren.filter(
    ({ type, id }) => type === 'type_qualifier' || id === fieldOf(node, 'type')?.id,
  );
  const [outermost = node] = declaratorsOf(node);
  const indirection = outermost.text.slice(0, (signatureOf(node) ?? outermost).startIndex - outermost.startIndex);
  const type = oneLine('cpp', `${words.map(({ text }) => text).join(' ')}${indirection}`);
  if (type === '' || type === 'void') throw new InputError(`${name} returns nothing, so it has no $result`);
  return type;
}

function releaseWraps({ guarded }: FunctionPlan): Wrap[] {
  if (!guarded?.release.length) return [];
  const release = [{ text: '*tlafit_released = true; ' }, ...calls(guarded.release)];
  const { acquire, releases } = guarded.lock;
  const guard = guardOf(acquire);
  const unlocks = releases.filter(({ id }) => !guard || id !== acquire?.parent?.id);
  const wraps = unlocks.map((node) => around(node, 'before', release));
  if (!guard || !acquire) return wraps;
  // Declared after the guard, so it is destroyed before it.
  const isHeld = unlocks.length > 0 ? `${guard}.owns_lock()` : 'true';
  const atScopeEnd = atExit('tlafit_release', [{ text: `if (${isHeld}) { ` }, ...release, { text: '} ' }]);
  return [around(acquire, 'after', atScopeEnd), ...wraps];
}

function bodyWrap({ target, entry, exit, guarded }: FunctionPlan, body: SyntaxNode): Wrap {
  const start = calls(entry);
  const late = guarded?.exit ?? [];
  if (exit.length + (guarded?.release.length ?? 0) === 0) return { ...insideOf(body), before: start };
  const leave = (adapt = (emits: typeof exit) => emits): Piece[] => [
    { text: 'if (*tlafit_released) { ' },
    ...calls(adapt(late)),
    { text: '} else { ' },
    ...calls(adapt(exit)),
    { text: '} ' },
  ];
  start.unshift({ text: 'bool tlafit_released[1] = {false}; ' });
  if (!mentions([...exit, ...late], '$result')) {
    return { ...insideOf(body), before: [...start, ...atExit('tlafit_exit', leave())] };
  }
  // The body becomes a lambda, whose result the probes can read. An exception leaves no result.
  const type = returnTypeOf(target);
  const thrown = [{ text: 'if (tlafit_returned) return; ' }, ...leave((emits) => without(emits, '$result', 'nullptr'))];
  start.push({ text: 'bool tlafit_returned = false; ' }, ...atExit('tlafit_exit', thrown));
  return {
    ...insideOf(body),
    before: [...start, { text: `${type} ${RESULT} = [&]() -> ${type} { ` }],
    after: [{ text: ' }(); tlafit_returned = true; ' }, ...leave(), { text: `return ${RESULT}; ` }],
  };
}

function wrapsOf(plan: FunctionPlan): Wrap[] {
  const { name, node, body = node } = plan.target;
  if (node.children.some(({ text }) => text === 'constexpr' || text === 'consteval')) {
    throw new InputError(`${name} may run at compile time, so it cannot hold a probe: probe its caller`);
  }
  const usesResult = mentions([...plan.exit, ...(plan.guarded?.exit ?? [])], '$result');
  if (usesResult && plan.target.suspends) {
    throw new InputError(`${name} is a coroutine, so it has no $result: probe its co_return statements`);
  }
  const wraps = [bodyWrap(plan, body), ...turnWraps(plan, body), ...statementWraps(plan, calls), ...releaseWraps(plan)];
  if (!plan.target.suspends) return wraps;
  // A probe calls setjmp, which a coroutine's own frame cannot hold.
  const apart = (pieces: Piece[] = []) =>
    pieces.map((piece) => (piece.owner ? { ...piece, text: `[&] { ${piece.text}}(); ` } : piece));
  return wraps.map((wrap) => ({ ...wrap, before: apart(wrap.before), after: apart(wrap.after) }));
}

/** Marks where a coroutine gives up its thread, and where it gets one again. */
function turnWraps({ suspend, resume }: FunctionPlan, body: SyntaxNode): Wrap[] {
  if (resume.length === 0) return [];
  const lambda = (name: string, emits: typeof resume) => [
    { text: `auto ${name} = [&] { ` },
    ...calls(emits),
    { text: '}; ' },
  ];
  const waits = [...walk(body, INNER_SCOPES)].filter(({ type }) =>
    /^co_(await_expression|yield_statement)$/.test(type),
  );
  return [
    { ...insideOf(body), before: [...lambda('tlafit_suspend', suspend), ...lambda('tlafit_resume', resume)] },
    ...waits.flatMap((wait) => {
      const operand = codeIn(wait).at(-1) ?? wait;
      if (wait.hasError) return [];
      return [
        {
          startIndex: wait.startIndex,
          endIndex: operand.endIndex,
          before: [{ text: '(' }],
          after: [{ text: ', tlafit_tracer::then(tlafit_resume))' }],
        },
        { ...rangeOf(operand), before: [{ text: ' tlafit_tracer::before(' }], after: [{ text: ', tlafit_suspend)' }] },
      ];
    }),
  ];
}

export const cpp: ProbeLanguage = {
  ...c,

  /** Helpers stand just before the first probed function or its class, in its namespace. */
  async instrument(file, plans, helpers) {
    if (isPlainC(file, plans)) return c.instrument(file, plans, helpers);
    const first = firstOf(file, plans);
    const isDeclaration = ({ type }: SyntaxNode) =>
      CLASSES.includes(type) || /^(template_)?declaration$|^type_definition$/.test(type);
    const index = plans.length > 0 ? (ancestors(first).findLast(isDeclaration) ?? first).startIndex : file.text.length;
    const { include, files } = await includeTracer(file, plans, [], `${helpers.match(DIRECTIVE)?.join('\n') ?? ''}\n`);
    const code = oneLine('cpp', helpers.replace(DIRECTIVE, ''));
    const placed = code ? [{ index, text: `${plans.length > 0 ? '' : '\n'}${code} `, owner: HELPERS }] : [];
    return { files, insertions: [include, ...placed, ...surround(plans.flatMap(wrapsOf))] };
  },
};
