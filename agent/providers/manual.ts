import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ifBadInput } from '../../tools/base/errors.ts';
import { readText, writeText } from '../../tools/base/files.ts';
import { wait } from '../time.ts';
import { estimateUsage } from './cost.ts';
import { END_MARKER, finishedReply, parseReply } from './manual-reply.ts';
import { renderRequest } from './manual-request.ts';
import type { CallOptions, Provider, ProviderOptions } from './provider.ts';
import { callId, limitsOf, toTurn } from './turn.ts';

const CONTEXT_TOKENS = 400_000;
/** Polled and not watched, because the reply may come through a network mount. */
const POLL_MS = 200;

/** Writes each request to a file and waits for the reply in another, so that any model or person can drive a run. */
export async function open(_id: string, options: ProviderOptions): Promise<Provider> {
  const folder = resolve(options.folder, 'manual');
  const done = join(folder, 'done');
  const pathOf = (turn: number, kind: string) => join(folder, `${String(turn).padStart(4, '0')}.${kind}.md`);
  await rm(done, { force: true });
  return {
    ...limitsOf(options, CONTEXT_TOKENS),
    async complete(request, call) {
      const [requestPath, replyPath] = [pathOf(request.turn, 'request'), pathOf(request.turn, 'reply')];
      await writeText(requestPath, renderRequest(request, replyPath, existsSync(pathOf(request.turn - 1, 'request'))));
      call.progress?.(`Waiting for a reply to ${requestPath}`);
      const written = await awaitReply(replyPath, call);
      const reply = request.tools.length > 0 ? parseReply(written) : { text: written.trim(), calls: [] };
      const calls = reply.calls.map((each, index) => ({ id: callId(request.turn, index), ...each }));
      return toTurn({ text: reply.text, calls, usage: estimateUsage(request, reply) });
    },
    close: (outcome) => writeText(done, `${outcome}\n`),
  };
}

async function awaitReply(path: string, { signal, progress }: CallOptions): Promise<string> {
  let told: string | undefined;
  for (; ; await wait(POLL_MS, signal)) {
    signal.throwIfAborted();
    // A file that is being saved can be gone for a moment, or end in half a character.
    const text = await readText(path).catch(ifBadInput((error) => error));
    const reply = typeof text === 'string' ? finishedReply(text) : undefined;
    if (reply !== undefined) return reply;
    const why = typeof text === 'string' ? `${path} will be read when its last line is "${END_MARKER}"` : text.message;
    if (!text || !existsSync(path) || why === told) continue;
    progress?.(why);
    told = why;
  }
}
