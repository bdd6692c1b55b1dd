import { readFileSync } from 'node:fs';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { RefusedProbe } from '../emits.ts';
import type { Emit, ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { ancestors, codeIn, isA, lineOf, nodesIn } from '../nodes.ts';
import { around, at, type Side, type Wrap } from '../wraps.ts';
import { ADDED, DEDENT, INDENT, LINE, laidOut, originalLine } from './layout.ts';
import { isDocstring, itemsOf, OWN_SCOPES, PYTHON } from './python-syntax.ts';

/** One line that runs some code, before all of the file but its docstring and its imports from the future. */
function atTop({ root, text }: SourceFile, code: string, scope = '', then = ''): Wrap {
  const first = codeIn(root).find((node) => !isDocstring(node) && !isA(node, 'future_import_statement'));
  const run = `exec(compile(${JSON.stringify(code)}, "tlafit_tracer", "exec")${scope})`;
  return at(first?.startIndex ?? text.length, `${run}${then}${ADDED}\n`);
}

/** Each file holds the runtime, so that no package has to list it. The first copy to run serves all. */
export const runtimeAtTop = (file: SourceFile, source: string, name: string) =>
  atTop(file, readFileSync(new URL(source, import.meta.url), 'utf8'), ', {}', `; from sys import ${name}`);

const withIds = (code: string) => code.replaceAll('$id(', 'tlafit_tracer.id(');

function argumentsOf({ tag, when, values }: Emit): string {
  const read = `[${values.map((value) => `(${value})`).join(', ')}]${when ? ` if (${when}) else None` : ''}`;
  return `"${tag}", lambda: ${withIds(read).replace(/\$(result|thrown)/g, 'tlafit_call.$1')}`;
}

const calls = (emits: readonly Emit[]) => emits.map((emit) => `tlafit_tracer.log(${argumentsOf(emit)})`);
const asList = (emits: readonly Emit[]) => `[${calls(emits).join(', ')}]`;

export function besideStatement(statement: SyntaxNode, side: Side, code: string): Wrap {
  // A `with` holds its lock from its colon on.
  if (isA(statement, ':')) return around(statement, '', INDENT + LINE + code + DEDENT);
  return side === 'before' ? around(statement, code + LINE) : around(statement, '', LINE + code);
}

function bodyWraps({ body, node, entry, exit, late, release, lock, suspend, resume }: ProbedFunction): Wrap[] {
  const [first, end] = [codeIn(body).find((one) => !isDocstring(one)), body?.endIndex ?? node.endIndex];
  // A body may be no more than its docstring.
  const whole = (before: string, after = '') =>
    first
      ? { start: first.startIndex, end, before: LINE + before, after }
      : around(body ?? node, '', `${LINE}${before}pass${after}`);
  if (exit.length === 0) return entry.length > 0 ? [whole(calls(entry).join('; ') + LINE)] : [];
  const [enter, ...rest] = calls(entry);
  const turns = [...suspend, ...resume].map((emit) => `(${argumentsOf(emit)})`).join(', ');
  const takesTurns = resume.length > 0 && `tlafit_call.takes_turns(${turns})`;
  const start = ['tlafit_call = tlafit_tracer.Call()', enter, takesTurns, ...rest].filter(Boolean).join('; ');
  const leave = lock
    ? `${asList(late)} if tlafit_call.released else ${asList(exit)}, lambda: ${asList(release)}`
    : asList(exit);
  const results = nodesIn(body, OWN_SCOPES).flatMap((inner) => (isA(inner, 'return_statement') ? codeIn(inner) : []));
  return [
    whole(`${start}${LINE}with tlafit_call.watched(lambda: ${leave}):${INDENT}${LINE}`, DEDENT),
    ...results.map((result) => around(result, ' tlafit_call.gives((', '))')),
  ];
}

function wrapsOf(probed: ProbedFunction): Wrap[] {
  const { node, statements, lock, entry, exit } = probed;
  const outermost = [node, ...ancestors(node)].findLast((above) => isA(above, 'function_definition'));
  if (outermost?.hasError) {
    const [emit] = [...statements.flatMap(({ emits }) => emits), ...entry, ...exit];
    throw new RefusedProbe(emit?.probe, `tlafit cannot parse the function at line ${lineOf(outermost)}`);
  }
  const releases = (lock?.releases ?? []).map((unlock) => {
    const held = isA(unlock, 'with_statement') && itemsOf(unlock).find(({ name }) => name === lock?.name);
    return held
      ? around(held.item, '', ', tlafit_call.holding()')
      : besideStatement(unlock, 'before', 'tlafit_call.release()');
  });
  return [
    ...bodyWraps(probed),
    ...statements.map(({ at, side, emits }) => besideStatement(at, side, calls(emits).join('; '))),
    ...releases,
  ];
}

export const python: ProbeLanguage = {
  ...PYTHON,
  callId: 'tlafit_call.id',
  laidOut,
  originalLine,

  instrument: (file, functions, helpers) => ({
    wraps: [
      runtimeAtTop(file, 'tracer.py', 'tlafit_tracer'),
      ...(helpers ? [atTop(file, withIds(helpers))] : []),
      ...functions.flatMap(wrapsOf),
    ],
  }),
};
