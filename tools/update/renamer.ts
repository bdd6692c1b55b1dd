/** Gives the code and the commands of a spec folder the target's new names and paths, and notes what it followed. */
import { posix } from 'node:path';
import type { Unit } from '../probe/resolve/sources.ts';
import { type Drift, type Fate, wordsOf } from './drift.ts';
import type { Mention } from './folder-code.ts';
import type { Piece } from './pieces.ts';
import type { Ambiguity, Followed } from './update-schema.ts';

const packageOf = ({ text }: Unit) => /^package\s+([\w.]+);/m.exec(text)?.[1];

/** Replaces whole names and paths, each at most once. */
function replaced(text: string, renames: Map<string, string>, onUse: (from: string, to: string) => void): string {
  const longestFirst = [...renames.keys()].sort((a, b) => b.length - a.length);
  const any = longestFirst.map((from) => from.replace(/\W/g, '\\$&')).join('|') || '(?!)';
  return text.replace(new RegExp(`(?<![\\w-])(${any})(?![\\w-])`, 'g'), (from) => {
    const to = renames.get(from) ?? from;
    onUse(from, to);
    return to;
  });
}

export class Renamer {
  readonly followed: Followed[] = [];
  readonly ambiguous: Ambiguity[] = [];

  constructor(readonly drift: Drift) {}

  note(from: string, to: string): void {
    if (from !== to) this.followed.push({ from, to });
  }

  settle<T>(subject: string, { now, rivals }: Fate<T>): T | undefined {
    if (rivals) this.ambiguous.push({ subject, candidates: rivals });
    return now;
  }

  code(text: string, mentions: Mention[]): string {
    const { drift } = this;
    return mentions.reduceRight((code, { text: name, start, naming }) => {
      const now = naming
        ? this.settle(drift.placeOf(naming), drift.ofDeclared(naming))
        : this.settle(name, drift.ofWord(name));
      this.note(name, now ?? name);
      return now ? code.slice(0, start) + now + code.slice(start + name.length) : code;
    }, text);
  }

  /** For text that quotes a function. */
  quote(text: string, piece: Piece): string {
    const pairs = this.drift.alignmentOf(piece);
    return text.replace(/(\.|->)?\s*([\w$]+)/g, (whole, access: string | undefined, name: string) => {
      const isMember = (start: number) => /(\.|->)\s*$/.test(piece.unit.text.slice(Math.max(0, start - 8), start));
      const alike = pairs.filter(([from]) => from.text === name && isMember(from.start) === Boolean(access));
      const [now, other] = new Set(alike.map(([, to]) => to.text));
      return (
        whole.slice(0, -name.length) + ((!other && now) || (alike.length === 0 && this.drift.ofWord(name).now) || name)
      );
    });
  }

  paths(text: string): string {
    return replaced(text, this.drift.paths, (from, to) => this.note(from, to));
  }

  /** The imports and includes of a driver's file. */
  imports(text: string, unit: Unit): string {
    const { paths, types } = this.drift;
    const note = (from: string, to: string) => this.note(from, to);
    if (unit.syntax.isUntyped) {
      const moduleOf = (path: string) =>
        path.replace(/\.\w+$/, '').replaceAll('/', unit.syntax.name === 'python' ? '.' : '/');
      const modules = new Map([...paths].map(([from, to]) => [moduleOf(from), moduleOf(to)]));
      return text.replace(/^\s*(import|from)\b.*|\b(from\s+|require\()['"].*/gm, (line) =>
        replaced(line, modules, note),
      );
    }
    if (unit.syntax.name !== 'java') {
      const names = [...paths]
        .map(([from, to]) => [posix.basename(from), posix.basename(to)] as const)
        .filter(([name]) => name.includes('.'));
      const renames = new Map([...names, ...paths]);
      return text.replace(
        /^(\s*(#\s*include|import|[\w.]*)\s*)("[^"\n]+")/gm,
        (_, head, __, path) => head + replaced(path, renames, note),
      );
    }
    const used = wordsOf(text);
    const moves = types.flatMap(([from, to]) => {
      const [before, after] = [packageOf(from.unit), packageOf(to.unit)];
      const isEmptied = paths.has(posix.dirname(from.unit.path));
      return before && after && before !== after && used.has(to.name)
        ? { before, after, name: to.name, isEmptied }
        : [];
    });
    const renames = new Map(
      moves.map(({ before, after, name, isEmptied }) =>
        isEmptied ? [before, after] : [`${before}.${name}`, `${after}.${name}`],
      ),
    );
    const edited = text.replace(/^(package|import) .*/gm, (line) => replaced(line, renames, note));
    const missing = moves.filter(({ after, name, isEmptied }) => !isEmptied && !edited.includes(`${after}.${name}`));
    return edited.replace(
      /^(package .*\r?\n)?/m,
      (head) => head + missing.map(({ after, name }) => `import ${after}.${name};\n`).join(''),
    );
  }
}
