import { z } from 'zod';
import { isIdentifier } from '../../spec/values.ts';
import { formatField, parseField, parseSteps } from '../../trace/json.ts';
import { encodeStrings } from './strings.ts';

const DEFAULT_MAX_SILENT = 2;
const MOST_SILENT = 100;

function toTla(value: string | number | boolean): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return encodeStrings(String(value).trimEnd());
}

/** YAML turns an unquoted `3` or `TRUE` into a number or a boolean, which TLA+ can have back. */
const expression = z
  .union([z.string().regex(/\S/, 'the expression is empty'), z.number().int(), z.boolean()])
  .transform(toTla);
const NO_REASON = 'give the reason in a few words';
const reason = z.string(NO_REASON).trim().min(1, NO_REASON);
const identifier = z.string().refine(isIdentifier, 'this must be a TLA+ name');
const field = z.string().refine((text) => parseSteps(text), 'this must be the path of a field, such as e.msg.type');
const reasons = z.record(z.string(), reason).default({});

function oneOrMore<S extends z.ZodType>(item: S) {
  return z.union([z.array(item), item.transform((one) => [one])]);
}

function renamed<T>(record: Record<string, T>, rename: (key: string) => string): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [rename(key), value]));
}

const choices = z
  .record(
    identifier.refine((name) => name !== 'e', 'e is the current line, so choose another name'),
    expression,
  )
  .default({});
const comparisons = z
  .record(z.string(), expression)
  .transform((pairs) => renamed(pairs, encodeStrings))
  .default({});

const caseFields = z.strictObject({
  choose: choices.describe('Names for the other expressions, each drawn from a set'),
  when: expression.optional().describe('The case applies only where this holds'),
  before: comparisons.describe("Expressions over the spec's state, and what the line says they were before the step"),
  action: expression.optional().describe('The step of the spec that explains the line'),
  refuses: oneOrMore(expression).default([]).describe('Steps that the code was offered and did not take'),
  until: expression.optional().describe('The action repeats up to the step at which this holds'),
  after: comparisons.describe("Expressions over the spec's state, and what the line says they are after the step"),
  expect: oneOrMore(expression).default([]).describe('Conditions on the step, which may use primes'),
  stutter: reason.optional().describe('Why the line is no step of the spec'),
  ignore: reason.optional().describe('Why the line is not checked'),
  unused: z
    .record(field, reason)
    .transform((fields) => renamed(fields, (key) => formatField(parseField(key) ?? [])))
    .default({})
    .describe('Recorded fields that nothing compares, each with its reason'),
});

export type Case = z.output<typeof caseFields>;

function has(given: Case, key: keyof Case): boolean {
  const value = given[key];
  return typeof value === 'object' ? Object.keys(value).length > 0 : value !== undefined;
}

function checkCase(given: Case, context: z.RefinementCtx): void {
  const refuse = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
  const [kind, rival] = (['action', 'stutter', 'ignore'] as const).filter((key) => has(given, key));
  if (rival) refuse(`a case cannot have both ${kind} and ${rival}; write two cases, each with a when`, rival);
  else if (!kind && !has(given, 'refuses')) refuse('a case needs one of action, refuses, stutter and ignore');
  else if (has(given, 'until') && kind !== 'action') refuse('until repeats an action, and this case has none', 'until');
  else if (kind === 'ignore') {
    const check = (['before', 'after', 'expect', 'refuses'] as const).find((key) => has(given, key));
    if (check) refuse(`an ignored line is not checked; write stutter in place of ignore to check its ${check}`, check);
  }
}

const startValue = z.union([
  z.strictObject({ in: expression }).transform((set) => ({ relation: '\\in' as const, expression: set.in })),
  expression.transform((value) => ({ relation: '=' as const, expression: value })),
]);

const rankGroups = z.array(oneOrMore(field.transform((text) => parseField(text) ?? []))).refine((groups) => {
  const fields = groups.flat().map(formatField);
  return new Set(fields).size === fields.length;
}, 'a field can be ranked only once');

export const bindingSchema = z.strictObject({
  version: z.literal([1, '1']).default(1),
  spec: z.string().min(1).describe('The spec, relative to this file'),
  config: z.string().min(1).optional().describe('Its configuration, if that is not the .cfg of the same name'),
  name: field.default('e.event').describe('Where a line holds its name'),
  node: field.optional().describe('Where a line says which node or thread wrote it; used only in feedback'),
  next: identifier.optional().describe("The next-state relation, if not the configuration's"),
  constants: z.record(identifier, expression).default({}).describe('Values for replay; others come from the .cfg'),
  define: z.string().transform(encodeStrings).default('').describe('Helper operators'),
  start: z.record(identifier, startValue).default({}).describe('Variables that do not start as Init says'),
  windows: z.boolean().default(false).describe('Each line stands alone, and start may read e'),
  rank: rankGroups.default([]).describe('Groups of fields whose values become 0, 1, 2... in order'),
  events: z
    .record(
      z.string(),
      oneOrMore(caseFields.superRefine(checkCase)).refine((cases) => cases.length > 0, 'an event needs a case'),
    )
    .refine((events) => Object.keys(events).length > 0, 'bind at least one event')
    .describe('For each name of an event, the case or cases that may explain it'),
  silent: oneOrMore(z.strictObject({ choose: choices, when: expression.optional(), action: expression }))
    .default([])
    .describe('Steps that leave no event'),
  maxSilent: z.number().int().min(0).max(MOST_SILENT).default(DEFAULT_MAX_SILENT).describe('Silent steps in a row'),
  waive: z
    .strictObject({
      hidden: reasons,
      unobservable: reasons,
      spontaneous: reasons,
      nondeterministic: reasons,
      branches: reasons.describe('By `Operator`, or `Operator: condition`'),
      code: reasons.describe('By `path`, `Function`, or `Function: code`'),
    })
    .prefault({})
    .describe('Exceptions to the gate, each with its reason'),
});
