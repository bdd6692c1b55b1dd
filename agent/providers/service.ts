import { addAbortListener } from 'node:events';
import { proxiedFetch } from '../../tools/base/http.ts';
import { MAX_TIMER_MS } from '../../tools/base/machine.ts';
import { wait } from '../time.ts';
import { estimateUsage, NO_USAGE, promptTokens } from './cost.ts';
import { checkNothingDropped, classify, finalError, lowerLimit, ProviderError, publicText } from './failures.ts';
import { serviceAt } from './prices.ts';
import type { CallOptions, ModelRequest, Patience, Provider, ProviderOptions, Turn } from './provider.ts';
import { limitsOf, toTurn } from './turn.ts';
import { watched } from './watchdog.ts';

const PATIENCE: Patience = {
  idleMs: 300_000,
  firstWaitMs: 1_000,
  maxWaitMs: 60_000,
  unreachableMs: 15_000,
  attempts: Number.POSITIVE_INFINITY,
};
/** A server of the user's own may read a long prompt on a slow processor, and asking again would only begin that anew. */
const OWN_SERVER_IDLE_MS = 2 * 3_600_000;
/** A reply that breaks off may be billed though it reports no usage, so a turn does not ask again without end. */
const MAX_BROKEN_REPLIES = 8;
const COMPATIBLE_CONTEXT_TOKENS = 128_000;

/** The servers that have answered this process. Silence from one is an outage; from another, a wrong address. */
const reached = new Set<string>();

interface ClientSettings {
  baseURL?: string;
  fetch: typeof fetch;
  timeout: number;
  maxRetries: 0;
  logLevel: 'off';
}

/** How a service is signed in to. */
export interface Access<Client> {
  /** What to check when that fails. */
  keyName: string;
  key?: string;
  connect(settings: ClientSettings): Client;
}

/** With the key in an environment variable. */
export function keyed<Client>(
  keyName: string,
  Sdk: new (settings: ClientSettings & { apiKey: string }) => Client,
): Access<Client> {
  const key = process.env[keyName]?.trim() || undefined;
  // Without some key, an SDK would go looking for other credentials to send to a compatible server.
  return { keyName, key, connect: (settings) => new Sdk({ ...settings, apiKey: key ?? 'none' }) };
}

/**
 * Makes a provider of a wire format, by adding what all services need: waiting, retrying and clear errors. `send`
 * makes a single attempt, and throws whatever the SDK throws.
 */
export async function serviceProvider<Client extends { baseURL: string }>(
  options: ProviderOptions,
  { keyName, key, connect }: Access<Client>,
  send: (client: Client, request: ModelRequest, signal: AbortSignal) => Promise<Turn>,
): Promise<Provider> {
  const patience = { ...PATIENCE, ...options.patience };
  const limits = limitsOf(options, COMPATIBLE_CONTEXT_TOKENS);
  let streamsBegun = 0;
  let modelLimit = Number.POSITIVE_INFINITY;
  const idleMs = () => options.patience?.idleMs ?? (isHosted ? PATIENCE.idleMs : OWN_SERVER_IDLE_MS);
  const fetch = watched(await proxiedFetch(), idleMs, ({ ok }) => {
    reached.add(client.baseURL);
    if (ok) streamsBegun++;
  });
  // The watchdog does the timing, so the SDK's own limit is put out of reach.
  const client = connect({ baseURL: options.baseUrl, fetch, timeout: MAX_TIMER_MS, maxRetries: 0, logLevel: 'off' });
  const { host } = new URL(client.baseURL);
  const isHosted: boolean = serviceAt(client.baseURL) !== undefined;

  async function retrying(request: ModelRequest, { signal, progress }: CallOptions): Promise<Turn> {
    const started = Date.now();
    for (let attempt = 0, broken = 0; ; attempt++) {
      signal.throwIfAborted();
      const begunBefore = streamsBegun;
      const maxOutputTokens = Math.min(request.maxOutputTokens, modelLimit);
      // Each attempt has a signal of its own, because OpenAI's SDK never takes its listener off the one that it is given.
      const own = new AbortController();
      const link = addAbortListener(signal, () => own.abort());
      const outcome = await send(client, { ...request, maxOutputTokens }, own.signal)
        .catch(classify)
        .finally(link[Symbol.dispose]);
      if (!('kind' in outcome)) return outcome;
      signal.throwIfAborted();
      const { kind, retryAfterMs = 0 } = outcome;
      const lower = lowerLimit(outcome, maxOutputTokens);
      if (lower) {
        modelLimit = lower;
        continue;
      }
      const message = publicText(outcome.message, key);
      if (kind === 'context' || kind === 'refusal') return toTurn({ text: message, calls: [], usage: NO_USAGE }, kind);
      if (kind !== 'busy' && kind !== 'silent') throw finalError({ ...outcome, message }, host, keyName);
      const isLast = attempt + 1 >= patience.attempts;
      if (
        kind === 'silent' &&
        !outcome.isStall &&
        !reached.has(client.baseURL) &&
        (isLast || Date.now() - started >= patience.unreachableMs)
      ) {
        throw new ProviderError(
          `Cannot reach ${host}: ${message}. Check the address, the server and the network, and HTTPS_PROXY and NO_PROXY.`,
        );
      }
      if (kind === 'silent' && streamsBegun > begunBefore && ++broken >= MAX_BROKEN_REPLIES) {
        throw new ProviderError(`${broken} replies from ${host} broke off, or were not in its format: ${message}`);
      }
      if (isLast) throw new ProviderError(`${host} does not answer now: ${message}. A run would wait for it.`);
      const waitMs = Math.max(retryAfterMs, backoff(attempt, patience));
      progress?.(`${host}: ${message}. Trying again in ${Math.ceil(waitMs / 1000)} s`);
      await wait(waitMs, signal);
    }
  }

  return {
    ...limits,
    async complete(request, call) {
      const reminder = setInterval(() => call.progress?.(`${host} is slow, and is still waited for`), PATIENCE.idleMs);
      const turn = await retrying(request, call).finally(() => clearInterval(reminder));
      if (turn.stop === 'context' || turn.stop === 'refusal') return turn;
      if (promptTokens(turn.usage) === 0) return { ...turn, usage: estimateUsage(request, turn) };
      if (!isHosted) checkNothingDropped(request, turn.usage, limits.contextTokens);
      return turn;
    },
  };
}

/** The jitter keeps the runs of a batch from all coming back at once. */
function backoff(attempt: number, { firstWaitMs, maxWaitMs }: Patience): number {
  return Math.min(firstWaitMs * 2 ** attempt, maxWaitMs) * (0.75 + Math.random() / 4);
}
