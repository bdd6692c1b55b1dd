import { percent, plural } from '../tools/base/text.ts';
import type { Tone } from './document.ts';
import type { RunResult } from './run-schema.ts';

export const dollars = (amount: number | null) =>
  amount === null ? 'cost unknown' : `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
export const score = (share: number | null | undefined) =>
  typeof share === 'number' ? percent(share) : 'not measured';

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)} min ${whole % 60} s`
    : `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function spending({ turns, tokens, estimated, dollars: amount, seconds }: RunResult['usage']): string {
  return [
    plural(turns, 'turn'),
    `${estimated ? 'about ' : ''}${plural(tokens, 'token')}`,
    dollars(amount),
    duration(seconds),
  ].join(', ');
}

/** The outcome, for a reader who knows no TLA+. */
export function outcomeInWords({ outcome, reason, figures, findings, kept }: RunResult): {
  title: string;
  tone: Tone;
  text: string;
} {
  const fit = `The spec explains all ${plural(figures.events, 'event')} recorded in ${plural(figures.traces, 'run')} of the real code`;
  switch (outcome) {
    case 'validated':
      return {
        title: 'Validated',
        tone: 'good',
        text: `${fit}, and its properties hold in a small model of ${plural(figures.states ?? 0, 'state')}. No bug was found. That is evidence, not proof: see what was not checked.`,
      };
    case 'violation': {
      const confirmed = findings.filter((finding) => finding.confirmed).map(({ invariant }) => invariant);
      return confirmed.length > 0
        ? {
            title: 'Violation confirmed',
            tone: 'bad',
            text: `${fit}. The real code was made to break ${new Intl.ListFormat('en').format(confirmed)}.`,
          }
        : {
            title: 'Possible violation',
            tone: 'warn',
            text: `${fit}, and the spec can break a property. The real code has not been seen to.`,
          };
    }
    case 'incomplete':
      return {
        title: 'Incomplete',
        tone: 'warn',
        text: `The run stopped before the spec passed every check: ${reason}. ${kept ? 'The best revision is kept, but says nothing yet about the code.' : 'No spec was written.'}`,
      };
    case 'failed':
      return { title: 'Failed', tone: 'bad', text: `The run could not go on: ${reason}` };
  }
}
