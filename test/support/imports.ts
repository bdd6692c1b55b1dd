import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';

const root = join(import.meta.dirname, '../..');
const IMPORT = /(?:\bfrom |\bimport ?\(?\s*)'(\.[^']*\.ts)'/g;

export const filesLike = (...patterns) => globSync(patterns, { cwd: root }).sort();
export const textOf = (file) => (existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : '');

/** The files of the project that a file imports: for values or for types, at once or on use. */
export const importsOf = (file, text = textOf(file)) =>
  [...text.matchAll(IMPORT)].map(([, path]) => join(dirname(file), path));

/** Every file that `file` imports, directly or not. It is among them only if it lies on a cycle. */
export function reachedFrom(file, edgesOf = importsOf) {
  const reached = new Set(edgesOf(file));
  for (const next of reached) for (const further of edgesOf(next)) reached.add(further);
  return reached;
}
