import type { SyntaxNode } from 'tree-sitter';
import type { Write } from './language.ts';
import { ancestors, walk } from './nodes.ts';

/** How far a write through a variable can reach. */
export type Holding =
  /** A value that the function made: nothing that it holds is anyone else's. */
  | 'fresh'
  /** A shallow copy: its own fields are the function's, and what they point to is not. */
  | 'copy'
  | 'shared';

export interface WriteRules {
  /** The node types that have variables of their own. */
  functions: readonly string[];
  /** What this node assigns to, or changes in place. */
  written(node: SyntaxNode): { target: SyntaxNode; inPlace?: boolean }[];
  /** One step from a place towards the variable that it starts at, with the field that the step names. */
  step(place: SyntaxNode): { from: SyntaxNode; field?: string } | undefined;
  /** The variables that this node declares or assigns, and what they then hold. */
  bound(node: SyntaxNode): { name: string; holds: Holding; declares: boolean }[];
}

function variablesOf(scope: SyntaxNode, rules: WriteRules): Map<string, Holding> {
  const variables = new Map<string, Holding>();
  for (const node of walk(scope)) {
    for (const { name, holds, declares } of rules.bound(node)) {
      const earlier = variables.get(name);
      if (earlier ? earlier !== 'shared' && holds !== 'fresh' : declares) variables.set(name, holds);
    }
  }
  return variables;
}

/** Finds writes from syntax alone, so it sees through neither calls nor values stored inside a fresh one. */
export function writesIn(top: SyntaxNode, rules: WriteRules): Write[] {
  const scopes = new Map<number, Map<string, Holding>>();
  const holdingOf = (variable: SyntaxNode) => {
    const scope = ancestors(variable).findLast((above) => rules.functions.includes(above.type));
    if (!scope) return undefined;
    if (!scopes.has(scope.id)) scopes.set(scope.id, variablesOf(scope, rules));
    return scopes.get(scope.id)?.get(variable.text);
  };
  return [top, ...walk(top)].flatMap((node) =>
    rules.written(node).map(({ target, inPlace }) => {
      const steps: { from: SyntaxNode; field?: string }[] = [];
      for (let step = rules.step(target); step; step = rules.step(step.from)) steps.push(step);
      const variable = steps.at(-1)?.from ?? target;
      const named = steps.find((step) => step.field);
      const holds = holdingOf(variable);
      const ownField = holds === 'copy' && steps.length === 1 && named !== undefined;
      const local = holds === 'fresh' || (holds !== undefined && !inPlace && (steps.length === 0 || ownField));
      return { node, field: named?.field ?? variable.text, owner: named?.from.text ?? '', local };
    }),
  );
}
