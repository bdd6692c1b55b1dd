import { readRange } from '../code/repo/read.ts';
import { commentAbove } from '../spec/lexical.ts';
import { alignedTextOf } from '../spec/tree.ts';
import type { Evidence } from './evidence/evidence.ts';
import { sitesOfAction } from './findings.ts';
import type { ActionRow, EventRow } from './gate-schema.ts';

const MOST_CODE_LINES = 80;
/** Such as `\* raft.go:120-164`, in the comment above an action. */
const CITATION = /([\w./-]+\.\w+):(\d+)(?:-(\d+))?/g;

/** The code that the spec cites for an action, or else the functions that its probes sit in. */
async function citedCode(evidence: Evidence, name: string, comment: string): Promise<ActionRow['code']> {
  const probed = evidence.tracing?.sites.map(({ file }) => file) ?? [];
  const cited = [...comment.matchAll(CITATION)].map(([, file = '', from, to]) => ({
    file: probed.find((path) => path.endsWith(`/${file}`)) ?? file,
    symbol: '',
    startLine: Number(from),
    endLine: Number(to ?? from),
  }));
  for (const places of [cited, sitesOfAction(evidence, name)]) {
    const code = new Map<string, ActionRow['code'][number]>();
    for (const { file, symbol, startLine: line, endLine } of places) {
      const last = Math.min(endLine, line + MOST_CODE_LINES - 1);
      // A citation is the author's own text, and may name no file.
      const excerpt = await readRange(evidence.request.original, file, line, last).catch(() => undefined);
      if (excerpt) code.set(`${file}:${line}`, { file, line, symbol, text: excerpt.lines.join('\n') });
    }
    if (code.size > 0) return [...code.values()];
  }
  return [];
}

/** Each action with its text, its code and its figures. */
export async function actionRows(evidence: Evidence): Promise<ActionRow[]> {
  const { setting, grade, conformance } = evidence;
  if (!setting || !conformance) return [];
  const rows: ActionRow[] = [];
  for (const { name, definition, dispatchers } of setting.actions) {
    const { taken = 0, refusals = 0 } = conformance.coverage[name] ?? {};
    const missed = conformance.mismatches.filter(({ leaf, action }) => (leaf ?? action) === name).length;
    const comment = commentAbove(definition);
    const bound = [name, ...dispatchers].find((operator) => conformance.strictness?.actions[operator]);
    rows.push({
      name,
      line: definition.range.line,
      under: bound === name ? undefined : dispatchers.find((operator) => conformance.actions[operator]),
      tla: [comment, alignedTextOf(definition)].filter(Boolean).join('\n'),
      code: await citedCode(evidence, name, comment),
      events: taken + missed,
      matched: taken,
      refusals,
      strictness: bound ? conformance.strictness?.actions[bound] : undefined,
      mutants: grade.actions[name]?.mutants,
    });
  }
  return rows;
}

/** Every event once, under the operator that the binding names for it. */
export function eventRows({ conformance }: Evidence): EventRow[] | undefined {
  return (
    conformance &&
    Object.entries(conformance.actions).map(([name, lines]) => ({
      name,
      ...lines,
      refusals: conformance.refusals?.[name] ?? 0,
      strictness: conformance.strictness?.actions[name],
    }))
  );
}
