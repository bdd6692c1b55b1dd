import { advice } from '../base/advice.ts';
import { InputError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import { type Position, positionAt, withoutComments } from './lexical.ts';

/** The entries that name one definition. The keyword of each is its name in capitals. */
const SINGLES = ['specification', 'init', 'next', 'symmetry', 'view', 'alias', 'postcondition'] as const;
const LISTS = {
  INVARIANTS: 'invariants',
  PROPERTIES: 'properties',
  CONSTRAINTS: 'constraints',
  ACTION_CONSTRAINTS: 'actionConstraints',
} as const;
type Singles = Partial<Record<(typeof SINGLES)[number], string>>;
type Lists = Record<(typeof LISTS)[keyof typeof LISTS], string[]>;

/** A TLC configuration. In `constants` and `overrides`, `[M]` before a right-hand side is kept as part of it. */
export interface Config extends Singles, Lists {
  /** `Name = value`, with the value as text. A bare name in it is a model value. */
  constants: Record<string, string>;
  /** `Name <- Definition`. */
  overrides: Record<string, string>;
  checkDeadlock?: boolean;
}

const SINGLE = Object.fromEntries(SINGLES.map((key) => [key.toUpperCase(), key]));
const SYNONYMS: Record<string, string> = {
  CONSTANT: 'CONSTANTS',
  INVARIANT: 'INVARIANTS',
  PROPERTY: 'PROPERTIES',
  CONSTRAINT: 'CONSTRAINTS',
  ACTION_CONSTRAINT: 'ACTION_CONSTRAINTS',
  POSTCONDITIONS: 'POSTCONDITION',
};
const KEYWORDS = [...Object.keys({ ...SINGLE, ...LISTS, ...SYNONYMS }), 'CONSTANTS', 'CHECK_DEADLOCK'];
const TOKEN = /"(?:[^"\\\n]|\\.)*"|-?\w+(?:!\w+)*|\\\w+|[{}()[\],]|<-|[^\s\w"{}()[\],=]+|\S/g;
const VALUE_HELP =
  'A value is a number, a string, a name or a {set} of those. ' +
  'For anything else, define it in the spec and write Name <- Definition.';

export class ConfigError extends InputError {
  constructor(
    readonly reason: string,
    readonly position: Position,
    file: string,
  ) {
    super(`${file}:${position.line}: ${reason}`);
  }
}

export function emptyConfig(): Config {
  return { constants: {}, overrides: {}, invariants: [], properties: [], constraints: [], actionConstraints: [] };
}

/** `known` holds the keywords of the TLC that is to run it. An ALIAS passes all the same, since TLC never gets it. */
export function parseConfig(text: string, file = 'the configuration', known = KEYWORDS): Config {
  const tokens = new Tokens(text, file);
  const config = emptyConfig();
  while (tokens.next !== undefined) {
    if (!KEYWORDS.includes(tokens.next)) {
      const guess = didYouMean(tokens.next.toUpperCase(), KEYWORDS);
      tokens.fail(`Expected a keyword such as SPECIFICATION or INVARIANT, and found ${tokens.next}.${guess}`);
    }
    if (!known.includes(tokens.next) && tokens.next !== 'ALIAS') {
      tokens.fail(`This TLC does not know ${tokens.next}. ${advice('newerKeyword')}`);
    }
    const written = tokens.take();
    const keyword = SYNONYMS[written] ?? written;
    if (keyword === 'CONSTANTS') {
      while (tokens.inSection) readConstant(tokens, config);
    } else if (keyword === 'CHECK_DEADLOCK') {
      config.checkDeadlock = tokens.take(/^(TRUE|FALSE)$/, 'TRUE or FALSE') === 'TRUE';
    } else if (keyword in LISTS) {
      while (tokens.inSection) config[LISTS[keyword as keyof typeof LISTS]].push(tokens.name());
    } else {
      const key = keyword.toLowerCase() as keyof Singles;
      if (config[key]) tokens.fail(`${keyword} is given twice.`);
      config[key] = tokens.name();
    }
  }
  return config;
}

function readConstant(tokens: Tokens, config: Config): void {
  if (tokens.next === ',') tokens.fail('Separate constants with spaces or line breaks, without commas.');
  let name = tokens.take();
  if (tokens.skip('(')) name += `(${readValues(tokens, ')')})`;
  const overrides = tokens.take(/^(=|<-)$/, `= or <- after ${name}`) === '<-';
  let scope = '';
  if (tokens.skip('[')) {
    scope = `[${tokens.name()}]`;
    if (!tokens.skip(']')) tokens.fail(`${name} cannot be a record or a function here. ${VALUE_HELP}`);
  }
  if (overrides) config.overrides[name] = scope + tokens.name();
  else config.constants[name] = scope + readValue(tokens);
  if (tokens.next && /^(\.\.|[-+*]|\\\w+)$/.test(tokens.next) && !tokens.assignsNext) {
    tokens.fail(`${name} cannot be an expression here. ${VALUE_HELP}`);
  }
}

function readValue(tokens: Tokens): string {
  if (tokens.skip('{')) return `{${readValues(tokens, '}')}}`;
  if (!tokens.inSection || !/^(-?\w+|".*")$/.test(tokens.next ?? '')) {
    tokens.fail(`Expected a value, and found ${tokens.next ?? 'the end of the file'}. ${VALUE_HELP}`);
  }
  return tokens.take();
}

function readValues(tokens: Tokens, closing: string): string {
  const values: string[] = [];
  while (!tokens.skip(closing)) {
    if (values.length > 0) tokens.take(/^,$/, `a comma or ${closing}`);
    values.push(readValue(tokens));
  }
  return values.join(', ');
}

class Tokens {
  private readonly all: RegExpExecArray[];
  private index = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {
    this.all = [...withoutComments(text, { keepStrings: true }).matchAll(TOKEN)];
  }

  get next(): string | undefined {
    return this.all[this.index]?.[0];
  }

  get inSection(): boolean {
    return this.next !== undefined && !KEYWORDS.includes(this.next);
  }

  /** Whether the next token is the left side of an assignment, as an operator such as + can be. */
  get assignsNext(): boolean {
    return this.all[this.index + 1]?.[0] === '<-';
  }

  skip(token: string): boolean {
    if (this.next !== token) return false;
    this.index++;
    return true;
  }

  take(pattern = /./, expected = 'more'): string {
    const token = this.next;
    if (!token || !pattern.test(token)) this.fail(`Expected ${expected}, and found ${token ?? 'the end of the file'}.`);
    this.index++;
    return token;
  }

  name(): string {
    if (this.next === ',') this.fail('Separate names with spaces or line breaks, without commas.');
    return this.take(this.inSection ? /^\w*[A-Za-z]/ : /^$/, 'the name of a definition');
  }

  fail(reason: string): never {
    const offset = (this.all[this.index] ?? this.all.at(-1))?.index ?? 0;
    throw new ConfigError(reason, positionAt({ text: this.text }, offset), this.file);
  }
}

export function formatConfig(config: Config): string {
  const section = (keyword: string, lines: string[]) =>
    lines.length > 0 ? [keyword, ...lines.map((line) => `    ${line}`)] : [];
  return [
    ...Object.entries(SINGLE).flatMap(([keyword, key]) => (config[key] ? `${keyword} ${config[key]}` : [])),
    ...section('CONSTANTS', [
      ...Object.entries(config.constants).map(([name, value]) => `${name} = ${value}`),
      ...Object.entries(config.overrides).map(([name, definition]) => `${name} <- ${definition}`),
    ]),
    ...Object.entries(LISTS).flatMap(([keyword, key]) => section(keyword, config[key])),
    ...(config.checkDeadlock === undefined ? [] : [`CHECK_DEADLOCK ${config.checkDeadlock ? 'TRUE' : 'FALSE'}`]),
    '',
  ].join('\n');
}
