/** Works out the switches and pauses of the modelled code, and adds them to the probed files. */
import { groupsOf, memoized, unique } from '../../base/collections.ts';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import type { Instrumentation } from '../instrument/instrument.ts';
import { hazardOf } from '../instrument/place.ts';
import { withWraps } from '../languages/index.ts';
import { misreadAround } from '../languages/misread.ts';
import { ancestors, lineOf } from '../languages/nodes.ts';
import type { Wrap } from '../languages/wraps.ts';
import { writesIn } from '../languages/writes.ts';
import type { Probes } from '../probes-schema.ts';
import { callGraphOf, type OwnFunction, reachedFrom } from '../resolve/reach.ts';
import type { Unit } from '../resolve/sources.ts';
import type { CodeChange, Mark } from '../trace-schema.ts';
import { pointsIn } from './changes.ts';
import { changedLines, statementsAt } from './marks.ts';
import { MAX_FUNCTIONS, modelledCalls, outermost } from './modelled.ts';
import { pauseFinder } from './pauses.ts';
import { isBystander } from './quiet.ts';
import { SWITCHING } from './spellings.ts';

/** A site and the ids of its changes. */
const IDS_PER_SITE = 3;

/** What is added at one place: the changes of an expression or a statement, or with none, a pause or a mark. */
export interface Switch {
  unit: Unit;
  function: SyntaxNode;
  line: number;
  endLine: number;
  changes: CodeChange[];
  wraps: Wrap[];
  mark?: Mark;
}

/** A switch obeys the rules of a probe, but where they refuse it, it is only left out. */
function isSafe(node: SyntaxNode, unit: Unit): boolean {
  const { syntax } = unit;
  if (SWITCHING[syntax.name]?.isUnsure?.(node, unit)) return false;
  if (syntax.isStatement(node)) return !hazardOf(node, 'before', syntax, unit);
  const statement = unit.root.hasError ? ancestors(node).find(syntax.isStatement) : undefined;
  return !statement || !misreadAround(statement);
}

export function findSwitches({ probes }: Probes, { sources, placed, sites }: Instrumentation, baseFolder?: string) {
  const units = unique(placed.map(({ unit }) => unit));
  const graph = callGraphOf(sources, units);
  const calls = modelledCalls(graph.calls);
  const roots = placed.flatMap(({ probe, unit, target }) => {
    const definition = graph.functionAt(unit, target.node);
    return definition ? { probe, definition } : [];
  });
  const probed = unique(roots.map(({ definition }) => definition));
  const modelled = reachedFrom(probed, calls, MAX_FUNCTIONS);

  const writesOf = memoized(({ node, unit }: OwnFunction) => writesIn(node, unit.syntax));
  const unguarded = roots.flatMap(({ probe: { id, kind, event, at }, definition }) => {
    const hasLock = sites.some(({ probe, lock }) => probe === id && lock);
    const hasInterval = probes.some((other) => other.kind === 'opens' && other.event === event);
    return kind === 'event' && typeof at === 'string' && !hasLock && !hasInterval ? { definition, at } : [];
  });
  const pausesIn = pauseFinder({ calls, writesOf, probed, unguarded });
  // The window between two probed steps lies in the function that calls both.
  const mayCall = ({ node }: OwnFunction) => probed.some(({ name }) => node.text.includes(lastName(name)));
  const callers = units
    .flatMap(graph.functionsIn)
    .filter(
      (one) => !isBystander(one.name) && mayCall(one) && calls(one).some(({ callee }) => probed.includes(callee)),
    );

  const switches: Switch[] = [];
  const nextSite = () => switches.length * IDS_PER_SITE + 1;
  const [changed, pausing] = [outermost(modelled), outermost(new Set([...modelled, ...callers]))];
  for (const unit of unique(pausing.map((one) => one.unit)).sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const rules = SWITCHING[unit.syntax.name];
    if (!rules) continue;
    const usable = (all: OwnFunction[]) => all.filter((one) => one.unit === unit && !rules.isFixed?.(one.node));
    const spelling = rules.spelling(unit);
    const points = [
      ...usable(changed).flatMap((one) => pointsIn(one, writesOf(one), rules).map((point) => ({ one, point }))),
      ...usable(pausing).flatMap((one) => pausesIn(one).map((point) => ({ one, point }))),
    ];
    for (const { one, point } of points.filter(({ point }) => isSafe(point.node, unit))) {
      const [site, line] = [nextSite(), lineOf(point.node)];
      const where = { file: unit.path, line, symbol: one.name };
      switches.push({
        unit,
        function: one.node,
        line,
        endLine: point.node.endPosition.row + 1,
        changes: point.changes.map(({ offset, ...change }) => ({ id: site + offset, ...where, ...change, site })),
        wraps: point.spell(spelling, site),
      });
    }
  }
  // These come last, so that the ids of the changes do not depend on the base.
  for (const group of baseFolder ? groupsOf(changed, ({ unit }) => unit) : []) {
    const [{ unit }] = group;
    const rules = SWITCHING[unit.syntax.name];
    if (!rules || !baseFolder) continue;
    const [lines, texts, spelling] = [changedLines(unit, baseFolder), unit.text.split('\n'), rules.spelling(unit)];
    for (const one of group.filter(({ node }) => !rules.isFixed?.(node))) {
      for (const { line, statement } of statementsAt(lines, one, rules)) {
        if (!isSafe(statement, unit)) continue;
        const [site, first] = [nextSite(), lineOf(statement)];
        const mark = { file: unit.path, line, symbol: one.name, text: texts[line - 1]?.trim() ?? '', site };
        const wraps = [spelling.mark(site, statement)];
        switches.push({ unit, function: one.node, line: first, endLine: first, changes: [], wraps, mark });
      }
    }
  }
  const warning = `Only the ${MAX_FUNCTIONS} functions nearest to the probes count as modelled code.`;
  const functions = changed.map(({ unit, node }) => ({
    file: unit.path,
    startLine: lineOf(node),
    endLine: node.endPosition.row + 1,
  }));
  return { switches, modelled: functions, warnings: modelled.size >= MAX_FUNCTIONS ? [warning] : [] };
}

/** The files of the copy, with these switches besides the probes. */
export function withSwitches({ files }: Instrumentation, switches: readonly Switch[]): Instrumentation['files'] {
  const all = new Map(files.map((file) => [file.path, file]));
  for (const group of groupsOf(switches, ({ unit }) => unit)) {
    const [{ unit }] = group;
    const { path, text } = unit;
    const probes = all.get(path)?.additions ?? { wraps: [] };
    const functions = unique(group.map((one) => one.function));
    const runtime = SWITCHING[unit.syntax.name]?.spelling(unit).runtime(functions, probes);
    const wrapsOf = (isPause: boolean) =>
      group.flatMap(({ changes, wraps }) => (isPause === (changes.length === 0) ? wraps : []));
    // A pause comes before the probes of its statement, and they still fire when the statement is dropped.
    const wraps = [...wrapsOf(true), ...probes.wraps, ...wrapsOf(false), ...(runtime?.wraps ?? [])];
    all.set(path, { path, before: text, text: withWraps(unit, wraps) });
    for (const [added, content] of Object.entries(runtime?.files ?? {})) all.set(added, { path: added, text: content });
  }
  return [...all.values()];
}
