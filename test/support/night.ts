import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { costOf } from '../../agent/providers/cost.ts';
import { revisionFolder } from '../../agent/store/revisions.ts';
import { layoutOf } from '../../agent/store/store.ts';
import { packageRoot } from '../../tools/base/paths.ts';
import { modelServer } from './model-server.ts';
import { call, journalOf } from './turns.ts';

export const REPOSITORY = join(packageRoot, 'test/fixtures/batch/lock');
const PRICE = { input: 10, output: 50, cacheRead: 10, cacheWrite: 10 };
export const IMPATIENT = { firstWaitMs: 5, maxWaitMs: 50 };

const SPEC = `---- MODULE Lock ----
VARIABLE holder
Init == holder = "nobody"
Acquire(c) == holder = "nobody" /\\ holder' = c
Release(c) == holder = c /\\ holder' = "nobody"
Next == \\E c \\in {"a"} : Acquire(c) \\/ Release(c)
====`;
// Applied twice, this edit would leave another file than applied once.
const note = (text) => call('edit', { path: 'notes.md', old: 'END', new: `${text}\nEND` });

/** Scripted turns that start no JVM. */
export const QUICK_TURNS = [
  { calls: [call('read', { path: 'Lock.java' }), call('write', { path: 'notes.md', content: 'END' })] },
  { calls: [call('write', { path: 'Lock.tla', content: SPEC }), note('drafted')] },
  { calls: [note('read again')] },
  { calls: [note('done')] },
];

/** Scripted turns that also run SANY and TLC, and then go on to a revision that is not the one to keep. */
export const CHECKED_TURNS = [
  ...QUICK_TURNS.slice(0, 2),
  { calls: [call('write', { path: 'Lock.cfg', content: 'INIT Init\nNEXT Next' }), call('check')] },
  { calls: [call('edit', { path: 'Lock.tla', old: '"a"', new: '"a", "b"' }), note('two clients')] },
  ...QUICK_TURNS.slice(2),
];

const DESK = join(packageRoot, 'test/fixtures/gate');
const deskFile = (path) => call('write', { path, content: readFileSync(join(DESK, 'spec', path), 'utf8') });

/** Scripted turns that compile and trace real code, and end `validated`. */
export const GATED_TURNS = [
  { calls: [...readdirSync(join(DESK, 'spec')).map(deskFile), call('write', { path: 'notes.md', content: 'END' })] },
  { calls: [call('check'), call('trace'), note('traced')] },
  { calls: [call('conform'), note('conformed')] },
  { calls: [call('finish')] },
];

export const repositoryFor = (turns) => (turns === GATED_TURNS ? join(DESK, 'repo') : REPOSITORY);

/** Numbers in [0, 1) that a seed fixes. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export async function until(condition) {
  while (!(await condition())) await setTimeout(20);
}

/** Changes to the environment that leave only test keys, and only `url` to send them to. */
function scriptedEnv(url) {
  const inherited = Object.keys(process.env).filter((name) => /^(ANTHROPIC|OPENAI)_/.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    ANTHROPIC_API_KEY: 'scripted-test-key',
    ANTHROPIC_BASE_URL: url.replace(/\/v1$/, ''),
    OPENAI_API_KEY: 'scripted-test-key',
    OPENAI_BASE_URL: url,
  };
}

/**
 * Serves `turns` to every task, and keeps its own account of each, by the model's id. `interfere({name, turn})` may
 * wait, or give another answer.
 */
export async function scriptedService(turns, interfere = () => undefined) {
  const bills = new Map();
  const server = await modelServer(async ({ body, turn }) => {
    const other = await interfere({ name: body.model, turn });
    if (other) return other;
    const usage = { input: Math.floor(JSON.stringify(body).length / 4), output: 100, cacheRead: 0, cacheWrite: 0 };
    const bill = bills.get(body.model) ?? { turns: [], dollars: 0 };
    bills.set(body.model, { turns: [...bill.turns, turn], dollars: bill.dollars + costOf(usage, PRICE) });
    return { ...turns[turn - 1], usage };
  });
  return {
    ...server,
    bills,
    billed: () => [...bills.values()].reduce((sum, { dollars }) => sum + dollars, 0),
    env: scriptedEnv(server.url),
    /** The defaults of tasks that end when the script does. */
    defaults: { repository: repositoryFor(turns), baseUrl: server.url, price: PRICE, budget: { turns: turns.length } },
  };
}

export const tasksCalled = (...names) => names.map((name) => ({ name, model: `openai/${name}` }));

export function writeManifest(folder, manifest) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'night.yaml'), JSON.stringify(manifest, null, 2));
  return join(folder, 'night.yaml');
}

/** What must be the same however a run was disturbed. */
export function essenceOf(folder) {
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const { outcome, reason, scores, usage, revisions } = JSON.parse(read('result.json'));
  const results = journalOf(folder).filter(({ type }) => type === 'result');
  const calls = results.map(({ tool, result }) => (result.isError ? `${tool} failed` : tool));
  return {
    outcome,
    reason,
    scores,
    turns: usage.turns,
    calls,
    spec: read(`spec/${readdirSync(join(folder, 'spec')).find((file) => file.endsWith('.tla'))}`),
    notes: read('spec/notes.md'),
    lastNotes: read(`${revisionFolder(layoutOf('.'), revisions.length)}/notes.md`),
  };
}
