import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../tools/spec/config.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { conjunctsOf, definitionOf, LEVEL, operatorsUsedBy, textOf } from '../../tools/spec/tree.ts';
import { parsed, specIn, tla } from '../support/specs.ts';

const FILES = {
  'Inner.tla': tla(['CONSTANT K', 'VARIABLE v', "Add == v' = v + K"], { name: 'Inner' }),
  'M.tla': tla([
    'CONSTANT N',
    'VARIABLES x, y',
    'ASSUME N > 0',
    'I(k) == INSTANCE Inner WITH K <- k, v <- x',
    'RECURSIVE Down(_)',
    'Down(n) == IF n = 0 THEN "<é & \\"q\\">" ELSE Down(n - 1)',
    'Init == (* ünï 😀 *) x = 0 /\\ y = 0',
    "Step ==\t/\\ \\E a, b \\in 1..N, <<c, d>> \\in {} :\tLET s == a + b IN x' = s",
    '\t/\\ UNCHANGED y',
    'Next == Step \\/ (I(2)!Add /\\ UNCHANGED y)',
    'Safe == Init /\\ [][Next]_<<x, y>>',
    'Spec == Safe /\\ WF_x(Step)',
    'Inline == x = 0 /\\ y = 1 /\\ [][Step \\/ I(1)!Add]_x',
    'Always == [](x > 0)',
    "Grows == [][x' > x]_x",
    'Ends == <>(x = N)',
  ]),
};

describe('the typed tree', () => {
  it('resolves names, levels and bound names', async () => {
    const spec = await parsed(FILES);
    expect(spec.variables.map(({ name }) => name)).toEqual(['x', 'y']);
    expect(spec.constants.map(({ name }) => name)).toEqual(['N']);
    expect(spec.assumptions.map(textOf)).toEqual(['N > 0']);
    expect(['Down', 'Init', 'Step', 'Spec'].map((name) => definitionOf(spec, name).level)).toEqual(
      Object.values(LEVEL),
    );

    const [exists] = conjunctsOf(definitionOf(spec, 'Step').body);
    expect(exists.bounds.map(({ names, tuple }) => [names.map(({ name }) => name), tuple])).toEqual([
      [['a', 'b'], false],
      [['c', 'd'], true],
    ]);
    expect(exists.args[0].definitions[0].body.args[0].operator).toBe(exists.bounds[0].names[0]);
    const down = definitionOf(spec, 'Down');
    expect(down.recursive && operatorsUsedBy(down.body).has(down)).toBe(true);
    expect(down.body.args[1].value).toBe('<é & "q">');
  });

  it('gives the exact text after tabs and non-ASCII comments', async () => {
    const spec = await parsed(FILES);
    expect(conjunctsOf(definitionOf(spec, 'Init').body).map(textOf)).toEqual(['x = 0', 'y = 0']);
    const [exists, unchanged] = conjunctsOf(definitionOf(spec, 'Step').body);
    expect([exists.args[0], unchanged].map(textOf)).toEqual(["LET s == a + b IN x' = s", 'UNCHANGED y']);
  });

  it('keeps the substitutions of an instance', async () => {
    const { params, body } = definitionOf(await parsed(FILES), 'I!Add');
    expect(params.map(({ name }) => name)).toEqual(['k']);
    expect(body.substitutions.map(({ declaration, value }) => `${declaration.name} ${textOf(value)}`)).toEqual([
      'K k',
      'v x',
    ]);
    expect(textOf(body.body)).toBe("v' = v + K");
  });

  it('is cached until a module that the spec needs changes', async () => {
    const path = specIn(FILES);
    const first = await parseSpec(path);
    expect(await parseSpec(path)).toBe(first);
    writeFileSync(path.replace('M.tla', 'Inner.tla'), FILES['Inner.tla'].replace('+ K', '+ Oops'));
    expect(await parseSpec(path)).toMatchObject({
      ok: false,
      diagnostics: [{ file: expect.stringMatching(/Inner.tla$/), line: 5 }],
    });
  });
});

describe('the model', () => {
  const under = (spec, config) => modelOf({ spec, config: parseConfig(config) });

  it('is found through the definitions that a specification names', async () => {
    const spec = await parsed(FILES);
    expect(under(spec, 'SPECIFICATION Spec')).toMatchObject({
      init: 'Init',
      next: 'Next',
    });
    expect(under(spec, 'SPECIFICATION Spec CONSTANT Next <- Step').next).toBe('Step');
    expect(under(spec, 'INIT Init NEXT Step')).toMatchObject({ init: 'Init', next: 'Step' });
    expect(() => under(spec, 'SPECIFICATION Ends')).toThrow('must have the form');
    expect(() => under(spec, 'SPECIFICATION Spek')).toThrow('Did you mean Spec?');
  });

  it('has actions even where its relation has no name', async () => {
    const spec = await parsed(FILES);
    const model = under(spec, 'SPECIFICATION Inline');
    expect(model.init).toBe('(x = 0) /\\ (y = 1)');
    expect(model.actions.map(({ name }) => name)).toEqual(['Step', 'I!Add']);
  });

  it('tells the kinds of property apart', async () => {
    const spec = await parsed(FILES);
    const { properties } = under(spec, 'SPECIFICATION Spec PROPERTIES Init Always Grows Safe Ends Spec');
    const kinds = properties.map(({ kind }) => kind);
    expect(kinds).toEqual(['invariant', 'invariant', 'action', 'action', 'liveness', 'liveness']);
  });
});
