// Usage: npx tsx bench/local-server.ts <base URL> <model id> <the server's context in tokens>
// Tries a real compatible server, such as Ollama or llama.cpp, in both wire formats. Any model will do, however small.
import { join } from 'node:path';
import { openProvider } from '../agent/providers/open.ts';
import { run } from '../agent/run.ts';
import { REPOSITORY } from '../test/support/night.ts';
import { withTempFolder } from '../tools/base/files.ts';
import { clip, columns } from '../tools/base/text.ts';

const [baseUrl, id, size] = process.argv.slice(2);
if (!Number(size)) throw new Error('Give the base URL, the model id and the size of the context');
const contextTokens = Number(size);
const LONGEST_CALL_MS = 600_000;

const tools = [
  {
    name: 'read',
    description: 'Reads a file.',
    inputSchema: { type: 'object', properties: { path: { type: 'string' } } },
  },
];
const question = { role: 'user', text: 'Count from one to fifty.' };
const said = (text, calls = []) => ({ role: 'assistant', turn: { text, calls } });
const reading = (text) => [
  question,
  said('', [{ id: 'call_1', name: 'read', input: { path: 'numbers.txt' } }]),
  { role: 'tool', results: [{ callId: 'call_1', text, isError: false }] },
];

/** Each gives whether it passed, and what was seen. */
const CHECKS = {
  async 'usage is counted'({ ask }) {
    const { usage } = await ask([question]);
    return [!usage.estimated && usage.output > 0, JSON.stringify(usage)];
  },
  async 'a cut reply is noticed'({ ask }) {
    const { stop } = await ask([question], 1);
    return [stop === 'cut', stop];
  },
  async 'a tool result is accepted'({ ask }) {
    const { stop } = await ask(reading('one two three'));
    return [stop !== 'context', stop];
  },
  async 'an overflow is noticed'({ ask }) {
    const turn = await ask([...reading('one two '.repeat(contextTokens)), said('Read.'), question]).catch(
      (error) => error,
    );
    return [turn.stop === 'context' || /dropping/.test(turn.message), turn.message ?? turn.text];
  },
  async 'a run ends cleanly'({ model, folder }) {
    const task = { repository: REPOSITORY, model, baseUrl, contextTokens, budget: { turns: 2 } };
    const { outcome, reason, usage } = await run(task, { out: join(folder, 'run') });
    return [outcome === 'incomplete', `${outcome} after ${usage.turns} turns: ${reason}`];
  },
};

const rows = [['Format', 'Check', 'Result', 'Seen']];
for (const format of ['openai', 'anthropic']) {
  const model = `${format}/${id}`;
  await withTempFolder(async (folder) => {
    const provider = await openProvider(model, { folder, baseUrl, contextTokens });
    const ask = (messages, maxOutputTokens = 16) =>
      provider.complete(
        { turn: 1, system: 'Be brief.', tools, messages, maxOutputTokens },
        { signal: AbortSignal.timeout(LONGEST_CALL_MS) },
      );
    for (const [name, check] of Object.entries(CHECKS)) {
      const [passed, seen] = await check({ ask, model, folder }).catch((error) => [false, error.message]);
      rows.push([format, name, passed ? 'ok' : 'FAILED', clip(seen, 160)]);
      if (!passed) process.exitCode = 1;
    }
  });
}
console.log(columns(rows));
