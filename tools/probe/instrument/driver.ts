import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { readText, resolveInside } from '../../base/files.ts';
import { parseSource, type SyntaxNode } from '../../code/parse/parse.ts';
import { probeLanguageOf } from '../languages/index.ts';
import { fieldOf, firstLine, lineOf, nodesIn } from '../languages/nodes.ts';
import { type Write, writesIn } from '../languages/writes.ts';
import type { Probes } from '../probes-schema.ts';
import { tracerMention } from './guards.ts';

/** Ways to set a field that name it only in a string, or not at all. */
const REFLECTION = /\bsetAccessible\(|\bprivateLookupIn\(|\bUnsafeAddr\(|\bunsafe\.Pointer\(|\bsun\.misc\.Unsafe\b/;

export type DriverFile = Awaited<ReturnType<typeof readDriverFile>>;

/** `name` is in the spec folder, and `path` in the copy. */
export async function readDriverFile(name: string, path: string, specFolder: string, original: string) {
  if (isAbsolute(path) || path.split('/')[0] === '.git') throw new InputError(`${path} is not a path inside the copy`);
  const place = resolveInside(original, path);
  if (existsSync(place) || path.endsWith('/')) {
    const what = path.endsWith('/') || lstatSync(place).isDirectory() ? 'a folder' : 'a file of the target';
    throw new InputError(`${path} is ${what}. Give the driver's file a whole path that is new`);
  }
  const parts = path.split('/');
  const above = parts.map((_, depth) => parts.slice(0, depth).join('/')).slice(1);
  const blocked = above.find((folder) => lstatSync(join(original, folder), { throwIfNoEntry: false })?.isFile());
  if (blocked) throw new InputError(`${path} cannot be made, since ${blocked} is a file`);
  const text = await readText(resolveInside(specFolder, name));
  const mention = tracerMention(`${text}\n${path}`);
  if (mention) throw new InputError(`line ${mention.line}: ${mention.message}`);
  return { name, path, text };
}

const VARIABLE = /^(var_spec|short_var_declaration|parameter_declaration|variable_declarator|formal_parameter)$/;

function namesDeclared(root: SyntaxNode, types: RegExp): string[] {
  return nodesIn(root)
    .filter(({ type }) => types.test(type))
    .flatMap((node) => ['name', 'left', 'declarator'].flatMap((part) => node.childrenForFieldName(part)))
    .flatMap((node) => (fieldOf(node, 'name') ?? node).text.split(/,\s*/))
    .map((declarator) => /\w+/.exec(declarator)?.[0] ?? '');
}

/** A driver often has a variable or a field of the same name as one of the target's. */
function ownWriteTest(root: SyntaxNode, inProbedPackage: boolean): (write: Write) => boolean {
  const fields = namesDeclared(root, /^field_declaration$/);
  const variables = namesDeclared(root, VARIABLE);
  const receivers = root.descendantsOfType('method_declaration').flatMap((node) => fieldOf(node, 'receiver') ?? []);
  const selves = ['', 'this', 'self', ...receivers.flatMap((receiver) => namesDeclared(receiver, VARIABLE))];
  return ({ field, owner, local }) => {
    if (owner === '' && (local || variables.includes(field))) return true;
    return fields.includes(field) && (selves.includes(owner) || (!inProbedPackage && /^[a-z]/.test(field)));
  };
}

/** The fields that a file sets only in values that it has just made. They belong to messages, and are no state. */
export function messageFields(writes: Write[]): Set<string> {
  const kept = new Set(writes.filter(({ local }) => !local).map(({ field }) => field));
  return new Set(writes.filter(({ owner, field }) => owner !== '' && !kept.has(field)).map(({ field }) => field));
}

/** The writes in a driver to fields whose names the probes read. Syntax has no types, so names are all there is. */
export function driverWrites({ name, path, text }: DriverFile, read: ReadonlySet<string>, { probes }: Probes) {
  const language = probeLanguageOf(path);
  if (!language) return [];
  const root = parseSource(language.name, text);
  const isBesideProbes = probes.some(({ file }) => basename(dirname(file)) === basename(dirname(path)));
  const isOwn = ownWriteTest(root, isBesideProbes);
  const direct = writesIn(root, language)
    .filter((write) => read.has(write.field) && !isOwn(write))
    .map(({ node }) => ({ file: name, line: lineOf(node), code: firstLine(node) }));
  const reflective = text
    .split('\n')
    .flatMap((code, index) => (REFLECTION.test(code) ? { file: name, line: index + 1, code: code.trim() } : []));
  return [...direct, ...reflective];
}
