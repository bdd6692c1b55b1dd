import { expect, it } from 'vitest';
import { tlafit } from '../../support/cli.ts';
import { fixture, folderWith } from '../../support/folders.ts';
import { deskRepo } from '../../support/scripted.ts';

const underBoth = (args) =>
  Promise.all(['native', 'wasm'].map((parser) => tlafit([...args(), '--json'], { env: { TLAFIT_PARSER: parser } })));

it('the WebAssembly grammars survey every language as the native ones do', async () => {
  const [native, portable] = await underBoth(() => ['survey', fixture('survey'), '--top', '20']);
  expect(new Set(JSON.parse(native.stdout).files.map(({ language }) => language)).size).toBe(6);
  expect(portable.stdout).toBe(native.stdout);
});

it('they place the same probes and changes', async () => {
  const trace = () => [
    'trace',
    fixture('gate/spec'),
    '--repo',
    deskRepo,
    '--out',
    folderWith(),
    '--seeds',
    '1',
    '--switches',
  ];
  const [native, portable] = (await underBoth(trace)).map(({ stdout }) => JSON.parse(stdout));
  const { patch, changes, counts } = native;
  expect(changes.length).toBeGreaterThan(0);
  expect(portable).toMatchObject({ status: 'traced', patch, changes, counts });
});
