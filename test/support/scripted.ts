import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { run } from '../../agent/run.ts';
import { fixture, folderWith } from './folders.ts';
import { call, journalOf } from './turns.ts';

export { call, journalOf };

export const deskRepo = fixture('gate/repo');

/** A text with pieces replaced. Each piece must be there, so that a test cannot go on with a change that missed. */
export function replaced(text, ...pairs) {
  return pairs.reduce((current, [old, next]) => {
    expect(current).toContain(old);
    return current.replaceAll(old, () => next);
  }, text);
}

/** The files of the spec folder that fits the desk, with `changes`: for a file, its new text or pairs to replace. */
export function deskFiles(changes = {}) {
  const files = Object.fromEntries(
    readdirSync(fixture('gate/spec')).map((file) => [file, readFileSync(fixture('gate/spec', file), 'utf8')]),
  );
  for (const [file, change] of Object.entries(changes)) {
    files[file] = typeof change === 'string' ? change : replaced(files[file], ...change);
  }
  return files;
}

export const writes = (files) => Object.entries(files).map(([path, content]) => call('write', { path, content }));

/** A model name that replays scripted turns. Each is a list of calls, or a whole turn. */
export function scripted(turns) {
  const lines = turns.map((turn) => JSON.stringify(Array.isArray(turn) ? { calls: turn } : turn));
  return `replay/${join(folderWith({ 'turns.jsonl': lines.join('\n') }), 'turns.jsonl')}`;
}

/** Runs scripted turns on the desk. `answers(tool)` gives what that tool told the model. */
export async function runScripted(turns, task = {}, options = {}) {
  const out = join(folderWith(), 'run');
  const result = await run(
    { repository: deskRepo, model: scripted(turns), huntSeconds: 0.5, ...task },
    { out, ...options },
  );
  const answers = (tool) =>
    journalOf(out)
      .filter((entry) => entry.type === 'result' && entry.tool === tool)
      .map(({ result }) => result.text);
  return { result, out, answers };
}
