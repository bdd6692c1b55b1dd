import type { Element } from 'hast';
import type { Child } from 'hastscript';
import type { Loosening } from '../tools/gate/gate-schema.ts';
import { code, folded, list, strong } from './document.ts';

/** Longer lists are folded, so that the page's first screen stays short. */
const MOST_UNFOLDED = 4;

/** In the order in which they should worry a reader. */
const MEANINGS: Record<Loosening['kind'], string> = {
  accepted: 'Findings that you accepted',
  changed: 'Properties that were changed after they failed',
  withdrawn: 'Failing traces that were set aside',
  driver: "Where the driver sets the code's state itself",
  seen: 'No fresh traces',
  windows: 'Events checked one by one',
  unobservable: 'Actions that no trace shows',
  outside: 'Code that was declared out of scope',
  branch: 'Branches of the spec that the real code never took',
  unmeasured: 'What could not be measured',
  hidden: 'Variables that were not compared with the code',
  nondeterministic: 'Actions whose result is left open',
  spontaneous: 'Actions that were never seen refused',
  ignored: 'Events that were ignored',
  stutter: 'Events that count as no step',
  silent: 'Steps that leave no event',
  start: 'Traces that do not start in the initial state',
  unsearched: 'Actions that no search reached',
  slow: 'Properties that were checked at only some steps of the real runs',
  goal: 'Situations that should be reachable, and were never reached',
  size: 'Anything larger than the models that were searched in full',
  bounded: 'Larger models, searched only in part',
  hunted: 'How far the hunts for deep bugs went',
  constraint: 'Limits on the search',
  constant: 'Sizes that differ between the search and the real runs',
  unrun: 'Branches of the modelled code that never ran',
  condition: 'Parts of conditions in the spec that never decided them',
  unprobed: 'Functions in the probed files that no probe covers',
  unrecorded: 'State that the code writes and no probe records',
  unused: 'Recorded fields that nothing compares',
};

/** What was not checked, by kind. */
export function limitBlocks(loosenings: Loosening[]): Element[] {
  const lineOf = ({ subject, reason }: Loosening) => [code(subject), ` (${reason})`];
  const short: Child[] = [];
  const long: Element[] = [];
  for (const [kind, meaning] of Object.entries(MEANINGS)) {
    const lines = loosenings.filter((loosening) => loosening.kind === kind).map(lineOf);
    const inLine = lines.flatMap((line, index) => [index ? '; ' : ' ', ...line]);
    if (lines.length > MOST_UNFOLDED) long.push(folded(`${meaning} (${lines.length})`, list(lines)));
    else if (lines.length > 0) short.push([strong(`${meaning}:`), ...inLine]);
  }
  return [...list(short), ...long];
}
