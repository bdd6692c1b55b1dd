import { type Action, partsOf } from '../spec/actions.ts';
import { calleeOf, conjunctsOf, type Definition, type Expression } from '../spec/tree.ts';
import { type ConfiguredSpec, effective } from './calls.ts';
import { type Edit, replace } from './edits.ts';

/** The edits that leave the next-state relation with this action alone, under its own quantifiers and guards. */
export function isolate(configured: ConfiguredSpec, next: Definition, action: Action): Edit[] {
  /** Undefined when the node does not lead to the action. */
  const prune = (node: Expression, dispatcher: string): Edit[] | undefined => {
    if (action.routes.some(({ site, dispatchers }) => site === node && dispatchers.at(-1) === dispatcher)) return [];
    const callee = calleeOf(node);
    if (callee) {
      const name = dispatcher.slice(0, dispatcher.lastIndexOf('!') + 1) + callee.name;
      return action.dispatchers.includes(name) ? prune(effective(configured, callee).body, name) : undefined;
    }
    const parts = partsOf(node).map((part) => ({ part, edits: prune(part, dispatcher) }));
    if (parts.every(({ edits }) => !edits)) return undefined;
    const isChoice = conjunctsOf(node).length === 1;
    return parts.flatMap(({ part, edits }) => edits ?? (isChoice ? [replace(part, 'FALSE')] : []));
  };
  return prune(effective(configured, next).body, next.name) ?? [];
}

/** The edits that leave only what is no action, such as the stuttering that lets a finished algorithm rest. */
export function withoutActions(actions: Action[]): Edit[] {
  return actions.flatMap(({ routes }) => routes.map(({ site }) => replace(site, 'FALSE')));
}
