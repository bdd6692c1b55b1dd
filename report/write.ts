import { join } from 'node:path';
import { writeJson, writeText } from '../tools/base/files.ts';
import { toItf } from '../tools/search/itf.ts';
import type { Document } from './document.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';
import { runDocument } from './run.ts';
import { itfName } from './run-findings.ts';
import type { RunResult } from './run-schema.ts';

/** Writes report.md and report.html. */
export async function writeDocument(document: Document, folder: string): Promise<void> {
  await writeText(join(folder, 'report.md'), toMarkdown(document));
  await writeText(join(folder, 'report.html'), toHtml(document));
}

export async function writeRunReports(result: RunResult, folder: string): Promise<void> {
  await writeDocument(await runDocument(result), folder);
  for (const { invariant, config, counterexample } of result.findings) {
    if (counterexample)
      await writeJson(
        join(folder, itfName(invariant)),
        toItf(counterexample, { source: config ?? 'spec', description: `${invariant} is violated` }),
      );
  }
}
