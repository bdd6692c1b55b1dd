import type { TokenUsage } from '../../report/run-schema.ts';
import { EnvironmentError, messageOf } from '../../tools/base/errors.ts';
import { clip, singleSpaced } from '../../tools/base/text.ts';
import { estimatePrompt, promptTokens } from './cost.ts';
import type { ModelRequest } from './provider.ts';

/** What a failed call means for the run, whichever service it came from. */
type FailureKind =
  | 'key'
  | 'credit'
  /** The request is wrong, and would be again. */
  | 'rejected'
  | 'context'
  | 'refusal'
  /** The service said that it cannot answer now. */
  | 'busy'
  /** No answer came, or it broke off. */
  | 'silent';

export interface CallFailure {
  kind: FailureKind;
  message: string;
  status?: number;
  retryAfterMs?: number;
}

/** A model service failed in a way that waiting would not mend. */
export class ProviderError extends EnvironmentError {
  /** `fatal`: every other run with this key would fail too, since the key is bad or the credit is spent. */
  constructor(
    message: string,
    readonly fatal = false,
  ) {
    super(message);
  }
}

/** An error that a service reported inside a stream whose status was 200. */
export class StreamError extends Error {
  constructor(readonly error: object) {
    super('The stream reported an error');
  }
}

/** The fields that the errors of both SDKs share. */
interface SdkError {
  status?: number;
  headers?: Headers;
  error?: ErrorBody | string;
}

interface ErrorBody {
  type?: string;
  code?: string | number;
  message?: string;
  error?: ErrorBody;
}

const MAX_MESSAGE_LENGTH = 400;

/** An error's `type` or `code` says more than its status: spent credit, for one, comes as a 429. */
const KIND_BY_CODE = new Map<unknown, FailureKind>([
  ['authentication_error', 'key'],
  ['permission_error', 'key'],
  ['invalid_api_key', 'key'],
  ['billing_error', 'credit'],
  ['billing_hard_limit_reached', 'credit'],
  ['insufficient_quota', 'credit'],
  ['context_length_exceeded', 'context'],
  ['exceed_context_size_error', 'context'],
  ['invalid_prompt', 'refusal'],
  ['bio_policy', 'refusal'],
  ['content_filter', 'refusal'],
]);

const KIND_BY_STATUS = new Map<unknown, FailureKind>([
  [401, 'key'],
  [402, 'credit'],
  [403, 'key'],
  [408, 'busy'],
  [409, 'busy'],
  [413, 'context'],
  [429, 'busy'],
  [501, 'rejected'],
]);

/** The few causes that come with no code of their own. */
const KIND_BY_WORDS: [RegExp, FailureKind][] = [
  [/credit balance is too low|reached your specified.* usage limits/i, 'credit'],
  [/prompt is too long|exceed context limit|maximum context length|^request too large/i, 'context'],
  [/requires --jinja/, 'rejected'],
];

export function classify(thrown: unknown): CallFailure {
  const { status, headers, error } = thrown as SdkError;
  if (status === undefined && error === undefined) return { kind: 'silent', message: rootCause(thrown) };
  const body: ErrorBody = typeof error === 'string' ? { message: error } : (error?.error ?? error ?? {});
  const words = String(body.message ?? messageOf(thrown));
  const kind =
    KIND_BY_CODE.get(body.code) ??
    KIND_BY_CODE.get(body.type) ??
    KIND_BY_WORDS.find(([pattern]) => pattern.test(words))?.[1] ??
    KIND_BY_STATUS.get(status) ??
    ((status ? status < 500 : body.type === 'invalid_request_error') ? 'rejected' : 'busy');
  const message = status && !words.startsWith(`${status}`) ? `${status} ${words}` : words;
  return { kind, message, status, retryAfterMs: retryAfter(headers) };
}

/** One short line without the key, which servers echo whole or in part. */
export function publicText(message: string, key: string | undefined): string {
  const hidden = (key ? message.replaceAll(key, '[key]') : message).replace(/\bsk-[\w*.-]{6,}/g, '[key]');
  return clip(singleSpaced(hidden).replace(/\.$/, ''), MAX_MESSAGE_LENGTH);
}

/** The SDKs say "Connection error", and fetch says "fetch failed": the reason lies below both. */
function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error);
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const inMs = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  return [inMs, Number.parseFloat(after) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
}

/** Tokenizers and chat templates differ, but none halves the estimate. */
const MIN_SHARE_READ = 0.5;
/** Below this the estimate is too rough to judge by, and no server's context is so small. */
const MIN_JUDGED_TOKENS = 2_000;

/**
 * Ollama drops what does not fit its context, and llama.cpp drops tools that the chat template has no place for. Both
 * answer as if all were well: only a low count shows it.
 */
export function checkNothingDropped(request: ModelRequest, usage: TokenUsage, contextTokens: number): void {
  const [sent, read] = [estimatePrompt(request), promptTokens(usage)];
  if (sent < MIN_JUDGED_TOKENS || read >= sent * MIN_SHARE_READ) return;
  throw new ProviderError(
    `The server read ${read} tokens of a request of about ${sent}, so it is dropping part of it. ` +
      `Start Ollama with OLLAMA_CONTEXT_LENGTH=${contextTokens}, or give the server's real size with --context-tokens. ` +
      'If the context is large enough, choose a model whose chat template has tools.',
  );
}

/** Why a call that must not be made again failed, and what to do. */
export function finalError({ kind, message, status }: CallFailure, host: string, keyName: string): ProviderError {
  if (kind === 'key') return new ProviderError(`${host} refused the key: ${message}. Check ${keyName}.`, true);
  if (kind === 'credit') {
    return new ProviderError(`${host} has no credit for this key: ${message}. Add some, then resume.`, true);
  }
  const advice =
    status === 404
      ? " Check the model's name, and the base URL: for an OpenAI-compatible server it usually ends in /v1."
      : /does not support tools/.test(message)
        ? ' Choose a model whose chat template has tools.'
        : '';
  return new ProviderError(`${host} rejected the request: ${message}.${advice}`);
}
