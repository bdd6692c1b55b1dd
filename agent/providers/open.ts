import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ModelOptions, Price } from '../../report/task-schema.ts';
import { InputError } from '../../tools/base/errors.ts';
import { didYouMean } from '../../tools/base/text.ts';
import { ProviderError } from './failures.ts';
import { catalogued } from './prices.ts';
import type { Provider, ProviderOptions } from './provider.ts';

interface ProviderKind {
  /** How the user names a model of this kind. */
  form: string;
  /** The environment variable that holds the service's key. */
  key?: string;
  /** Loaded on use, because each SDK takes a good part of a second. */
  load(options: ModelOptions): Promise<{ open(id: string, options: ProviderOptions): Promise<Provider> }>;
}

const openai: ProviderKind['load'] = ({ baseUrl }) =>
  baseUrl ? import('./openai-chat.ts') : import('./openai-responses.ts');

const KINDS = new Map<string, ProviderKind>([
  ['anthropic', { form: 'anthropic/<id>', key: 'ANTHROPIC_API_KEY', load: () => import('./anthropic.ts') }],
  ['openai', { form: 'openai/<id>', key: 'OPENAI_API_KEY', load: openai }],
  ['manual', { form: 'manual', load: () => import('./manual.ts') }],
  ['replay', { form: 'replay/<file>', load: () => import('./replay.ts') }],
]);

const REPLAY = 'replay/';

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
export function checkModelName(model: string, { baseUrl }: ModelOptions = {}): void {
  const { kind } = parseModel(model);
  const recording = recordingOf(model);
  if (recording && !existsSync(recording)) throw new InputError(`The recording ${recording} does not exist`);
  if (baseUrl === undefined || !kind.key) return;
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError('The base URL must begin with http:// or https://, as in http://localhost:11434/v1');
  }
  if (url.username || url.password) throw new InputError(`The base URL must hold no password: set ${kind.key} instead`);
}

/** Finds a bad name (InputError) or a missing key (a fatal ProviderError) without calling anything. */
export function checkModel(model: string, options: ModelOptions = {}): void {
  checkModelName(model, options);
  const { key } = parseModel(model).kind;
  if (key && !options.baseUrl && !process.env[key]?.trim()) {
    const advice = 'Without one, use --model manual, or a local server with --base-url.';
    throw new ProviderError(`${model} needs a key: set ${key}. ${advice}`, true);
  }
}

/** The user's options, completed from the catalogue. A compatible server is not in it, whatever it calls its model. */
function withCatalogue<Options extends ModelOptions>(model: string, options: Options): Options {
  const { kind, name, id } = parseModel(model);
  if (!kind.key || options.baseUrl) return options;
  const { contextTokens, price } = catalogued(name, id, options.contextTokens);
  return { ...options, contextTokens, price: options.price ?? price };
}

/** The user's price, or else the list price, if there is one. */
export function priceOf(model: string, options: ModelOptions = {}): Price | undefined {
  return withCatalogue(model, options).price;
}

export async function openProvider(model: string, options: ProviderOptions): Promise<Provider> {
  checkModel(model, options);
  const { kind, id } = parseModel(model);
  return (await kind.load(options)).open(id, withCatalogue(model, options));
}
