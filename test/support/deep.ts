import { deskFiles } from './scripted.ts';

/**
 * The desk with a streak that one guest moves on and any other ends, and with a memory that makes its states many.
 * Neither a search, a simulation nor the driver gets as far as breaking `Modest`.
 */
export function deepDeskFiles({ labelled = true } = {}) {
  const files = deskFiles({
    'Desk.tla': [
      ['VARIABLES holder, loans', 'VARIABLES holder, loans, streak, recent'],
      ['<<holder, loans>>', '<<holder, loans, streak, recent>>'],
      ['loans = 0', 'loans = 0 /\\ streak = 0 /\\ recent = <<0, 0, 0, 0>>'],
      [
        "loans' = loans + 1",
        `loans' = loans + 1
    /\\ streak' = IF g = 1 + ((streak * streak) % 3) THEN streak + 1 ELSE 0
    /\\ recent' = <<recent[2], recent[3], recent[4], g>>`,
      ],
      ['UNCHANGED loans', 'UNCHANGED <<loans, streak, recent>>'],
      ['Small ==', 'Modest == streak < 12\nGoalDebt == loans < 0\nSmall =='],
    ],
    'Desk.cfg': [['INVARIANT TypeOK', 'INVARIANTS TypeOK Modest']],
  });
  files['binding.yaml'] += 'waive: { hidden: { streak: only a property reads it, recent: nothing reads it } }\n';
  if (labelled) files['Desk.many.cfg'] = 'SPECIFICATION Spec CONSTANT Guest = {1, 2, 3, 4, 5, 6} INVARIANT Modest';
  return files;
}
