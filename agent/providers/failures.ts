import type { TokenUsage } from '../../report/run-schema.ts';
import { EnvironmentError, messageOf } from '../../tools/base/errors.ts';
import { clip, singleSpaced } from '../../tools/base/text.ts';
import { estimatePrompt, promptTokens } from './cost.ts';
import type { ModelRequest } from './provider.ts';
import { StallError } from './watchdog.ts';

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
  retryAfterMs?: number;
  /** The server is there, but said nothing. */
  isStall?: boolean;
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
  /** Anthropic's. */
  details?: { error_code?: string };
  /** OpenRouter's: what the service behind it said, or why its moderation objected. */
  metadata?: { raw?: unknown; reasons?: string[] };
}

const MAX_MESSAGE_LENGTH = 400;

/** An error's `type` or `code` says more than its status: spent credit, for one, comes as a 429. */
const KIND_BY_CODE: [RegExp, FailureKind][] = [
  [/billing|insufficient_quota|credit_balance|(spend|usage)_limit/, 'credit'],
  [/^(authentication_error|permission_error|invalid_api_key)$|_on_hold$|_deactivated$/, 'key'],
  [/^(context_length_exceeded|exceed_context_size_error)$/, 'context'],
  [/^(invalid_prompt|content_filter)$|policy/i, 'refusal'],
];
/** Inside a stream an error has no status, and these are the ones that pass. */
const PASSING_CODE = /overloaded|api_error|server_?error|rate_limit|timeout|unavailable|throttl/i;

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
  [/prompt is too long|input is too long|exceed context limit|maximum context length|^request too large/i, 'context'],
  [/content filtering policy|content management policy|usage polic/i, 'refusal'],
  [/requires --jinja/, 'rejected'],
];
/** How the clouds' SDKs say that they could not sign in. */
const NO_CREDENTIALS = /credentials/i;

/** With the cause that a router passes on, which is JSON more often than not. */
function wordsOf({ message, metadata }: ErrorBody, thrown: unknown): string {
  const raw = metadata?.raw ?? metadata?.reasons?.join(', ');
  const cause = typeof raw === 'object' ? JSON.stringify(raw) : raw;
  return `${message ?? messageOf(thrown)}${cause ? `: ${cause}` : ''}`;
}

export function classify(thrown: unknown): CallFailure {
  const { status: given, headers, error } = thrown as SdkError;
  if (given === undefined && error === undefined) {
    const causes = causesOf(thrown);
    const kind = causes.some((cause) => NO_CREDENTIALS.test(messageOf(cause))) ? 'key' : 'silent';
    return { kind, message: messageOf(causes.at(-1)), isStall: causes.some((cause) => cause instanceof StallError) };
  }
  const body: ErrorBody = typeof error === 'string' ? { message: error } : (error?.error ?? error ?? {});
  // In a stream, some servers give the status as the code.
  const status = given ?? (typeof body.code === 'number' ? body.code : undefined);
  const words = wordsOf(body, thrown);
  const codes = [body.details?.error_code, body.code, body.type].filter((code) => typeof code === 'string');
  const mayPass = status ? status >= 500 : codes.length === 0 || codes.some((code) => PASSING_CODE.test(code));
  const kind =
    codes.flatMap((code) => KIND_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? [])[0] ??
    KIND_BY_WORDS.find(([pattern]) => pattern.test(words))?.[1] ??
    (body.metadata?.reasons && 'refusal') ??
    KIND_BY_STATUS.get(status) ??
    (mayPass ? 'busy' : 'rejected');
  const message = status && !words.startsWith(`${status}`) ? `${status} ${words}` : words;
  const isFinal = kind === 'busy' && headers?.get('x-should-retry') === 'false';
  return { kind: isFinal ? 'rejected' : kind, message, retryAfterMs: retryAfter(headers) };
}

const ABOUT_THE_LIMIT = /max_?(output_?|completion_?)?tokens|maximum tokens/i;
const LEAST_LIMIT = 2048;

/** If the request asked for a longer reply than the model writes: the limit that the refusal names, or else half. */
export function lowerLimit({ kind, message }: CallFailure, asked: number): number | undefined {
  if (kind !== 'rejected' || !ABOUT_THE_LIMIT.test(message)) return undefined;
  const numbers = (message.match(/(?<![\w-])\d+(,\d{3})*(?![\w-])/g) ?? []).map((text) =>
    Number(text.replaceAll(',', '')),
  );
  const [named] = numbers.filter((number) => LEAST_LIMIT <= number && number < asked).sort((a, b) => b - a);
  return named ?? (asked >= 2 * LEAST_LIMIT ? Math.floor(asked / 2) : undefined);
}

/** One short line without the key, which servers echo whole or in part. */
export function publicText(message: string, key: string | undefined): string {
  const hidden = (key ? message.replaceAll(key, '[key]') : message).replace(/\bsk-[\w*.-]{6,}/g, '[key]');
  return clip(singleSpaced(hidden).replace(/\.$/, ''), MAX_MESSAGE_LENGTH);
}

/** The SDKs say "Connection error", and fetch says "fetch failed": the reason lies below both. */
function causesOf(error: unknown): unknown[] {
  const below = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return [error, ...(below ? causesOf(below) : [])];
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

const ADVICE: [RegExp, string][] = [
  [/\/responses|responses api|chatCompletion operation does not work/i, 'Try --api responses.'],
  [/^404 /, "Check the model's name, and the base URL: for an OpenAI-compatible server it usually ends in /v1."],
  [/does not support tools/, 'Choose a model whose chat template has tools.'],
];

/** Why a call that must not be made again failed, and what to do. */
export function finalError({ kind, message }: CallFailure, host: string, keyName: string): ProviderError {
  if (kind === 'key') return new ProviderError(`${host} refused the key: ${message}. Check ${keyName}.`, true);
  if (kind === 'credit') {
    return new ProviderError(
      `${host} has no credit for this key: ${message}. Add some or raise its limit, then resume.`,
      true,
    );
  }
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1];
  return new ProviderError(`${host} rejected the request: ${message}.${advice ? ` ${advice}` : ''}`);
}
