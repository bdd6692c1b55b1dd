/** The target's own source files, each parsed only when a name leads to it. */
import { join } from 'node:path';
import { groupBy, memoized } from '../../base/collections.ts';
import { ifBadInput } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { listFiles } from '../../base/folder.ts';
import { parseSource, type SyntaxNode } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import { hasGeneratedHeader, isPeripheral, leftOutByPath } from '../../code/survey/select.ts';
import { probeLanguageOf } from '../languages/index.ts';
import type { ProbeLanguage, SourceFile, TargetFunction } from '../languages/language.ts';
import { fieldText } from '../languages/nodes.ts';

const MAX_FILE_MEBIBYTES = 1;
const TYPES = [
  ...['type_spec', 'type_alias', 'class_declaration', 'interface_declaration', 'enum_declaration'],
  ...['record_declaration', 'struct_item', 'trait_item', 'type_item', 'class_specifier', 'struct_specifier'],
];
const TYPE_NAME =
  /\b(?:type|class|interface|enum|record|struct|trait)\s+(?=(\w+))|^\t(\w+)\s+(?:struct|interface) \{/gm;

export interface Definition extends TargetFunction {
  source: Source;
  /** The names that qualify it, the innermost first. */
  owners: string[];
}

export interface Parsed {
  file: SourceFile;
  functions: Definition[];
  /** By their last names. */
  named: Map<string, Definition[]>;
  types: Map<string, SyntaxNode[]>;
}

export class Source {
  private tree?: Parsed;
  readonly words: Set<string>;

  constructor(
    readonly place: Omit<SourceFile, 'root'>,
    readonly language: ProbeLanguage,
    readonly isProbed: boolean,
  ) {
    this.words = new Set(place.text.match(/\w+/g));
  }

  get parsed(): Parsed {
    if (this.tree) return this.tree;
    const root = parseSource(this.language.name, this.place.text);
    const functions = this.language
      .functions(root)
      .map((target) => ({ ...target, source: this, owners: target.name.split('.').reverse().slice(1) }));
    this.tree = {
      file: { ...this.place, root },
      functions,
      named: groupBy(functions, ({ name }) => lastName(name)),
      types: groupBy(root.descendantsOfType(TYPES), (node) => fieldText(node, 'name')),
    };
    return this.tree;
  }
}

export interface Sources {
  all: Source[];
  mentioning(word: string): Source[];
  /** Those that may declare a type of this name. */
  declaring(type: string): Source[];
}

/** C and C++ call each other. */
export const familyOf = (path: string) => probeLanguageOf(path)?.name.replace('cpp', 'c');

/** The probed files, and the others in their language that are not tests, examples, generated or vendored. */
export async function sourcesOf(folder: string, probed: string[]): Promise<Sources> {
  const isOwn = (path: string) => !leftOutByPath(path) && !isPeripheral(path);
  const others = (await listFiles(folder)).filter(
    (path) => familyOf(path) === familyOf(probed[0] ?? '') && isOwn(path),
  );
  const all: Source[] = [];
  for (const path of [...new Set([...probed, ...others])].sort()) {
    const [language, isProbed] = [probeLanguageOf(path), probed.includes(path)];
    // A file that is too large or is not UTF-8 cannot be changed safely, and is left as it is.
    const text = await readText(join(folder, path), isProbed ? undefined : MAX_FILE_MEBIBYTES).catch(
      ifBadInput(() => ''),
    );
    if (language && text && (isProbed || !(hasGeneratedHeader(text) || text.includes('\uFFFD'))))
      all.push(new Source({ folder, path, text }, language, isProbed));
  }
  const declared = all.flatMap((source) =>
    [...source.place.text.matchAll(TYPE_NAME)].map((match) => ({ source, name: match[1] ?? match[2] })),
  );
  const byType = groupBy(declared, ({ name }) => name);
  return {
    all,
    mentioning: memoized((word) => all.filter(({ words }) => words.has(word))),
    declaring: memoized((type) => [...new Set(byType.get(type)?.map(({ source }) => source))]),
  };
}
