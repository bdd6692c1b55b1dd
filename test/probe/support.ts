import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { trace } from '../../tools/probe/trace.ts';
import { fixture, folderWith } from '../support/folders.ts';

export const eventsOf = (run) =>
  readFileSync(run.path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const named = (events, name) => events.filter(({ event }) => event === name);

/** The fields of each event of this name, without the stamps. */
export const fieldsOf = (events, name) => named(events, name).map(({ event, seq, probe, ...fields }) => fields);

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** A target with a working copy of its own. `trace` writes the given probes.yaml, and runs one seed. */
export function target(original, driverFiles = {}) {
  const folder = folderWith();
  const specFolder = folderWith(driverFiles);
  const request = { specFolder, original, copy: join(folder, 'source'), outFolder: join(folder, 'traces'), seeds: [1] };
  return {
    ...request,
    trace(probes, more = {}, options = {}) {
      writeFileSync(join(specFolder, 'probes.yaml'), stringify({ version: 1, ...probes }));
      return trace({ ...request, ...more }, options);
    },
  };
}

/** Traces one of the two large fixtures under a seed that ends well and one that crashes. */
export async function traceFixture(language) {
  const { trace: _, ...request } = target(fixture('probe', language, 'repo'));
  const report = await trace({ ...request, specFolder: fixture('probe', language, 'spec'), seeds: [1, 2] });
  return { ...request, report };
}

/** Whether each line of the target still stands on its own line number, with its characters in order. */
export function onlyAddsTo(original, copy, path) {
  const after = readFileSync(join(copy, path), 'utf8').split('\n');
  return readFileSync(join(original, path), 'utf8')
    .split('\n')
    .every((line, index) => {
      let from = 0;
      return line.split('').every((letter) => {
        from = after[index].indexOf(letter, from) + 1;
        return from > 0;
      });
    });
}
