import { unique } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { didYouMean, singleSpaced } from '../../base/text.ts';
import { type Action, actionsReachedBy } from '../../spec/actions.ts';
import { usedBy } from '../../spec/calls.ts';
import type { Diagnostic } from '../../spec/diagnostic-schema.ts';
import { type Model, modelOf } from '../../spec/model.ts';
import { branchesOf } from '../../spec/routes.ts';
import { parseSources } from '../../spec/sany.ts';
import {
  calleeOf,
  conjunctsOf,
  type Definition,
  definitionOf,
  type Expression,
  LEVEL,
  type Level,
  type Spec,
} from '../../spec/tree.ts';
import { type Access, accessOf } from '../../spec/variables.ts';
import type { FieldPath } from '../../trace/json.ts';
import { bindingError } from './expressions.ts';
import { fieldsReadBy } from './fields.ts';
import { Harness, type HarnessCase, type Piece, type Role } from './harness.ts';
import type { Setting } from './setting.ts';

/** An expression of the binding that SANY has accepted. */
export interface CheckedPiece extends Piece {
  definition: Definition;
  fields: FieldPath[];
  /** For an `action` or a `refuses`, the spec's operators that it calls. */
  calls: string[];
}

const MAX_PROBLEMS = 12;
const PRIMES = 'it cannot use primes or actions; only `action`, `refuses`, `expect` and `until` can';
const HIGHEST_LEVEL: Record<Role, [Level, string]> = {
  constant: [LEVEL.constant, "a constant cannot depend on the spec's variables"],
  trace: [
    LEVEL.constant,
    "the value reads the spec's variables, but must come from the line. Put the spec's side in the key, or use `expect`.",
  ],
  start: [LEVEL.state, PRIMES],
  select: [LEVEL.state, PRIMES],
  spec: [LEVEL.state, 'write the key without primes: under `after` it is read in the state after the step'],
  step: [LEVEL.action, 'it cannot be a temporal formula'],
  expect: [LEVEL.action, 'it cannot be a temporal formula'],
  until: [LEVEL.action, 'it cannot be a temporal formula'],
  define: [LEVEL.temporal, ''],
};

/** A binding that fits its spec, with what each of its expressions reads and calls. */
export class Compiled {
  private readonly operators = new Map<string, CheckedPiece>();

  constructor(
    readonly setting: Setting,
    readonly harness: Harness,
    /** The harness as SANY read it. Its nodes are not those of `setting.spec`. */
    readonly tree: Spec,
  ) {
    const definitions = new Map(tree.definitions.map((definition) => [definition.name, definition]));
    for (const piece of harness.pieces.values()) {
      const definition = piece.role === 'define' ? undefined : definitions.get(piece.name);
      if (definition) this.operators.set(piece.name, this.check(piece, definition));
    }
  }

  operator(name: string): CheckedPiece {
    const operator = this.operators.get(name);
    if (!operator) throw new Error(`The harness has no operator ${name}`);
    return operator;
  }

  caseOf(id: number): HarnessCase {
    const found = this.harness.cases[id];
    if (!found) throw new Error(`The harness has no case ${id}`);
    return found;
  }

  /** None for a line without a name. */
  casesOf(event: string | undefined): HarnessCase[] {
    return this.harness.cases.filter((one) => event !== undefined && one.event === event);
  }

  /** The operators of a case, or those of them that have one of the roles. */
  operatorsOf(one: HarnessCase, ...roles: Role[]): CheckedPiece[] {
    const compared = [...one.before, ...one.after].flatMap(({ spec, trace }) => [spec, trace]);
    return [...one.choose, one.when, one.action, one.until, ...one.refuses, ...compared, ...one.expect]
      .flatMap((name) => (name ? [this.operator(name)] : []))
      .filter(({ role }) => roles.length === 0 || roles.includes(role));
  }

  /** What reports call a case: the operator that it takes or refuses. */
  labelOf(one: HarnessCase | undefined): string {
    if (!one) return '(unbound)';
    const step = one.action ?? one.refuses[0];
    return step ? this.operator(step).calls.join(' or ') : one.ignore ? '(ignored)' : '(stutter)';
  }

  /** The actions of the next-state relation that a case's `action` can be a step of. */
  actionsOf({ action }: HarnessCase): Action[] {
    return this.actionsReachedBy(action ? this.operator(action).calls : []);
  }

  actionsReachedBy(operators: string[]): Action[] {
    return unique(operators.flatMap((name) => actionsReachedBy(this.setting.actions, name)));
  }

  accessOf(expressions: Expression[], flowsOnly = false): Access {
    return accessOf(expressions, this.tree, this.setting.config.overrides, flowsOnly);
  }

  private check(piece: Piece, definition: Definition): CheckedPiece {
    const [level, problem] = HIGHEST_LEVEL[piece.role];
    if (definition.body.level > level) throw bindingError(this.setting.binding, piece.key, problem);
    const isStep = piece.role === 'step';
    return {
      ...piece,
      definition,
      fields: piece.readsLine ? fieldsReadBy(definition, isStep) : [],
      calls: isStep ? [...new Set(this.callsOf(definition.body, piece))] : [],
    };
  }

  private callsOf(step: Expression, piece: Piece): string[] {
    const { binding, spec, actions, next } = this.setting;
    const refuse = (problem: string) => bindingError(binding, piece.key, problem);
    if (step.kind === 'let') return this.callsOf(step.body, piece);
    const branches = conjunctsOf(step)[0] === step ? branchesOf(step) : undefined;
    const name = calleeOf(step)?.name;
    const inputs = branches
      ? branches.flatMap(({ guards = [], bounds = [] }) => [...guards, ...bounds.flatMap(({ set }) => set ?? [])])
      : name && step.kind === 'apply' && step.args;
    if (!inputs)
      throw refuse(
        'it must call an action of the spec. Put a condition in `when`, and an effect in `after` or `expect`.',
      );
    // The replay tells which operator or action is passed by its name.
    const isPlain = (input: Expression): boolean =>
      (input.kind !== 'operator' && input.level <= LEVEL.state) ||
      (!branches &&
        definitionOf(spec, usedBy(input)?.name ?? '') !== undefined &&
        (input.kind !== 'apply' || input.args.every(isPlain)));
    if (!inputs.every(isPlain)) {
      throw refuse("its arguments and conditions must be values, without primes, or name the spec's own operators");
    }
    if (branches) return branches.flatMap(({ body }) => this.callsOf(body, piece));
    if (name && definitionOf(spec, name) && actionsReachedBy(actions, name).length > 0) return [name];
    const names = actions.map((action) => action.name);
    throw refuse(`${name} is not an action that ${next} reaches. Those are ${names.join(', ')}.`);
  }
}

export async function compile(setting: Setting, options: ToolOptions, question?: string): Promise<Compiled> {
  checkNames(setting);
  const harness = new Harness(setting, question);
  const parsed = await parseSources([harness.source, ...setting.spec.sources], options);
  if (parsed.ok) return new Compiled(setting, harness, parsed.spec);
  const problems = parsed.diagnostics.map((diagnostic) => problemOf(diagnostic, setting, harness));
  throw new InputError([...new Set(problems)].slice(0, MAX_PROBLEMS).join('\n'));
}

function checkNames({ binding, spec, init, initParts }: Setting): void {
  const variables = spec.variables.map(({ name }) => name);
  const unknown = Object.keys(binding.start).find((name) => !variables.includes(name));
  if (unknown) {
    throw bindingError(
      binding,
      ['start', unknown],
      `${spec.name} has no such variable.${didYouMean(unknown, variables)}`,
    );
  }
  if (initParts.length === 0 && variables.some((name) => !Object.hasOwn(binding.start, name))) {
    throw new InputError(`${spec.name} defines no ${init}. Name the initial predicate in ${spec.name}.cfg.`);
  }
}

/** Positions in the harness mean nothing to someone who wrote a binding. */
export function withoutHarnessPlaces(message: string, { source }: Harness): string {
  const place = `(?: ?(?:at|in)\\s)?<?[Ll]ine \\d+, col(?:umn)? \\d+ to line \\d+, col(?:umn)? \\d+ of module ${source.module}>?`;
  return singleSpaced(message.replace(new RegExp(place, 'g'), ''));
}

function problemOf({ file, line, message, hint }: Diagnostic, { binding }: Setting, harness: Harness): string {
  const pieces = file === `${harness.source.module}.tla` ? [...harness.pieces.values()] : [];
  const piece = pieces.findLast(({ firstLine }) => line && firstLine <= line);
  const text = withoutHarnessPlaces(message, harness).replace(/ at line \d+, column \d+/g, '');
  if (!piece) return `${binding.path}: ${text}`;
  const advice = text.startsWith('e is not defined')
    ? 'There is no line to read here. Pass it as an argument, or for `start` set `windows: true`.'
    : hint;
  return bindingError(binding, piece.key, advice ? `${text} ${advice}` : text).message;
}

/** The model in which the traces are behaviours: that of the binding's constants, which no constraint bounds. */
export function harnessModelOf({ setting, harness, tree }: Compiled): Model {
  const { constants, overrides } = harness.config;
  const config = { ...setting.config, constants, overrides, constraints: [], actionConstraints: [] };
  return modelOf({ spec: tree, config }, setting.configuredNext && setting.binding.next);
}
