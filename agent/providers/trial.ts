import { tmpdir } from 'node:os';
import type { ModelOptions } from '../../report/task-schema.ts';
import { sentences } from '../../report/words.ts';
import { EnvironmentError } from '../../tools/base/errors.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { clip } from '../../tools/base/text.ts';
import type { SetupItem } from '../../tools/tlc/setup.ts';
import { checkModelName, isService, openProvider, priceNoteOf } from './open.ts';
import type { ModelRequest, Turn } from './provider.ts';

const REQUEST: ModelRequest = {
  turn: 1,
  system: 'This is a test of the connection.',
  messages: [{ role: 'user', text: 'Call the tool `echo` with the word "ready".' }],
  tools: [
    {
      name: 'echo',
      description: 'Repeats a word.',
      inputSchema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
    },
  ],
  maxOutputTokens: 2000,
};
/** A run would outlast a busy service, but here someone is waiting. */
const ATTEMPTS = 3;
const MAX_QUOTE_LENGTH = 200;

function faultIn({ stop, text, calls: [call] }: Turn): string | undefined {
  const said = clip(text, MAX_QUOTE_LENGTH);
  if (stop === 'refusal') return `It refused: ${said}`;
  if (stop === 'context') return `Even this request did not fit: ${said}`;
  if (stop === 'cut' && !call) return `It wrote ${REQUEST.maxOutputTokens} tokens without calling the tool.`;
  if (!call) return `It called no tool, and said "${said}". Choose a model that has tools. llama.cpp needs --jinja.`;
  return call.malformed && `Its call could not be read. ${call.malformed}`;
}

/** Makes one tiny call with a tool, so that a wrong key, name or address shows before a run. */
export async function tryModel(model: string, settings: ModelOptions, options: ToolOptions): Promise<SetupItem> {
  checkModelName(model, settings);
  const need = { name: model, neededFor: 'runs', required: true };
  if (!isService(model)) return { ...need, found: true, detail: 'it needs no service' };
  try {
    const provider = await openProvider(model, { ...settings, folder: tmpdir(), patience: { attempts: ATTEMPTS } });
    const fault = faultIn(
      await provider.complete(REQUEST, { ...options, signal: options.signal ?? new AbortController().signal }),
    );
    const unpriced = !provider.price && 'Its price is not known, so --max-dollars holds only with --price.';
    const detail = fault ?? sentences('It called the tool.', unpriced, priceNoteOf(model, settings));
    return { ...need, found: !fault, detail };
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    return { ...need, found: false, detail: error.message };
  }
}
