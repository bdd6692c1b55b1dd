import { expect, it } from 'vitest';
import { filesLike, importsOf, reachedFrom, textOf } from './support/imports.ts';

/** From the bottom up. A folder imports itself and those of the rows before its own. */
const LAYERS = [
  ['tools/base/'],
  ['tools/code/', 'tools/tlc/', 'tools/trace/'],
  ['tools/spec/'],
  ['tools/search/'],
  ['tools/probe/', 'tools/conform/'],
  ['tools/hunt/'],
  ['tools/grade/', 'tools/steer/'],
  ['tools/gate/'],
  ['tools/update/'],
  ['report/'],
  ['agent/'],
  ['cli/', 'index.ts'],
];
/** Besides schemas, a report needs only what writes text, TLA+ and its values. None of it runs a tool. */
const FOR_REPORTS =
  /^report\/|-schema\.ts$|^tools\/base\/|^tools\/spec\/(grammar|values|changes)\.ts$|\/(itf|extent|story|shown-steps)\.ts$/;

const SOURCE = filesLike('index.ts', '{agent,cli,report,tools}/**/*.ts');
const IMPORTS = new Map(SOURCE.map((file) => [file, importsOf(file)]));

const folderOf = (file) => LAYERS.flat().find((folder) => file.startsWith(folder));
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(folderOf(file)));

function mayImport(file, imported) {
  if (file.startsWith('report/') && !FOR_REPORTS.test(imported)) return false;
  return layerOf(imported) >= 0 && (folderOf(imported) === folderOf(file) || layerOf(imported) < layerOf(file));
}

const wrongWay = (imports) =>
  [...imports].flatMap(([file, all]) => all.filter((one) => !mayImport(file, one)).map((one) => `${file} → ${one}`));
const onCycles = (imports) =>
  [...imports.keys()].filter((file) => reachedFrom(file, (each) => imports.get(each) ?? []).has(file));

it('imports point one way', () => {
  expect(IMPORTS.get('agent/run.ts')).toContain('agent/loop.ts');
  expect(wrongWay(IMPORTS)).toEqual([]);
});

it('no file lies on a cycle of imports', () => {
  expect(onCycles(IMPORTS)).toEqual([]);
});

it('no two exported types of the agent, the command line and the reports have one name', () => {
  const names = SOURCE.filter((file) => !file.startsWith('tools/')).flatMap(
    (file) => textOf(file).match(/(?<=^export (?:type|interface|class) )\w+/gm) ?? [],
  );
  expect(names).toContain('RunResult');
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

it('a cycle through types or a late import is found, and so is an import upwards, sideways or into a tool', () => {
  const texts = {
    'agent/a.ts': "import type { B } from './b.ts';",
    'agent/b.ts': "await import('./a.ts');\nexport { c } from '../report/c.ts';",
    'report/c.ts': "import {\n  d,\n} from '../agent/d-schema.ts';\nimport '../tools/gate/gate.ts';",
    'tools/probe/e.ts': "import { f } from '../conform/f.ts';",
  };
  const imports = new Map(Object.entries(texts).map(([file, text]) => [file, importsOf(file, text)]));
  expect(onCycles(imports)).toEqual(['agent/a.ts', 'agent/b.ts']);
  expect(wrongWay(imports)).toEqual([
    'report/c.ts → agent/d-schema.ts',
    'report/c.ts → tools/gate/gate.ts',
    'tools/probe/e.ts → tools/conform/f.ts',
  ]);
});
