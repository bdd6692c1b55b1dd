/** The choices for a model. They stand apart from the schemas so that --help need not load zod. */

/** How hard it may be told to reason. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** OpenAI's two formats. */
export const APIS = ['chat', 'responses'] as const;

export const MODEL_FORMS = 'anthropic/<id>, openai/<id>, bedrock/<id>, vertex/<id>, manual or replay/<file>';
