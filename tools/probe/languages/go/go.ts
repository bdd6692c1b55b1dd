import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SyntaxNode } from 'tree-sitter';
import { readText } from '../../../base/files.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import { type Emit, type FunctionPlan, HELPERS, type ProbeLanguage, type SourceFile } from '../language.ts';
import { braced, codeIn, fieldOf, insideOf, inWrapOrder, type Piece, rangeOf, surround, type Wrap } from '../nodes.ts';
import { writesIn } from '../writes.ts';
import { functions, isJump, isStatement, locks } from './go-syntax.ts';
import { constants, enumMembers, WRITE_RULES } from './state.ts';

const TRACER = 'tlafit_tracer';
const TRACER_SOURCE = fileURLToPath(new URL('tracer.go', import.meta.url));

/** Makes the results of a function visible to deferred code, by naming those that have no name. */
function nameResults(target: SyntaxNode): { names: string[]; wraps: Wrap[] } {
  const result = fieldOf(target, 'result');
  if (!result) return { names: [], wraps: [] };
  if (result.type !== 'parameter_list') {
    const wrap = { ...rangeOf(result), before: [{ text: '(tlafitResult0 ' }], after: [{ text: ')' }] };
    return { names: ['tlafitResult0'], wraps: [wrap] };
  }
  const names: string[] = [];
  const wraps: Wrap[] = [];
  for (const declaration of codeIn(result)) {
    const given = declaration.childrenForFieldName('name').filter((name) => name.isNamed);
    for (const name of given.length > 0 ? given : [undefined]) {
      const added = `tlafitResult${names.length}`;
      if (!name) wraps.push({ ...rangeOf(declaration), before: [{ text: `${added} ` }] });
      else if (name.text === '_') wraps.push({ ...rangeOf(name), before: [{ text: added }] });
      names.push(name?.text.replace(/^_$/, `${added}_`) ?? added);
    }
  }
  return { names, wraps };
}

function wrapsOf({ target, entry, exit, statements, guarded }: FunctionPlan, tracer: string): Wrap[] {
  const leaving = [...exit, ...(guarded?.release ?? [])].flatMap((emit) => [emit.when ?? '', ...emit.values]);
  const results = leaving.some((code) => code.includes('$result')) ? nameResults(target.node) : undefined;
  const names = results?.names ?? [];
  const withResult = (code: string) =>
    code.replace(/\$result(\d*)/g, (whole, index: string) => {
      if (index !== '' || names.length < 2) return names[Number(index)] ?? whole;
      return `[]interface{}{${names.join(', ')}}`;
    });
  const calls = (emits: Emit[]): Piece[] =>
    emits.map(({ tag, probe, when, values }) => {
      const body = `${when ? `if !(${when}) { return nil }; ` : ''}return []interface{}{${values.join(', ')}}`;
      return {
        text: `${tracer}TlafitTracerLog("${tag}", func() []interface{} { ${withResult(body)} }); `,
        owner: probe,
      };
    });
  const around = (node: SyntaxNode, side: 'before' | 'after', pieces: Piece[]): Wrap => {
    const code = side === 'after' ? [{ text: '; ' }, ...pieces] : pieces;
    // A label must stay on its loop, and `else` takes only a block or an `if`.
    const statement = node.parent?.type === 'labeled_statement' ? node.parent : node;
    if (node.parent?.type !== 'if_statement') return { ...rangeOf(statement), [side]: code };
    return braced(node, side, code);
  };

  const start = calls(entry);
  const wraps = [...(results?.wraps ?? [])];
  if (target.body) wraps.push({ ...insideOf(target.body), before: start });
  for (const { node, side, emit } of inWrapOrder(statements)) wraps.push(around(node, side, calls([emit])));
  const { lock, acquire = [], release = [] } = guarded ?? {};
  if (lock?.acquire && acquire.length > 0) wraps.push(around(lock.acquire, 'after', calls(acquire)));
  if (guarded && release.length > 0) {
    // The closure stands at the top, where no local variable hides a parameter.
    start.push({ text: 'tlafitReleased := false; tlafitRelease := func() { tlafitReleased = true; ' });
    start.push(...calls(release), { text: '}; defer func() { if tlafitReleased { ' }, ...calls(guarded.exit));
    start.push({ text: '} else { ' }, ...calls(exit), { text: '} }(); ' });
    for (const node of guarded.lock.releases) {
      // Deferred calls run last in, first out.
      const deferred = node.type === 'defer_statement';
      wraps.push(
        around(node, deferred ? 'after' : 'before', [{ text: `${deferred ? 'defer ' : ''}tlafitRelease(); ` }]),
      );
    }
  } else if (exit.length > 0) {
    start.push({ text: 'defer func() { ' }, ...calls(exit), { text: '}(); ' });
  }
  return wraps;
}

/** One package in the file's module serves all its packages. Without a module, the file's own package holds it. */
async function placeTracer(file: SourceFile, packageName: string) {
  const source = await readText(TRACER_SOURCE);
  for (let folder = posix.dirname(file.path); ; folder = posix.dirname(folder)) {
    const manifest = join(file.folder, folder, 'go.mod');
    const module = existsSync(manifest) && /^\s*module\s+"?([^\s"]+)/m.exec(await readText(manifest))?.[1];
    if (module)
      return { importPath: `${module}/${TRACER}`, files: { [posix.join(folder, TRACER, 'tracer.go')]: source } };
    if (folder === '.') break;
  }
  const local = source.replace(`package ${TRACER}`, `package ${packageName}`);
  return { files: { [posix.join(posix.dirname(file.path), `${TRACER}.go`)]: local } };
}

/** Imports must stand at the top of the file, and only once. */
function splitHelpers(helpers: string, file: SourceFile): { imports: string[]; code: string } {
  const root = parseSource('go', helpers).rootNode;
  const importsOf = (node: SyntaxNode) => node.descendantsOfType('import_spec').map((spec) => spec.text);
  const present = importsOf(file.root);
  const end = root.descendantsOfType('import_declaration').at(-1)?.endIndex ?? 0;
  return { imports: importsOf(root).filter((spec) => !present.includes(spec)), code: helpers.slice(end) };
}

export const go: ProbeLanguage = {
  functions,
  isStatement,
  isJump,
  locks,
  constants,
  writes: (node) => writesIn(node, WRITE_RULES),
  wrap: { expression: ['package p\nfunc _() { _ = ', '\n}\n'], helpers: ['package p\n', '\n'] },
  joinLines: (lines) =>
    lines
      .map((line, index) => (index < lines.length - 1 && /([\w)\]}"'`]|\+\+|--)$/.test(line) ? `${line};` : line))
      .join(' '),

  async instrument(file, plans, helpers) {
    const [clause] = file.root.descendantsOfType('package_clause');
    const index = clause?.endIndex ?? 0;
    const { imports, code } = splitHelpers(helpers, file);
    const insertions = imports.map((spec) => ({ index, text: `; import ${spec}`, owner: HELPERS }));
    const ending = code ? [{ index: file.text.length, text: `\n${code}\n`, owner: HELPERS }] : [];
    if (plans.length === 0) return { insertions: [...insertions, ...ending], files: {} };

    const { importPath, files } = await placeTracer(file, clause?.firstNamedChild?.text ?? 'main');
    const tracer = importPath ? `${TRACER}.` : '';
    const members = (await enumMembers(file)).map((name) => `${name}, "${name}"`);
    const enums = `\nvar _ = ${tracer}TlafitTracerEnums(${members.join(', ')})\n`;
    return {
      files,
      insertions: [
        ...(importPath ? [{ index, text: `; import ${TRACER} "${importPath}"` }] : []),
        ...insertions,
        ...surround(plans.flatMap((plan) => wrapsOf(plan, tracer))),
        ...ending,
        ...(members.length > 0 ? [{ index: file.text.length, text: enums }] : []),
      ],
    };
  },
};
