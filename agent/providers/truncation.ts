import type { TokenUsage } from '../../report/run-schema.ts';
import { estimatePrompt, promptTokens } from './cost.ts';
import { ProviderError } from './failures.ts';
import type { ModelRequest } from './provider.ts';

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
