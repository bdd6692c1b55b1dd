/** Works out all that probes.yaml adds to a target. It reads the pristine copy and writes nothing. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { glob } from 'tinyglobby';
import { InputError } from '../../base/errors.ts';
import { readText, resolveInside } from '../../base/files.ts';
import { languageOf, parseSource } from '../../code/parse/parse.ts';
import { PROBE_LANGUAGES } from '../languages/index.ts';
import { HELPERS, type Insertion } from '../languages/language.ts';
import { lineOf } from '../languages/nodes.ts';
import { oneLine } from '../languages/snippet.ts';
import type { Probes } from '../probes-schema.ts';
import type { ProbeSite, Problem, TraceReport } from '../trace-schema.ts';
import { commandsOf, type DriverFile, driverWrites, messageFields, readDriverFile } from './driver.ts';
import { Guards, tracerMention } from './guards.ts';
import { type Placed, place } from './place.ts';
import { type Meaning, planFunction, readsUnderLock } from './records.ts';

export interface ChangedFile {
  path: string;
  text: string;
  /** Missing for a new file. */
  before?: string;
  /** Where in `text` the code of each probe, and of the helpers, lies. */
  spans: { start: number; end: number; owner: string }[];
}

export interface Instrumentation {
  problems: Problem[];
  sites: ProbeSite[];
  /** Probed files and tracers. */
  files: ChangedFile[];
  drivers: DriverFile[];
  meanings: Map<string, Meaning>;
  driverWrites: TraceReport['driverWrites'];
}

interface Work extends Instrumentation {
  probes: Probes;
  original: string;
  /** The names that probes and helpers read. */
  reads: Set<string>;
}

/** Turns an InputError into a problem, so that one call reports them all. */
async function attempt<T>(
  work: Work,
  where: Omit<Problem, 'message'>,
  step: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    work.problems.push({ ...where, message: error.message });
    return undefined;
  }
}

async function openFile({ original, probes }: Work, path: string) {
  if (Object.values(probes.driver).includes(path)) {
    throw new InputError("this is a file of the driver. Probes and helpers sit only in the target's own files");
  }
  if (isAbsolute(path)) throw new InputError("give the path from the target's root");
  const place = resolveInside(original, path);
  if (!existsSync(place) || !statSync(place).isFile()) {
    const everything = await glob('**', { cwd: original, followSymbolicLinks: false });
    const namesakes = everything.filter((other) => basename(other) === basename(path));
    throw new InputError(
      `the target has no such file.${namesakes.length > 0 ? ` Did you mean ${namesakes.slice(0, 3).join(' or ')}?` : ''}`,
    );
  }
  if (realpathSync(place) !== join(realpathSync(original), path))
    throw new InputError('name the file itself, not a link to it');
  const name = languageOf(path);
  const language = name && PROBE_LANGUAGES[name];
  if (!name || !language) throw new InputError(`probes go only into ${Object.keys(PROBE_LANGUAGES).join(', ')} files`);
  const text = await readText(place);
  return { name, language, file: { folder: original, path, text, root: parseSource(name, text).rootNode } };
}

function siteOf(placed: Placed): ProbeSite {
  const { probe, target, statement, lock } = placed;
  const startLine = lineOf(target.node);
  const endLine = target.node.endPosition.row + 1;
  return {
    probe: probe.id,
    kind: probe.kind,
    event: probe.event,
    file: probe.file,
    line: statement ? lineOf(statement.node) : startLine,
    symbol: target.name,
    startLine,
    endLine,
    everyCall: !statement && probe.when === undefined,
    lock: readsUnderLock(placed) ? lock?.name : undefined,
  };
}

function insert(path: string, before: string, insertions: Insertion[]): ChangedFile {
  const spans: ChangedFile['spans'] = [];
  let text = '';
  let copied = 0;
  for (const { index, text: added, owner } of insertions.toSorted((a, b) => a.index - b.index)) {
    text += before.slice(copied, index);
    copied = index;
    if (owner) spans.push({ start: text.length, end: text.length + added.length, owner });
    text += added;
  }
  return { path, before, text: text + before.slice(copied), spans };
}

async function instrumentFile(work: Work, path: string): Promise<void> {
  const { name, language, file } = await openFile(work, path);
  const helpers = work.probes.helpers[path] ?? '';
  const probes = work.probes.probes.filter((probe) => probe.file === path);
  const functions = language.functions(file.root);
  const isConstantName = await language.constants(file);
  const guards = new Guards({ name, language, functions, isConstantName, helperCode: helpers });
  work.problems.push(...guards.faultsOfHelpers().map((message) => ({ probe: HELPERS, file: path, message })));

  const byFunction = new Map<number, [Placed, ...Placed[]]>();
  for (const probe of probes) {
    const where = { probe: probe.id, file: path };
    work.problems.push(...guards.faultsOf(probe).map((message) => ({ ...where, message })));
    const placed = await attempt(work, where, () => place(probe, functions, language));
    if (!placed) continue;
    work.sites.push(siteOf(placed));
    const { id } = placed.target.node;
    byFunction.set(id, [...(byFunction.get(id) ?? []), placed]);
  }
  const ofMessages = messageFields(language.writes(file.root));
  for (const read of guards.reads(probes)) if (!ofMessages.has(read)) work.reads.add(read);

  const joining = { wrap: language.wrap.expression, joinLines: language.joinLines };
  const context = {
    ...work,
    language,
    probes: work.probes.probes,
    oneLine: (code: string) => oneLine(name, code, joining),
  };
  const plans = [...byFunction.values()].map((placed) => planFunction(placed, context));
  const { insertions, files } = await language.instrument(file, plans, helpers);
  work.files.push(insert(path, file.text, insertions));
  for (const [added, text] of Object.entries(files)) {
    if (!work.files.some((other) => other.path === added)) work.files.push({ path: added, text, spans: [] });
  }
}

export async function instrument(probes: Probes, specFolder: string, original: string): Promise<Instrumentation> {
  const found = { problems: [], sites: [], files: [], drivers: [], meanings: new Map(), driverWrites: [] };
  const work: Work = { ...found, probes, original, reads: new Set() };
  for (const path of new Set([...probes.probes.map(({ file }) => file), ...Object.keys(probes.helpers)])) {
    const probe = probes.probes.filter(({ file }) => file === path).map(({ id }) => id);
    await attempt(work, { probe: probe.join(', ') || HELPERS, file: path }, () => instrumentFile(work, path));
  }
  for (const [name, path] of Object.entries(probes.driver)) {
    const driver = await attempt(work, { file: name }, () => readDriverFile(name, path, specFolder, original));
    const rival = work.drivers.find((other) => other.path === path);
    if (rival) work.problems.push({ file: name, message: `${rival.name} also goes to ${path}` });
    if (!driver) continue;
    work.drivers.push(driver);
    work.driverWrites.push(...driverWrites(driver, work.reads, probes));
  }
  for (const [name, command] of commandsOf(probes)) {
    const mention = tracerMention(command);
    if (mention) work.problems.push({ message: `in the \`${name}\` command, ${mention.message}` });
  }
  const order = probes.probes.map(({ id }) => id);
  work.sites.sort((a, b) => order.indexOf(a.probe) - order.indexOf(b.probe));
  return work;
}

/** A diff that `git apply` takes. */
export function patchOf({ files, drivers }: Instrumentation): string {
  const all: Omit<ChangedFile, 'spans'>[] = [...files, ...drivers];
  const diffOf = ({ path, before, text }: (typeof all)[number]) =>
    createTwoFilesPatch(
      before === undefined ? '/dev/null' : `a/${path}`,
      `b/${path}`,
      before ?? '',
      text,
      undefined,
      undefined,
      {
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
  return all
    .filter(({ before, text }) => before !== text)
    .map(diffOf)
    .join('');
}
