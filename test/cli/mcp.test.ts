import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { cliArgs } from '../support/cli.ts';
import { deepDeskFiles } from '../support/deep.ts';
import { folderWith } from '../support/folders.ts';
import { deskFiles, deskRepo } from '../support/scripted.ts';

const client = new Client({ name: 'test', version: '1' });
const call = async (name, input = {}, options = {}) => {
  const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 880_000, ...options });
  const { text } = content[0];
  const [, handle, page = 1] = /`result` with handle (\d+)(?: and page (\d+))?.*$/.exec(text) ?? [];
  if (!handle) return { text, isError };
  const rest = await call('result', { handle: Number(handle), page: Number(page) }, options);
  return { ...rest, text: text + rest.text };
};

beforeAll(() =>
  client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [...cliArgs, 'mcp', '--call-seconds', '3'],
      env: process.env,
    }),
  ),
);
afterAll(() => client.close());

it('offers the guide and the tools, and asks for a run first', async () => {
  expect((await client.getPrompt({ name: 'model' })).messages[0].content.text).toContain('# The gate');
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['open', 'conform', 'finish']),
  );
  expect(await call('check')).toEqual({ isError: true, text: 'No run is open. Call open first.' });
});

it('takes a repository to validated, with progress, after a cancelled call', async () => {
  const out = join(folderWith(), 'run');
  expect((await call('open', { repository: deskRepo, out })).text).toMatch(/# Survey.*\[Page 1 of 2.*`waive`/s);

  await expect(
    call('run', { command: 'sleep 590', seconds: 600 }, { signal: AbortSignal.timeout(1000) }),
  ).rejects.toThrow();
  for (const [path, content] of Object.entries(deskFiles())) {
    expect((await call('write', { path, content })).isError).toBeFalsy();
  }
  const progress = [];
  const { text } = await call('finish', {}, { onprogress: ({ message }) => progress.push(message) });
  expect(text).toContain('Outcome: validated');
  expect(progress.length).toBeGreaterThan(1);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'))).toMatchObject({
    outcome: 'validated',
    usage: { dollars: null },
  });
  expect(existsSync(join(out, 'report.html'))).toBe(true);
});

it('hunts after a run has finished, which loses its verdict only if a property breaks', async () => {
  const out = join(folderWith(), 'run');
  const outcome = () => JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'));
  const { 'Desk.many.cfg': many, ...files } = deepDeskFiles();
  files['Desk.cfg'] = deskFiles()['Desk.cfg'];
  await call('open', { repository: deskRepo, out });
  for (const [path, content] of Object.entries(files)) await call('write', { path, content });
  expect((await call('finish')).text).toContain('Outcome: validated');
  expect((await call('hunt', { seconds: 1 })).text).toMatch(/From the traces.*nothing found/);

  await call('open', { run: out });
  expect(outcome()).toMatchObject({ outcome: 'validated', stop: 'verdict' });
  await call('write', { path: 'Desk.many.cfg', content: many });
  const { text } = await call('hunt', { configs: ['Desk.many.cfg'], seconds: 6 });
  expect(text).toMatch(/Modest is violated[\s\S]*no longer stands/);
  await call('open', { run: out });
  expect(outcome().outcome).toBe('incomplete');
});
