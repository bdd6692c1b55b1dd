import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ModelOptions, Price } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { didYouMean } from '../../tools/base/text.ts';
import { ProviderError } from './failures.ts';
import { highestPrice, listPrice, serviceAt, windowOf } from './prices.ts';
import type { Provider, ProviderOptions } from './provider.ts';

interface ProviderKind {
  /** How the user names a model of this kind. */
  form: string;
  /** Its name in the catalogue of prices. A kind that calls no service has none. */
  service?: string;
  /** The environment variable that holds the service's key. */
  key?: string;
  /** Other variables that must be set. */
  needs?: string[];
  /** Loaded on use, because each SDK takes a good part of a second. */
  load(options: ModelOptions): Promise<{ open(id: string, options: ProviderOptions): Promise<Provider> }>;
}

const openai: ProviderKind['load'] = ({ baseUrl, api = baseUrl ? 'chat' : 'responses' }) =>
  api === 'chat' ? import('./openai-chat.ts') : import('./openai-responses.ts');

const KINDS = new Map<string, ProviderKind>([
  [
    'anthropic',
    { form: 'anthropic/<id>', service: 'anthropic', key: 'ANTHROPIC_API_KEY', load: () => import('./anthropic.ts') },
  ],
  ['openai', { form: 'openai/<id>', service: 'openai', key: 'OPENAI_API_KEY', load: openai }],
  ['bedrock', { form: 'bedrock/<id>', service: 'aws', load: () => import('./bedrock.ts') }],
  [
    'vertex',
    {
      form: 'vertex/<id>',
      service: 'google',
      needs: ['CLOUD_ML_REGION', 'ANTHROPIC_VERTEX_PROJECT_ID'],
      load: () => import('./vertex.ts'),
    },
  ],
  ['manual', { form: 'manual', load: () => import('./manual.ts') }],
  ['replay', { form: 'replay/<file>', load: () => import('./replay.ts') }],
]);

const REPLAY = 'replay/';
/** Larger contexts cost more with every call, so one is used only when the user asks for it. */
const HOSTED_CONTEXT_TOKENS = 200_000;

/** The strongest model of the service that has a key, among those with a list price: a dollar budget needs one. */
export function defaultModel(): string {
  return process.env.OPENAI_API_KEY && !process.env.ANTHROPIC_API_KEY
    ? 'openai/gpt-5.6-sol'
    : 'anthropic/claude-opus-5-5';
}

function parseModel(model: string): { kind: ProviderKind; name: string; id: string } {
  const [name = '', ...rest] = model.split('/');
  const id = rest.join('/');
  const kind = KINDS.get(name);
  if (kind && kind.form.includes('/') === (id !== '')) return { kind, name, id };
  const forms = [...KINDS.values()].map(({ form }) => form).join(', ');
  const guess = kind ? '' : didYouMean(name, [...KINDS.keys()]);
  throw new InputError(`"${model}" does not name a model. Use one of: ${forms}.${guess}`);
}

export const isService = (model: string) => parseModel(model).kind.service !== undefined;

/** The file that a `replay/<file>` model reads. */
export function recordingOf(model: string): string | undefined {
  return model.startsWith(REPLAY) ? model.slice(REPLAY.length) : undefined;
}

/** The same model by a name that holds in any working folder: a recording's path is resolved against `base`. */
export function resolveModel(model: string, base: string): string {
  const recording = recordingOf(model);
  return recording ? REPLAY + resolve(base, recording) : model;
}

/** Throws an InputError for a model that no machine could open. */
export function checkModelName(model: string, { baseUrl, api }: ModelOptions = {}): void {
  const { kind, name } = parseModel(model);
  if (api && kind.service && name !== 'openai')
    throw new InputError(`--api chooses among OpenAI's formats, so it does not fit ${model}`);
  const recording = recordingOf(model);
  if (recording && !existsSync(recording)) throw new InputError(`The recording ${recording} does not exist`);
  if (baseUrl === undefined || !kind.service) return;
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError('The base URL must begin with http:// or https://, as in http://localhost:11434/v1');
  }
  if (url.username || url.password)
    throw new InputError(`The base URL must hold no password: set ${kind.key ?? 'its variables'} instead`);
}

/** Finds a bad name (InputError) or a missing key (a fatal ProviderError) without calling anything. */
export function checkModel(model: string, options: ModelOptions = {}): void {
  checkModelName(model, options);
  const { key, needs = [] } = parseModel(model).kind;
  const unset = needs.filter((name) => !process.env[name]?.trim());
  if (unset.length > 0) throw new ProviderError(`For ${model}, set ${unset.join(' and ')}.`, true);
  if (key && !options.baseUrl && !process.env[key]?.trim()) {
    const advice = 'Without one, use --model manual, or a local server with --base-url.';
    throw new ProviderError(`${model} needs a key: set ${key}. ${advice}`, true);
  }
}

/**
 * What the catalogue adds to the user's options. A server of the user's own is not in it, whatever it calls its model.
 * A hosted model that is too new for it counts at its service's highest price, so that a budget still holds.
 */
function catalogued(model: string, options: ModelOptions): ModelOptions & { isHighest?: boolean } {
  const { kind, id } = parseModel(model);
  const service = kind.service && (options.baseUrl && kind.key ? serviceAt(options.baseUrl) : kind.service);
  if (!service) return options;
  const window = windowOf(service, id) ?? (options.baseUrl ? undefined : HOSTED_CONTEXT_TOKENS);
  const contextTokens = options.contextTokens ?? (window && Math.min(HOSTED_CONTEXT_TOKENS, window));
  const size = contextTokens ?? HOSTED_CONTEXT_TOKENS;
  const price = options.price ?? listPrice(service, id, size);
  return { contextTokens, price: price ?? highestPrice(service, size), isHighest: !price };
}

/** What a model's tokens are counted at, if anything. */
export const priceOf = (model: string, options: ModelOptions = {}): Price | undefined =>
  catalogued(model, options).price;

/** A sentence for the user, where that is not the model's own price. */
export function priceNoteOf(model: string, options: ModelOptions): string | undefined {
  const { price, isHighest } = catalogued(model, options);
  if (!price || !isHighest) return undefined;
  return `The price of ${model} is not known, so it counts at its provider's highest: $${price.input} for a million tokens in and $${price.output} out. Give the real one with --price.`;
}

export async function openProvider(model: string, options: ProviderOptions): Promise<Provider> {
  checkModel(model, options);
  const { kind, id } = parseModel(model);
  const { contextTokens, price } = catalogued(model, options);
  return (await kind.load(options)).open(id, { ...options, contextTokens, price });
}
