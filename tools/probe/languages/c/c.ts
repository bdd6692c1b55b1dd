import type { SyntaxNode } from 'tree-sitter';
import { InputError } from '../../../base/errors.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import { type Emit, type FunctionPlan, HELPERS, type ProbeLanguage } from '../language.ts';
import { fieldOf, insideOf, type Piece, rangeOf, surround, type Wrap } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { writesIn } from '../writes.ts';
import { declaratorsOf, functions, isJump, isStatement, locks, parametersOf, signatureOf } from './c-syntax.ts';
import { visibleEnums } from './enums.ts';
import { around, calls, firstOf, includeTracer, RESULT, statementWraps } from './insert.ts';
import { constants, WRITE_RULES } from './state.ts';

const ATTRIBUTE = /__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)/g;

const code = (emits: Emit[]) => calls(emits, { isC: true });

/** A function's text up to its body, on one line. */
function headOf(definition: SyntaxNode): string {
  return oneLine('c', definition.text.slice(0, (fieldOf(definition, 'body')?.startIndex ?? 0) - definition.startIndex));
}

/** The head of a twin of the function, which also takes a flag to set when it has released its lock, and its call. */
function twinOf({ name, node }: FunctionPlan['target']): { head: string; call: string; isVoid: boolean } {
  const parameters = parametersOf(node);
  const names = parameters.map((parameter) => declaratorsOf(parameter).find(({ type }) => type === 'identifier')?.text);
  if (names.includes(undefined)) {
    throw new InputError(`${name} has unnamed or variadic parameters: probe a statement in it, not its exit`);
  }
  const signature = signatureOf(node) ?? node;
  const part = (from: number, to: number) =>
    oneLine('c', node.text.slice(from - node.startIndex, to - node.startIndex));
  const start = part(node.startIndex, signature.startIndex).replace(ATTRIBUTE, '');
  const end = part(signature.endIndex, fieldOf(node, 'body')?.startIndex ?? signature.endIndex);
  const list = ['int *tlafit_released', ...parameters.map(({ text }) => oneLine('c', text))].join(', ');
  const twin = `tlafit_tracer_${name}`;
  return {
    head: `${start} ${twin}(${list})${end}`,
    call: `${twin}(${['tlafit_released', ...names].join(', ')})`,
    isVoid: /\bvoid\s*$/.test(start),
  };
}

/** The body becomes the twin's, and the function calls that. So even a `return` inside a macro comes past the probe. */
function exitWraps({ target, entry, exit, guarded }: FunctionPlan, body: SyntaxNode): Wrap[] {
  const { head, call, isVoid } = twinOf(target);
  const caller: Piece[] = [
    { text: '{ int tlafit_released[1] = {0}; ' },
    ...code(entry),
    { text: `${isVoid ? '' : `__typeof__(${call}) ${RESULT} = `}${call}; if (*tlafit_released) { ` },
    ...code(guarded?.exit ?? []),
    { text: '} else { ' },
    ...code(exit),
    { text: `} ${isVoid ? '' : `return ${RESULT}; `}} ${head} ` },
  ];
  const release = [{ text: '*tlafit_released = 1; ' }, ...code(guarded?.release ?? [])];
  return [
    { ...rangeOf(target.node), before: [{ text: `${head}; ` }] },
    { ...rangeOf(body), before: caller },
    ...(guarded?.release.length ? guarded.lock.releases.map((node) => around(node, 'before', release)) : []),
  ];
}

function wrapsOf(plan: FunctionPlan, helpers: SyntaxNode): Wrap[] {
  const { target, entry, exit, guarded } = plan;
  const body = target.body ?? target.node;
  const leaves = exit.length + (guarded?.release.length ?? 0) > 0;
  const wraps = [
    ...(leaves ? [] : [{ ...insideOf(body), before: code(entry) }]),
    ...statementWraps(plan, code),
    ...(leaves ? exitWraps(plan, body) : []),
  ];
  // Helpers stand at the end of the file, where they see all of it. Only those in use here need its types this early.
  const words = new Set(
    wraps.flatMap(({ before = [], after = [] }) => [...before, ...after]).flatMap(({ text }) => text.split(/\W/)),
  );
  const used = functions(helpers).filter(({ name }) => words.has(name));
  const prototypes = used.map(({ node }) => ({ text: `${headOf(node)}; `, owner: HELPERS }));
  return [{ ...rangeOf(target.node), before: prototypes }, ...wraps];
}

export const c: ProbeLanguage = {
  functions,
  isStatement,
  isJump,
  locks,
  constants,
  callId: 'TLAFIT_CALL',
  writes: (node) => writesIn(node, WRITE_RULES),
  wrap: { expression: ['void f(void) { (', '\n); }\n'], helpers: ['', '\n'] },

  async instrument(file, plans, helpers) {
    const first = firstOf(file, plans);
    const { include, files } = await includeTracer(file, plans, await visibleEnums(file, first.startIndex));
    const helperRoot = parseSource('c', helpers).rootNode;
    const ending = helpers ? [{ index: file.text.length, text: `\n${helpers}\n`, owner: HELPERS }] : [];
    return { files, insertions: [include, ...surround(plans.flatMap((plan) => wrapsOf(plan, helperRoot))), ...ending] };
  },
};
