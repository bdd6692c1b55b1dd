/**
 * The rules that a spec folder was validated under, and that `verify` holds it to. Under the first release's, only
 * TLC's search and simulation and the traces can break a property. Each later number adds to those before it.
 */
export const RULES = { first: 1, hunting: 2, branches: 3 } as const;
export const TODAYS_RULES = RULES.branches;

export const applies = (rule: keyof typeof RULES, { rules = TODAYS_RULES }: { rules?: number }) => rules >= RULES[rule];

export const OLDER_RULES = 'the folder was validated under rules that did not look for this. --strict fails on this';
