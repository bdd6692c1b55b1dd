/** What tlafit itself writes on a trace line. None of it is a recorded field. */
export const STAMPS: readonly string[] = ['event', 'seq', 'probe', 'since', 'thread', 'process'];
