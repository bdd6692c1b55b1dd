import { groupBy, sumOf } from '../../base/collections.ts';

interface GraphFile {
  defines: readonly string[];
  /** The names that it calls or mentions. */
  uses: readonly string[];
  /** How much a reference from this file is worth. */
  weight: number;
}

/** A name that more files define says little about which one is meant. */
const MAX_DEFINERS = 3;
const DAMPING = 0.5;
const ROUNDS = 12;

/**
 * For each file, how much weight flows to it along references, from 0 to 1, and how many files refer to it.
 * This is PageRank that starts from the files' own weights, less what a file started with.
 */
export function centralityOf(files: readonly GraphFile[]): { centrality: number; referrers: number }[] {
  const nodes = files.map((file) => ({ file, inflow: 0, next: 0, referrers: 0 }));
  const definitions = nodes.flatMap((node) => node.file.defines.map((name) => ({ name, node })));
  const definers = groupBy(definitions, ({ name }) => name);

  const edges = nodes.flatMap((from) => {
    const own = new Set(from.file.defines);
    const strengths = new Map<(typeof nodes)[number], number>();
    for (const name of from.file.uses) {
      const targets = definers.get(name) ?? [];
      if (own.has(name) || targets.length > MAX_DEFINERS) continue;
      for (const { node: to } of targets) strengths.set(to, (strengths.get(to) ?? 0) + 1 / targets.length);
    }
    const total = sumOf([...strengths.values()], (strength) => strength);
    return [...strengths].map(([to, strength]) => ({ from, to, share: strength / total }));
  });
  for (const { to } of edges) to.referrers++;

  for (let round = 0; round < ROUNDS; round++) {
    for (const { from, to, share } of edges) to.next += DAMPING * share * (from.file.weight + from.inflow);
    for (const node of nodes) [node.inflow, node.next] = [node.next, 0];
  }
  const most = nodes.reduce((max, { inflow }) => Math.max(max, inflow), 0);
  return nodes.map(({ inflow, referrers }) => ({ centrality: most === 0 ? 0 : inflow / most, referrers }));
}
