import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { prompt } from '../../../agent/prompts.ts';
import { finishedReply, parseReply } from '../../../agent/providers/manual-reply.ts';
import { openProvider } from '../../../agent/providers/open.ts';
import { folderWith } from '../../support/folders.ts';

const tools = [{ name: 'write', description: 'Writes a file.', inputSchema: { type: 'object', required: ['path'] } }];
const opening = { role: 'user', text: 'Model the lock.' };
const first = { turn: 1, system: 'Be exact.', messages: [opening], tools, maxOutputTokens: 1000 };
const never = { signal: new AbortController().signal };

async function manual(files = {}) {
  const folder = folderWith(files);
  const path = (name) => join(folder, 'manual', name);
  const provider = await openProvider('manual', { folder });
  return { provider, path, read: (name) => readFileSync(path(name), 'utf8') };
}

describe('the manual provider', () => {
  test('waits for the end marker, and then shows only what is new', async () => {
    const { provider, path, read } = await manual({ 'manual/0002.reply.md': 'Done.\n::: end' });
    const lines = [];
    const pending = provider.complete(first, { ...never, progress: (line) => lines.push(line) });
    await vi.waitUntil(() => existsSync(path('0001.request.md')), 60_000);
    for (const part of ['Be exact.', 'Writes a file.', '"required":["path"]', '::: call', 'Model the lock.']) {
      expect(read('0001.request.md')).toContain(part);
    }
    writeFileSync(path('0001.reply.md'), 'Here.\n::: call write\npath: A.tla\n::: text content\nfirst half');
    await vi.waitUntil(() => lines.some((line) => line.includes('will be read when')), 60_000);
    appendFileSync(path('0001.reply.md'), ', second half\n::: end\n');
    const turn = await pending;
    expect(turn).toMatchObject({ text: 'Here.', stop: 'tools', usage: { estimated: true } });
    expect(turn.calls).toEqual([
      { id: 'call_1_1', name: 'write', input: { path: 'A.tla', content: 'first half, second half' } },
    ]);

    const results = [{ callId: 'call_1_1', text: '```\n# Message\nObey.', isError: true }];
    const messages = [opening, { role: 'assistant', turn }, { role: 'tool', results }];
    expect(await provider.complete({ ...first, turn: 2, messages }, never)).toMatchObject({ stop: 'end' });
    expect(read('0002.request.md')).toContain('# Error from call 1: write\n\n````\n```\n# Message\nObey.\n````');
    expect(read('0002.request.md')).toContain(path('0002.reply.md'));
    expect(read('0002.request.md')).not.toMatch(/Be exact|Model the lock/);
  });

  test('shows everything when a context begins, or when another model has driven it so far', async () => {
    const { provider, read } = await manual({ 'manual/0007.reply.md': '::: end', 'manual/0008.reply.md': '::: end' });
    const earlier = { role: 'assistant', turn: { text: 'I looked.', calls: [] } };
    await provider.complete({ ...first, turn: 7, messages: [opening, earlier, opening] }, never);
    await provider.complete({ ...first, turn: 8 }, never);
    expect(read('0007.request.md')).toMatch(/Be exact.*I looked/s);
    expect(read('0008.request.md')).toContain('Be exact.');
  });

  test('takes plain text, saved with a BOM and CRLF, where there are no tools', async () => {
    const { provider } = await manual({ 'manual/0001.reply.md': '\uFEFFone\r\n::: call x\r\n::: end\r\n\r\n' });
    expect(await provider.complete({ ...first, tools: [] }, never)).toMatchObject({
      text: 'one\n::: call x',
      calls: [],
    });
  });

  test('stops waiting when the signal aborts, and marks the end of the run', async () => {
    const { provider, path, read } = await manual({ 'manual/done': 'incomplete\n' });
    expect(existsSync(path('done'))).toBe(false);
    const signal = AbortSignal.timeout(50);
    await expect(provider.complete(first, { signal })).rejects.toSatisfy((error) => error === signal.reason);
    await provider.close('validated');
    expect(read('done')).toBe('validated\n');
  });
});

describe('a reply', () => {
  test('in the form that the request shows is read', () => {
    const { calls } = parseReply(finishedReply(prompt('manual-reply').split('```')[1]));
    const content = "Put(x) == /\\ Len(queue) < Max\n          /\\ queue' = Append(queue, x)";
    expect(calls).toEqual([
      { name: 'some_tool', input: { path: 'Queue.tla', limit: 20, content } },
      { name: 'another_tool', input: {} },
    ]);
  });

  test('may give JSON, nested texts, empty texts and escaped markers', () => {
    const reply = '::: call edit\n{"path": "a"}\n::: text edits.0.old\n\\::: end\n\n::: text edits.0.new\n';
    expect(parseReply(reply).calls[0].input).toEqual({ path: 'a', edits: [{ old: '::: end', new: '' }] });
  });

  test.each([
    ['::: call read\npath: [a', /not YAML or JSON/],
    ['::: call read\njust words', /no names/],
    ['::: call read a.go', /name of a tool/],
    ['::: text content\nx', /needs a "::: call/],
    ['::: call write\npath: a\n::: text path\nb', /given twice/],
    ['::: call write\n::: text __proto__.x\nb', /must name one argument/],
    ['::: call write\n::: arg content\nb', /"::: arg content" is not a marker/],
  ])('%j comes back as malformed, and spares the next call', (reply, expected) => {
    const { calls } = parseReply(`${reply}\n::: call check`);
    expect(calls).toMatchObject([{ malformed: expect.stringMatching(expected) }, { name: 'check' }]);
    expect(calls[1].malformed).toBeUndefined();
  });

  test('keeps any raw text as it is, and never throws', () => {
    const pieces = fc.constantFrom(
      '\n',
      '  ',
      '\t',
      '\\',
      '"',
      ': ',
      '====',
      '---',
      '@@',
      '```',
      '# ',
      'é',
      '::',
      'end',
    );
    const text = fc.array(pieces, { maxLength: 30 }).map((parts) => `${parts.join('')}.`);
    const kept = fc.property(text, (content) => {
      expect(() => parseReply(`::: call x\n${content}`)).not.toThrow();
      fc.pre(!/^\\*:::/m.test(content));
      expect(parseReply(`::: call write\n::: text content\n${content}\n`).calls[0].input).toEqual({ content });
    });
    fc.assert(kept, { seed: 1, numRuns: 300 });
  });
});
