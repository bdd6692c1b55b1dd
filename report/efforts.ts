/** How hard a model may be told to reason. It stands apart from the schemas so that --help need not load zod. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];
