import { readFileSync } from 'node:fs';
import { languageOf, type SyntaxNode } from '../../../code/parse/parse.ts';
import { helpersAtEnd, logging } from '../emits.ts';
import type { Emit, ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { codeIn, fieldOf, fieldText, isA, nodesIn } from '../nodes.ts';
import { around, at, beside, inside, type Side, type Wrap } from '../wraps.ts';
import { FUNCTIONS, holdsStatements, isArrowValue, isDirective, SCRIPT } from './script-syntax.ts';

export const TRACER = 'tlafit_tracer()';
const UNCHECKED = '// @ts-nocheck tlafit_tracer\n';

/**
 * Each file ends with the runtime, in a function that is hoisted, so that it suits any kind of module and any bundler.
 * The first copy to run serves all. No compiler sees into it, and none checks the types of what is added.
 */
export function runtimeWraps({ path, text }: SourceFile): Wrap[] {
  const source = JSON.stringify(`${readFileSync(new URL('tracer.js', import.meta.url), 'utf8')}return runtime();`);
  const kept = 'globalThis["tlafit_tracer"]';
  const type = languageOf(path) === 'typescript' ? ': any' : '';
  return [
    at(/^#!.*\n/.exec(text)?.[0].length ?? 0, type && UNCHECKED),
    at(text.length, `\nfunction ${TRACER}${type} { return ${kept} || (${kept} = Function(${source})()); }\n`),
  ];
}

const withIds = (code: string) => code.replace(/(?<![\w$.])\$id\(/g, `${TRACER}.id(`);

function argumentsOf({ tag, when, values }: Emit): string {
  const read = `${when ? `(${when}) && ` : ''}[${values.map((value) => `(${value})`).join(', ')}]`;
  return `"${tag}", () => ${withIds(read).replace(/\$(result|thrown)\b/g, 'tlafit_call.$1')}`;
}

const code = logging((emit) => `${TRACER}.log(${argumentsOf(emit)});`);

/** A label must stay on its loop, and a statement may end without a semicolon. */
export function besideStatement(node: SyntaxNode, side: Side, added: string): Wrap {
  if (node.parent && isA(node.parent, 'labeled_statement')) return besideStatement(node.parent, side, added);
  if (isArrowValue(node) && side === 'before') return around(node, `((() => { ${added}})(), `, ')');
  if (isArrowValue(node)) return around(node, `((tlafit_value) => { ${added}return tlafit_value; })(`, ')');
  return beside(node, side, side === 'after' ? `; ${added}` : added, !holdsStatements(node.parent));
}

/** Tells the tracer where the call gives up the thread, and each place at which it may get it back. */
function turnWraps(node: SyntaxNode): Wrap[] {
  const [away, back] = ['tlafit_call.away(', 'tlafit_call.back('];
  const [operand, body] = [codeIn(node)[0], fieldOf(node, 'body')];
  if (isA(node, 'await_expression', 'yield_expression')) {
    return operand
      ? [around(node, ` ${back}`, ')'), around(operand, ` ${away}`, ')')]
      : [around(node, ` ${back}(${away}), `, '))')];
  }
  if (body && isA(node, 'catch_clause', 'finally_clause')) return [inside(body, ` ${back}); `)];
  const source =
    node.children.some((part) => isA(part, 'await')) && isA(node, 'for_in_statement') && fieldOf(node, 'right');
  if (!source || !body) return [];
  return [
    besideStatement(node, 'after', `${back}); `),
    around(source, ` ${away}`, ')'),
    around(body, `{ ${back}); `, ' }'),
  ];
}

/** Code for the start and the end of a body, after what must come first in it. */
function aroundBody(body: SyntaxNode, before: string, after: string): Wrap {
  if (!isA(body, 'statement_block')) return around(body, `{ ${before}return tlafit_call.gives(`, `); ${after}}`);
  const isFirst = (node: SyntaxNode) => isDirective(node) || fieldText(node.firstChild, 'function') === 'super';
  const start = codeIn(body).findLast(isFirst)?.endIndex ?? body.startIndex + 1;
  return { ...inside(body, `; ${before}`, `; ${after}`), start };
}

function wrapsOf({ node, body = node, entry, exit, statements, suspend, resume }: ProbedFunction): Wrap[] {
  const besides = statements.map(({ at, side, emits }) => besideStatement(at, side, code(emits)));
  if (entry.length + exit.length === 0) return besides;
  const turns = [...suspend, ...resume].map((emit) => `[${argumentsOf(emit)}]`).join(', ');
  const takesTurns = resume.length > 0 ? `tlafit_call.takesTurns(${turns}); ` : '';
  const start = `const tlafit_call = ${TRACER}.call(); ${code(entry.slice(0, 1))}${takesTurns}${code(entry.slice(1))}`;
  if (exit.length === 0) return [aroundBody(body, start, ''), ...besides];
  const end = `} catch (tlafit_thrown) { throw tlafit_call.fails(tlafit_thrown); } finally { tlafit_call.ends(() => { ${code(exit)}}); } `;
  const own = isA(body, ...FUNCTIONS) ? [] : [body, ...nodesIn(body, FUNCTIONS)];
  const results = own.flatMap((inner) => (isA(inner, 'return_statement') ? codeIn(inner) : []));
  return [
    aroundBody(body, `${start}try { `, end),
    ...besides,
    ...results.map((result) => around(result, ' tlafit_call.gives((', '))')),
    ...(takesTurns ? own.flatMap(turnWraps) : []),
  ];
}

export const javascript: ProbeLanguage = {
  ...SCRIPT,
  name: 'javascript',
  callId: 'tlafit_call.id',
  originalLine: (text, line) => line - Number(text.includes(UNCHECKED)),

  instrument: (file, functions, helpers) => ({
    wraps: [...functions.flatMap(wrapsOf), helpersAtEnd(file, withIds(helpers)), ...runtimeWraps(file)],
  }),
};

export const typescript: ProbeLanguage = { ...javascript, name: 'typescript' };
