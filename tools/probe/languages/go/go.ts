import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { HELPERS, helpersAtEnd, leaving, logging, mentions, owned } from '../emits.ts';
import type { ProbedFunction, ProbeLanguage, SourceFile } from '../language.ts';
import { codeIn, fieldOf, isA } from '../nodes.ts';
import { splitImports } from '../snippet.ts';
import { around, at, beside, inside, type Side, type Wrap } from '../wraps.ts';
import { enumMembers, GO, namesOf, packageOf } from './go-syntax.ts';

export const TRACER = 'tlafit_tracer';

/** Makes the results of a function visible to deferred code, by naming those that have no name. */
function nameResults(result: SyntaxNode | undefined): (Wrap & { name: string })[] {
  if (result && !isA(result, 'parameter_list'))
    return [{ ...around(result, '(tlafitResult ', ')'), name: 'tlafitResult' }];
  const slots = codeIn(result).flatMap((declared) => (namesOf(declared).length > 0 ? namesOf(declared) : declared));
  return slots.map((slot, index) => {
    const added = `tlafitResult${index}`;
    if (isA(slot, 'parameter_declaration')) return { ...around(slot, `${added} `), name: added };
    return slot.text === '_' ? { ...around(slot, added), name: `${added}_` } : { ...around(slot), name: slot.text };
  });
}

/** A label must stay on its loop, and `else` takes only a block or an `if`. */
export function besideStatement(node: SyntaxNode, side: Side, code: string): Wrap {
  const statement = node.parent?.type === 'labeled_statement' ? node.parent : node;
  return beside(statement, side, side === 'after' ? `; ${code}` : code, isA(node.parent, 'if_statement'));
}

function wrapsOf(probed: ProbedFunction, tracer: string): Wrap[] {
  const { node, body, entry, exit, statements, release, lock } = probed;
  const results = mentions(exit, '$result') ? nameResults(fieldOf(node, 'result')) : [];
  const names = results.map(({ name }) => name);
  const resultAt = (whole: string, index: string) =>
    index === '' && names.length > 1 ? `[]interface{}{${names.join(', ')}}` : (names[Number(index)] ?? whole);
  const code = logging(({ tag, when, values }) => {
    const read = `${when ? `if !(${when}) { return nil }; ` : ''}return []interface{}{${values.join(', ')}}`;
    return `${tracer}TlafitTracerLog("${tag}", func() []interface{} { ${read.replace(/\$result(\d*)/g, resultAt)} });`;
  });
  // The closure stands at the top, where no local variable hides a parameter.
  const onRelease = lock ? `tlafitRelease := func() { tlafitReleased = true; ${code(release)}}; ` : '';
  const onExit = `tlafitReleased := false; ${onRelease}defer func() { ${leaving(probed, 'tlafitReleased', code)}}(); `;
  return [
    ...results,
    ...(body ? [inside(body, code(entry) + (exit.length > 0 ? onExit : ''))] : []),
    ...statements.map(({ at, side, emits }) => besideStatement(at, side, code(emits))),
    // Deferred calls run last in, first out.
    ...(lock?.releases ?? []).map((unlock) =>
      isA(unlock, 'defer_statement')
        ? besideStatement(unlock, 'after', 'defer tlafitRelease(); ')
        : besideStatement(unlock, 'before', 'tlafitRelease(); '),
    ),
  ];
}

/** One package in the file's module serves all its packages. Without a module, the file's own package holds it. */
export function placeTracer(file: SourceFile, folder = posix.dirname(file.path)): { path: string; module?: string } {
  const manifest = join(file.folder, folder, 'go.mod');
  const module = existsSync(manifest) && /^\s*module\s+"?([^\s"]+)/m.exec(readFileSync(manifest, 'utf8'))?.[1];
  if (module) return { path: posix.join(folder, TRACER, 'tracer.go'), module };
  return folder === '.' ? { path: posix.join(file.path, `../${TRACER}.go`) } : placeTracer(file, posix.dirname(folder));
}

export const go: ProbeLanguage = {
  ...GO,

  instrument(file, functions, helpers) {
    const { endIndex: top = 0, text: ownPackage = 'main' } = packageOf(file.root) ?? {};
    const [imports, rest] = splitImports(GO, helpers);
    const importsIn = (node: SyntaxNode) => node.descendantsOfType('import_spec').map(({ text }) => text);
    const added = imports.flatMap(importsIn).filter((spec) => !importsIn(file.root).includes(spec));
    const wraps = [...added.map((spec) => at(top, owned(HELPERS, `; import ${spec}`))), helpersAtEnd(file, rest)];
    if (functions.length === 0) return { wraps };

    const { path, module } = placeTracer(file);
    const tracer = module ? `${TRACER}.` : '';
    const members = enumMembers(file).map((name) => `${name}, "${name}"`);
    if (module) wraps.push(at(top, `; import ${TRACER} "${module}/${TRACER}"`));
    wraps.push(at(file.text.length, `\nvar _ = ${tracer}TlafitTracerEnums(${members.join(', ')})\n`));
    const source = readFileSync(new URL('tracer.go', import.meta.url), 'utf8');
    return {
      wraps: [...wraps, ...functions.flatMap((probed) => wrapsOf(probed, tracer))],
      files: { [path]: module ? source : source.replace(`package ${TRACER}`, `package ${ownPackage}`) },
    };
  },
};
