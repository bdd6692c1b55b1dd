import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../../../base/errors.ts';
import { singleSpaced } from '../../../base/text.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { HELPERS, leaving, logging, mentions, owned } from '../emits.ts';
import type { ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { codeIn, fieldOf, fieldText, INNER_SCOPES, isA, nodesIn } from '../nodes.ts';
import { oneLine, splitImports } from '../snippet.ts';
import { around, at, beside, inside, type Side, type Wrap } from '../wraps.ts';
import { JAVA, STATEMENT_LISTS } from './java-syntax.ts';

const CATCH = '} catch (Throwable tlafitThrown) { $thrown = tlafitThrown; throw tlafitThrown; ';

function resultVariable(method: SyntaxNode): string {
  const type = singleSpaced((fieldText(method, 'type') || 'void') + fieldText(method, 'dimensions'));
  if (type === 'void') throw new InputError(`${fieldText(method, 'name')} returns nothing, so it has no $result`);
  const zero = type === 'boolean' ? 'false' : /^(byte|short|int|long|char|float|double)$/.test(type) ? '0' : 'null';
  return `${type} $result = ${zero}; `;
}

/** A label must stay on its loop. */
export function besideStatement(node: SyntaxNode, side: Side, code: string): Wrap {
  const statement = node.parent?.type === 'labeled_statement' ? node.parent : node;
  return beside(statement, side, code, !isA(statement.parent, ...STATEMENT_LISTS));
}

function wrapsOf(probed: ProbedFunction, tracer: string): Wrap[] {
  const { node, body = node, entry, exit, statements, release, lock } = probed;
  // Inline code, since a lambda could not read a variable that is assigned twice.
  const code = logging(({ tag, when, values }) => {
    const log = `${when ? `if (${when}) ` : ''}${tracer}.log("${tag}", new Object[] {${values.join(', ')}});`;
    const caught = `try { ${log} } catch (Throwable tlafitFault) { ${tracer}.fault("${tag}", tlafitFault); }`;
    return `{ if (${tracer}.idle()) synchronized (${tracer}.mark()) { ${caught} } }`;
  });
  const [hasResult, hasThrown] = [mentions(exit, '$result'), mentions(exit, '$thrown')];
  const variables = `${hasResult ? resultVariable(node) : ''}${hasThrown ? 'Throwable $thrown = null; ' : ''}`;
  const open = `${code(entry)}${variables}boolean tlafitReleased = false; try { `;
  const close = `${hasThrown ? CATCH : ''}} finally { ${leaving(probed, 'tlafitReleased', code)}} `;
  const whole = exit.length > 0 ? inside(body, open, close) : inside(body, code(entry));
  const [first] = codeIn(body);
  const returns = hasResult ? nodesIn(body, INNER_SCOPES).filter((inner) => isA(inner, 'return_statement')) : [];
  const onRelease = `tlafitReleased = true; ${code(release)}`;
  return [
    // Nothing may come before a constructor's call of `this` or `super`.
    first?.type === 'explicit_constructor_invocation' ? { ...whole, start: first.endIndex } : whole,
    ...statements.map(({ at, side, emits }) => besideStatement(at, side, code(emits))),
    ...(lock?.releases ?? []).map((unlock) => {
      const block = fieldOf(unlock, 'body');
      return block
        ? inside(block, 'try { ', `} finally { ${onRelease}} `)
        : besideStatement(unlock, 'before', onRelease);
    }),
    ...returns.flatMap(codeIn).map((value) => around(value, ' $result = ')),
  ];
}

/** Helpers become members of the file's main class, on the line of its closing brace. */
function helperWraps(file: SourceFile, helpers: string): Wrap[] {
  const types = codeIn(file.root).filter((node) => fieldOf(node, 'body'));
  const main = types.find((type) => fieldText(type, 'name') === basename(file.path, '.java')) ?? types[0];
  if (!main) throw new InputError('the file has no class to hold helpers');
  const [imports, members] = splitImports(JAVA, helpers);
  return [
    ...imports.map(({ text }) => at(types[0]?.startIndex ?? 0, owned(HELPERS, text))),
    // The semicolon ends the constants of an enum.
    at(main.endIndex - 1, `${isA(main, 'enum_declaration') ? '; ' : ''}${owned(HELPERS, oneLine(JAVA, members))}`),
  ];
}

export const java: ProbeLanguage = {
  ...JAVA,

  // Each probed file ends with a tracer of its own, so any build that compiles the file compiles its tracer.
  instrument(file, functions, helpers) {
    const tracer = `TlafitTracer${basename(file.path, '.java').replace(/\W/g, '_')}`;
    const source = readFileSync(new URL('Tracer.java', import.meta.url), 'utf8').replaceAll('TlafitTracer', tracer);
    const wraps = functions.flatMap((probed) => wrapsOf(probed, tracer));
    if (helpers) wraps.push(...helperWraps(file, helpers));
    if (functions.length > 0) wraps.push(at(file.text.length, `\n${source}`));
    return { wraps };
  },
};
