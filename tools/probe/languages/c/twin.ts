/**
 * For exit probes in C the body becomes that of a twin, which also takes a flag to set when it has released its lock, and
 * the function calls the twin. So even a `return` inside a macro comes past the probe.
 */
import { singleSpaced } from '../../../base/text.ts';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { type Logging, leaving, RefusedProbe } from '../emits.ts';
import type { ProbedFunction, SourceFile } from '../language.ts';
import { fieldOf, fieldText, textBefore } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { around, inside, type Wrap } from '../wraps.ts';
import { C, identifierOf, parametersOf, signatureOf } from './c-syntax.ts';
import { layoutOf } from './layout.ts';

const ATTRIBUTE = /__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)/g;
const QUALIFIER = /^(\w_)?_*(const|complex|volatile|unsigned|signed)$/i;

/** What precedes a function's name, less what its first declaration has settled: linkage and attributes. */
function resultTypeOf(file: SourceFile, node: SyntaxNode, signature: SyntaxNode): string {
  const { macros, startOf } = layoutOf(file);
  const leading = startOf(node) < node.startIndex ? file.text.slice(startOf(node), node.startIndex) : '';
  const [typeName] = /\w+/.exec(fieldText(node, 'type')) ?? [];
  const saysNoType = (text: string) => /^(static|extern|\s)*$/.test(text.replace(ATTRIBUTE, ''));
  const isSettled = (name: string) =>
    saysNoType(name) || macros().get(name)?.[name === typeName ? 'every' : 'some'](saysNoType);
  const written = oneLine(C, textBefore(node, signature))
    .replace(ATTRIBUTE, '')
    .replace(/(\w+)(\([^()]*\))?/g, (word, name) => (isSettled(name) ? '' : word));
  return singleSpaced([...leading.split(/\s+/).filter((word) => QUALIFIER.test(word)), written].join(' '));
}

/** Its text, with the macros that the grammar did not see. */
function parameterText(parameter: SyntaxNode): string {
  const { parent, previousSibling, nextSibling } = parameter;
  const [from, to] = [previousSibling?.endIndex, nextSibling?.startIndex].map(
    (index) => (index ?? 0) - (parent?.startIndex ?? 0),
  );
  return oneLine(C, parent?.text.slice(from, to) ?? '');
}

/**
 * All is added after the parameters, so the head becomes a prototype that keeps its macros and attributes, and a head in
 * each arm of a conditional can have its own.
 */
export function twinWraps(file: SourceFile, probed: ProbedFunction, code: Logging, prototypes: string): Wrap[] {
  const { name, node, body = node, entry } = probed;
  const parameters = parametersOf(node);
  const names = parameters.map((parameter) => identifierOf(parameter)?.text);
  if (names.includes(undefined)) {
    throw new RefusedProbe(
      probed.exit[0]?.probe,
      `${name} has unnamed or variadic parameters: probe a statement in it, not its exit`,
    );
  }
  const [signature, declarator] = [signatureOf(node) ?? node, fieldOf(node, 'declarator') ?? node];
  const type = resultTypeOf(file, node, signature);
  const suffix = oneLine(C, declarator.text.slice(signature.endIndex - declarator.startIndex));
  const list = parameters.map(parameterText);
  const twin = `static ${type} tlafit_tracer_${name}(${['int *tlafit_released', ...list].join(', ')})${suffix}`;
  const call = `tlafit_tracer_${name}(${['tlafit_released', ...names].join(', ')})`;
  const isVoid = declarator.id === signature.id && /\bvoid\b[^*]*$/i.test(fieldText(node, 'type'));
  const [keep, give] = isVoid ? ['', ''] : [`__typeof__(${call}) tlafit_result = `, 'return tlafit_result; '];
  const caller = `int tlafit_released[1] = {0}; ${code(entry)}${keep}${call}; ${leaving(probed, '*tlafit_released', code)}`;
  const own = `${type} ${oneLine(C, signature.text)}${suffix}`;
  return [
    around(declarator, '', `; ${prototypes}${twin}; ${own} { ${caller}${give}} ${twin} `),
    inside(body, ` TLAFIT_TRACER_NAME("${name}"); `),
  ];
}
