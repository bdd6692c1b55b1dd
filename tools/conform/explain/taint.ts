import { memoized } from '../../base/collections.ts';
import { type Action, actionsPassedBy } from '../../spec/actions.ts';
import { builtinOf, calleeOf, definitionOf, type Expression, isWritten } from '../../spec/tree.ts';
import type { Access } from '../../spec/variables.ts';
import type { Compiled } from '../binding/compile.ts';
import type { RawMismatch, ReplyOf } from '../replay/protocol.ts';

/**
 * The variables that a mismatch may have left wrong: those that its action can write and its line does not record.
 * They spoil what later actions compute from them. A later mismatch that depends on one is provisional.
 */
export class Taint {
  private readonly variables = new Set<string>();

  constructor(private readonly compiled: Compiled) {}

  /** Notes a mismatch, and says whether an earlier one may have caused it. */
  afterMismatch(finding: RawMismatch): boolean {
    const { compiled } = this;
    if (compiled.setting.binding.windows) return false;
    if (finding.case === undefined) {
      for (const { name } of compiled.tree.variables) this.variables.add(name);
      return false;
    }
    const isProvisional =
      this.variables.size > 0 && this.readBy(finding, finding.case).some((name) => this.variables.has(name));
    if (finding.stage !== 'REFUSES') this.spoil(this.actionsOf(finding, finding.case), finding.case);
    for (const name of this.wrongAfter(finding)) this.variables.add(name);
    return isProvisional;
  }

  /** The variables in which the guess after a mismatch is known to differ from the code. */
  wrongAfter({ uncorrected = [] }: RawMismatch): string[] {
    return uncorrected.flatMap((key) => {
      const { read, primed } = this.compiled.accessOf([this.compiled.operator(key).definition.body]);
      return [...(primed.size > 0 ? primed : read)];
    });
  }

  /** The variables in which that guess has only the spec's word. */
  unrecordedAt(finding: RawMismatch): string[] {
    return finding.case === undefined ? [] : this.unrecorded(this.actionsOf(finding, finding.case), finding.case);
  }

  afterMatch(match: ReplyOf<'match'>): void {
    if (this.variables.size === 0) return;
    const spoilt = (action: Action) => [...this.accessOf(action).read].some((name) => this.variables.has(name));
    this.spoil(this.named(match.changed).filter(spoilt), match.case);
  }

  private spoil(actions: Action[], id: number): void {
    for (const name of this.unrecorded(actions, id)) this.variables.add(name);
  }

  private unrecorded(actions: Action[], id: number): string[] {
    const written = actions.flatMap((action) => [...this.accessOf(action).primed]);
    return written.filter((name) => !this.recordedBy(id).includes(name));
  }

  private named(names: (string | undefined)[]): Action[] {
    return this.compiled.setting.actions.filter(({ name }) => names.includes(name));
  }

  private actionsOf({ leaf }: RawMismatch, id: number): Action[] {
    return leaf ? this.named([leaf]) : this.compiled.actionsOf(this.compiled.caseOf(id));
  }

  private readBy(finding: RawMismatch, id: number): string[] {
    const { compiled } = this;
    const { stage, operator, diffs = [], leaf } = finding;
    const own = [
      operator,
      ...diffs.map((diff) => diff.operator),
      ...(stage === 'WHEN' ? compiled.caseOf(id).choose : []),
    ];
    const expressions = own.flatMap((name) => (name ? [compiled.operator(name).definition.body] : []));
    const actions = stage === 'WHEN' || stage === 'BEFORE' ? [] : this.actionsOf(finding, id);
    // Without a leaf, the walk stopped at a set or a guard on its way from Next.
    const routes = leaf ? [] : actions.flatMap((action) => action.routes);
    const above = routes.flatMap(({ guards, bounds }) => [...guards, ...bounds.flatMap(({ set }) => set ?? [])]);
    const { read, primed } = compiled.accessOf([...expressions, ...above]);
    return [...read, ...primed, ...actions.flatMap((action) => [...this.accessOf(action).read])];
  }

  private readonly accessOf = memoized((action: Action): Access => {
    const { spec, relation } = this.compiled.setting;
    const bodies =
      action.definition === relation ? action.bodies : [definitionOf(spec, action.name)?.body ?? action.bodies].flat();
    const passed = action.routes.flatMap(({ site }) => actionsPassedBy(site));
    return this.compiled.accessOf([...bodies, ...passed], true);
  });

  /** The variables that a case's `after` gives whole or for one index, directly or through a view, or that its `expect` primes. */
  private readonly recordedBy = memoized((id: number) => {
    const { after, expect } = this.compiled.caseOf(id);
    const bodyOf = (key: string) => this.compiled.operator(key).definition.body;
    return [
      ...after.flatMap(({ spec }) => variableOf(bodyOf(spec))),
      ...this.compiled.accessOf(expect.map(bodyOf)).primed,
    ];
  });
}

function variableOf(key: Expression): string[] {
  if (key.kind !== 'apply') return [];
  if (key.operator.kind === 'variable') return [key.operator.name];
  const callee = calleeOf(key);
  if (callee) return isWritten(callee) && !callee.recursive ? [callee.body, ...key.args].flatMap(variableOf) : [];
  return builtinOf(key) === '$FcnApply' ? key.args.slice(0, 1).flatMap(variableOf) : [];
}
