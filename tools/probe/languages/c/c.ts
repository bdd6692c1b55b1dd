import { parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import { HELPERS, helpersAtEnd, logging, owned } from '../emits.ts';
import type { Emit, ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { fieldOf, fieldText, textBefore } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { inside, type Wrap } from '../wraps.ts';
import { besideStatement, hazardBeside } from './beside.ts';
import { C } from './c-syntax.ts';
import { firstProbed, visibleEnums, withHeader } from './header.ts';
import { layoutOf } from './layout.ts';
import { twinWraps } from './twin.ts';
import { agreedWraps, versionsOf } from './versions.ts';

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

/** Helpers stand at the end of the file, where they see all of it. Only those in use here need its types this early. */
function prototypesFor({ entry, exit, late, release, statements }: ProbedFunction, helpers: SyntaxNode): string {
  const words = new Set(code([entry, exit, late, release, ...statements.map(({ emits }) => emits)].flat()).split(/\W/));
  const used = C.functions(helpers).filter(({ name }) => words.has(name));
  return used.map((helper) => owned(HELPERS, `${oneLine(C, textBefore(helper.node, helper.body))};`)).join('');
}

function wrapsOf(file: SourceFile, probed: ProbedFunction, helpers: SyntaxNode): Wrap[] {
  const { node, body = node, entry, exit, statements, release, lock } = probed;
  const prototypes = prototypesFor(probed, helpers);
  const declared = { start: layoutOf(file).startOf(node), end: node.endIndex, before: prototypes };
  return [
    ...(exit.length > 0 ? twinWraps(file, probed, code, prototypes) : [declared, inside(body, code(entry))]),
    ...statements.map(({ at, side, emits }) => besideStatement(file, at, side, code(emits))),
    ...(lock?.releases ?? []).map((unlock) =>
      besideStatement(file, unlock, 'before', `*tlafit_released = 1; ${code(release)}`),
    ),
  ];
}

export const c: ProbeLanguage = {
  ...C,
  callId: 'TLAFIT_CALL',
  hazardBeside,
  versions: (file) => versionsOf(file, C.functions),
  conditionsOf: ({ startIndex }, file) => layoutOf(file).armsAt(startIndex).at(-1)?.conditions ?? [],

  instrument(file, functions, helpers) {
    const enums = visibleEnums(file, firstProbed(file, functions).startIndex).map((one) => ` \\\n  each(${one})`);
    const helperRoot = parseSource('c', helpers);
    const wraps = agreedWraps(file, functions, (probed) => wrapsOf(file, probed, helperRoot));
    wraps.push(helpersAtEnd(file, helpers));
    return withHeader(file, functions, `#undef TLAFIT_ENUMS\n#define TLAFIT_ENUMS(each)${enums.join('')}`, wraps);
  },
};
