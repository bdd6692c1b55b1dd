import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { advice } from '../base/advice.ts';
import { ModulesUnavailable, messageOf } from '../base/errors.ts';
import { gitIn, TRANSPORT } from '../base/git.ts';
import type { ToolOptions } from '../base/options.ts';
import { cached, tlaCache } from './cache.ts';
import { onlyRegistry } from './jar.ts';

const COMMUNITY = {
  url: 'https://github.com/tlaplus/CommunityModules',
  commit: 'a8068a4c21ed76b339b9a2aa6de69d78f64f6422',
};

/** Knowing the names keeps a misspelt module from starting a clone. */
const MODULES = new Set(
  `BagsExt Bitwise CSV Combinatorics DifferentialEquations DyadicRationals FiniteSetsExt Folds Functions GraphViz Graphs
   HTML IOUtils Json Quorum Relation SVG SequencesExt ShiViz Statistics UndirectedGraphs VectorClocks
   FiniteSetsExtTheorems FoldsTheorems FunctionTheorems GraphTheorems QuorumTheorems SequencesExtTheorems`.split(/\s+/),
);

/** Modules whose operators do their work only in Java. Their TLA+ definitions are placeholders, some just TRUE. */
const JAVA_ONLY = new Set(['CSV', 'GraphViz', 'IOUtils', 'Json', 'Statistics']);

/**
 * Specs are written against the Java overrides in the Community Modules' jar, which needs TLC 1.8.0. These stand in
 * where the TLA+ definition would behave differently: FoldBag's override always passes the accumulator first, and SetToSeq's
 * does not search all sequences. Each is one line, so that no other line moves.
 */
const AS_OVERRIDDEN: Record<string, { operator: string; definition: string }> = {
  BagsExt: {
    operator: 'FoldBag',
    definition:
      'FoldBag(op(_, _), base, B) == LET folded[rest \\in SUBSET DOMAIN B] == IF rest = {} THEN base ' +
      'ELSE LET item == CHOOSE item \\in rest : TRUE ' +
      'copies[n \\in 0..B[item]] == IF n = 0 THEN folded[rest \\ {item}] ELSE op(copies[n - 1], item) ' +
      'IN copies[B[item]] IN folded[DOMAIN B]',
  },
  SequencesExt: {
    operator: 'SetToSeq',
    definition:
      'SetToSeq(S) == LET listed[rest \\in SUBSET S] == IF rest = {} THEN <<>> ' +
      'ELSE LET item == CHOOSE item \\in rest : TRUE IN <<item>> \\o listed[rest \\ {item}] IN listed[S]',
  },
};

const hasOverrides = (module: string, folder: string) => existsSync(join(folder, 'tlc2/overrides', `${module}.java`));

/** A module's text, made to agree with its Java overrides if `folder` is a copy of the Community Modules. */
export function asOverridden(module: string, folder: string, text: string): string {
  const change = AS_OVERRIDDEN[module];
  if (!change || !hasOverrides(module, folder)) return text;
  const withIndentedLines = new RegExp(`^${change.operator}\\(.*==.*(\\n[ \\t]+\\S.*)*`, 'm');
  return text.replace(withIndentedLines, (old) => change.definition + old.replace(/[^\n]/g, ''));
}

export const lacksItsJava = ({ module, path }: { module: string; path?: string }) =>
  JAVA_ONLY.has(module) && path !== undefined && hasOverrides(module, dirname(path));

export const isCommunityModule = (module: string) => MODULES.has(module);

/** The Community Modules' folder in the cache. They are cloned on first use. */
export async function communityFolder(options: ToolOptions, { url, commit } = COMMUNITY): Promise<string> {
  const name = `community-${commit.slice(0, 12)}`;
  if (url === COMMUNITY.url && onlyRegistry() && !existsSync(tlaCache(name)))
    throw unavailable('TLAFIT_TLC_SOURCE=registry rules out a clone from GitHub');
  return cached(name, async (folder) => {
    options.progress?.('Cloning the Community Modules, once');
    const clone = `${folder}.${process.pid}`;
    try {
      await gitIn(tlaCache(), options, TRANSPORT).run(['clone', '--progress', '--no-checkout', url, clone]);
      await gitIn(clone, options).run(['checkout', '--quiet', commit, '--', 'modules']);
      await rename(`${clone}/modules`, folder);
    } catch (error) {
      options.signal?.throwIfAborted();
      throw unavailable(`${url} could not be cloned: ${messageOf(error)}`);
    } finally {
      await rm(clone, { recursive: true, force: true });
    }
  });
}

function unavailable(reason: string): ModulesUnavailable {
  return new ModulesUnavailable(`The Community Modules are needed, and ${reason}\n${advice('communityModules')}`);
}
