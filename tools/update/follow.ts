/** Rewrites the probes, the driver and the waivers of a spec folder for code that has been renamed or moved. */
import { join } from 'node:path';
import type { z } from 'zod';
import { unique, uniqueBy } from '../base/collections.ts';
import { readText, writeText } from '../base/files.ts';
import { editYaml } from '../base/yaml/edit.ts';
import { lastName, shortFormsOf } from '../code/parse/symbols.ts';
import { partsOfKey } from '../conform/binding/waivers.ts';
import { BINDING_FILE } from '../gate/request.ts';
import type { PlacedIn } from '../probe/instrument/state.ts';
import { PROBES_FILE, type probesSchema } from '../probe/probes-schema.ts';
import { sourcesOf } from '../probe/resolve/sources.ts';
import { followProbe } from './anchors.ts';
import { driftOf, wordsOf } from './drift.ts';
import type { FolderCode } from './folder-code.ts';
import { placeOf } from './pieces.ts';
import { Renamer } from './renamer.ts';

export type WrittenProbes = z.input<typeof probesSchema>;

export async function editFile<T>(path: string, edit: (data: T) => void): Promise<void> {
  const text = await readText(path);
  const edited = editYaml(text, edit);
  if (edited !== text) await writeText(path, edited);
}

function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || !value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapStrings(inner, change)])) as T;
}

function rewriteProbe(
  written: WrittenProbes['probes'][number],
  one: PlacedIn,
  code: FolderCode,
  renamer: Renamer,
): void {
  const { drift } = renamer;
  const { when, lock, entry, fields, value } = written;
  Object.assign(
    written,
    mapStrings({ when, lock, entry, fields, value }, (text) => renamer.code(text, code.inExpression(text, one))),
  );
  const piece = drift.functions[0].find(({ unit, node }) => unit === one.unit && node.id === one.target.node.id);
  const later = piece && renamer.settle(placeOf(piece), drift.fateOf(piece));
  if (!piece || !later) return;
  const place = followProbe(one, piece, later, drift, (text) => renamer.quote(text, piece));
  renamer.note(one.probe.file, place.file);
  renamer.note(lastName(one.probe.in), lastName(place.in));
  Object.assign(written, place, place.file === one.probe.file && { file: written.file });
}

function rewriteProbes(data: WrittenProbes, code: FolderCode, renamer: Renamer): void {
  const { setup, build, run, steer, reproduce, driver } = data;
  Object.assign(
    data,
    mapStrings({ setup, build, run, steer, reproduce, driver }, (text) => renamer.paths(text)),
  );
  const homes: [from: string, to: string][] = [];
  for (const [index, written] of data.probes.entries()) {
    const one = code.placed.find(({ probe }) => probe.id.endsWith(`@${index}`));
    if (!one) continue;
    rewriteProbe(written, one, code, renamer);
    homes.push([one.unit.path, written.file]);
  }
  // Helpers go where the probes of their file have gone.
  const helpers = code.sources.added
    .filter(({ isDriver }) => !isDriver)
    .map((unit) => {
      const [home, other] = unique(homes.flatMap(([from, to]) => (from === unit.path ? to : [])));
      return [(!other && home) || renamer.paths(unit.path), renamer.code(unit.text, code.inAdded(unit))];
    });
  if (data.helpers) data.helpers = Object.fromEntries(helpers);
}

/** A key is a path or a function, perhaps with the start of some of its code. */
function waiverKey(key: string, renamer: Renamer): string {
  const { owner, start } = partsOfKey(key);
  const dotted = owner.replaceAll('::', '.');
  const { functions, fateOf } = renamer.drift;
  const [piece, other] = functions[0].filter(({ name }) => shortFormsOf(name).includes(dotted));
  const later = piece && !other && fateOf(piece).now;
  if (!later) return renamer.paths(owner) + key.slice(owner.length);
  const name =
    piece.name === dotted ? later.name : (shortFormsOf(later.name).at(-dotted.split('.').length) ?? later.name);
  return start === undefined ? name : `${name}: ${renamer.quote(start, piece)}`;
}

/** `code` is the folder as it reads against the version that it was fitted to. `target` holds today's. */
export async function followRenames(specFolder: string, code: FolderCode, target: string) {
  const [probesFile, bindingFile] = [join(specFolder, PROBES_FILE), join(specFolder, BINDING_FILE)];
  const words = wordsOf([await readText(probesFile), ...code.drivers.map(({ text }) => text)].join('\n'));
  const probed = unique(code.placed.map(({ unit }) => unit));
  const renamer = new Renamer(driftOf(code.sources, await sourcesOf(target, [], []), probed, words));

  await editFile<WrittenProbes>(probesFile, (data) => rewriteProbes(data, code, renamer));
  for (const unit of code.sources.drivers) {
    const text = renamer.imports(renamer.code(unit.text, code.inAdded(unit)), unit);
    const name = code.drivers.find(({ path }) => path === unit.path)?.name;
    if (name && text !== unit.text) await writeText(join(specFolder, name), text);
  }
  await editFile<{ waive?: { code?: Record<string, string> } }>(bindingFile, ({ waive }) => {
    if (waive?.code)
      waive.code = Object.fromEntries(
        Object.entries(waive.code).map(([key, reason]) => [waiverKey(key, renamer), reason]),
      );
  });
  return {
    drift: renamer.drift,
    followed: uniqueBy(renamer.followed, ({ from, to }) => `${from} ${to}`),
    ambiguous: uniqueBy(renamer.ambiguous, ({ subject }) => subject),
  };
}
