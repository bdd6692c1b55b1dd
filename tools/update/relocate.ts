/** With no earlier version to compare with, finds a probe's function by its name or by the statement that it quotes. */
import { join } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import { lastName } from '../code/parse/symbols.ts';
import { lineOf } from '../probe/languages/nodes.ts';
import { PROBES_FILE, type Probe, type Probes } from '../probe/probes-schema.ts';
import { unitOf } from '../probe/resolve/sources.ts';
import { placedAt } from './anchors.ts';
import type { FolderCode } from './folder-code.ts';
import { editFile, type WrittenProbes } from './follow.ts';
import type { Ambiguity, Followed } from './update-schema.ts';

function placesFor(probe: Probe, { sources }: FolderCode) {
  const units = unitOf({ folder: '', path: probe.file, text: '' }, false)
    .flatMap(sources.unitsLike)
    .filter(sources.isOwn);
  const own = units.filter(({ path }) => path === probe.file);
  // Its function is there, so it is the statement that has changed.
  if (own.some((unit) => placedAt({ ...probe, at: 'entry' }, unit))) return [];
  const name = lastName(probe.in.replace(/(?<=\w)\s*\(.*/s, '').replaceAll('::', '.'));
  const depth = probe.in.split(/\.|::/).length;
  const moved = units
    .filter(({ text }) => text.includes(name))
    .flatMap((unit) => {
      const found = placedAt(probe, unit);
      return found ? { file: unit.path, in: probe.in, line: lineOf(found.target.node) } : [];
    });
  if (moved.length > 0 || typeof probe.at === 'string') return moved;
  return own.flatMap((unit) =>
    unit.syntax
      .functions(unit.root)
      .flatMap(({ name: whole, node }) =>
        placedAt({ ...probe, in: whole }, unit)
          ? { file: unit.path, in: whole.split('.').slice(-depth).join('.'), line: lineOf(node) }
          : [],
      ),
  );
}

/** `code` is the folder as it reads against today's code. */
export async function relocate(specFolder: string, { probes }: Probes, code: FolderCode) {
  const [followed, ambiguous]: [Followed[], Ambiguity[]] = [[], []];
  await editFile<WrittenProbes>(join(specFolder, PROBES_FILE), (data) => {
    for (const probe of probes.filter(({ id }) => !code.placed.some((one) => one.probe.id === id))) {
      const places = placesFor(probe, code);
      const [place, other] = places;
      if (other)
        ambiguous.push({
          subject: `${probe.in} (${probe.file})`,
          candidates: places.map((one) => `${one.in} (${one.file}:${one.line})`),
        });
      if (!place || other) continue;
      Object.assign(data.probes[Number(probe.id.split('@').at(-1))] ?? {}, { file: place.file, in: place.in });
      followed.push({ from: probe.file, to: place.file }, { from: probe.in, to: place.in });
    }
    for (const { from, to } of followed) {
      const { helpers = {}, probes: written } = data;
      if (!helpers[from] || written.some(({ file }) => file === from)) continue;
      helpers[to] = helpers[from];
      delete helpers[from];
    }
  });
  return {
    followed: uniqueBy(
      followed.filter(({ from, to }) => from !== to),
      ({ from }) => from,
    ),
    ambiguous: uniqueBy(ambiguous, ({ subject }) => subject),
  };
}
