/** Works out the switches and pauses of the modelled code, and adds them to the probed files. */
import { groupsOf, memoized, unique } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import type { Instrumentation } from '../instrument/instrument.ts';
import { lineOf } from '../languages/nodes.ts';
import { type Wrap, wrapped } from '../languages/wraps.ts';
import { writesIn } from '../languages/writes.ts';
import type { Probes } from '../probes-schema.ts';
import type { CodeChange } from '../trace-schema.ts';
import { pointsIn } from './changes.ts';
import { callsAmong, MAX_FUNCTIONS, outermost, reachedFrom } from './modelled.ts';
import { pauseFinder } from './pauses.ts';
import { isBystander } from './quiet.ts';
import { type Definition, familyOf, type Source, sourcesOf } from './sources.ts';
import { SWITCHING } from './spellings.ts';

/** A site and the ids of its changes. */
const IDS_PER_SITE = 3;

/** What is added at one place: the changes of an expression or a statement, or with none, a pause. */
export interface Switch {
  source: Source;
  function: SyntaxNode;
  line: number;
  endLine: number;
  changes: CodeChange[];
  wraps: Wrap[];
}

export async function findSwitches(original: string, { probes }: Probes, { sites }: Instrumentation) {
  const switches: Switch[] = [];
  const warnings: string[] = [];
  for (const family of groupsOf(sites, ({ file }) => familyOf(file))) {
    const sources = await sourcesOf(original, unique(family.map(({ file }) => file)));
    const placed = family.flatMap((site) => {
      const { functions = [] } = sources.all.find(({ place }) => place.path === site.file)?.parsed ?? {};
      const definition = functions.find(({ name, node }) => name === site.symbol && lineOf(node) === site.startLine);
      return definition ? { site, definition } : [];
    });
    const probed = unique(placed.map(({ definition }) => definition));
    const calls = callsAmong(sources);
    const modelled = reachedFrom(probed, calls);
    if (modelled.size >= MAX_FUNCTIONS)
      warnings.push(`Only the ${MAX_FUNCTIONS} functions nearest to the probes count as modelled code.`);

    const writesOf = memoized(({ node, source }: Definition) => writesIn(node, source.language));
    const unguarded = placed.flatMap(({ site, definition }) => {
      const { at } = probes.find(({ id }) => id === site.probe) ?? {};
      const hasInterval = probes.some(({ kind, event }) => kind === 'opens' && event === site.event);
      return site.kind === 'event' && typeof at === 'string' && !site.lock && !hasInterval ? { definition, at } : [];
    });
    const pausesIn = pauseFinder({ calls, writesOf, probed, unguarded });
    // The window between two probed steps lies in the function that calls both.
    const callers = unique(probed.map(({ source }) => source))
      .flatMap(({ parsed }) => parsed.functions)
      .filter((one) => !isBystander(one.name) && calls(one).some(({ callee }) => probed.includes(callee)));

    const [changed, pausing] = [outermost(modelled), outermost(new Set([...modelled, ...callers]))];
    for (const source of sources.all) {
      const rules = SWITCHING[source.language.name];
      const usable = (all: Definition[]) => all.filter((one) => one.source === source && !rules?.isFixed?.(one.node));
      if (!rules || usable([...changed, ...pausing]).length === 0) continue;
      const spelling = rules.spelling(source.parsed.file);
      const points = [
        ...usable(changed).flatMap((one) => pointsIn(one, writesOf(one), rules).map((point) => ({ one, point }))),
        ...usable(pausing).flatMap((one) => pausesIn(one).map((point) => ({ one, point }))),
      ];
      for (const { one, point } of points) {
        const [site, line] = [switches.length * IDS_PER_SITE + 1, lineOf(point.node)];
        const where = { file: source.place.path, line, symbol: one.name };
        switches.push({
          source,
          function: one.node,
          line,
          endLine: point.node.endPosition.row + 1,
          changes: point.changes.map(({ offset, ...change }) => ({ id: site + offset, ...where, ...change, site })),
          wraps: point.spell(spelling, site),
        });
      }
    }
  }
  return { switches, warnings };
}

/** The files of the copy, with these switches besides the probes. */
export function withSwitches({ files }: Instrumentation, switches: readonly Switch[]): Instrumentation['files'] {
  const all = new Map(files.map((file) => [file.path, file]));
  for (const group of groupsOf(switches, ({ source }) => source)) {
    const { language, parsed } = group[0].source;
    const { path, text } = parsed.file;
    const probes = all.get(path)?.additions ?? { wraps: [] };
    const functions = unique(group.map((one) => one.function));
    const runtime = SWITCHING[language.name]?.spelling(parsed.file).runtime(functions, probes);
    const wrapsOf = (isPause: boolean) =>
      group.flatMap(({ changes, wraps }) => (isPause === (changes.length === 0) ? wraps : []));
    // A pause comes before the probes of its statement, and they still fire when the statement is dropped.
    const wraps = [...wrapsOf(true), ...probes.wraps, ...wrapsOf(false), ...(runtime?.wraps ?? [])];
    all.set(path, { path, before: text, text: wrapped(text, wraps) });
    for (const [added, content] of Object.entries(runtime?.files ?? {})) all.set(added, { path: added, text: content });
  }
  return [...all.values()];
}
