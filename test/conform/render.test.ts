import { describe, expect, it } from 'vitest';
import { conform } from '../../tools/conform/conform.ts';
import { renderConform } from '../../tools/conform/render/render.ts';
import { fixture } from '../support/folders.ts';

const check = (spec, trace, job) =>
  conform({ binding: fixture('election', spec, 'binding.yaml'), traces: [fixture('election', trace)], ...job }, {});
const textbook = await check('textbook', 'trace.ndjson');
const permissive = await check('permissive', 'permissive/trace.ndjson', { strictness: true });

describe('the text of a report', () => {
  /** The textbook report, with other mismatches that are each like its first. */
  const withMismatches = (changes) => ({
    ...textbook,
    mismatches: changes.map((change) => ({ ...textbook.mismatches[0], ...change })),
  });

  it('has a row for each action, and shows each cause once with its evidence', () => {
    const text = renderConform(textbook);
    expect(text).toMatch(/^Mismatch: 359 of 400 events match/);
    expect(text).toMatch(/HandleNotification +168 +127 +16 disabled, 25 wrong-effect/);
    expect(
      text.match(/False at Election.tla:31: m.epoch = epoch\[i\]\n +m.epoch is \d+\n +epoch\[i\] is \d+/g),
    ).toHaveLength(1);
    expect(text).toMatch(/received\[e.node\]: only spec has \{\[from/);
    expect(text).not.toContain('For the rest');
  });

  it("shows the line, its probe's code and the earlier events of the same node", () => {
    const sites = [{ probe: 'Notification@0', file: 'src/Server.java', line: 88, symbol: 'Server.handle' }];
    const text = renderConform(withMismatches([{ probe: 'Notification@0' }]), { sites });
    expect(text).toContain('Trace: trace.ndjson:28 {"event":"Notification","node":2,');
    expect(text).toContain('Code: src/Server.java:88, in Server.handle');
    expect(text).toMatch(/Before it, with node = 2:\n +\d+: .*\n +20: .*\n +25: /);
  });

  it('takes the shortest firm mismatch as the example, and sets provisional causes apart', () => {
    const text = renderConform(
      withMismatches([
        { line: 1, values: { x: 'a long value' } },
        { line: 2, values: { x: 'short' } },
        { line: 3, values: {}, provisional: true },
        ...[4, 5, 6, 7].map((line) => ({ line, conjunct: 'doubtful', provisional: true })),
      ]),
    );
    expect(text).toMatch(
      /1\. .* at 3 lines \(1 provisional\).*x is short.*Also at trace.ndjson:1, 3\n\nProvisional: .*2\. .*doubtful/s,
    );
  });

  it.each([3000, 12_000, 50_000])('fits %i characters, and says how to get the rest', (limit) => {
    const huge = `<<${'1, '.repeat(2000)}1>>`;
    const report = withMismatches(
      Array.from({ length: 2000 }, (_, line) => ({ line, specLine: line, values: { log: huge } })),
    );
    const text = renderConform(report, { limit });
    expect(text.length).toBeLessThanOrEqual(limit);
    expect(text.length).toBeGreaterThan(limit * 0.7);
    expect(text).toMatch(/log is <<1, .*characters left out.*more causes.*--action NAME/s);
  });

  it('narrows to one action or event, and offers the right name', () => {
    const report = withMismatches([
      { conjunct: 'first' },
      { action: 'Decide', event: 'Undecided', leaf: undefined, conjunct: 'second' },
    ]);
    expect(renderConform(report, { action: 'Undecided' })).toContain(': second');
    expect(renderConform(report, { action: 'Decide' })).not.toContain(': first');
    expect(() => renderConform(report, { action: 'Decde' })).toThrow('Did you mean Decide?');
  });

  it('shows the other side of the fit', () => {
    const text = renderConform({
      ...permissive,
      violations: [{ property: 'Safe', trace: 't', line: 9, certain: true }],
    });
    expect(text).toMatch(/too-permissive at \d+ lines.*Taking the step would change:/s);
    expect(text).toMatch(/Strictness: \d+%, [\d,]+ of [\d,]+ corruptions/);
    expect(text).toMatch(/Slack: .*\n +HandleNotification, at 12 lines/);
    expect(text).toContain('Safe is broken in every state that explains the trace, at t:9');
  });
});
