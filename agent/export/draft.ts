import { join } from 'node:path';
import { sha256, writeText } from '../../tools/base/files.ts';
import { fenced } from '../../tools/base/text.ts';
import type { Tier } from '../../tools/grade/grade-schema.ts';
import { MODULE_HEADER } from '../../tools/spec/lexical.ts';

/** How a spec fared against traces of the code. The tier says nothing of that. */
export type Fit = 'conforms' | 'mismatch' | 'unmeasured';

/** A spec as a bare model replies with it: one module and one configuration, which may be empty. */
export interface Draft {
  module: string;
  config: string;
  /** Where it was found, starting with the name of its run or comparison. */
  origin: string;
  model: string;
  fit: Fit;
  /** The tier on record. Unless `exact`, more went into it than these two texts. */
  stored?: { tier: Tier; exact: boolean };
}

export type Graded = Draft & { tier: Tier };

/** Specs for one task, in the order of writing. Each was meant to improve on those before it. */
export interface Lineage<D extends Draft = Draft> {
  /** The task with its source, as a bare model gets it. */
  statement: string;
  drafts: D[];
}

export const keyOf = ({ module, config }: Draft) => sha256(JSON.stringify([module, config]));

export const nameOf = (module: string) => MODULE_HEADER.exec(module)?.[1] ?? 'Spec';

export function fitOf(matchedShare: number | null): Fit {
  if (matchedShare === null) return 'unmeasured';
  return matchedShare === 1 ? 'conforms' : 'mismatch';
}

export function replyOf({ module, config }: Draft): string {
  return [fenced(module, 'tla'), ...(config ? [fenced(config, 'cfg')] : [])].join('\n\n');
}

/** Writes a draft's files into `folder`, and gives the module's path. */
export async function writeDraft({ module, config }: Draft, folder: string): Promise<string> {
  const stem = join(folder, nameOf(module));
  await writeText(`${stem}.tla`, `${module}\n`);
  if (config) await writeText(`${stem}.cfg`, `${config}\n`);
  return `${stem}.tla`;
}
