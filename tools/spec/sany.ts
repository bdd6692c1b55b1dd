import { EnvironmentError } from '../base/errors.ts';
import { sha256 } from '../base/files.ts';
import type { ToolOptions } from '../base/options.ts';
import { clip } from '../base/text.ts';
import { withJvm } from '../tlc/pool.ts';
import { toolchainOf } from '../tlc/toolchain.ts';
import type { Diagnostic } from './diagnostic-schema.ts';
import { sanyDiagnostics } from './hints/sany-errors.ts';
import { filesOf, sourcesOf } from './sources.ts';
import type { Sources, Spec } from './tree.ts';
import { specFromXml } from './xml.ts';

const SANY_TIMEOUT_MS = 120_000;
const CACHED_SPECS = 16;

export type ParseResult = { ok: true; spec: Spec } | { ok: false; diagnostics: Diagnostic[]; sources: Sources };

const cache = new Map<string, ParseResult>();

/** Parses a spec with SANY. Results are cached by content and shared, so do not change them. */
export async function parseSpec(specPath: string, options: ToolOptions = {}): Promise<ParseResult> {
  return parseSources(await sourcesOf(specPath, options), options);
}

/** As `parseSpec`, for modules that are in memory. */
export async function parseSources(sources: Sources, options: ToolOptions = {}): Promise<ParseResult> {
  const key = sha256(JSON.stringify([(await toolchainOf(options)).jar, sources]));
  const result = cache.get(key) ?? (await runSany(sources, options));
  cache.delete(key);
  cache.set(key, result);
  for (const oldest of [...cache.keys()].slice(0, -CACHED_SPECS)) cache.delete(oldest);
  return result;
}

async function runSany(sources: Sources, options: ToolOptions): Promise<ParseResult> {
  const lines: string[] = [];
  const request = {
    job: 'SanyJob',
    data: { module: sources[0].module },
    files: filesOf(sources),
    product: 'tree.xml',
    timeoutMs: SANY_TIMEOUT_MS,
    onLine: (line: string) => void lines.push(line),
  };
  const { status, exitCode, product } = await withJvm({ warm: true }, options, (jvm) => jvm.ask(request, options));
  const output = lines.join('\n');
  const diagnostics = sanyDiagnostics(output, sources);
  if (diagnostics.length > 0) return { ok: false, diagnostics, sources };
  if (exitCode === 0 && product) return { ok: true, spec: specFromXml(product, sources) };
  throw new EnvironmentError(`SANY gave no answer for ${sources[0].module} (${status}):\n${clip(output, 2000)}`);
}
