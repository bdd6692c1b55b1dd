import type { BatchSummary } from '../../report/batch-schema.ts';
import type { BatchFlags } from '../../report/flags-schema.ts';
import { QUEUE_PASSWORD } from '../../report/flags-schema.ts';
import { dollars } from '../../report/words.ts';
import type { Manifest, ManifestOverrides } from './manifest.ts';

/**
 * The limit and the model of a batch's last start, where `given` does not replace them. So leaving out a flag never
 * raises the limit, or moves a task to another model.
 */
export function keptFrom(
  earlier: BatchSummary | undefined,
  now: Manifest,
  given: ManifestOverrides,
): Pick<ManifestOverrides, 'dollars' | 'model'> {
  if (!earlier) return {};
  // An older summary has no flags. Its limit and its tasks' models may have come from some, so they count as such.
  const chosen = earlier.flags ?? {
    dollars: earlier.budget.dollars,
    model: earlier.tasks.find(({ name }) => now.unnamed.includes(name))?.model,
  };
  const isLower = chosen.dollars !== undefined && chosen.dollars < (now.dollars ?? Infinity);
  const isMoved = now.tasks.some(({ name, task }) => now.unnamed.includes(name) && task.model !== chosen.model);
  return {
    ...(given.dollars === undefined && isLower && { dollars: chosen.dollars }),
    ...(given.model === undefined && chosen.model && isMoved && { model: chosen.model }),
  };
}

export function keptInWords({ dollars: limit, model }: ManifestOverrides): string[] {
  return [
    ...(limit === undefined ? [] : [`The batch keeps its limit of ${dollars(limit)}. --max-dollars changes it`]),
    ...(model === undefined ? [] : [`The batch keeps its model, ${model}. --model changes it`]),
  ];
}

/** A queue as it may be stored and shown. The client also takes a password from the query. */
export function publicQueue(url: string): BatchFlags['queue'] {
  const address = new URL(url);
  const secrets = [...address.searchParams.keys()].filter((key) => /password/i.test(key));
  const hasPassword = Boolean(address.password || secrets.length > 0 || process.env[QUEUE_PASSWORD]);
  address.password = '';
  for (const key of secrets) address.searchParams.delete(key);
  return { url: address.href, hasPassword };
}
