import { existsSync, lstatSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { readText, resolveInside } from '../../base/files.ts';
import { firstLine, lineOf } from '../languages/nodes.ts';
import { writesIn } from '../languages/writes.ts';
import type { Unit } from '../resolve/sources.ts';
import { tracerMention } from './guards.ts';
import type { RecordedState } from './state.ts';

/** Ways to set a field that name it only in a string, or not at all. */
const REFLECTION =
  /\bsetAccessible\(|\bprivateLookupIn\(|\bUnsafeAddr\(|\bunsafe\.Pointer\(|\bsun\.misc\.Unsafe\b|(?<![\w.])setattr\(|\.__(dict|setattr)__\b/;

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

/** The places where a driver writes the state that probes record. */
export function driverWrites({ name, text }: DriverFile, unit: Unit | undefined, state: RecordedState) {
  if (!unit) return [];
  const writes = writesIn(unit.root, unit.syntax).filter((write) => state.isWrittenBy(write, unit));
  const direct = uniqueBy(writes, ({ node }) => node.id).map(({ node }) => ({
    file: name,
    line: lineOf(node),
    code: firstLine(node),
  }));
  const reflective = text
    .split('\n')
    .flatMap((code, index) => (REFLECTION.test(code) ? { file: name, line: index + 1, code: code.trim() } : []));
  return [...direct, ...reflective];
}
