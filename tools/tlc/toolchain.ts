import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import { EnvironmentError, InputError } from '../base/errors.ts';
import { readText, sha256, writeText } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { keepWhole, tlaCache } from './cache.ts';
import { findJar, ownJar } from './jar.ts';
import { compileJava } from './javac.ts';
import { type JvmLaunch, jdkProgram, SHORT_JOB_FLAGS } from './jdk.ts';
import { Jvm } from './jvm.ts';

const REHEARSAL_TIMEOUT_MS = 180_000;

/** The TLA+ tools, ready to start. */
export interface Toolchain {
  jar: string;
  /** As TLC states it, such as `2.19 of 08 August 2024 (rev: 5a47802)`. */
  version: string;
  /** The modules that the jar itself supplies. */
  modules: Set<string>;
  /** The keywords that it takes in a configuration. */
  keywords: string[];
  /** Where the class-data archive lies. */
  folder: string;
  classPath: string[];
  flags: string[];
}

const prepared = new Map<string, Promise<Toolchain>>();

/** Finds or fetches the jar, and compiles the launcher for it on first use. */
export async function toolchainOf(options: ToolOptions): Promise<Toolchain> {
  const key = [ownJar(options), tlaCache()].join(delimiter);
  const earlier = await prepared.get(key)?.catch(() => undefined);
  if (earlier) return earlier;
  const preparing = prepare(options);
  prepared.set(key, preparing);
  return preparing;
}

export async function tlcVersion(options: ToolOptions = {}): Promise<string> {
  return (await toolchainOf(options)).version;
}

/** How to start a JVM that runs the tools, with the user's library jars. */
export async function jvmLaunchOf(ownFlags: string[], options: ToolOptions): Promise<JvmLaunch> {
  const { classPath, flags, folder } = await toolchainOf(options);
  const libraries = (options.lib ?? []).filter((path) => path.endsWith('.jar')).map((path) => resolve(path));
  return { classPath: [...classPath, ...libraries], flags: [...flags, ...ownFlags], readable: [folder] };
}

async function prepare(options: ToolOptions): Promise<Toolchain> {
  const java = jdkProgram('java');
  const jar = await findJar(options);
  const bytes = await readFile(jar).catch(() => Buffer.alloc(0));
  const entries = namesInZip(bytes);
  if (!entries.includes('tlc2/TLC.class')) throw new InputError(`${jar} is not a jar of the TLA+ tools`);

  const launcher = await compileJava(jar, options);
  const classPath = [launcher, jar];
  // An archive fits one JVM and one class path, down to the files' times.
  const identity = [realpathSync(java), ...classPath].map((path) => `${path} ${statSync(path).mtimeMs}`);
  const name = `archive-${sha256(identity.join()).slice(0, 16)}`;
  const folder = tlaCache(name);
  const archive = join(folder, 'classes.jsa');
  const versionFile = join(folder, 'version.txt');

  await keepWhole(name, [versionFile, archive], async () => {
    options.progress?.('Preparing TLC, once');
    await rm(archive, { force: true });
    await mkdir(folder, { recursive: true });
    await writeText(versionFile, await rehearse(classPath, folder, archive, options));
  });
  return {
    jar,
    version: await readText(versionFile),
    modules: new Set(entries.flatMap((entry) => /^(?:tla2sany\/StandardModules\/)?(\w+)\.tla$/.exec(entry)?.[1] ?? [])),
    keywords: keywordsOf(bytes),
    folder,
    classPath,
    flags: existsSync(archive) ? [`-XX:SharedArchiveFile=${archive}`] : [],
  };
}

function namesInZip(zip: Uint8Array): string[] {
  const entries: string[] = [];
  try {
    unzipSync(zip, { filter: ({ name }) => entries.push(name) < 0 });
  } catch {
    return [];
  }
  return entries;
}

/** They are the string constants of the class that reads a configuration. */
function keywordsOf(jar: Uint8Array): string[] {
  const [reader] = Object.values(unzipSync(jar, { filter: ({ name }) => name.endsWith('/ModelConfig.class') }));
  return new TextDecoder('latin1').decode(reader).match(/[A-Z_]{4,}/g) ?? [];
}

const REHEARSAL = {
  'Rehearsal.tla': [
    '---- MODULE Rehearsal ----',
    'EXTENDS Integers, Sequences, FiniteSets, TLC',
    'VARIABLE x',
    'Init == x = [n \\in 1..2 |-> [log |-> <<>>, seen |-> {}]]',
    'Next == \\E n \\in DOMAIN x : x\' = [x EXCEPT ![n].log = Append(@, "a"), ![n].seen = @ \\cup {n}]',
    'Short == \\A n \\in DOMAIN x : Len(x[n].log) + Cardinality(x[n].seen) < 4',
    '====',
  ].join('\n'),
  'Rehearsal.cfg': 'INIT Init NEXT Next INVARIANT Short',
};

/** Runs TLC and SANY once, to archive the classes that they load (Java 13 and later). Returns TLC's version. */
async function rehearse(classPath: string[], folder: string, archive: string, options: ToolOptions): Promise<string> {
  const draft = `${archive}.${process.pid}`;
  const flags = [...SHORT_JOB_FLAGS, `-XX:ArchiveClassesAtExit=${draft}`];
  const jvm = new Jvm({ classPath, flags, writable: [folder] }, options);
  const lines: string[] = [];
  const request = {
    data: { module: 'Rehearsal' },
    files: REHEARSAL,
    timeoutMs: REHEARSAL_TIMEOUT_MS,
    onLine: (line: string) => void lines.push(line),
  };
  try {
    await jvm.ask({ ...request, job: 'TlcJob' }, options);
    if (jvm.reusable) await jvm.ask({ ...request, job: 'SanyJob', product: 'xml' }, options);
  } finally {
    await jvm.close();
  }
  const version = /^TLC2 Version (.*)/m.exec(lines.join('\n'))?.[1];
  if (!version) throw new EnvironmentError(`TLC did not start:\n${lines.join('\n')}`);
  // The JVM can crash on an archive that is cut short, so one appears under its real name only when it is whole.
  if (existsSync(draft)) await rename(draft, archive);
  return version;
}
