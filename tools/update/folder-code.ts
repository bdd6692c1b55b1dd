/** The code that a spec folder holds, as it reads against one version of the target. */
import { instrument } from '../probe/instrument/instrument.ts';
import { type PlacedIn, placeOfCode } from '../probe/instrument/state.ts';
import { parseSnippet } from '../probe/languages/snippet.ts';
import { leavesOf, type Probes } from '../probe/probes-schema.ts';
import { declarationOf, NAME_TYPES } from '../probe/resolve/names.ts';
import { programOf } from '../probe/resolve/program.ts';
import type { Unit } from '../probe/resolve/sources.ts';
import type { Naming, Scope } from '../probe/resolve/value.ts';
import { valuesOf } from '../probe/resolve/values.ts';

/** A name in the folder's code that the folder does not declare. */
export interface Mention {
  text: string;
  start: number;
  /** Missing where no declaration was found. */
  naming?: Naming;
}

export type FolderCode = Awaited<ReturnType<typeof folderCode>>;

export async function folderCode(probes: Probes, specFolder: string, target: string) {
  const { sources, placed, problems, drivers } = await instrument(probes, specFolder, target);
  const values = valuesOf(programOf(sources));

  function mentionsIn(scope: Scope, [from, to] = [0, scope.unit.text.length]): Mention[] {
    return scope.unit.root.descendantsOfType(NAME_TYPES).flatMap((token) => {
      const { text, startIndex } = token;
      if (startIndex < from || startIndex >= to) return [];
      const naming = declarationOf(token, scope, values);
      const isOwn = naming && (naming.unit === scope.unit || sources.added.includes(naming.unit));
      return isOwn ? [] : { text, start: startIndex - from, naming };
    });
  }

  function inExpression(code: string, one: PlacedIn): Mention[] {
    const { unit } = one;
    const { aroundExpression: around } = unit.syntax;
    const scope = {
      unit: { ...unit, root: parseSnippet(unit.syntax, code, around).root },
      outer: { at: placeOfCode(one), scope: values.scopeOf(unit) },
    };
    return mentionsIn(scope, [around[0].length, around[0].length + code.length]);
  }

  /** In a driver's file, or in the helpers that join a file. */
  function inAdded(unit: Unit): Mention[] {
    const host = placed.find((one) => one.unit.path === unit.path);
    return mentionsIn(
      host ? { unit, outer: { at: host.target.node, scope: values.scopeOf(host.unit) } } : values.scopeOf(unit),
    );
  }

  /** The more probes are placed, and the more of the folder's names are declared, the better this version fits. */
  function fit(): number {
    const expressions = placed.flatMap((one) =>
      leavesOf({ ...one.probe.entry, ...one.probe.fields }).flatMap(({ code }) => inExpression(code, one)),
    );
    const declared = [...expressions, ...sources.added.flatMap(inAdded)].filter(({ naming }) => naming);
    return placed.length + declared.length;
  }

  return { sources, placed, problems, drivers, inExpression, inAdded, fit };
}
