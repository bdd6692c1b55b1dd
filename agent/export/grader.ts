import { dirname, join, sep } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import { sha256, withTempFolder } from '../../tools/base/files.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { manifest } from '../../tools/base/paths.ts';
import { redact } from '../../tools/base/process/redact.ts';
import { gradeForGate } from '../../tools/gate/evidence/grading.ts';
import { type GradeReport, TIERS, type Tier } from '../../tools/grade/grade-schema.ts';
import { renderGrade } from '../../tools/grade/render.ts';
import { writeSpec } from '../compare/reply.ts';
import { appendLine, mendJournal, readJournal } from '../store/jsonl.ts';
import { type Draft, keyOf } from './draft.ts';

export interface Grade {
  tier: Tier;
  /** What `grade` prints. */
  feedback: string;
  guessedConfig?: string;
  settled: boolean;
}

/** Whether a faster machine would give the same tier. More time cannot undo a fault, or a mutant that was caught. */
export function isSettled({ tier, timeouts, configurations }: GradeReport): boolean {
  const faulty = configurations.some(({ verdict }) => !['ok', 'bounded'].includes(verdict));
  return timeouts.length === 0 || tier === 'diamond' || faulty;
}

/** Grades each distinct spec at most once. Grades are journalled, so an export that is run again does not repeat them. */
export class Grader {
  /** How many specs this export has had to grade. */
  graded = 0;
  private readonly grades: Map<string, Grade>;
  private readonly stored: Map<string, Tier>;

  constructor(
    drafts: Draft[],
    private readonly journal: string,
    private readonly options: ToolOptions,
  ) {
    mendJournal(journal);
    this.grades = new Map(readJournal<[string, Grade]>(journal));
    this.stored = new Map(drafts.flatMap((draft) => (draft.stored?.exact ? [[keyOf(draft), draft.stored.tier]] : [])));
  }

  /** The tier of the draft's two texts alone, since they are all that a trainer sees. */
  async tierOf(draft: Draft): Promise<Tier> {
    const stored = this.stored.get(keyOf(draft));
    const { tier, settled } = stored ? { tier: stored, settled: true } : await this.gradeOf(draft);
    if (!settled) throw new InputError('a time limit cut its grade short, so its tier is not known');
    if (draft.stored && TIERS.indexOf(draft.stored.tier) < TIERS.indexOf(tier))
      throw new InputError(
        `it is ${draft.stored.tier} on record, for a fault that its module and first configuration do not show`,
      );
    return tier;
  }

  async gradeOf(draft: Draft): Promise<Grade> {
    const { options } = this;
    const key = sha256(JSON.stringify([keyOf(draft), manifest.version, options.tla2tools, options.lib]));
    const known = this.grades.get(key);
    if (known) return known;
    options.progress?.(`Grading ${draft.origin}`);
    return withTempFolder(async (folder) => {
      const spec = await writeSpec(draft, join(folder, 'spec'));
      const { report } = await gradeForGate(spec, { ...options, progress: undefined });
      const feedback = redact(renderGrade(report).replaceAll(dirname(spec) + sep, ''));
      const result = { tier: report.tier, feedback, guessedConfig: report.guessedConfig, settled: isSettled(report) };
      this.graded++;
      this.grades.set(key, result);
      if (result.settled) appendLine(this.journal, JSON.stringify([key, result]));
      return result;
    });
  }
}
