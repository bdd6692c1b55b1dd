import { InputError } from '../../../base/errors.ts';
import { exclude } from '../../../code/parse/c/conditionals.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { besideStatement } from '../c/beside.ts';
import { c, probeMacro } from '../c/c.ts';
import { CLASSES, declaratorsOf, guardOf, signatureOf } from '../c/c-syntax.ts';
import { conditionalHiding, firstProbed, lineAt, withHeader } from '../c/header.ts';
import { layoutOf } from '../c/layout.ts';
import { agreedWraps, versionsOf } from '../c/versions.ts';
import { HELPERS, type Logging, leaving, logging, mentions, owned, without } from '../emits.ts';
import type { ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { ancestors, codeIn, fieldOf, INNER_SCOPES, isA, nodesIn, textBefore } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { around, at, inside, type Wrap } from '../wraps.ts';

const ONLY_CPP =
  /^(class_specifier|namespace_definition|template_declaration|qualified_identifier|reference_declarator)$/;
const DIRECTIVE = /^[ \t]*#.*$/gm;

const isCoroutine = (node: SyntaxNode) =>
  /\bco_/.test(node.text) && nodesIn(node, INNER_SCOPES).some(({ type }) => type.startsWith('co_'));

/** A `.h` file may be C. What is inserted into C compiles as C++ too, so the doubt costs nothing. */
function isPlainC({ path, root }: SourceFile, functions: ProbedFunction[]): boolean {
  const hasMethod = functions.some(({ node }) => ancestors(node).some((above) => isA(above, ...CLASSES)));
  return path.endsWith('.h') && !hasMethod && !nodesIn(root).some(({ type }) => ONLY_CPP.test(type));
}

function returnTypeOf({ name, node, suspends }: ProbedFunction): string {
  if (suspends) throw new InputError(`${name} is a coroutine, so it has no $result: probe its co_return statements`);
  const trailing = codeIn(signatureOf(node)).find((part) => isA(part, 'trailing_return_type'));
  if (trailing) return oneLine(cpp, trailing.lastNamedChild?.text ?? '');
  const words = codeIn(node).filter(({ type, id }) => type === 'type_qualifier' || id === fieldOf(node, 'type')?.id);
  const [outermost = node] = declaratorsOf(node);
  const type = oneLine(cpp, words.map(({ text }) => text).join(' ') + textBefore(outermost, signatureOf(node)));
  if (type === '' || type === 'void') throw new InputError(`${name} returns nothing, so it has no $result`);
  return type;
}

function releaseWraps(file: SourceFile, { lock, release }: ProbedFunction, code: Logging): Wrap[] {
  const { acquire, retakes = [], releases = [] } = lock ?? {};
  const onRelease = `*tlafit_released = true; ${code(release)}`;
  const [guard] = guardOf(acquire);
  const unlocks = releases.slice(guard ? 1 : 0).map((unlock) => besideStatement(file, unlock, 'before', onRelease));
  if (!guard || !acquire) return unlocks;
  // Declared after the guard, so it is destroyed before it.
  const hook = (declaration: SyntaxNode) => {
    const isHeld = unlocks.length > 0 ? `${guardOf(declaration)[0]}.owns_lock()` : 'true';
    return besideStatement(
      file,
      declaration,
      'after',
      `TLAFIT_AT_EXIT(tlafit_release, if (${isHeld}) { ${onRelease}}); `,
    );
  };
  const conditionsOf = (node: SyntaxNode) => c.conditionsOf?.(node, file) ?? [];
  const versions = retakes.filter(
    (other) => guardOf(other).length > 0 && exclude(conditionsOf(acquire), conditionsOf(other)),
  );
  return [...[acquire, ...versions].map(hook), ...unlocks];
}

function bodyWrap(probed: ProbedFunction, body: SyntaxNode, code: Logging): Wrap {
  if (probed.exit.length === 0) return inside(body, code(probed.entry));
  const start = `bool tlafit_released[1] = {false}; ${code(probed.entry)}`;
  const leave = leaving(probed, '*tlafit_released', code);
  if (!mentions(probed.exit, '$result')) return inside(body, `${start}TLAFIT_AT_EXIT(tlafit_exit, ${leave}); `);
  // The body becomes a lambda, whose result the probes can read. An exception leaves no result.
  const type = returnTypeOf(probed);
  const thrown = leaving(probed, '*tlafit_released', (emits) => code(without(emits, '$result', 'nullptr')));
  const onThrow = `bool tlafit_returned = false; TLAFIT_AT_EXIT(tlafit_exit, if (tlafit_returned) return; ${thrown}); `;
  const end = ` }(); tlafit_returned = true; ${leave}return tlafit_result; `;
  return inside(body, `${start}${onThrow}${type} tlafit_result = [&]() -> ${type} { `, end);
}

/** Marks where a coroutine gives up its thread, and where it gets one again. */
function turnWraps({ suspend, resume }: ProbedFunction, body: SyntaxNode, code: Logging): Wrap[] {
  const waits = nodesIn(body, INNER_SCOPES).filter((node) => isA(node, 'co_await_expression', 'co_yield_statement'));
  const marks = waits.flatMap((wait) => {
    const operand = codeIn(wait).at(-1);
    if (!operand || wait.hasError) return [];
    const resumed = { ...around(wait, '(', ', tlafit_tracer::then(tlafit_resume))'), end: operand.endIndex };
    return [resumed, around(operand, ' tlafit_tracer::before(', ', tlafit_suspend)')];
  });
  return [
    inside(body, `auto tlafit_suspend = [&] { ${code(suspend)}}; auto tlafit_resume = [&] { ${code(resume)}}; `),
    ...marks,
  ];
}

function wrapsOf(file: SourceFile, probed: ProbedFunction): Wrap[] {
  const { name, node, body = node, statements, suspends, resume } = probed;
  if (node.children.some(({ text }) => text === 'constexpr' || text === 'consteval')) {
    throw new InputError(`${name} may run at compile time, so it cannot hold a probe: probe its caller`);
  }
  // A probe calls setjmp, which a coroutine's own frame cannot hold.
  const code = logging((emit) => (suspends ? `[&] { ${probeMacro(emit)} }();` : probeMacro(emit)));
  return [
    bodyWrap(probed, body, code),
    ...(resume.length > 0 ? turnWraps(probed, body, code) : []),
    ...statements.map(({ at, side, emits }) => besideStatement(file, at, side, code(emits))),
    ...releaseWraps(file, probed, code),
  ];
}

/** Helpers stand just before the first probed function or its class, in its namespace. */
function helperWrap(file: SourceFile, functions: ProbedFunction[], code: string): Wrap {
  if (functions.length === 0) return at(file.text.length, `\n${code}`);
  const first = firstProbed(file, functions);
  const isDeclaration = (node: SyntaxNode) =>
    isA(node, ...CLASSES, 'declaration', 'template_declaration', 'type_definition');
  const start = layoutOf(file).startOf(ancestors(first).findLast(isDeclaration) ?? first);
  const hiding = code ? conditionalHiding(file, start, functions) : undefined;
  return hiding === undefined ? at(start, code) : lineAt(file, hiding, code);
}

export const cpp: ProbeLanguage = {
  ...c,
  name: 'cpp',
  functions: (root) => c.functions(root).map((target) => ({ ...target, suspends: isCoroutine(target.node) })),
  versions: (file) => versionsOf(file, cpp.functions),

  instrument(file, functions, helpers) {
    if (isPlainC(file, functions)) return c.instrument(file, functions, helpers);
    const placed = helperWrap(file, functions, owned(HELPERS, oneLine(cpp, helpers.replace(DIRECTIVE, ''))));
    const directives = helpers.match(DIRECTIVE)?.join('\n') ?? '';
    const wraps = agreedWraps(file, functions, (probed) => wrapsOf(file, probed));
    return withHeader(file, functions, directives, [placed, ...wraps]);
  },
};
