import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { messagesProvider } from './anthropic.ts';
import type { Provider, ProviderOptions } from './provider.ts';

/** Claude on Google's Vertex AI, with the application default credentials. */
export const open = (model: string, options: ProviderOptions): Promise<Provider> =>
  messagesProvider(model, options, {
    keyName: 'GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login',
    connect: (settings) => new AnthropicVertex(settings),
  });
