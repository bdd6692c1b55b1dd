import { join } from 'node:path';
import { check } from '../../tools/search/check.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { folderWith } from './folders.ts';

/** A module whose own lines start at line 3. */
export const tla = (lines, { name = 'M', extend = 'Integers, Sequences, TLC' } = {}) =>
  [`---- MODULE ${name} ----`, extend ? `EXTENDS ${extend}` : '', ...lines, '====', ''].join('\n');

export const specIn = (files) => join(folderWith(files), 'M.tla');

export const checked = (lines, config, request = {}) =>
  check({ spec: specIn({ 'M.tla': tla(lines), 'M.cfg': config }), ...request });

export async function parsed(files) {
  const result = await parseSpec(specIn(files));
  if (!result.ok) throw new Error(JSON.stringify(result.diagnostics));
  return result.spec;
}

/** x goes round 0, 1, 2. */
export const COUNTER = ['VARIABLE x', 'Init == x = 0', "Next == x' = (x + 1) % 3"];
export const ENDLESS = ['VARIABLE x', 'Init == x = 0', "Next == \\E n \\in 1..2 : x' = x + n"];
export const RELATION = 'INIT Init NEXT Next';
