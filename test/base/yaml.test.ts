import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { parseYaml } from '../../tools/base/yaml/yaml.ts';

const place = z.union([
  z.enum(['entry', 'exit']),
  z.strictObject({ before: z.string() }),
  z.strictObject({ after: z.string() }),
]);
const schema = z.strictObject({
  run: z.string(),
  probes: z.array(z.strictObject({ at: place, nth: z.int().optional() })).default([]),
});

function errorOf(text, against = schema) {
  try {
    parseYaml(text, against, 'f.yaml');
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message;
  }
  throw new Error('the text was accepted');
}

describe('reading YAML', () => {
  it('takes a blank key for none, yes and no for booleans, and a choice in capitals', () => {
    const plain = schema.extend({ on: z.boolean(), off: z.boolean().default(true), note: z.string().optional() });
    const text = 'run: no\non: Yes\noff: no\nnote:\nprobes:\n  - { at: Exit, nth: }';
    expect(parseYaml(text, plain, 'f')).toEqual({ run: 'no', on: true, off: false, probes: [{ at: 'exit' }] });
    expect(errorOf('run:\non: maybe', plain)).toMatch(
      /run: expected text, but found nothing.*\n.*on: expected true or false/,
    );
  });

  it('takes JSON, CRLF, merge keys and thousands of aliases of one anchor', () => {
    expect(parseYaml('{"run": "a"}', schema, 'f').run).toBe('a');
    expect(parseYaml('run: |\r\n  a\r\n  b\r\n', schema, 'f').run).toBe('a\nb\n');
    const { probes } = parseYaml(
      `run: a\nprobes:\n- &p {at: exit}\n${'- *p\n'.repeat(2000)}- {<<: *p, nth: 2}`,
      schema,
      'f',
    );
    expect(probes).toHaveLength(2002);
    expect(probes.at(-1)).toEqual({ at: 'exit', nth: 2 });
  });

  it.each([
    ['rnu: a', 'f.yaml:1: unknown key rnu. Did you mean run?'],
    ['run: a\ncolour: red', 'f.yaml:2: unknown key colour. The keys here are run, probes.'],
    ['probes: []', 'f.yaml:1: the key run is missing'],
    ['run: a\nprobes:\n- at:\n    aftr: x', 'f.yaml:4: probes[0].at: unknown key aftr. Did you mean after?'],
    [
      'run: a\nprobes:\n- at: exti',
      'f.yaml:3: probes[0].at: expected entry, exit, or keys with values, but found "exti". Did you mean exit?',
    ],
    ['run:', 'f.yaml:1: run: expected text, but found nothing.'],
    ['run: a\nrun: b', 'f.yaml:2: the key run is already given on line 1'],
    ['run: a\nprobes:\n- &p {at: exit, nht: 1}\n- *p\n- *p', 'f.yaml:3: probes[0]: unknown key nht. Did you mean nth?'],
    ['# nothing', 'f.yaml is empty'],
  ])('explains %j', (text, message) => {
    expect(errorOf(text)).toBe(message);
  });

  it.each([
    ['run: a ? b : c', /^f.yaml:1: not valid YAML.*single quotes.*\n +run: a \? b : c$/],
    ['run: !done', /^f.yaml:1: .*leading !/],
    ['run: *pointer', /^f.yaml:1: no anchor &pointer/],
    ['run: [x] + 1', /^f.yaml:1: .*single quotes/],
    ['probes:\n\t- at: exit', /^f.yaml:2: .*Indent with spaces/],
    ['run: a\n---\nrun: b', /^f.yaml:2: a second YAML document/],
    ['run: &r a\nprobes: [{<<: *r}]', /^f.yaml: .*[Mm]erge/],
  ])('gives the fix for %j', (text, message) => {
    expect(errorOf(text)).toMatch(message);
  });

  it('refuses what is too large, too deep or endless', () => {
    const doubling = (wrap) =>
      Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${wrap(`*a${n}`)}`).join('\n');
    expect(errorOf(`a0: &a0 x\n${doubling((alias) => `[${alias}, ${alias}]`)}`, z.any())).toContain('aliases expanded');
    expect(errorOf(`a0: &a0 {x: 1}\n${doubling((alias) => `{<<: [${alias}, ${alias}]}`)}`, z.any())).toContain(
      'aliases expanded',
    );
    expect(errorOf('a: &a [*a]', z.any())).toContain('aliases expanded');
    expect(errorOf('['.repeat(200_000), z.any())).toContain('nested deeper');
    expect(errorOf(`${'- '.repeat(200_000)}x`, z.any())).toContain('nested deeper');
    expect(errorOf(`run: ${'x'.repeat(2 ** 20)}`)).toContain('over the limit of 1 MiB');
  });

  it('shows the first ten problems and counts the rest', () => {
    const lines = errorOf(`run: a\nprobes:\n${'- at: 1\n'.repeat(25)}`).split('\n');
    expect(lines).toHaveLength(11);
    expect(lines.at(-1)).toBe('and 15 more');
  });
});
