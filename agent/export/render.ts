import { sumOf } from '../../tools/base/collections.ts';
import { columns, plural } from '../../tools/base/text.ts';
import { TIERS } from '../../tools/grade/grade-schema.ts';
import type { ExportReport } from './export.ts';

const WHY_EMPTY = {
  sft: 'needs a Diamond spec',
  preference: 'needs specs of two tiers for one task',
  repair: 'needs a spec that a later revision or round lifted to a higher tier',
};

export function renderExport({ files, tasks, specs, graded, skipped }: ExportReport): string {
  const total = sumOf(TIERS, (tier) => specs[tier]);
  const tiers = TIERS.filter((tier) => specs[tier] > 0).map((tier) => `${specs[tier]} ${tier}`);
  const rows = (['sft', 'preference', 'repair'] as const).map((name) => {
    const { path, rows } = files[name];
    return [path, plural(rows, 'row'), rows === 0 ? WHY_EMPTY[name] : ''];
  });
  return [
    `${plural(total, 'distinct spec')} for ${plural(tasks, 'task')}: ${tiers.join(', ')}. Graded now: ${graded}.`,
    columns(rows),
    skipped.length > 0 && ['Skipped:', ...skipped.map(({ path, reason }) => `  ${path}: ${reason}`)].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
