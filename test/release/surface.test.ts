import { describe, expect, it } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { promisesOf, RELEASES } from './stored.ts';
import { keysOf, lost, PARTS, surfaceOf } from './surface.ts';

describe.each(RELEASES)('what %s offered to scripts is still there', (release) => {
  it.each(Object.keys(PARTS))('%s', async (part) => {
    const promised = promisesOf(release).surface[part];
    expect(promised).not.toEqual([]);
    expect(lost(promised, await surfaceOf(packageRoot, part))).toEqual([]);
  });
});

it('a key may be added or filled in, but not removed, renamed or given another type', () => {
  const promised = keysOf({ tier: null, rows: [{ line: 1 }] });
  const lostIn = (value) => lost(promised, keysOf(value));
  expect(lostIn({ tier: 'gold', rows: [{ line: 2, column: 3 }], more: true })).toEqual([]);
  expect(lostIn({ rows: [{ line: 1 }] })).toEqual(['.tier']);
  expect(lostIn({ tier: null, rows: [{ at: 1 }] })).toEqual(['.rows[].line: number']);
  expect(lostIn({ tier: null, rows: [{ line: '1' }] })).toEqual(['.rows[].line: number']);
});
