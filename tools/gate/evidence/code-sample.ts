/** Chooses the changes to the code that are tried. */
import { sha256 } from '../../base/files.ts';
import { shortFormsOf } from '../../code/parse/symbols.ts';
import type { Binding } from '../../conform/binding/binding.ts';
import { waiverFor } from '../../conform/binding/waivers.ts';
import { evaluatedSites } from '../../probe/switches/branches.ts';
import type { CodeChange, DriverRun } from '../../probe/trace-schema.ts';

/** A larger system gets more, as its gate takes longer anyway. */
const COUNT = { share: 0.2, least: 10, most: 60 };

type Place = Pick<CodeChange, 'file' | 'symbol' | 'text'> & { change?: string };

/**
 * A waiver can name a function, as a probe would, or its file, or a folder above that. A change's words start with its
 * code, so a key that goes on into them fits one change of several at that place.
 */
export function codeWaiverAmong(reasons: Record<string, string>, { file, symbol, text, change = text }: Place) {
  const names = shortFormsOf(symbol).flatMap((name) => [name, name.replaceAll('.', '::')]);
  const paths = file.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  return waiverFor(reasons, [...names, ...paths], change);
}

export const codeWaiverFor = ({ waive }: Binding, place: Place) => codeWaiverAmong(waive.code, place);

/**
 * The same code gives the same sample, so that waivers keep fitting. A waived change makes room for the next, so that
 * no sample can be waived away. Code that never ran is left out: the branch that leads to it stands for it.
 *
 * Seeds from 1 up give further samples. They share nothing with the first, nor with each other until all is used up.
 */
export function sampleOf(
  changes: CodeChange[],
  runs: DriverRun[],
  { binding, count, seed }: { binding?: Binding; count?: number; seed?: number },
) {
  const waiverOf = (change: CodeChange) => binding && codeWaiverFor(binding, change);
  const unwaived = (among: CodeChange[]) => among.filter((change) => !waiverOf(change));
  const evaluated = evaluatedSites(changes, runs);
  const order = changes
    .filter((change) => evaluated.has(change.site) && !waiverOf(change)?.isWhole)
    .map((change) => ({ change, rank: sha256(`${change.symbol} ${change.change}`) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .map(({ change }) => change);
  /** The shortest start that holds so many changes with no waiver. */
  function startOf(among: CodeChange[], size: number): CodeChange[] {
    const last = unwaived(among)[size - 1];
    return size === 0 ? [] : last ? among.slice(0, among.indexOf(last) + 1) : among;
  }
  const usual = Math.min(COUNT.most, Math.max(COUNT.least, Math.round(COUNT.share * order.length)));
  const rest = order.slice(startOf(order, usual).length);
  const used = seed ? startOf(rest, ((seed - 1) * usual) % Math.max(1, unwaived(rest).length)) : [];
  const drawn = seed ? [...rest.slice(used.length), ...used] : order;
  return { sample: startOf(drawn, count ?? usual), pool: order };
}
