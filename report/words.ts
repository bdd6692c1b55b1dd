import { sumOf } from '../tools/base/collections.ts';
import { percent, plural } from '../tools/base/text.ts';
import { noticedInWords } from '../tools/gate/gate-schema.ts';
import type { Headline } from './document.ts';
import type { RunResult, Usage } from './run-schema.ts';

export const dollars = (amount: number | null) =>
  amount === null ? 'cost unknown' : `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
export const score = (share: number | null | undefined, missing = 'not measured') =>
  typeof share === 'number' ? percent(share) : missing;

export const sentences = (...all: (string | false | 0 | undefined)[]) => all.filter(Boolean).join(' ');

/** A batch grants what is left of its dollars, and a reason that an older tlafit stored has every digit of that. */
export const rounded = (reason: string) =>
  reason.replace(/\d+\.\d{5,}(?= dollars)/g, (amount) => String(Number(Number(amount).toFixed(4))));

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)} min ${whole % 60} s`
    : `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function spending({ turns, tokens, estimated, dollars: amount, seconds }: Usage): string {
  const counted = `${estimated ? 'about ' : ''}${plural(tokens, 'token')}`;
  return [plural(turns, 'turn'), counted, dollars(amount), duration(seconds)].join(', ');
}

/** A header, and a row for each item. */
export function rowsOf<Item, Cell = string>(items: Item[], columns: Record<string, (item: Item) => Cell>) {
  return [Object.keys(columns), ...items.map((item) => Object.values(columns).map((cellOf) => cellOf(item)))];
}

/** The outcome, for a reader who knows no TLA+. */
export function outcomeInWords({ outcome, reason, figures, findings, kept, hunts, codeMutants }: RunResult): Headline {
  const confirmed = findings.filter((finding) => finding.confirmed).map(({ invariant }) => invariant);
  const broken =
    confirmed.length > 0 && `The real code was made to break ${new Intl.ListFormat('en').format(confirmed)}.`;
  if (outcome === 'failed')
    return { title: 'Failed', tone: 'bad', text: sentences(broken, `The run could not go on: ${reason}`) };
  if (outcome === 'incomplete') {
    const left = kept ? 'The best revision is kept, and is not validated.' : 'No spec was written.';
    const text = sentences(broken, `The run stopped before the spec passed every check: ${rounded(reason)}.`, left);
    return broken
      ? { title: 'Incomplete, with a confirmed finding', tone: 'bad', text }
      : { title: 'Incomplete', tone: 'warn', text };
  }
  const fit = `The spec explains all ${plural(figures.events, 'event')} recorded in ${plural(figures.traces, 'run')} of the real code`;
  const noticed = codeMutants ? ` The spec ${noticedInWords(codeMutants)}.` : '';
  if (outcome === 'validated') {
    const steps = sumOf(hunts, (hunt) => hunt.steps);
    const hunted = steps > 0 ? `, and in ${plural(steps, 'step')} of hunting in larger ones` : '';
    const text = `${fit}, and its properties hold in a small model of ${plural(figures.states ?? 0, 'state')}${hunted}.${noticed} No bug was found. That is evidence, not proof: see what was not checked.`;
    return { title: 'Validated', tone: 'good', text };
  }
  if (broken) return { title: 'Violation confirmed', tone: 'bad', text: `${fit}. ${broken}${noticed}` };
  const text = `${fit}, and the spec can break a property. The real code has not been seen to.`;
  return { title: 'Possible violation', tone: 'warn', text };
}
