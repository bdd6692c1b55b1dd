/**
 * The rules that a spec folder was validated under, and that `verify` holds it to. Under 1, those of the first release,
 * only TLC's search and simulation and the traces can break a property. Under 2 a hunt can too.
 */
export const RULES = { first: 1, hunting: 2 } as const;
export const TODAYS_RULES = RULES.hunting;

export const OLDER_RULES = 'the folder was validated under rules that had no hunt. --strict fails on this';
