/** The languages of a repository that tlafit can neither survey nor probe. */
import { extname } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import { languageOf } from '../parse/parse.ts';
import { leftOutByPath } from './select.ts';

const EXTENSIONS = {
  ...{ 'C#': 'cs', Clojure: 'clj cljc', D: 'd', Dart: 'dart', Elixir: 'ex exs', Erlang: 'erl', 'F#': 'fs' },
  ...{ Haskell: 'hs', JSX: 'jsx tsx', Julia: 'jl', Kotlin: 'kt', Lua: 'lua', Nim: 'nim', 'Objective-C': 'm mm' },
  ...{
    OCaml: 'ml',
    Perl: 'pl pm',
    PHP: 'php',
    Ruby: 'rb',
    Scala: 'scala',
    Solidity: 'sol',
    Swift: 'swift',
    Zig: 'zig',
  },
};
const NAMES = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, all]) => all.split(' ').map((one) => [`.${one}`, name])),
);
/** Of the repository's own code files. Less is most often a script or a binding. */
const LEAST_SHARE = 0.1;

export interface Unprobed {
  language: string;
  files: number;
}

/** The commonest comes first. */
export function unprobedAmong(paths: string[]): Unprobed[] {
  const code = paths.filter((path) => (languageOf(path) || NAMES.has(extname(path))) && !leftOutByPath(path));
  return [...groupBy(code, (path) => NAMES.get(extname(path)))]
    .flatMap(([language, { length }]) =>
      language && length >= LEAST_SHARE * code.length ? { language, files: length } : [],
    )
    .sort((a, b) => b.files - a.files);
}

export const unprobedInWords = (all: Unprobed[]) =>
  `tlafit cannot probe ${all.map(({ language, files }) => `${language} (${plural(files, 'file')})`).join(' or ')}. To model that code, have it log its steps, and give the logs with --traces`;
