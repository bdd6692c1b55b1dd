import { describe, expect, it } from 'vitest';
import { renderTrace } from '../../tools/probe/render.ts';
import { fixture } from '../support/folders.ts';
import { java, javac } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { eventsOf, fieldsOf, target, upTo } from './support.ts';

const LANGUAGES = {
  java: { file: 'Player.java', build: `${javac} Player.java`, start: `${java} Player`, needs: 'javac', cell: 'value' },
  go: { file: 'player.go', build: 'go build -o go-player *.go', start: './go-player', needs: 'go', cell: '&value' },
  c: { file: 'c/player.c', build: 'cc c/player.c -o c-player', start: './c-player', needs: 'cc' },
  rust: { file: 'player.rs', build: 'rustc player.rs -o rust-player', start: './rust-player', needs: 'rustc' },
};
const all = Object.values(LANGUAGES);
needs(...all.map((language) => language.needs));

/** One build serves every test, since neither `run` nor `lockFree` changes it. */
const players = target(fixture('probe/players'));
const probes = all.flatMap(({ file, cell }) => [
  { opens: 'Hit', file, in: 'hit', at: 'entry' },
  { event: 'Hit', file, in: 'hit', at: 'exit', fields: { count: '$result' } },
  { event: 'Say', file, in: 'say', at: 'entry', fields: { text: 'text' } },
  ...(cell
    ? [
        { event: 'Show', file, in: 'show', at: 'entry', fields: { shown: 'shown' } },
        { opens: 'Add', file, in: 'add', at: 'entry', fields: { before: cell } },
        { event: 'Add', file, in: 'add', at: { after: 'value' }, fields: { seen: 'seen' } },
      ]
    : []),
]);

async function eventsFrom(run, lockFree, faults = []) {
  const build = all.map((language) => language.build).join(' && ');
  const report = await players.trace({ build, run, lockFree, probes });
  expect(report, renderTrace(report)).toMatchObject({ status: 'traced', faults, runs: [{ status: 'ok' }] });
  return eventsOf(report.runs[0]);
}

// Each `add` reads, meets the other thread and writes, so the two calls overlap and one update is lost.
it.each(['java', 'go'])('events of lock-free code in %s span their intervals, and show the race', async (language) => {
  const [first, second, third] = await eventsFrom(`${LANGUAGES[language].start} race`, true);
  expect([first, second, third].map(({ before, seen }) => [before, seen])).toEqual([
    [0, 0],
    [0, 0],
    [1, 1],
  ]);
  expect([first.since, second.since].sort()).toEqual([1, 2]);
  expect([first.seq, second.seq, third.since, third.seq]).toEqual([3, 4, 5, 6]);
  expect([first.thread, second.thread]).toEqual([1, 2]);
});

// A count goes round a ring of two processes of each language.
it.each([false, true])(
  'intervals of all processes lie on one scale, in causal order (lockFree: %s)',
  async (lockFree) => {
    const ring = [...all, ...all].map(({ start }) => `${start} pass`).join(' | ');
    const events = await eventsFrom(`rm -f ring; mkfifo ring; { printf '\\0'; cat ring; } | ${ring} > ring`, lockFree);
    expect(events.map(({ count, process, since, seq }) => [count, process, since, seq])).toEqual(
      upTo(100).map((n) => [n, ((n - 1) % 8) + 1, 2 * n - 1, 2 * n]),
    );
  },
);

describe('text that is not UTF-8 keeps all that tells it from other text', () => {
  const said = async (language) =>
    fieldsOf(await eventsFrom(`${LANGUAGES[language].start} say`, false), 'Say').map(({ text }) => text);

  it.each(['c', 'go', 'rust'])('in %s, as bytes', async (language) => {
    expect(await said(language)).toEqual(['é"\\xff', '0x22e90a', '0x22ff0a']);
  });

  it('in Java, as half of a surrogate pair', async () => {
    expect(await said('java')).toEqual(['é"\\xff', '\ud800', '\udc00']);
  });
});

it.each([
  ['java', [1, null, true, 'NaN', 'c'], ['ok', [1, 2], { next: null }, { a: 2, b: 1 }]],
  ['go', [1_000_000_002, 0, 1e9, 'March', 'no', null, 'NaN'], ['ok', [], { next: null }, { a: 0, b: 0.5 }]],
])("%s writes its library's types, and calls a cyclic or huge value a fault", async (language, ...values) => {
  const fault = { count: 2, message: expect.stringContaining('cyclic, too deep or too large') };
  const events = await eventsFrom(`${LANGUAGES[language].start} show`, false, [fault]);
  expect(events.map(({ shown }) => shown)).toEqual(values);
});
