import { existsSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import { InputError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { didYouMean } from '../base/text.ts';
import { asOverridden, communityFolder, isCommunityModule } from '../tlc/community.ts';
import { toolchainOf } from '../tlc/toolchain.ts';
import { type Config, emptyConfig, formatConfig, parseConfig } from './config.ts';
import { importsOf, withUnixLineEnds } from './lexical.ts';
import type { Source, Sources } from './tree.ts';

/** A module or a configuration, as SANY and TLC must get it: they choke on a byte order mark. */
export async function readSource(path: string): Promise<string> {
  return withUnixLineEnds(await readText(path));
}

/**
 * A spec and the modules that it needs, looked for beside it, in `lib`, in the tools' jar and in the Community Modules,
 * in that order. A module that is nowhere is left for SANY to report.
 */
export async function sourcesOf(specPath: string, options: ToolOptions): Promise<Sources> {
  if (extname(specPath) !== '.tla') throw new InputError(`${specPath} is not a .tla file`);
  const sources: Sources = [{ module: basename(specPath, '.tla'), path: specPath, text: await readSource(specPath) }];
  const missing = options.lib?.find((path) => !existsSync(path));
  if (missing) throw new InputError(`The library ${missing} does not exist`);

  const seen = new Set([sources[0].module]);
  for (const { text } of sources) {
    for (const module of importsOf(text)) {
      if (seen.has(module)) continue;
      seen.add(module);
      const source = await findModule(module, [dirname(specPath), ...(options.lib ?? [])], options);
      if (source) sources.push(source);
    }
  }
  return sources;
}

async function findModule(module: string, places: string[], options: ToolOptions): Promise<Source | undefined> {
  for (const place of places) {
    const source = await (place.endsWith('.jar') ? fromJar(module, place) : fromFolder(module, place));
    if (source) return source;
  }
  if (!isCommunityModule(module) || (await toolchainOf(options)).modules.has(module)) return undefined;
  return fromFolder(module, await communityFolder(options));
}

async function fromFolder(module: string, folder: string): Promise<Source | undefined> {
  const path = join(folder, `${module}.tla`);
  return existsSync(path) ? { module, path, text: asOverridden(module, folder, await readSource(path)) } : undefined;
}

async function fromJar(module: string, jar: string): Promise<Source | undefined> {
  try {
    const [bytes] = Object.values(unzipSync(await readFile(jar), { filter: ({ name }) => name === `${module}.tla` }));
    return bytes && { module, text: withUnixLineEnds(new TextDecoder().decode(bytes)) };
  } catch {
    throw new InputError(`The library ${jar} is not a jar`);
  }
}

/** What the tools read: the modules, and the first one's configuration. Beside an `M.tla`, TLC would run an `M.class`. */
export function filesOf(sources: Source[], config?: Config): Record<string, string> {
  const files = Object.fromEntries(sources.map(({ module, text }) => [`${module}.tla`, text]));
  return config ? { ...files, [`${sources[0]?.module}.cfg`]: formatConfig(config) } : files;
}

/** The path of a module's own configuration, which need not exist. */
export const configBeside = (specPath: string) => specPath.replace(/\.tla$/, '.cfg');

/** A configuration's text, as a source that diagnostics can point into. */
export type ConfigFile = Required<Source>;

export const configFile = (path: string, text: string): ConfigFile => ({ module: '', path, text });
export const readConfigFile = async (path: string) => configFile(path, await readSource(path));

/** A configuration that does not exist is empty. */
export async function readConfig(path: string): Promise<Config> {
  return existsSync(path) ? parseConfig(await readSource(path), path) : emptyConfig();
}

/** The paths of Name.cfg and of each Name.<label>.cfg beside a spec, in that order. */
export async function configsOf(specPath: string): Promise<string[]> {
  const module = basename(specPath, '.tla');
  return (await readdir(resolve(dirname(specPath))))
    .filter((name) => name.startsWith(`${module}.`) && name.endsWith('.cfg'))
    .sort((a, b) => Number(b === `${module}.cfg`) - Number(a === `${module}.cfg`) || a.localeCompare(b))
    .map((name) => join(dirname(specPath), name));
}

/** The file at `path`, or else the spec's configuration that `name` stands for: `three`, `Name.three` or `Name.three.cfg`. */
export async function configNamed(specPath: string, name: string, path = name): Promise<string> {
  // A spec that is missing is the error to report, and whatever reads it will.
  if (!existsSync(specPath) || (existsSync(path) && statSync(path).isFile())) return path;
  const module = basename(specPath, '.tla');
  const configs = await configsOf(specPath);
  const stem = name.replace(/^spec\/|\.cfg$/g, '');
  const found = configs.find((config) => [stem, `${module}.${stem}`].includes(basename(config, '.cfg')));
  if (found) return found;
  const files = configs.map((config) => basename(config));
  const labels = files.flatMap((file) => file.slice(module.length + 1, -'.cfg'.length) || []);
  const existing = files.length > 0 ? `The configurations: ${files.join(', ')}` : `${module}.tla has none yet`;
  throw new InputError(`There is no configuration ${name}.${didYouMean(name, [...labels, ...files])} ${existing}`);
}
