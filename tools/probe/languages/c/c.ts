import { InputError } from '../../../base/errors.ts';
import { parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import { HELPERS, helpersAtEnd, leaving, logging, owned } from '../emits.ts';
import type { Emit, ProbedFunction, ProbeLanguage } from '../language.ts';
import { fieldOf, fieldText, textBefore } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { around, beside, inside, type Side, type Wrap } from '../wraps.ts';
import { C, holdsStatements, identifierOf, parametersOf, signatureOf } from './c-syntax.ts';
import { firstProbed, visibleEnums, withHeader } from './header.ts';

const ATTRIBUTE = /__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)/g;

export function probeMacro({ tag, when = '1', values }: Emit): string {
  const logs = values.map((value) => `TLAFIT_LOG(${value})`).join(' ');
  return `TLAFIT_TRACER_PROBE("${tag}", (${when}), ${logs});`.replaceAll('$result', 'tlafit_result');
}

/** C gives a comparison the type int, where the spec has a Boolean. */
function asBoolean(code: string): string {
  const root = parseSource('c', `int value = ${code.replaceAll('$', '_')};`);
  const [declarator] = root.descendantsOfType('init_declarator');
  let value = fieldOf(declarator, 'value');
  while (value?.type === 'parenthesized_expression') value = value.namedChildren[0];
  const isComparison = !declarator?.hasError && /^([=!<>]=|[<>!]|&&|\|\|)$/.test(fieldText(value, 'operator'));
  return isComparison ? `tlafit_bool(${code})` : code;
}

const code = logging((emit) => probeMacro({ ...emit, values: emit.values.map(asBoolean) }));

/** A jump to a label skips what stands before it. */
export function besideStatement(node: SyntaxNode, side: Side, added: string): Wrap {
  const statement = node.type === 'labeled_statement' ? (node.lastNamedChild ?? node) : node;
  return beside(statement, side, added, !holdsStatements(statement.parent));
}

/**
 * The body becomes that of a twin, which also takes a flag to set when it has released its lock, and the function calls
 * the twin. So even a `return` inside a macro comes past the probe.
 */
function twinWraps(probed: ProbedFunction): Wrap[] {
  const { name, node, body = node, entry } = probed;
  const parameters = parametersOf(node);
  const names = parameters.map((parameter) => identifierOf(parameter)?.text);
  if (names.includes(undefined)) {
    throw new InputError(`${name} has unnamed or variadic parameters: probe a statement in it, not its exit`);
  }
  const signature = signatureOf(node) ?? node;
  const type = oneLine(C, textBefore(node, signature)).replace(ATTRIBUTE, '');
  const suffix = oneLine(C, textBefore(node, body).slice(signature.endIndex - node.startIndex));
  const list = ['int *tlafit_released', ...parameters.map(({ text }) => oneLine(C, text))];
  const head = `${type} tlafit_tracer_${name}(${list.join(', ')})${suffix}`;
  const call = `tlafit_tracer_${name}(${['tlafit_released', ...names].join(', ')})`;
  const [keep, give] = /\bvoid\s*$/.test(type)
    ? ['', '']
    : [`__typeof__(${call}) tlafit_result = `, 'return tlafit_result; '];
  const caller = `int tlafit_released[1] = {0}; ${code(entry)}${keep}${call}; ${leaving(probed, '*tlafit_released', code)}`;
  return [around(node, `${head}; `), around(body, `{ ${caller}${give}} ${head} `)];
}

function wrapsOf(probed: ProbedFunction, helpers: SyntaxNode): Wrap[] {
  const { node, body = node, entry, exit, statements, release, lock } = probed;
  const wraps = [
    ...(exit.length > 0 ? twinWraps(probed) : [inside(body, code(entry))]),
    ...statements.map(({ at, side, emits }) => besideStatement(at, side, code(emits))),
    ...(lock?.releases ?? []).map((unlock) =>
      besideStatement(unlock, 'before', `*tlafit_released = 1; ${code(release)}`),
    ),
  ];
  // Helpers stand at the end of the file, where they see all of it. Only those in use here need its types this early.
  const words = new Set(wraps.flatMap(({ before, after }) => `${before} ${after}`.split(/\W/)));
  const used = C.functions(helpers).filter(({ name }) => words.has(name));
  const prototypes = used.map((helper) => owned(HELPERS, `${oneLine(C, textBefore(helper.node, helper.body))};`));
  return [around(node, prototypes.join('')), ...wraps];
}

export const c: ProbeLanguage = {
  ...C,
  callId: 'TLAFIT_CALL',

  instrument(file, functions, helpers) {
    const enums = visibleEnums(file, firstProbed(file, functions).startIndex).map((one) => ` \\\n  each(${one})`);
    const wraps = functions.flatMap((probed) => wrapsOf(probed, parseSource('c', helpers)));
    wraps.push(helpersAtEnd(file, helpers));
    return withHeader(file, functions, `#undef TLAFIT_ENUMS\n#define TLAFIT_ENUMS(each)${enums.join('')}`, wraps);
  },
};
