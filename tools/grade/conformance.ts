import type { ConformReport } from '../conform/conform-schema.ts';
import type { GradeReport } from './grade-schema.ts';

/** SysMoBench's conformance score: the share of actions, among those with events, whose every event matches. */
export function scoreConformance(report: ConformReport) {
  const { events, matched, actions, coverage, mismatches } = report;
  const { next, configuredNext } = report.model;
  const otherRelation = configuredNext ? { binding: next, config: configuredNext } : undefined;
  // A stutter or an ignored event is no action, so it cannot raise the score. One that fails still lowers it.
  const scored = Object.entries(actions).flatMap(([name, lines]) => {
    const conforms = lines.matched === lines.events;
    return lines.events === 0 || (name.startsWith('(') && conforms) ? [] : [conforms];
  });
  const failed = new Set(mismatches.flatMap(({ action, leaf }) => [action, leaf]));
  const withoutEvents = Object.entries(coverage)
    .filter(([name, { taken, refusals }]) => taken + refusals === 0 && !failed.has(name) && !actions[name]?.events)
    .map(([name]) => name);
  return {
    score: scored.length > 0 ? scored.filter(Boolean).length / scored.length : null,
    conformance: { events, matched, pooled: matched / Math.max(1, events), actions, withoutEvents, otherRelation },
  };
}

export function withConformance(report: GradeReport, replay: ConformReport | undefined): GradeReport {
  if (!replay) return report;
  const { score, conformance } = scoreConformance(replay);
  return { ...report, scores: { ...report.scores, conformance: score }, conformance };
}
