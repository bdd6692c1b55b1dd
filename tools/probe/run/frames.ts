/** Says whose code a stack frame is in. */
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix } from 'node:path';
import { memoized } from '../../base/collections.ts';
import { parseSource } from '../../code/parse/parse.ts';
import { lastName } from '../../code/parse/symbols.ts';
import { leftOutByPath } from '../../code/survey/select.ts';
import type { ProbedCopy } from '../build/build.ts';
import type { DriverFile } from '../instrument/driver.ts';
import { locksIn } from '../languages/flow.ts';
import { probeLanguageOf } from '../languages/index.ts';
import { lineOf, nodesIn } from '../languages/nodes.ts';

export interface Frame {
  /** The function, as the stack spells it. */
  name: string;
  /** The target's own tests count as the driver, and helpers as the tracer. */
  owner: 'target' | 'driver' | 'tracer' | 'library';
  /** Relative to the repository, and in the original's lines. A library's frame has no file. */
  file: string;
  line: number;
}

export type Frames = ReturnType<typeof framesOf>;

export function framesOf({ copy, files, drivers }: ProbedCopy) {
  const paths = [...new Set([...copy.ownFiles, ...[...files, ...drivers].map(({ path }) => path)])];
  const named = memoized((name: string) => paths.filter((path) => basename(path) === name));
  const driverAt = (file: string) => drivers.find(({ path }) => path === file);
  const textOf = memoized((file: string) => {
    if (copy.ownFiles.includes(file)) return readFileSync(join(copy.original, file), 'utf8');
    return driverAt(file)?.text ?? '';
  });
  const roots = [copy.folder, realpathSync(copy.folder)].map((folder) => `${folder}/`);

  function frame(name: string, file: string | undefined, line: number): Frame {
    const probed = files.find(({ path }) => path === file);
    const kind = file && !probed && !driverAt(file) && leftOutByPath(file);
    if (!file || kind === 'vendored') return { name, owner: 'library', file: '', line };
    if (!probed) return { name, owner: driverAt(file) || kind === 'test' ? 'driver' : 'target', file, line };
    const before = probed.before?.split('\n') ?? [];
    const original = probeLanguageOf(file)?.originalLine?.(probed.text, line) ?? line;
    const isAdded = original > before.length || /TlafitTracer/.test(name);
    return { name, owner: isAdded ? 'tracer' : 'target', file, line: original };
  }

  /** A compiler prints a path from wherever it ran, so a relative one counts only if it fits one file. */
  function fileAt(printed: string): string | undefined {
    const root = roots.find((folder) => printed.startsWith(folder));
    const path = posix.normalize(printed.slice(root?.length)).replace(/^(\.\.\/)+/, '');
    const fitting = named(basename(path)).filter((file) => `/${file}`.endsWith(`/${path}`));
    if (fitting.includes(path)) return path;
    return !root && !isAbsolute(path) && fitting.length === 1 ? fitting[0] : undefined;
  }

  /** Under `-trimpath` a path begins with its module's name. */
  function goFileAt(printed: string): string | undefined {
    if (isAbsolute(printed) || printed.startsWith('./')) return fileAt(printed);
    return named('go.mod')
      .flatMap((manifest) => {
        const module = /^\s*module\s+"?([^\s"]+)/m.exec(textOf(manifest))?.[1];
        return printed.startsWith(`${module}/`) ? posix.join(dirname(manifest), printed.slice(module?.length)) : [];
      })
      .find((file) => paths.includes(file));
  }

  function javaFileAt(method: string, source: string): string | undefined {
    const packageOf = (file: string) => /^\s*package\s+([\w.]+)\s*;/m.exec(textOf(file))?.[1] ?? '';
    const fitting = named(source).filter((file) => packageOf(file) === method.split('.').slice(0, -2).join('.'));
    return fitting.find(driverAt) ?? fitting.find((file) => files.some(({ path }) => path === file)) ?? fitting[0];
  }

  /** The lines over which each function of a file holds each lock, which goes by its last name. */
  const holdsIn = memoized((file: string) => {
    const language = probeLanguageOf(file);
    if (!language) return [];
    return language.functions(parseSource(language.name, textOf(file))).flatMap(({ node, body = node }) =>
      locksIn(body, language).map(({ name, acquire = body, releases, heldToEnd }) => ({
        name: lastName(name),
        from: lineOf(acquire),
        to: Math.max(...(heldToEnd ? [body] : releases).map(({ endPosition }) => endPosition.row + 1)),
      })),
    );
  });

  function locksKeptBy({ path, text }: DriverFile): string[] {
    const language = probeLanguageOf(path);
    if (!language) return [];
    return language.functions(parseSource(language.name, text)).flatMap(({ node, body = node }) => {
      const uses = nodesIn(body).flatMap((part) => language.lockUses(part, body));
      const kept = uses.filter(({ name, takes }) => takes && !uses.some((use) => use.releases && use.name === name));
      return kept.map(({ name }) => lastName(name));
    });
  }

  return {
    /** The locks that a function of the driver takes and does not release, which no stack need show. */
    keptByDriver: () => drivers.flatMap(locksKeptBy),
    native: (name: string, printed: string, line: number) => frame(name, fileAt(printed), line),
    go: (name: string, printed: string, line: number) => frame(name, goFileAt(printed), line),
    java: (method: string, source: string, line: number) => frame(method, javaFileAt(method, source), line),
    /** The locks that the frame's function may hold or be taking at its line, the last taken first. */
    locksAt: ({ file, line }: Frame) =>
      holdsIn(file)
        .filter(({ from, to }) => from <= line && line <= to)
        .map(({ name }) => name)
        .reverse(),
  };
}
