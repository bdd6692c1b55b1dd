import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { messagesProvider } from './anthropic.ts';
import type { Provider, ProviderOptions } from './provider.ts';

/** Claude on Amazon Bedrock. The SDK finds the region and the credentials as AWS's own tools do. */
export const open = (model: string, options: ProviderOptions): Promise<Provider> =>
  messagesProvider(model, options, {
    keyName: 'AWS_BEARER_TOKEN_BEDROCK or your AWS credentials, and AWS_REGION',
    key: process.env.AWS_BEARER_TOKEN_BEDROCK,
    connect: (settings) => new AnthropicBedrock(settings),
  });
