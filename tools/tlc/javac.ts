import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { zipSync } from 'fflate';
import { glob } from 'tinyglobby';
import writeFileAtomic from 'write-file-atomic';
import { EnvironmentError } from '../base/errors.ts';
import { sha256, withTempFolder } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { runProcess } from '../base/process/run.ts';
import { keepWhole, tlaCache } from './cache.ts';
import { mendedClasses } from './except-mend.ts';
import { jdkProgram, OLDEST_JAVA, SHORT_JOB_FLAGS } from './jdk.ts';

const COMPILE_TIMEOUT_MS = 180_000;

/** Compiles tlafit's Java against the TLA+ tools, once, and returns its jar in the cache. */
export async function compileJava(toolsJar: string, options: ToolOptions): Promise<string> {
  const cwd = fileURLToPath(new URL('java/', import.meta.url));
  const sources = (await glob('**/*.java', { cwd, absolute: true })).sort();
  const contents = await Promise.all([toolsJar, ...sources].map((path) => readFile(path)));
  const name = `classes-${sha256(Buffer.concat(contents)).slice(0, 16)}.jar`;
  const jar = tlaCache(name);
  await keepWhole(name, [jar], async () =>
    writeFileAtomic(jar, Buffer.from(await compile(sources, toolsJar, options))),
  );
  return jar;
}

function compile(sources: string[], toolsJar: string, options: ToolOptions): Promise<Uint8Array> {
  jdkProgram('javac');
  return withTempFolder(async (cwd) => {
    // Inline concatenation spares each start the bootstrap of invokedynamic.
    const flags = ['--release', `${OLDEST_JAVA}`, '-XDstringConcat=inline', '-proc:none', '-nowarn'];
    const args = [...SHORT_JOB_FLAGS.map((flag) => `-J${flag}`), ...flags, '-cp', toolsJar, '-d', cwd, ...sources];
    const confine = { writable: [cwd], readable: [toolsJar, ...sources] };
    const javac = { command: 'javac', args, cwd, env: { LC_ALL: 'C.UTF-8' }, timeoutMs: COMPILE_TIMEOUT_MS, confine };
    const { exitCode, output } = await runProcess(javac, options);
    if (exitCode !== 0) {
      throw new EnvironmentError(
        `tlafit's Java did not compile. It needs a JDK ${OLDEST_JAVA} or later and TLA+ tools 1.7.3 or later.\n${output}`,
      );
    }
    const classes = await glob('**/*.class', { cwd });
    const own = await Promise.all(classes.map(async (path) => [path, await readFile(join(cwd, path))]));
    return zipSync({ ...Object.fromEntries(own), ...mendedClasses(await readFile(toolsJar)) });
  });
}
