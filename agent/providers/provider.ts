import type { TokenUsage } from '../../report/run-schema.ts';
import type { ModelOptions, Price } from '../../report/task-schema.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  inputSchema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
  /** Why the call could not be read, such as arguments that are not JSON. Such a call is answered, never run. */
  malformed?: string;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

export interface Turn {
  text: string;
  /** Of a reply that was cut, only those that were complete. */
  calls: ToolCall[];
  /** `cut`: the reply reached its limit. `context`: the request did not fit. `exhausted`: a recording has no more turns. */
  stop: 'tools' | 'end' | 'cut' | 'refusal' | 'context' | 'exhausted';
  usage: TokenUsage;
  /** The reply as JSON in the form of `origin`, a format and a model, which alone can take it back unchanged. */
  raw?: { origin: string; body: unknown };
}

export type ChatMessage =
  { role: 'user'; text: string } | { role: 'assistant'; turn: Turn } | { role: 'tool'; results: ToolResult[] };

export interface ModelRequest {
  /** Counts the calls of a run from 1, across fresh contexts and resumptions. */
  turn: number;
  system: string;
  messages: ChatMessage[];
  tools: ToolDefinition[];
  maxOutputTokens: number;
}

export interface CallOptions {
  /** Aborts at the run's deadline. Until then, failures that may pass are retried. */
  signal: AbortSignal;
  /** Receives a line for the user, such as the reason for a wait. */
  progress?: (line: string) => void;
}

export interface Provider {
  /** Absent when the model's price is not known. */
  price?: Price;
  contextTokens: number;
  maxOutputTokens: number;
  /** Rejects with the signal's reason when it aborts, and with a ProviderError when waiting would not help. */
  complete(request: ModelRequest, options: CallOptions): Promise<Turn>;
  /** Called once when the run ends, with its outcome. */
  close?(outcome: string): Promise<void>;
}

export interface ProviderOptions extends ModelOptions {
  /** The run's folder. */
  folder: string;
  /** The conversation waits minutes for its tools, so its prefix should be cached for longer. */
  isLong?: boolean;
  /** How long a service is waited for, where the defaults of service.ts do not suit. */
  patience?: Partial<Patience>;
}

export interface Patience {
  /** A stream that sends nothing for this long is dropped and asked for again. */
  idleMs: number;
  /** The wait after the first failure. It doubles with each further one. */
  firstWaitMs: number;
  maxWaitMs: number;
  /** A server that has never answered is given up after this long. */
  unreachableMs: number;
  /** How often a request is sent at most. */
  attempts: number;
}
