import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SyntaxNode } from 'tree-sitter';
import { InputError } from '../../../base/errors.ts';
import { readText } from '../../../base/files.ts';
import { singleSpaced } from '../../../base/text.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import {
  type Emit,
  type FunctionPlan,
  HELPERS,
  type Insertion,
  type ProbeLanguage,
  type SourceFile,
} from '../language.ts';
import {
  braced,
  codeIn,
  fieldOf,
  insideOf,
  inWrapOrder,
  type Piece,
  rangeOf,
  surround,
  type Wrap,
  walk,
} from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { writesIn } from '../writes.ts';
import { functions, INNER_SCOPES, isJump, isStatement, locks, STATEMENT_LISTS } from './java-syntax.ts';
import { constants, WRITE_RULES } from './state.ts';

const TRACER_SOURCE = fileURLToPath(new URL('Tracer.java', import.meta.url));

/** Declares a variable for the result, and has each `return` assign it. */
function keepResult(method: SyntaxNode, body: SyntaxNode): { declaration: Piece; wraps: Wrap[] } {
  const type = `${fieldOf(method, 'type')?.text ?? 'void'}${fieldOf(method, 'dimensions')?.text ?? ''}`;
  if (type === 'void') throw new InputError(`${fieldOf(method, 'name')?.text} returns nothing, so it has no $result`);
  const zero = type === 'boolean' ? 'false' : /^(byte|short|int|long|char|float|double)$/.test(type) ? '0' : 'null';
  const returned = [...walk(body, INNER_SCOPES)].flatMap((node) =>
    node.type === 'return_statement' ? codeIn(node) : [],
  );
  return {
    declaration: { text: `${singleSpaced(type)} $result = ${zero}; ` },
    wraps: returned.map((value) => ({ ...rangeOf(value), before: [{ text: ' $result = ' }] })),
  };
}

function around(node: SyntaxNode, side: 'before' | 'after', pieces: Piece[]): Wrap {
  // A label must stay on its loop, and the lone body of an `if` or a loop needs braces to take more.
  const statement = node.parent?.type === 'labeled_statement' ? node.parent : node;
  if (STATEMENT_LISTS.includes(statement.parent?.type ?? '')) return { ...rangeOf(statement), [side]: pieces };
  return braced(statement, side, pieces);
}

function wrapsOf({ target, entry, exit, statements, guarded }: FunctionPlan, tracer: string): Wrap[] {
  // Inline code, since a lambda could not read a variable that is assigned twice.
  const calls = (emits: Emit[]): Piece[] =>
    emits.map(({ tag, probe, when, values }) => {
      const log = `${when ? `if (${when}) ` : ''}${tracer}.log("${tag}", new Object[] {${values.join(', ')}});`;
      const caught = `try { ${log} } catch (Throwable tlafitFault) { ${tracer}.fault("${tag}", tlafitFault); }`;
      return { text: `{ if (${tracer}.idle()) synchronized (${tracer}.mark()) { ${caught} } } `, owner: probe };
    });
  const body = target.body ?? target.node;
  const uses = (name: string) => exit.some((emit) => [emit.when, ...emit.values].some((code) => code?.includes(name)));
  const start = calls(entry);
  const end: Piece[] = [];
  const [first] = codeIn(body);
  // Nothing may come before a constructor's call of `this` or `super`.
  const startIndex = first?.type === 'explicit_constructor_invocation' ? first.endIndex : body.startIndex + 1;
  const wraps: Wrap[] = [{ ...insideOf(body), startIndex, before: start, after: end }];

  for (const { node, side, emit } of inWrapOrder(statements)) wraps.push(around(node, side, calls([emit])));
  const release = guarded?.release.length ? [{ text: 'tlafitReleased = true; ' }, ...calls(guarded.release)] : [];
  if (guarded) wraps.push(...lockWraps(guarded.lock.acquire, calls(guarded.acquire), guarded.lock.releases, release));
  if (exit.length === 0) return wraps;

  if (uses('$result')) {
    const result = keepResult(target.node, body);
    start.push(result.declaration);
    wraps.push(...result.wraps);
  }
  if (uses('$thrown')) {
    start.push({ text: 'Throwable $thrown = null; ' });
    end.push({ text: '} catch (Throwable tlafitThrown) { $thrown = tlafitThrown; throw tlafitThrown; ' });
  }
  end.push({ text: '} finally { ' });
  if (guarded && release.length > 0) {
    start.push({ text: 'boolean tlafitReleased = false; ' });
    end.push({ text: 'if (tlafitReleased) { ' }, ...calls(guarded.exit), { text: '} else { ' });
    end.push(...calls(exit), { text: '} ' });
  } else end.push(...calls(exit));
  start.push({ text: 'try { ' });
  end.push({ text: '} ' });
  return wraps;
}

function lockWraps(acquire: SyntaxNode | undefined, taken: Piece[], releases: SyntaxNode[], release: Piece[]): Wrap[] {
  const wraps: Wrap[] = [];
  const acquiredBlock = fieldOf(acquire, 'body');
  if (acquiredBlock) wraps.push({ ...insideOf(acquiredBlock), before: taken });
  else if (acquire) wraps.push(around(acquire, 'after', taken));
  for (const node of release.length > 0 ? releases : []) {
    const block = fieldOf(node, 'body');
    const after = [{ text: '} finally { ' }, ...release, { text: '} ' }];
    wraps.push(block ? { ...insideOf(block), before: [{ text: 'try { ' }], after } : around(node, 'before', release));
  }
  return wraps;
}

/** Helpers become members of the file's main class, on the line of its closing brace. */
function helperInsertions(file: SourceFile, helpers: string): Insertion[] {
  if (!helpers) return [];
  const imports = parseSource('java', helpers).rootNode.descendantsOfType('import_declaration');
  const types = codeIn(file.root).filter((node) => fieldOf(node, 'body'));
  const main = types.find((type) => fieldOf(type, 'name')?.text === basename(file.path, '.java')) ?? types[0];
  if (!main) throw new InputError('the file has no class to hold helpers');
  const members = oneLine('java', helpers.slice(imports.at(-1)?.endIndex ?? 0));
  const index = types[0]?.startIndex ?? 0;
  return [
    ...imports.map((declaration) => ({ index, text: `${declaration.text} `, owner: HELPERS })),
    // The semicolon ends the constants of an enum.
    { index: main.endIndex - 1, text: `${main.type === 'enum_declaration' ? '; ' : ''}${members} `, owner: HELPERS },
  ];
}

export const java: ProbeLanguage = {
  functions,
  isStatement,
  isJump,
  locks,
  constants,
  writes: (node) => writesIn(node, WRITE_RULES),
  // The grammar reads members without a class around them.
  wrap: { expression: ['class C { void m() { Object o = ', '\n; } }'], helpers: ['', '\n'] },

  // Each probed file ends with a tracer of its own, so any build that compiles the file compiles its tracer.
  async instrument(file, plans, helpers) {
    const tracer = `TlafitTracer${basename(file.path, '.java').replace(/\W/g, '_')}`;
    const source = (await readText(TRACER_SOURCE)).replaceAll('TlafitTracer', tracer);
    const insertions = [
      ...surround(plans.flatMap((plan) => wrapsOf(plan, tracer))),
      ...helperInsertions(file, helpers),
    ];
    if (plans.length > 0) insertions.push({ index: file.text.length, text: `\n${source}` });
    return { insertions, files: {} };
  },
};
