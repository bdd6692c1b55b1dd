/** Works out all that probes.yaml adds to a target. It reads the pristine copy and writes nothing. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { groupsOf, unique, uniqueBy } from '../../base/collections.ts';
import { InputError, ifBadInput } from '../../base/errors.ts';
import { readForeign, readText, resolveInside } from '../../base/files.ts';
import { loadGrammars, parseSource } from '../../code/parse/parse.ts';
import { suggestPath } from '../../code/repo/source-paths.ts';
import { HELPERS, RefusedProbe } from '../languages/emits.ts';
import { PROBE_LANGUAGES, probeLanguageOf, withWraps } from '../languages/index.ts';
import type { Additions } from '../languages/language.ts';
import { ancestors, isComment, lineOf } from '../languages/nodes.ts';
import type { Probes } from '../probes-schema.ts';
import type { ProbeProblem, ProbeSite, TraceReport } from '../trace-schema.ts';
import { type DriverFile, readDriverFile } from './driver.ts';
import { guardsOf, tracerMention } from './guards.ts';
import { functionsOf, type Placed, placeProbe } from './place.ts';
import { type Meaning, probeFunction, readsUnderLock } from './records.ts';
import { type ProbedFile, type Review, review } from './review.ts';

interface ChangedFile {
  path: string;
  text: string;
  /** Missing for a new file. */
  before?: string;
  /** What made `text` of `before`. */
  additions?: Additions;
}

export interface Instrumentation extends Review, Pick<TraceReport, 'problems' | 'sites'> {
  /** Probed files and tracers. */
  files: ChangedFile[];
  drivers: DriverFile[];
  /** By tag. */
  meanings: Map<string, Meaning>;
}
type Found = Omit<Instrumentation, keyof Review>;

async function openFile(folder: string, path: string) {
  if (isAbsolute(path)) throw new InputError("give the path from the target's root");
  const place = resolveInside(folder, path);
  if (!existsSync(place) || !statSync(place).isFile()) {
    throw new InputError(`the target has no such file.${await suggestPath(folder, path)}`);
  }
  if (realpathSync(place) !== join(realpathSync(folder), path))
    throw new InputError('name the file itself, not a link to it');
  const language = probeLanguageOf(path);
  if (!language)
    throw new InputError(`probes go only into ${PROBE_LANGUAGES.map(({ name }) => name).join(', ')} files`);
  const text = await readForeign(place);
  const root = parseSource(language.name, text);
  // The probed file is written as UTF-8, which changes nothing if only comments have other bytes.
  const lost = [...text.matchAll(/\uFFFD/g)].map(({ index }) => root.descendantForIndex(index, index + 1));
  if (lost.some((node) => ![node, ...ancestors(node)].some(isComment))) await readText(place);
  return { language, file: { folder, path, text, root } };
}

function siteOf(placed: Placed): ProbeSite {
  const { probe, target, statement, lock } = placed;
  return {
    probe: probe.id,
    kind: probe.kind,
    event: probe.event,
    file: probe.file,
    line: lineOf(statement?.at ?? target.node),
    symbol: target.name,
    startLine: lineOf(target.node),
    endLine: target.node.endPosition.row + 1,
    everyCall: !statement && probe.when === undefined,
    lock: readsUnderLock(placed) ? lock?.name : undefined,
  };
}

export async function instrument(all: Probes, specFolder: string, original: string): Promise<Instrumentation> {
  await loadGrammars();
  const found: Found = { problems: [], sites: [], files: [], drivers: [], meanings: new Map() };
  const probedFiles: ProbedFile[] = [];
  const report = (where: Partial<ProbeProblem>, ...messages: string[]) => {
    found.problems.push(...messages.map((message) => ({ ...where, message })));
  };
  /** Turns an InputError into a problem, so that one call reports them all. */
  const attempt = (where: Partial<ProbeProblem>, step: () => Promise<unknown>) =>
    step().catch(
      ifBadInput((error) =>
        report({ ...where, probe: (error instanceof RefusedProbe && error.probe) || where.probe }, error.message),
      ),
    );

  async function instrumentFile(path: string, probes: Probes['probes'], helpers = '') {
    if (Object.values(all.driver).includes(path)) {
      throw new InputError("this is a file of the driver. Probes and helpers sit only in the target's own files");
    }
    const { language, file } = await openFile(original, path);
    const functions = functionsOf(language, file);
    const guards = guardsOf(language, file, functions, helpers);
    report({ probe: HELPERS, file: path }, ...guards.faultsOfHelpers());
    const placed: Placed[] = [];
    for (const probe of probes) {
      report({ probe: probe.id, file: path }, ...guards.faultsOf(probe));
      await attempt({ probe: probe.id, file: path }, async () =>
        placed.push(...placeProbe(probe, functions, language, file)),
      );
    }
    const distinct = uniqueBy(placed, ({ probe, origin, statement }) =>
      [probe.id, origin, statement?.at.startIndex].join(),
    );
    found.sites.push(...distinct.map(siteOf));
    probedFiles.push({ ...file, syntax: language, helpers, placed: distinct });

    const probed = groupsOf(placed, ({ target }) => target).map((group) =>
      probeFunction(
        group,
        placed.filter(({ origin }) => origin === group[0].origin),
        language,
        all.probes,
        found.meanings,
      ),
    );
    const { wraps, files = {} } = language.instrument(file, probed, helpers);
    found.files.push({ path, before: file.text, text: withWraps(file, wraps), additions: { wraps, files } });
    for (const [added, text] of Object.entries(files)) {
      if (!found.files.some((other) => other.path === added)) found.files.push({ path: added, text });
    }
  }

  for (const file of unique([...all.probes.map((probe) => probe.file), ...Object.keys(all.helpers)])) {
    const probes = all.probes.filter((probe) => probe.file === file);
    const probe = probes.map(({ id }) => id).join(', ') || HELPERS;
    await attempt({ probe, file }, () => instrumentFile(file, probes, all.helpers[file]));
  }
  for (const [name, path] of Object.entries(all.driver)) {
    const rival = found.drivers.find((other) => other.path === path);
    await attempt({ file: name }, async () =>
      found.drivers.push(await readDriverFile(name, path, specFolder, original)),
    );
    if (rival) report({ file: name }, `${rival.name} also goes to ${path}`);
  }
  const { setup, build, run, steer, reproduce } = all;
  for (const [name, command] of Object.entries({ setup, build, run, steer, ...reproduce })) {
    const mention = tracerMention(command ?? '');
    if (mention) report({}, `in the \`${name}\` command, ${mention.message}`);
  }
  return {
    ...found,
    sites: all.probes.flatMap(({ id }) => found.sites.filter(({ probe }) => probe === id)),
    ...(await review(probedFiles, found.drivers, original)),
  };
}

/** A diff that `git apply` takes. */
export function patchOf({ files, drivers }: Instrumentation): string {
  const diffOf = ({ path, before, text }: ChangedFile) => {
    const from = before === undefined ? '/dev/null' : `a/${path}`;
    const options = { headerOptions: FILE_HEADERS_ONLY };
    return before === text
      ? ''
      : createTwoFilesPatch(from, `b/${path}`, before ?? '', text, undefined, undefined, options);
  };
  return [...files, ...drivers].map(diffOf).join('');
}
