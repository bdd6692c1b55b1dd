import { z } from 'zod';
import { propertySchema } from '../tools/gate/property-schema.ts';
import { APIS, EFFORTS, MODEL_FORMS } from './model-choices.ts';

export const budgetSchema = z.strictObject({
  dollars: z.number().positive().default(25),
  /** Every token counts, cached ones too. This is what bounds a model whose price is unknown. */
  tokens: z.number().positive().default(20_000_000),
  turns: z.number().int().positive().default(150),
  minutes: z.number().positive().default(120),
});
export type Budget = z.output<typeof budgetSchema>;

/** What to model. */
export const subjectSchema = z.strictObject({
  repository: z.string().min(1).describe('A Git URL or a folder'),
  ref: z.string().optional().describe('A branch, tag or commit'),
  focus: z.string().optional().describe('The part of the system to model, in words'),
  exclude: z.array(z.string()).default([]).describe('Globs of paths to leave out of the copy and its history'),
  files: z.array(z.string()).default([]).describe('The files that hold the code to model'),
  actions: z.array(z.string()).default([]).describe('Actions that the spec must have and traces must exercise'),
  properties: z.array(propertySchema).default([]).describe('Properties that the spec must state and check'),
  from: z.string().optional().describe('A spec folder to start from'),
  probes: z.string().optional().describe('A folder with probes.yaml and a driver, which the model cannot change'),
  traces: z.array(z.string()).default([]).describe('Your own logs, used in place of probes'),
});

/** What the user may say about a model besides its name. */
const modelOptionsSchema = z.object({
  baseUrl: z.string().optional().describe('A compatible server'),
  api: z.enum(APIS).optional().describe("Which of OpenAI's formats the server speaks"),
  effort: z.enum(EFFORTS).optional().describe('How hard the model reasons'),
  contextTokens: z.number().int().positive().optional().describe("The model's context, where tlafit does not know it"),
  price: z
    .strictObject({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() })
    .optional()
    .describe('Dollars per million tokens, where tlafit does not know them'),
});
export type ModelOptions = z.output<typeof modelOptionsSchema>;
export const modelOptionsOf = ({ baseUrl, api, effort, contextTokens, price }: ModelOptions): ModelOptions => ({
  baseUrl,
  api,
  effort,
  contextTokens,
  price,
});
export type Price = NonNullable<ModelOptions['price']>;

/** Who models it, and within which limits. */
const settingsSchema = z.object({
  model: z.string().min(1).describe(MODEL_FORMS),
  ...modelOptionsSchema.shape,
  budget: budgetSchema.prefault({}),
});
export type Settings = z.output<typeof settingsSchema>;

export const taskSchema = subjectSchema.extend({
  ...settingsSchema.shape,
  stallTurns: z.number().int().positive().default(40).describe('Turns without a better revision that count as a stall'),
  hunt: z.boolean().default(false).describe('After the gate passes, hunt for bugs with what is left of the budget'),
  huntSeconds: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe('How long tlafit itself hunts before a run ends validated'),
});
export type Task = z.output<typeof taskSchema>;
export type TaskInput = z.input<typeof taskSchema>;
