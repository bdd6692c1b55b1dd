import { posix } from 'node:path';
import { z } from 'zod';
import { didYouMean } from '../base/text.ts';
import { readYaml } from '../base/yaml/yaml.ts';
import { STAMPS } from '../trace/stamps.ts';

export const PROBES_FILE = 'probes.yaml';

/** Each is an expression in the target's language, or a record of them. */
export type Fields = { [name: string]: string | Fields };

const NAME = '[A-Za-z_][A-Za-z0-9_]*';
const name = z.string().regex(new RegExp(`^${NAME}$`), 'must be a name of letters, digits and _');
const text = z.string().trim().min(1);
const path = text.transform((value) => posix.normalize(value));
// YAML reads `true` and `3` as scalars of their own, and a later check has more to say about them than a type error.
const scalar = z.union([text, z.number(), z.boolean(), z.null()]).transform(String);
/** One that is left blank is none. */
const command = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform((given) => String(given ?? '').trim() || undefined)
  .optional();
const value: z.ZodType<string | Fields> = z.lazy(() => z.union([scalar, z.record(name, value)]));
const fields = z.record(name, value).default({});

const listName = z.string().regex(new RegExp(`^${NAME}\\.${NAME}$`), 'must be Event.field');

const anchor = z
  .strictObject({
    before: text.optional(),
    after: text.optional(),
    within: text.optional(),
    nth: z.int().min(1).optional(),
  })
  .refine((at) => (at.before === undefined) !== (at.after === undefined), 'needs one of `before` and `after`');
export type Anchor = z.output<typeof anchor>;

const probeSchema = z.strictObject({
  event: name.optional(),
  collect: z.union([listName, z.array(listName).min(1)]).optional(),
  opens: name.optional(),
  file: path,
  in: text,
  at: z.union([z.enum(['entry', 'exit']), anchor], 'must be entry, exit, { before: text } or { after: text }'),
  when: scalar.optional(),
  lock: z.union([z.literal(false), text]).optional(),
  entry: fields,
  fields,
  value: value.optional(),
});
type Written = z.output<typeof probeSchema>;

export interface Probe extends Omit<Written, 'event' | 'collect' | 'opens' | 'value'> {
  /** What it records and its index in the file, as in `Handle@0`. */
  id: string;
  kind: 'event' | 'collect' | 'opens';
  /** The event that it writes, adds to or opens. A collector's `fields` holds its one list. */
  event: string;
}

/** A probe that collects for several events is one probe for each. */
function normalise({ event = '', collect, opens, value = '', ...rest }: Written, index: number): Probe[] {
  if (opens) return [{ ...rest, id: `${opens}.opens@${index}`, kind: 'opens', event: opens }];
  if (!collect) return [{ ...rest, id: `${event}@${index}`, kind: 'event', event }];
  return [collect].flat().map((name) => {
    const [owner = '', list = ''] = name.split('.');
    return { ...rest, id: `${name}@${index}`, kind: 'collect', event: owner, fields: { [list]: value } };
  });
}

const namesOf = ({ entry, fields }: Pick<Written, 'entry' | 'fields'>) => [
  ...Object.keys(entry),
  ...Object.keys(fields),
];

function* faultsOf(probe: Written, all: Written[]): Generator<string> {
  if ([probe.event, probe.collect, probe.opens].filter(Boolean).length !== 1) {
    return yield 'needs exactly one of `event`, `collect` and `opens`';
  }
  if (probe.collect && (!probe.value || namesOf(probe).length > 0)) yield '`collect` takes a `value` and no fields';
  if (!probe.collect && probe.value) yield '`value` belongs to `collect`; this probe takes `fields`';
  const mayHaveEntry = probe.event && probe.at === 'exit';
  if (!mayHaveEntry && Object.keys(probe.entry).length > 0) yield '`entry` belongs to an event with `at: exit`';
  const events = all.flatMap((other) => other.event ?? []);
  for (const { kind, event, ...own } of normalise(probe, 0)) {
    const writers = all.filter((other) => other.event === event);
    if (writers.length === 0) yield `no probe writes the event ${event}.${didYouMean(event, events)}`;
    else if (kind === 'collect' && writers.every(({ at }) => at === 'entry')) {
      yield `${event} is written at entry, before anything can be collected: move it to \`at: exit\``;
    }
    const taken = kind === 'event' ? [] : writers.flatMap(namesOf);
    for (const field of namesOf(own)) {
      if (STAMPS.includes(field)) yield `the field name \`${field}\` is reserved (so are ${STAMPS.join(', ')})`;
      else if (taken.includes(field)) yield `${event} has \`${field}\` twice`;
      taken.push(field);
    }
  }
}

export const probesSchema = z.strictObject({
  version: z.literal(1).default(1),
  setup: command,
  build: command,
  run: z.union([text, z.number(), z.boolean()]).transform(String),
  /** A command like `run` that takes the steps in the file that TLAFIT_SCRIPT names. */
  steer: command,
  /** For a property, a command like `run` that steers the code into its counterexample. */
  reproduce: z.record(text, text).default({}),
  /** From a file of the spec folder to its new path in the copy. */
  driver: z.record(text, path).default({}),
  helpers: z.record(path, z.string()).default({}),
  /** From a field or a constant of the code to the name under which traces record it. */
  aliases: z.record(text, text).default({}),
  /** Each thread writes a log of its own, so that the tracer makes no thread wait for another. */
  lockFree: z.boolean().default(false),
  probes: z
    .array(probeSchema)
    .min(1)
    .superRefine((all, context) => {
      for (const [index, probe] of all.entries()) {
        for (const message of faultsOf(probe, all)) context.addIssue({ code: 'custom', path: [index], message });
      }
    })
    .transform((all) => all.flatMap(normalise)),
});
export type Probes = z.output<typeof probesSchema>;

export const loadProbes = (path: string): Promise<Probes> => readYaml(path, probesSchema);

/** An expression, with the dotted name of its field. */
export type FieldCode = { name: string; code: string };

/** In the order in which they are recorded. */
export function leavesOf(fields: Fields, prefix = ''): FieldCode[] {
  return Object.entries(fields).flatMap(([name, value]) =>
    typeof value === 'string' ? { name: prefix + name, code: value } : leavesOf(value, `${prefix}${name}.`),
  );
}
