import { addAbortListener } from 'node:events';
import { wait } from '../time.ts';
import { estimateUsage, NO_USAGE, promptTokens } from './cost.ts';
import { checkNothingDropped, classify, finalError, ProviderError, publicText } from './failures.ts';
import type { CallOptions, ModelRequest, Patience, Provider, ProviderOptions, Turn } from './provider.ts';
import { limitsOf, toTurn } from './turn.ts';
import { watchedFetch } from './watchdog.ts';

const PATIENCE: Patience = { idleMs: 300_000, firstWaitMs: 1_000, maxWaitMs: 60_000, unreachableMs: 15_000 };
/** A reply that breaks off may be billed though it reports no usage, so a turn does not ask again without end. */
const MAX_BROKEN_REPLIES = 8;
const HOSTED = ['api.anthropic.com', 'api.openai.com'];
const COMPATIBLE_CONTEXT_TOKENS = 128_000;

/** The servers that have answered this process. Silence from one is an outage; from another, a wrong address. */
const reached = new Set<string>();

/** One wire format. */
export interface Wire<Client> {
  /** The environment variable that holds the service's key. */
  keyName: string;
  Sdk: new (options: {
    apiKey: string;
    baseURL?: string;
    fetch: typeof fetch;
    maxRetries: 0;
    logLevel: 'off';
  }) => Client;
  /** Makes a single attempt, and throws whatever the SDK throws. */
  send(client: Client, request: ModelRequest, signal: AbortSignal): Promise<Turn>;
}

/** Makes a provider of a wire format, by adding what all services need: waiting, retrying and clear errors. */
export function serviceProvider<Client extends { baseURL: string }>(
  options: ProviderOptions,
  wire: Wire<Client>,
): Provider {
  const { keyName, Sdk, send } = wire;
  const patience = { ...PATIENCE, ...options.patience };
  const limits = limitsOf(options, COMPATIBLE_CONTEXT_TOKENS);
  const key = process.env[keyName]?.trim() || undefined;
  let streamsBegun = 0;
  const fetch = watchedFetch(patience.idleMs, ({ ok }) => {
    reached.add(client.baseURL);
    if (ok) streamsBegun++;
  });
  // Without some key, an SDK would go looking for other credentials to send to a compatible server.
  const client = new Sdk({ apiKey: key ?? 'none', baseURL: options.baseUrl, fetch, maxRetries: 0, logLevel: 'off' });
  const { host } = new URL(client.baseURL);

  async function retrying(request: ModelRequest, { signal, progress }: CallOptions): Promise<Turn> {
    const started = Date.now();
    for (let attempt = 0, broken = 0; ; attempt++) {
      signal.throwIfAborted();
      const begunBefore = streamsBegun;
      // Each attempt has a signal of its own, because OpenAI's SDK never takes its listener off the one that it is given.
      const own = new AbortController();
      const link = addAbortListener(signal, () => own.abort());
      const outcome = await send(client, request, own.signal).catch(classify).finally(link[Symbol.dispose]);
      if (!('kind' in outcome)) return outcome;
      signal.throwIfAborted();
      const { kind, retryAfterMs = 0 } = outcome;
      const message = publicText(outcome.message, key);
      if (kind === 'context' || kind === 'refusal') return toTurn({ text: message, calls: [], usage: NO_USAGE }, kind);
      if (kind !== 'busy' && kind !== 'silent') throw finalError({ ...outcome, message }, host, keyName);
      if (!reached.has(client.baseURL) && Date.now() - started >= patience.unreachableMs) {
        throw new ProviderError(`Cannot reach ${host}: ${message}. Check the address, the server and the network.`);
      }
      if (kind === 'silent' && streamsBegun > begunBefore && ++broken >= MAX_BROKEN_REPLIES) {
        throw new ProviderError(`${broken} replies from ${host} broke off, or were not in its format: ${message}`);
      }
      const waitMs = Math.max(retryAfterMs, backoff(attempt, patience));
      progress?.(`${host}: ${message}. Trying again in ${Math.ceil(waitMs / 1000)} s`);
      await wait(waitMs, signal);
    }
  }

  return {
    ...limits,
    async complete(request, call) {
      const turn = await retrying(request, call);
      if (turn.stop === 'context' || turn.stop === 'refusal') return turn;
      if (promptTokens(turn.usage) === 0) return { ...turn, usage: estimateUsage(request, turn) };
      if (!HOSTED.includes(host)) checkNothingDropped(request, turn.usage, limits.contextTokens);
      return turn;
    },
  };
}

/** The jitter keeps the runs of a batch from all coming back at once. */
function backoff(attempt: number, { firstWaitMs, maxWaitMs }: Patience): number {
  return Math.min(firstWaitMs * 2 ** attempt, maxWaitMs) * (0.75 + Math.random() / 4);
}
