import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { costOf, parsePrice } from '../../../agent/providers/cost.ts';
import { checkModel, defaultModel, openProvider, priceNoteOf, priceOf } from '../../../agent/providers/open.ts';
import { toRecording } from '../../../agent/providers/replay.ts';
import { InputError } from '../../../tools/base/errors.ts';
import { folderWith } from '../../support/folders.ts';

afterEach(() => vi.unstubAllEnvs());

describe('checkModel', () => {
  test.each([
    ['antropic/claude-opus-5', {}, /Did you mean anthropic/],
    ['gpt-5.4', {}, /openai\/<id>/],
    ['anthropic/claude-opus-5', { api: 'chat' }, /OpenAI's formats/],
    ['openai/', {}, /does not name a model/],
    ['manual/x', {}, /does not name a model/],
    ['replay/missing.jsonl', {}, /missing.jsonl does not exist/],
    ['openai/local', { baseUrl: 'localhost:8080' }, /must begin with http/],
    ['openai/local', { baseUrl: 'http://me:secret@localhost' }, /no password/],
  ])('refuses %s %o', (model, options, expected) => {
    expect(() => checkModel(model, options)).toThrow(InputError);
    expect(() => checkModel(model, options)).toThrow(expected);
  });

  test('names the missing key', () => {
    vi.stubEnv('ANTHROPIC_API_KEY', ' ');
    expect(() => checkModel('anthropic/claude-opus-5')).toThrow(
      expect.objectContaining({ fatal: true, message: expect.stringContaining('ANTHROPIC_API_KEY') }),
    );
  });
});

describe('prices', () => {
  const usage = { input: 1e6, output: 2e6, cacheRead: 3e6, cacheWrite: 4e6 };

  test('count each kind of token at its own rate', () => {
    expect(costOf(usage, priceOf('anthropic/claude-opus-5'))).toBeCloseTo(5 + 2 * 25 + 3 * 0.5 + 4 * 6.25);
  });

  test("are unknown, not zero, for a server of the user's own", () => {
    expect(priceOf('openai/gpt-5.4', { baseUrl: 'http://localhost:8080/v1' })).toBeUndefined();
    expect(priceOf('manual')).toBeUndefined();
  });

  test.each([
    ['anthropic/claude-unheard-of', {}, 'anthropic/claude-fable-5'],
    ['openai/gpt-99', {}, 'openai/gpt-5.5-pro'],
    ['bedrock/anthropic.claude-unheard-of', {}, 'bedrock/anthropic.claude-opus-5-5'],
    ['openai/new/model', { baseUrl: 'https://openrouter.ai/api/v1' }, 'openai/anthropic/claude-opus-4.6'],
  ])("are the provider's highest for %s, and the user is told", (model, options, known) => {
    expect(costOf(usage, priceOf(model, options))).toBeGreaterThan(costOf(usage, priceOf(known, options)));
    expect([priceNoteOf(model, options), priceNoteOf(known, options)]).toEqual([
      expect.stringContaining('highest'),
      undefined,
    ]);
  });

  test.each([
    ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', /^anthropic/],
    ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', /^openai/],
  ])('are known for the default model when only %s is set', (set, unset, expected) => {
    vi.stubEnv(set, 'test-key').stubEnv(unset, undefined);
    expect(defaultModel()).toMatch(expected);
    expect(priceOf(defaultModel())).toBeDefined();
  });

  test('are the highest that the context can reach', () => {
    const wide = priceOf('openai/gpt-5.4', { contextTokens: 1_000_000 });
    expect(wide.input).toBeGreaterThan(priceOf('openai/gpt-5.4').input);
  });

  test("may be the user's own", () => {
    const price = parsePrice('3, 15, .3');
    expect(priceOf('openai/gpt-5.4', { price })).toEqual({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3 });
    for (const bad of ['3', '3,', '-1,2', 'a,b', '1,2,3,4,5']) expect(() => parsePrice(bad)).toThrow(InputError);
  });
});

describe('replay', () => {
  async function replay(recording) {
    const folder = folderWith({ 'my turns.jsonl': recording });
    const provider = await openProvider(`replay/${join(folder, 'my turns.jsonl')}`, { folder });
    const request = { system: 'Be exact.', messages: [], tools: [], maxOutputTokens: 1 };
    return (turn) => provider.complete({ ...request, turn }, { signal: new AbortController().signal });
  }

  test('gives back the turns that were recorded, by number and without their reasoning', async () => {
    const usage = { input: 1, output: 2, cacheRead: 3, cacheWrite: 4 };
    const turns = [
      { text: 'a', calls: [{ id: 'call_1_1', name: 'read', input: {}, malformed: 'Not JSON' }], stop: 'tools', usage },
      { text: 'b', calls: [], stop: 'cut', usage },
      { text: 'c', calls: [], stop: 'end', usage },
    ];
    const ask = await replay(toRecording(turns.map((turn) => ({ ...turn, raw: 'reasoning' }))));
    expect([await ask(3), await ask(2), await ask(1)]).toEqual(turns.toReversed());
    expect((await ask(4)).stop).toBe('exhausted');
  });

  test('reads a file with a BOM, CRLF and empty lines', async () => {
    const ask = await replay('\uFEFF{"text": "a"}\r\n\r\n{"calls": [{"name": "check"}]}\r\n');
    expect(await ask(2)).toMatchObject({ calls: [{ name: 'check', input: {} }], usage: { estimated: true } });
  });

  test.each([
    ['{"text": "a"}\n{"text": ', /turns.jsonl:2 is not a recorded turn/],
    ['{"type": "result"}', /Unrecognized key/],
    ['\n', /holds no turns/],
  ])('refuses %j', (recording, expected) => expect(replay(recording)).rejects.toThrow(expected));
});
