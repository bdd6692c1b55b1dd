import { basename } from 'node:path';
import { ifBadInput } from '../base/errors.ts';
import type { ToolOptions } from '../base/options.ts';
import { check } from '../search/check.ts';
import type { CheckReport } from '../search/check-schema.ts';
import { violationsAmong } from './explore.ts';
import { extentOf, skippedExtent } from './extent.ts';
import { hunt } from './hunt.ts';
import type { Extent, HuntReport, HuntViolation } from './hunt-schema.ts';

/** The share of the time in which TLC may finish a model, which would settle it. */
const SEARCH_SHARE = 0.25;
const MOST_SEARCH_MS = 60_000;

export interface OutingRequest {
  spec: string;
  /** Paths. */
  configs: string[];
  /** One more hunt starts from these, if there are any. */
  traces?: { binding: string; paths: string[] };
  /** For all of them together. */
  seconds: number;
  seed: number;
  /** Whether TLC first gets a chance to finish each configuration. */
  searchFirst?: boolean;
}

/** What was done in one configuration. `config` is its file's name, or the binding's. */
export interface Outing {
  config: string;
  searched?: CheckReport;
  hunted?: HuntReport;
  skipped?: string;
}

/** Shares some time among the hunts of one spec. */
export async function huntEach(request: OutingRequest, options: ToolOptions): Promise<Outing[]> {
  const { spec, configs, seed, searchFirst } = request;
  const traces = request.traces?.paths.length ? request.traces : undefined;
  const timeoutMs = Math.min(MOST_SEARCH_MS, (request.seconds * 1000 * SEARCH_SHARE) / configs.length);
  const outings = new Map<string, Outing>();
  let leftMs = request.seconds * 1000;
  for (const config of configs) {
    const searched = searchFirst ? await check({ spec, config, timeoutMs }, options) : undefined;
    outings.set(config, { config: basename(config), searched });
    leftMs -= Math.min(searched?.ms ?? 0, timeoutMs);
  }
  const open = [...outings].filter(([, { searched }]) => !searched || searched.verdict === 'bounded');
  const seconds = leftMs / 1000 / (open.length + (traces ? 1 : 0));
  for (const [config, outing] of open) {
    options.progress?.(`Hunting in ${outing.config}`);
    outing.hunted = await hunt({ spec, config, seconds, seed }, options);
  }
  if (!traces) return [...outings.values()];
  options.progress?.('Hunting from the traces');
  const fromTraces = await hunt({ spec, binding: traces.binding, traces: traces.paths, seconds, seed }, options).then(
    (hunted) => ({ hunted }),
    ifBadInput(({ message }) => ({ skipped: message })),
  );
  return [...outings.values(), { config: basename(traces.binding), ...fromTraces }];
}

/** The properties that were broken. A failed Assert is among an extent's errors. */
export function violationsOf(outings: Outing[]): (HuntViolation & { config: string })[] {
  return outings
    .flatMap(({ config, searched, hunted }) =>
      (hunted?.violations ?? violationsAmong(searched ? [searched] : [])).map((one) => ({ ...one, config })),
    )
    .filter(({ violatedKind }) => violatedKind !== 'assertion');
}

export function extentsOf(outings: Outing[]): Extent[] {
  return outings.flatMap(({ config, hunted, skipped }) =>
    hunted ? extentOf(config, hunted) : skipped ? skippedExtent(config, skipped) : [],
  );
}
