import { type Config, emptyConfig } from '../../spec/config.ts';
import { formulaOf } from '../../spec/model.ts';
import { definitionOf, isWritten, type Source } from '../../spec/tree.ts';
import type { Plan, PlanCase } from '../replay/protocol.ts';
import type { Case, SilentStep } from './binding.ts';
import { bindingError, formatKey, type Key, namesIn, problemWith, renamed } from './expressions.ts';
import { definedBy, namesOf, type Setting } from './setting.ts';

/** What an expression is to its binding, which decides what it may read. */
export type Role = 'constant' | 'start' | 'select' | 'step' | 'spec' | 'trace' | 'expect' | 'until' | 'define';

/** One expression of the binding, as an operator of the harness. */
export interface Piece {
  name: string;
  key: Key;
  role: Role;
  text: string;
  params: string[];
  /** Whether its first parameter is the line. */
  readsLine: boolean;
  firstLine: number;
}

export interface HarnessCase extends PlanCase {
  /** Absent for a silent step. */
  event?: string;
  key: Key;
  written: Partial<Case>;
}

/** A module that extends the spec and holds each expression of the binding as an operator. */
export interface Harness {
  source: Source;
  config: Config;
  plan: Plan;
  pieces: Map<string, Piece>;
  /** By id. */
  cases: HarnessCase[];
  /** The operator of the expression that `inspect` was given. */
  question?: string;
  /** A name that nothing in the spec, the binding or the harness has yet. */
  fresh(wanted: string): string;
}

/** A binding may use these modules where the spec does not, unless a name would then have two meanings. */
const STANDARD_MODULES = {
  Integers: 'Nat Int + - * ^ < > \\leq \\geq % \\div .. -.',
  Sequences: 'Seq Len \\o Append Head Tail SubSeq SelectSeq',
  FiniteSets: 'IsFiniteSet Cardinality',
  TLC: 'Print PrintT Assert JavaTime TLCGet TLCSet :> @@ Permutations SortSeq RandomElement Any ToString TLCEval',
};

export function harnessOf(setting: Setting, question?: string): Harness {
  return new HarnessWriter(setting, question).write();
}

class HarnessWriter {
  private readonly lines: string[] = [];
  private readonly pieces = new Map<string, Piece>();
  private readonly cases: HarnessCase[] = [];
  private readonly taken: Set<string>;
  private readonly renames = new Map<string, string>();

  constructor(
    private readonly setting: Setting,
    private readonly question?: string,
  ) {
    const { binding, spec, modelValues } = setting;
    const { sources } = spec;
    const words = [...sources.map(({ text }) => text), JSON.stringify(binding).replace(/\\./g, ' '), question ?? ''];
    this.taken = new Set([...words.join(' ').split(/\W+/), ...modelValues, ...sources.map(({ module }) => module)]);
    const meant = new Set([...namesOf(spec), ...modelValues, ...definedBy(binding)]);
    const choices = [...Object.values(binding.events).flat(), ...binding.silent].flatMap(({ choose }) =>
      Object.keys(choose),
    );
    for (const name of new Set(['e', ...choices])) if (meant.has(name)) this.renames.set(name, this.fresh(name));
  }

  private readonly fresh = (wanted: string): string => {
    let name = wanted;
    while (this.taken.has(name)) name += '_';
    this.taken.add(name);
    return name;
  };

  write(): Harness {
    const { binding, spec, relation, actions } = this.setting;
    const module = this.fresh(`${spec.name}Binding`);
    const config = this.writeHead(module);
    const start = Object.entries(binding.start).map(([variable, { relation, expression }]) => ({
      variable,
      operator: this.piece(`Start_${variable}`, ['start', variable], 'start', expression, binding.windows ? ['e'] : []),
      anyMember: relation !== '=',
    }));
    const events = Object.entries(binding.events).map(([event, cases]) =>
      cases.map((one, index) => {
        const name = `On${event.replace(/\W/g, '_')}${cases.length > 1 ? `_${index + 1}` : ''}`;
        return this.writeCase(name, ['events', event, index], one, event);
      }),
    );
    const silent = binding.silent.map((step, index) => this.writeCase(`Silent_${index + 1}`, ['silent', index], step));
    const question = this.question && this.piece('Question', ['expression'], 'select', this.question, ['e']);
    const own = this.writeTail(config);
    const { maxSilent, windows } = binding;
    const names = actions.map(({ name }) => name);
    return {
      source: { module, text: `${this.lines.join('\n')}\n` },
      config,
      plan: { module, ...own, nextName: relation.name, actions: names, events, silent, maxSilent, start, windows },
      pieces: this.pieces,
      cases: this.cases,
      question,
      fresh: this.fresh,
    };
  }

  private writeHead(module: string): Config {
    const { binding, spec, config, modelValues } = this.setting;
    const declared = [...modelValues];
    if (![...namesOf(spec), ...definedBy(binding), ...modelValues].includes('Null')) declared.push('Null');
    this.lines.push(
      `---- MODULE ${module} ----`,
      '\\* Generated by tlafit. Each expression of the binding is an operator here, and e is a line of a trace.',
      `EXTENDS ${[spec.name, ...this.standardModules()].join(', ')}`,
      ...(declared.length > 0 ? ['', `CONSTANTS ${declared.join(', ')}`] : []),
    );
    if (binding.define.trim()) {
      this.lines.push('');
      this.add({ name: 'define', key: ['define'], role: 'define', text: binding.define, params: [], readsLine: false });
      this.lines.push(
        ...renamed(binding.define, this.renamesIn(['e']))
          .trimEnd()
          .split('\n'),
      );
    }
    const constants = { ...config.constants, ...Object.fromEntries(declared.map((name) => [name, name])) };
    const overrides = { ...config.overrides };
    this.lines.push('');
    for (const [name, text] of Object.entries(binding.constants)) {
      if (text.trim() === name) constants[name] = name;
      else overrides[name] = this.piece(`Replay_${name}`, ['constants', name], 'constant', text, []);
    }
    return { ...emptyConfig(), constants, overrides };
  }

  private standardModules(): string[] {
    const { binding, spec, modelValues } = this.setting;
    const own = [...spec.variables, ...spec.constants, ...spec.definitions.filter(isWritten)].map(({ name }) => name);
    const meant = new Set([...own, ...definedBy(binding), ...modelValues]);
    return Object.entries(STANDARD_MODULES)
      .filter(([module, names]) => module !== spec.name && !names.split(' ').some((name) => meant.has(name)))
      .map(([module]) => module);
  }

  private writeCase(
    name: string,
    key: Key,
    written: Partial<Case> & Pick<SilentStep, 'choose'>,
    event?: string,
  ): HarnessCase {
    this.lines.push('', `\\* ${formatKey(this.setting.binding, key).replace(/[^\x20-\x7e]|[*`]/g, '?')}`);
    const params = event === undefined ? [] : ['e'];
    const one = (part: string, role: Role, text: string, ...steps: Key) =>
      this.piece(`${name}_${part}`, [...key, ...steps], role, text, [...params]);
    const optional = (part: 'when' | 'action' | 'until', role: Role) =>
      written[part] === undefined ? undefined : one(part, role, written[part], part);
    const list = (part: 'refuses' | 'expect', role: Role) =>
      (written[part] ?? []).map((text, index) => one(`${part}${index + 1}`, role, text, part, index));
    const pairs = (part: 'before' | 'after') =>
      Object.entries(written[part] ?? {}).map(([spec, trace], index) => ({
        spec: one(`${part}${index + 1}`, 'spec', spec, part, spec),
        trace: one(`${part}${index + 1}_is`, 'trace', trace, part, spec),
      }));
    const choose = Object.entries(written.choose).map(([choice, set]) => {
      const operator = one(`choose_${choice}`, 'select', set, 'choose', choice);
      params.push(choice);
      return operator;
    });
    const parts = {
      when: optional('when', 'select'),
      before: pairs('before'),
      action: optional('action', 'step'),
      until: optional('until', 'until'),
      refuses: list('refuses', 'step'),
      after: pairs('after'),
      expect: list('expect', 'expect'),
    };
    const made = { id: this.cases.length, event, key, written, choose, ...parts, ignore: written.ignore !== undefined };
    this.cases.push(made);
    return made;
  }

  private renamesIn(params: string[]): Map<string, string> {
    return new Map([...this.renames].filter(([name]) => params.includes(name)));
  }

  private piece(wanted: string, key: Key, role: Role, text: string, names: string[]): string {
    const name = this.fresh(wanted);
    const params = names.map((param) => this.renames.get(param) ?? param);
    this.add({ name, key, role, text, params, readsLine: names[0] === 'e' });
    const head = `${name}${params.length > 0 ? `(${params.join(', ')})` : ''} ==`;
    const body = renamed(text, this.renamesIn(names));
    // Brackets are balanced, so the parentheses keep the text from ending the definition and beginning another.
    if (!/\n|\\\*/.test(body)) this.lines.push(`${head} (${body})`);
    else this.lines.push(`${head} (`, ...body.split('\n').map((line) => `        ${line}`), ')');
    return name;
  }

  private add(piece: Omit<Piece, 'firstLine'>): void {
    const problem = problemWith(piece.text);
    if (problem) throw bindingError(this.setting.binding, piece.key, problem);
    this.pieces.set(piece.name, { ...piece, firstLine: this.lines.length + 1 });
  }

  /** What the engine itself needs, and the configuration under which TLC's evaluator loads the module. */
  private writeTail(config: Config): Pick<Plan, 'next' | 'both' | 'nothing' | 'usesInit'> {
    const { binding, spec, init, config: given } = this.setting;
    const own = { next: this.fresh('Step'), both: this.fresh('Both'), nothing: this.fresh('Nothing') };
    const [never, first, second] = ['Never', 'first', 'second'].map(this.fresh);
    const variables = spec.variables.map(({ name }) => name);
    this.lines.push(
      '',
      "\\* For tlafit's replay engine",
      `${own.next} == ${formulaOf(this.setting, 'next')}`,
      `${own.both}(${first}, ${second}) == ${first} /\\ ${second}`,
      `${own.nothing} == Null`,
      `${never} == FALSE /\\ ${variables[0]} = ${variables[0]}`,
      '====',
    );
    const starts = Object.values(binding.start).flatMap(({ expression }) => namesIn(expression));
    const mayReadState = starts.some((name) => variables.includes(name) || (definitionOf(spec, name)?.level ?? 0) > 0);
    const usesInit = mayReadState || variables.some((name) => !Object.hasOwn(binding.start, name));
    // Given the spec's own Next, TLC would begin by listing its actions for all the replay's constants.
    const isPlainInit = definitionOf(spec, init) !== undefined && !init.includes('!');
    if (usesInit && given.specification && !isPlainInit) config.specification = given.specification;
    else Object.assign(config, { init: usesInit ? init : never, next: never });
    return { ...own, usesInit };
  }
}
