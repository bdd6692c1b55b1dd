import { generateKeyPairSync } from 'node:crypto';
import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ProviderError } from '../../../agent/providers/failures.ts';
import { openProvider } from '../../../agent/providers/open.ts';
import { tlafit } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { modelServer, PASSING_FAULTS } from '../../support/model-server.ts';

const KEY = 'test-key-0123456789';
const usage = { input: 100, output: 20, cacheRead: 300, cacheWrite: 50 };
const READ = { text: 'Reading ☃.', calls: [{ name: 'read', input: { path: 'a.go' } }, { name: 'check' }], usage };
const DONE = { text: 'Done.', usage };
const tools = [{ name: 'read', description: 'Reads a file.', inputSchema: { type: 'object', properties: {} } }];
const opening = { role: 'user', text: 'Model it.' };
const request = { turn: 1, system: 'Be exact.', messages: [opening], tools, maxOutputTokens: 1000 };
const MODELS = { anthropic: 'anthropic/claude-opus-5-5', responses: 'openai/gpt-5.4', chat: 'openai/local' };

const servers = [];
beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/^(ANTHROPIC|OPENAI|AWS|GOOGLE)_|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('ANTHROPIC_API_KEY', KEY);
  vi.stubEnv('OPENAI_API_KEY', KEY);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await Promise.all(servers.splice(0).map((server) => server.close()));
});

function open(wire, url, { model = MODELS[wire], patience, ...options } = {}) {
  // The Responses API is for OpenAI's own service, whose address only the SDK's variable moves.
  vi.stubEnv('OPENAI_BASE_URL', url);
  const baseUrl = wire === 'responses' ? undefined : url;
  return openProvider(model, {
    folder: '.',
    baseUrl,
    patience: { firstWaitMs: 1, maxWaitMs: 2, ...patience },
    ...options,
  });
}

/** A provider whose server gives `answers` in order, and then the last one for ever. */
async function serve(wire, answers, options) {
  const seen = [];
  const lines = [];
  const server = await modelServer((received) => {
    seen.push({ ...received, at: performance.now() });
    return answers[Math.min(received.count, answers.length) - 1];
  });
  servers.push(server);
  const provider = await open(wire, server.url, options);
  const ask = (changes = {}, signal = new AbortController().signal) =>
    provider.complete({ ...request, ...changes }, { signal, progress: (line) => lines.push(line) });
  /** Answers the calls of a turn that has been through the journal. */
  const follow = (turn) => {
    const results = turn.calls.map(({ id }) => ({ callId: id, text: `result of ${id}`, isError: false }));
    const next = results.length > 0 ? { role: 'tool', results } : { role: 'user', text: 'Go on.' };
    return ask({ turn: 2, messages: [opening, { role: 'assistant', turn: JSON.parse(JSON.stringify(turn)) }, next] });
  };
  return { provider, ask, follow, seen, lines, server, sent: (index) => JSON.stringify(seen[index].body) };
}

const rejection = (promise) => promise.then(expect.unreachable, (error) => error);

describe.each(Object.keys(MODELS))('%s', (wire) => {
  test('gives text, calls and usage, and sends the reasoning and the results back', async () => {
    const { ask, follow, seen, sent } = await serve(wire, [READ, DONE]);
    const turn = await ask();
    expect(turn).toMatchObject({ text: 'Reading ☃.', stop: 'tools' });
    expect(turn.usage).toEqual(usage);
    expect(turn.calls).toEqual([
      { id: 'call_1_0', name: 'read', input: { path: 'a.go' } },
      { id: 'call_1_1', name: 'check', input: {} },
    ]);
    expect(await follow(turn)).toMatchObject({ text: 'Done.', calls: [], stop: 'end' });
    expect(sent(0)).toContain('Be exact.');
    expect(sent(0)).toContain('Reads a file.');
    expect(sent(1)).toMatch(/Model it.*signature-1.*result of call_1_0.*result of call_1_1/);
    expect(JSON.stringify(seen[0].headers)).toContain(KEY);
  });

  test("rebuilds another model's turn without its reasoning", async () => {
    const turn = await (await serve(wire, [READ], { model: `${MODELS[wire]}-other` })).ask();
    const { follow, sent } = await serve(wire, [DONE]);
    await follow(turn);
    expect(sent(0)).toMatch(/Reading.*call_1_0.*a\.go/);
    expect(sent(0)).not.toContain('signature');
  });

  test('neither returns nor resends the calls of a reply that was cut', async () => {
    const cut = { calls: [{ name: 'write', json: '{"path": "A.tla", "content": "half' }], stop: 'cut', usage };
    const { ask, follow, sent } = await serve(wire, [cut, DONE]);
    const turn = await ask();
    expect(turn).toMatchObject({ stop: 'cut', calls: [], usage });
    await follow(turn);
    expect(sent(1)).not.toContain('A.tla');
    expect(sent(1)).toContain('(no reply)');
  });

  test('keeps the complete calls of a reply that was cut, and reasons less after one that had none', async () => {
    const half = { name: 'write', json: '{"path": "A.tla", "content": "half' };
    const answers = [{ calls: [READ.calls[0], half], stop: 'cut', usage }, DONE, { stop: 'cut', usage }, DONE];
    const { ask, follow, sent } = await serve(wire, answers, { effort: 'high' });
    const turn = await ask();
    expect(turn).toMatchObject({ stop: 'cut', calls: [{ name: 'read' }] });
    await follow(turn);
    expect(sent(1)).toMatch(/signature-1.*result of call_1_0/);
    expect(sent(1)).not.toMatch(/A\.tla|call_1_1|medium/);
    await follow(await ask());
    expect(sent(3)).toMatch(/effort":"medium"/);
  });

  test.each([
    ['max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens for m-20251001', 64_000],
    ['max_tokens is too large: 128000. This model supports at most 16384 completion tokens', 16_384],
    ['Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', 8192],
    ['max_output_tokens is too high', 64_000],
  ])("learns the model's limit from %s", async (message, limit) => {
    const { ask, sent } = await serve(wire, [{ status: 400, type: 'invalid_request_error', message }, DONE]);
    for (const _ of [1, 2]) await ask({ maxOutputTokens: 128_000 });
    for (const index of [1, 2]) expect(sent(index)).toContain(`_tokens":${limit}`);
  });

  test.each([
    [{ type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } }, /no credit/],
    [{ type: 'requests', code: 'project_spend_limit_exceeded' }, /no credit/],
    [{ type: 'invalid_request_error', details: { error_code: 'organization_on_hold' } }, /refused the key/],
  ])('does not wait for %j', async (error, expected) => {
    const { ask, seen } = await serve(wire, [{ status: 429, body: { error: { ...error, message: 'Till May' } } }]);
    expect(await rejection(ask())).toMatchObject({ fatal: true, message: expect.stringMatching(expected) });
    expect(seen).toHaveLength(1);
  });

  test.each(['{"path": "a.go"', '["a.go"]'])('marks the arguments %s as malformed', async (json) => {
    const { ask } = await serve(wire, [{ calls: [{ name: 'read', json }], usage }]);
    expect((await ask()).calls).toMatchObject([{ name: 'read', input: {}, malformed: expect.stringMatching(/JSON/) }]);
  });

  test('reports a refusal', async () => {
    const { ask } = await serve(wire, [{ ...READ, text: 'I will not.', stop: 'refusal' }]);
    expect(await ask()).toMatchObject({ stop: 'refusal', text: 'I will not.', calls: [] });
  });

  test('estimates usage that the server leaves out', async () => {
    const { usage } = await (await serve(wire, [{ text: 'Done.' }])).ask();
    expect(usage.estimated).toBe(true);
    expect(usage.input).toBeGreaterThan(10);
  });

  test.each(Object.entries(PASSING_FAULTS))('outlasts %s', async (_name, fault) => {
    const { ask, seen, lines } = await serve(wire, [fault, fault, READ]);
    expect(await ask()).toMatchObject({ text: READ.text, stop: 'tools', usage });
    expect(seen).toHaveLength(3);
    expect(lines).toEqual([expect.stringMatching(/Trying again/), expect.stringMatching(/Trying again/)]);
  });

  test('drops a stalled stream', async () => {
    const { ask, lines } = await serve(wire, [{ fault: 'stall' }, DONE], { patience: { idleMs: 400 } });
    expect((await ask()).text).toBe('Done.');
    expect(lines[0]).toMatch(/nothing came for 0.4 s/);
  });

  test.each([
    ['a stalled stream', { fault: 'stall' }, 1],
    ['a long wait', { ...PASSING_FAULTS['an overload'], headers: { 'retry-after': '99999999' } }, 1],
    ['an overload without end', PASSING_FAULTS['an error in mid-stream'], 12],
  ])('stays with %s until the signal aborts', async (_name, answer, calls) => {
    const { ask, seen } = await serve(wire, [answer]);
    const deadline = new AbortController();
    const ended = rejection(ask({}, deadline.signal));
    await vi.waitUntil(() => seen.length >= calls, 60_000);
    expect(getEventListeners(deadline.signal, 'abort').length).toBeLessThan(2);
    deadline.abort(new Error('deadline'));
    expect(await ended).toBe(deadline.signal.reason);
    if (calls === 1) expect(seen).toHaveLength(1);
  });

  test.each([
    [401, 'authentication_error', `Incorrect API key ${KEY}, or sk-proj-ab***wxyz`, /refused the key.*_API_KEY/],
    [400, 'invalid_request_error', 'Your credit balance is too low', /no credit/],
    [402, 'billing_error', 'Pay', /no credit/],
    [429, 'insufficient_quota', 'You exceeded your current quota', /no credit/],
  ])('stops for good at %i %s', async (status, type, message, expected) => {
    const { ask, seen } = await serve(wire, [{ status, type, message }]);
    const error = await rejection(ask());
    expect(error).toBeInstanceOf(ProviderError);
    expect(error).toMatchObject({ fatal: true, message: expect.stringMatching(expected) });
    expect(`${error.stack} ${JSON.stringify(error)}`).not.toMatch(/0123456789|wxyz/);
    expect(seen).toHaveLength(1);
  });

  test.each([
    [404, 'not_found_error', 'model: nope', /model: nope.*Check the model's name/],
    [400, 'api_error', 'smol does not support tools', /template has tools/],
    [500, 'server_error', 'tools param requires --jinja flag', /--jinja/],
  ])('fails one run at %i %s', async (status, type, message, expected) => {
    const { ask } = await serve(wire, [{ status, type, message }]);
    expect(await rejection(ask())).toMatchObject({ fatal: false, message: expect.stringMatching(expected) });
  });

  test.each([
    [400, 'invalid_request_error', 'prompt is too long: 210000 tokens > 200000 maximum'],
    [400, 'context_length_exceeded', 'Too long'],
    [400, 'exceed_context_size_error', 'Too long'],
    [413, 'request_too_large', 'Too long'],
  ])('reads %i %s as a full context', async (status, type, message) => {
    expect((await (await serve(wire, [{ status, type, message }])).ask()).stop).toBe('context');
  });
});

describe('waiting', () => {
  test.each([{ 'retry-after': '0.3' }, { 'retry-after-ms': '300' }])('honours %o', async (headers) => {
    const { ask, seen } = await serve('anthropic', [{ ...PASSING_FAULTS['a rate limit'], headers }, DONE]);
    await ask();
    expect(seen[1].at - seen[0].at).toBeGreaterThan(290);
  });

  test('honours a retry-after that is a date', async () => {
    const until = Math.ceil(Date.now() / 1000 + 1) * 1000;
    const headers = { 'retry-after': new Date(until).toUTCString() };
    await (await serve('chat', [{ ...PASSING_FAULTS['a rate limit'], headers }, DONE])).ask();
    expect(Date.now()).toBeGreaterThan(until - 10);
  });

  test('keep-alives hold the watchdog off', async () => {
    const { ask, seen } = await serve('chat', [{ ...DONE, keepAliveMs: 3000 }], { patience: { idleMs: 2000 } });
    await ask();
    expect(seen).toHaveLength(1);
  });

  test('gives up on a server that has never answered', async () => {
    const { ask } = await serve('chat', [{ fault: 'hang-up' }], { patience: { unreachableMs: 50 } });
    expect((await rejection(ask())).message).toMatch(/^Cannot reach 127.0.0.1:\d+: other side closed/);
  });

  test('does not call a server unreachable that is only silent', async () => {
    const { ask, lines } = await serve('chat', [new Promise(() => {}), DONE], {
      patience: { idleMs: 300, unreachableMs: 0 },
    });
    expect((await ask()).text).toBe('Done.');
    expect(lines[0]).toContain('nothing came');
  });

  test('outlasts the outage of a server that has answered', async () => {
    const outage = Array(12).fill({ fault: 'hang-up' });
    const { ask } = await serve('chat', [READ, ...outage, DONE], { patience: { unreachableMs: 0 } });
    await ask();
    expect((await ask()).text).toBe('Done.');
  });

  test('does not pay for broken replies without end', async () => {
    const { ask, seen } = await serve('anthropic', [{ fault: 'early-end' }]);
    expect((await rejection(ask())).message).toMatch(/8 replies .* broke off/);
    expect(seen).toHaveLength(8);
  });
});

describe('Anthropic', () => {
  test('asks for adaptive thinking and caching, and keeps the prefix stable', async () => {
    const { ask, follow, seen } = await serve('anthropic', [{ ...READ, text: '' }, DONE], { effort: 'max' });
    await follow(await ask());
    const [{ messages: before, ...first }, { messages: after, ...second }] = seen.map(({ body }) => body);
    expect(first).toMatchObject({
      thinking: { type: 'adaptive' },
      output_config: { effort: 'max' },
      cache_control: { type: 'ephemeral' },
      max_tokens: 1000,
    });
    expect(second).toEqual(first);
    expect(after[0]).toEqual(before[0]);
    expect(after[1].content[0]).toEqual({ type: 'thinking', thinking: 'Let me think.', signature: 'signature-1' });
    expect(after[1].content.map(({ type }) => type)).toEqual(['thinking', 'tool_use', 'tool_use']);
  });

  test('caches a long conversation for an hour, and counts what that costs', async () => {
    const price = { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 };
    const { ask, seen, provider } = await serve('anthropic', [DONE], { isLong: true, price });
    await ask();
    expect([seen[0].body.cache_control.ttl, provider.price.cacheWrite]).toEqual(['1h', 8]);
  });

  test.each([
    ['claude-haiku-4-5-20251001', false],
    ['claude-sonnet-4-20250514', false],
    ['claude-sonnet-4-6', true],
    ['claude-sonnet-5-5', true],
    ['qwen3', false],
  ])('%s thinks: %s', async (id, thinks) => {
    const { ask, seen } = await serve('anthropic', [DONE], { model: `anthropic/${id}` });
    await ask();
    expect('thinking' in seen[0].body).toBe(thinks);
  });

  test('runs no call after a full context or a failed schema, and resends a paused turn', async () => {
    const stops = ['model_context_window_exceeded', 'schema_enforcement_failed'].map((stop) => ({ ...READ, stop }));
    const { ask, follow, sent } = await serve('anthropic', [...stops, { ...DONE, stop: 'pause_turn' }]);
    expect(await ask()).toMatchObject({ stop: 'context', calls: [], usage });
    expect((await ask()).calls.map(({ malformed }) => malformed)).toEqual(
      Array(2).fill(expect.stringMatching(/schema/)),
    );
    await follow(await ask());
    expect(sent(3)).toContain('signature-3');
  });
});

describe('OpenAI', () => {
  test('stores nothing, and resends every output item in order', async () => {
    const { ask, follow, seen } = await serve('responses', [READ, DONE]);
    await follow(await ask());
    const { body } = seen[1];
    expect(body).toMatchObject({
      store: false,
      reasoning: { effort: 'high' },
      include: ['reasoning.encrypted_content'],
    });
    expect(body.input.slice(1, 4)).toMatchObject([{ type: 'reasoning' }, { phase: 'commentary' }, { id: 'fc_1_0' }]);
  });

  test('takes a "completed" reply that reached the limit as cut', async () => {
    const { ask } = await serve('responses', [{ ...READ, usage: { ...usage, output: 1000 } }]);
    expect(await ask()).toMatchObject({ stop: 'cut', calls: [{ name: 'read' }] });
  });

  test('speaks Responses to another server, if asked', async () => {
    const { ask, seen } = await serve('chat', [DONE], { api: 'responses' });
    await ask();
    expect(seen[0].url).toBe('/v1/responses');
  });

  test('reports a refusal that comes as an error', async () => {
    const { ask } = await serve('responses', [{ status: 400, type: 'invalid_prompt', message: 'Flagged' }]);
    expect(await ask()).toMatchObject({ stop: 'refusal', text: '400 Flagged' });
  });
});

describe('compatible servers', () => {
  test('need no key', async () => {
    vi.stubEnv('OPENAI_API_KEY', undefined);
    expect((await (await serve('chat', [DONE])).ask()).text).toBe('Done.');
  });

  test('get max_tokens, until one refuses it', async () => {
    const error = { code: 'unsupported_parameter', param: 'max_tokens', message: 'Use max_completion_tokens' };
    const { ask, seen } = await serve('chat', [{ status: 400, body: { error } }, DONE]);
    await ask();
    expect(seen.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
      [1000, undefined],
      [undefined, 1000],
    ]);
  });

  test('may give every call the same index', async () => {
    const { calls } = await (await serve('chat', [{ ...READ, sameIndex: true }])).ask();
    expect(calls).toMatchObject([{ input: { path: 'a.go' } }, { name: 'check' }]);
  });

  test.each(Object.keys(MODELS))('are caught dropping the start of the context (%s)', async (wire) => {
    const answers = [9000, 4096].map((input) => ({ ...DONE, usage: { input, output: 5 } }));
    const { ask } = await serve(wire, answers);
    const long = { system: 'word '.repeat(9000) };
    expect((await ask(long)).stop).toBe('end');
    expect((await rejection(ask(long))).message).toMatch(/read 4096 tokens.*OLLAMA_CONTEXT_LENGTH/);
  });
});

describe('OpenRouter', () => {
  const model = 'openai/anthropic/claude-opus-5.5';

  test('gets its reasoning back whole, and a mark after the prompt and after the conversation', async () => {
    const piece = { type: 'reasoning.text', index: 0 };
    const sealed = { type: 'reasoning.encrypted', data: 'abc', index: 0 };
    const details = [{ ...piece, text: 'Let me ' }, { ...piece, text: 'think.' }, { ...piece, signature: 's' }, sealed];
    const { ask, follow, seen } = await serve('chat', [{ ...READ, details }, DONE], { model });
    await follow(await ask());
    const { messages } = seen[1].body;
    expect(messages[2].reasoning_details).toEqual([{ ...piece, text: 'Let me think.', signature: 's' }, sealed]);
    expect(messages.map(({ content }) => Boolean(content[0].cache_control))).toEqual([true, false, false, false, true]);
  });

  test("shows the cause behind its error, and takes its moderation's no for a refusal", async () => {
    const failing = (status, metadata) => ({
      status,
      body: { error: { code: status, message: 'Provider returned error', metadata } },
    });
    const { ask } = await serve('chat', [
      failing(400, { raw: '{"message":"bad signature"}' }),
      failing(403, { reasons: ['violence'] }),
    ]);
    expect((await rejection(ask())).message).toContain('bad signature');
    expect(await ask()).toMatchObject({ stop: 'refusal', text: expect.stringContaining('violence') });
  });
});

describe('the clouds', () => {
  beforeEach(() => {
    // Neither SDK may ask the machine who it is.
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true').stubEnv('METADATA_SERVER_DETECTION', 'none');
  });

  test('Bedrock gets a signed request, with the mark on its last block', async () => {
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIATEST').stubEnv('AWS_SECRET_ACCESS_KEY', KEY);
    const { ask, seen } = await serve('anthropic', [READ], { model: 'bedrock/anthropic.claude-opus-5-5' });
    expect(await ask()).toMatchObject({ stop: 'tools', usage });
    const [{ url, headers, body }] = seen;
    expect([url, headers.authorization]).toEqual([
      expect.stringContaining('/model/anthropic.claude-opus-5-5/'),
      expect.stringMatching(/^AWS4.*AKIATEST/),
    ]);
    expect([body.cache_control, body.messages[0].content[0].cache_control]).toEqual([undefined, { type: 'ephemeral' }]);
  });

  test('Vertex gets a token, and what is missing for one is named', async () => {
    const model = 'vertex/claude-opus-5-5';
    await expect(serve('anthropic', [READ], { model })).rejects.toThrow('ANTHROPIC_VERTEX_PROJECT_ID');
    const private_key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    // Outside Google's own domain an account signs its token itself, and calls no one.
    const account = {
      type: 'service_account',
      project_id: 'p',
      client_email: 'a@b',
      private_key,
      universe_domain: 'example.test',
    };
    const folder = folderWith({ 'key.json': JSON.stringify(account) });
    vi.stubEnv('CLOUD_ML_REGION', 'global')
      .stubEnv('ANTHROPIC_VERTEX_PROJECT_ID', 'p')
      .stubEnv('GOOGLE_CLOUD_PROJECT', 'p');
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(folder, 'key.json'));
    const { ask, seen } = await serve('anthropic', [READ], { model });
    expect(await ask()).toMatchObject({ stop: 'tools', usage });
    expect([seen[0].url, seen[0].headers.authorization]).toEqual([
      expect.stringContaining('/projects/p/locations/global/'),
      expect.stringMatching(/^Bearer ey/),
    ]);

    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', join(folder, 'gone.json'));
    const error = await rejection((await serve('anthropic', [READ], { model })).ask());
    expect(error).toMatchObject({ fatal: true, message: expect.stringContaining('gone.json') });
  });
});

test('a call goes to the proxy, unless NO_PROXY names its host', async () => {
  const asked = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  servers.push(proxy);
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${proxy.address().port}`);
  const host = `localhost:${proxy.address().port}`;
  const failure = async () => {
    const provider = await open('chat', `https://${host}/v1`, { patience: { attempts: 1 } });
    return (await rejection(provider.complete(request, { signal: new AbortController().signal }))).message;
  };
  expect(await failure()).toContain('407');
  vi.stubEnv('NO_PROXY', 'localhost');
  expect(await failure()).not.toContain('407');
  expect(asked).toEqual([host]);
});

test('setup --model says whether the model calls a tool', async () => {
  const { server } = await serve('chat', [{ calls: [{ name: 'echo', input: { word: 'ready' } }], usage }, DONE]);
  const setup = () => tlafit(['setup', '--model', 'openai/local', '--base-url', server.url]);
  expect(await setup()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('It called the tool') });
  expect(await setup()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('It called no tool') });
});
