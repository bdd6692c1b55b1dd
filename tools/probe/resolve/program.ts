/** Finds the definitions that a name may mean where it is written. */
import { posix } from 'node:path';
import { groupsOf, memoized } from '../../base/collections.ts';
import { signatureOf } from '../languages/c/c-syntax.ts';
import { ancestors, fieldOf, fieldText, isA } from '../languages/nodes.ts';
import { type Definition, partsOf, type Sources, type Unit } from './sources.ts';

const folderOf = ({ path }: Unit) => posix.dirname(path);
const packageOf = ({ text }: Unit) => /^package (\w+)/m.exec(text)?.[1];

/** Whether a Go name that is written in `from`, after the package `qualifier` if it has one, can be one of `unit`. */
function isInGoPackage(unit: Unit, from: Unit, qualifier?: string): boolean {
  // Code from probes.yaml has no package clause that counts.
  const isSame =
    folderOf(unit) === folderOf(from) && (!(unit.isDriver || from.isDriver) || packageOf(unit) === packageOf(from));
  if (!qualifier || isSame) return !qualifier && isSame;
  const aliased = new RegExp(`^\\s*(?:import\\b[\\s(]*)?${qualifier}\\s+"(.+?)"`, 'm').exec(from.text)?.[1];
  const names = aliased ? partsOf(aliased).slice(-2) : [qualifier];
  return names.some((name) => name === packageOf(unit) || (aliased && name === posix.basename(folderOf(unit))));
}

/** How well a definition fits a name that is written in `from`, or -1 if it cannot be meant. */
function fitOf({ unit, node, name }: Definition, from: Unit, imports: string[][], qualifier?: string): number {
  const homes = [...partsOf(unit.path), ...ancestors(node).map((above) => fieldText(above, 'name'))];
  const isQualified = qualifier !== undefined && homes.includes(qualifier);
  if (qualifier && !isQualified && (from.syntax.name === 'java' || qualifier === 'std')) return -1;
  const isLibrarys = imports.some((parts) => /^(java|std)$/.test(parts[1] ?? '') && parts.includes(qualifier ?? name));
  if (isLibrarys && (unit !== from || qualifier)) return -1;
  const renaming = isA(node, 'use_as_clause') && ancestors(node).find((above) => isA(above, 'use_declaration'));
  if (renaming && unit !== from && !renaming.text.startsWith('pub')) return -1;
  const isPromise = signatureOf(node) ? !fieldOf(node, 'body') : isA(node, 'declaration') && /^extern/.test(node.text);
  const merits = [
    !isPromise,
    qualifier ? isQualified : unit.path === from.path,
    imports.some((parts) => parts.includes(name) && homes.includes(parts.at(-2) ?? '')),
    unit.isDriver === (from.isDriver && !qualifier),
    folderOf(unit) === folderOf(from),
  ];
  return merits.reduce((fit, merit) => fit * 2 + Number(merit), 0);
}

export type Program = ReturnType<typeof programOf>;

/** Names are looked up only in the files that it `keeps`. */
export function programOf(sources: Sources, keeps: (unit: Unit) => boolean = () => true) {
  const { drivers, unitsLike, mayDefine, definitionsIn } = sources;
  const definersAmong = memoized((units: Unit[]) => {
    const kept = units.filter(keeps);
    return memoized((name: string) => kept.filter((unit) => mayDefine(unit, name)));
  });
  /** The definitions of a name, in the language of `from` and in the files that pass a test. */
  const named = (name: string, from: Unit, test: (unit: Unit) => boolean = () => true) =>
    definersAmong(unitsLike(from))(name)
      .filter(test)
      .flatMap((unit) => definitionsIn(unit)(name));

  const rankedFrom = memoized((from: Unit) => {
    const isGo = from.syntax.name === 'go';
    const imports = (isGo ? [] : from.root.namedChildren)
      .filter((one) => isA(one, 'import_declaration', 'use_declaration'))
      .map(({ text }) => partsOf(text));
    return memoized((key: string) => {
      const [kind, name = '', qualifier] = key.split(' ');
      const isSeen = (unit: Unit) =>
        (from.isDriver || !unit.isDriver) && (!isGo || isInGoPackage(unit, from, qualifier));
      const fits = named(name, from, isSeen)
        .filter((one) => one.kind === kind && !one.owner)
        .map((one) => ({ one, fit: fitOf(one, from, imports, qualifier) }))
        .filter(({ fit }) => fit >= 0)
        .sort((a, b) => b.fit - a.fit);
      return groupsOf(fits, ({ fit }) => fit).map((group) => group.map(({ one }) => one));
    });
  });
  /** What a name, in its parts, may mean where it is written, in groups that are equally likely. The likeliest is first. */
  const ranked = (kind: Definition['kind'], parts: string[], from: Unit) =>
    rankedFrom(from)([kind, ...parts.slice(-2).reverse()].join(' '));

  return {
    drivers,
    named,
    ranked,
    find: (kind: Definition['kind'], parts: string[], from: Unit) => ranked(kind, parts, from).flat(),
    /** A type's own methods of one name, those with a body first. */
    methods({ unit, name: type }: Pick<Definition, 'name' | 'unit'>, name: string): Definition[] {
      const isElsewhere = (other: Unit) =>
        other !== unit && other.isDriver === unit.isDriver && (unit.syntax.name !== 'go' || isInGoPackage(other, unit));
      const isMethod = ({ owner }: Definition) => owner === type;
      const others = unit.syntax.name === 'java' ? [] : named(name, unit, isElsewhere).filter(isMethod);
      // A file that has a type of this name too defines methods of that one.
      const isNamesakes = (other: Definition) =>
        definitionsIn(other.unit)(type).some(({ kind, node }) => kind === 'type' && fieldOf(node, 'body'));
      return [...definitionsIn(unit)(name).filter(isMethod), ...others.filter((one) => !isNamesakes(one))].sort(
        (a, b) => Number(!fieldOf(a.node, 'body')) - Number(!fieldOf(b.node, 'body')),
      );
    },
    /** The methods of one name that any type has in the folder of a file. */
    methodsNear: (name: string, from: Unit) =>
      unitsLike(from)
        .filter((unit) => folderOf(unit) === folderOf(from) && keeps(unit) && unit.text.includes(`${name}(`))
        .flatMap((unit) => definitionsIn(unit)(name).filter(({ owner }) => owner)),
  };
}
