import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../tools/base/errors.ts';
import { readText, resolveInside, sha256, writeText } from '../../tools/base/files.ts';
import { plural } from '../../tools/base/text.ts';
import { lastOf, splitAtPendingCall } from '../store/journal.ts';
import { isAuthored } from '../store/revisions.ts';
import type { Store } from '../store/store.ts';
import { defineTool } from './tool.ts';

const LONGEST_FILE = 500_000;

const path = z.string().min(1).describe('A file of the spec folder, such as Name.tla');

function writablePath({ paths }: Store, given: string): string {
  const resolved = resolveInside(paths.spec, given.replace(/^spec\//, ''));
  const file = relative(paths.spec, resolved);
  if (file === '' || /(^|\/)\./.test(file) || !isAuthored(file)) throw new InputError(`${given} is not yours to write`);
  if (existsSync(join(paths.fixed, file))) throw new InputError(`The task fixes ${file}, so it cannot be changed`);
  return resolved;
}

export const writeTool = defineTool({
  name: 'write',
  description: 'Writes a whole file of the spec folder. Empty content removes the file.',
  input: { path, content: z.string().max(LONGEST_FILE) },
  async run({ path, content }, { store }) {
    const file = writablePath(store, path);
    if (content.trim() === '') {
      await rm(file, { force: true });
      return `Removed ${path}.`;
    }
    await writeText(file, content);
    return `Wrote ${path}, ${plural(content.trimEnd().split('\n').length, 'line')}.`;
  },
});

export const editTool = defineTool({
  name: 'edit',
  description: 'Replaces a piece of text, which must occur exactly once, in a file of the spec folder.',
  input: {
    path,
    old: z.string().min(1),
    new: z.string().max(LONGEST_FILE),
    all: z.boolean().default(false).describe('Replace every occurrence'),
  },
  async run(input, { store }) {
    const file = writablePath(store, input.path);
    const text = (await readText(file)).replaceAll('\r\n', '\n');
    const doneBeforeCrash = lastOf(splitAtPendingCall(store.entries).pending, 'editing')?.hash === sha256(text);
    if (!doneBeforeCrash) {
      const parts = text.split(input.old);
      if (parts.length === 1)
        throw new InputError(`${input.path} does not hold that text. Read it, and mind the spaces.`);
      if (parts.length > 2 && !input.all) {
        throw new InputError(
          `That text occurs ${parts.length - 1} times in ${input.path}. Give more of it, or set all.`,
        );
      }
      const edited = parts.join(input.new);
      store.append({ type: 'editing', hash: sha256(edited) });
      await writeText(file, edited);
    }
    return `Edited ${input.path}.`;
  },
});
