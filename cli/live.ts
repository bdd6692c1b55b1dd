import { createLogUpdate } from 'log-update';
import type { RunStatus } from '../agent/status.ts';
import { dollars, duration, spending } from '../report/words.ts';
import { clip, columns } from '../tools/base/text.ts';
import { paint, printable, progress } from './output.ts';

const BAR_WIDTH = 20;
const MOST_ACTIONS = 16;
const REFRESH_MS = 1000;

export interface RunView {
  onStatus(status: RunStatus): void;
  progress(line: string): void;
  close(): void;
}

function bar(matched: number, events: number): string {
  const filled = events > 0 ? Math.floor((BAR_WIDTH * matched) / events) : 0;
  return paint('green', '█'.repeat(filled)) + paint('red', '░'.repeat(BAR_WIDTH - filled));
}

function frameOf(status: RunStatus, step: string, sinceSeconds: number, until = Infinity): string {
  const { phase, tool, usage, budget, revision } = status;
  const seconds = usage.seconds + sinceSeconds;
  const left = Math.min(budget.minutes * 60 - seconds, (until - Date.now()) / 1000);
  const limit = usage.dollars === null ? '' : ` of ${dollars(budget.dollars)}`;
  const doing = tool ? `running ${tool}` : phase === 'preparing' ? '' : 'waiting for the model';
  const actions = Object.entries(revision?.actions ?? {}).slice(0, MOST_ACTIONS);
  const bars = actions.map(([name, { events, matched }]) => [
    `  ${printable(name)}`,
    `${matched}/${events}`,
    bar(matched, events),
  ]);
  return [
    `${paint('bold', phase)}  ${printable([doing, clip(step, 100)].filter(Boolean).join(': '))}`,
    ...(bars.length > 0 ? [columns(bars)] : []),
    `turn ${usage.turns} of ${budget.turns} · ${usage.tokens.toLocaleString('en-US')} tokens · ${dollars(usage.dollars)}${limit} · ${duration(left)} left`,
  ].join('\n');
}

function liveView(until?: number): RunView {
  const draw = createLogUpdate(process.stderr, { showCursor: true });
  let latest: { status: RunStatus; at: number } | undefined;
  let step = '';
  const redraw = () => latest && draw(frameOf(latest.status, step, (Date.now() - latest.at) / 1000, until));
  const timer = setInterval(redraw, REFRESH_MS).unref();
  return {
    onStatus(status) {
      [latest, step] = [{ status, at: Date.now() }, ''];
      redraw();
    },
    progress(line) {
      // What is said before the first turn is a warning or a note on the source, and worth keeping.
      if (!latest || latest.status.phase === 'preparing') draw.persist(printable(line));
      else step = line;
      redraw();
    },
    close() {
      clearInterval(timer);
      draw.clear();
    },
  };
}

function plainView(): RunView {
  let lastFit = '';
  return {
    onStatus({ phase, tool, usage, revision }) {
      const fit = revision?.events
        ? `revision ${revision.number}: ${revision.matched} of ${revision.events} events match`
        : '';
      if (fit !== lastFit && fit) progress(`${fit} (${spending(usage)})`);
      lastFit = fit;
      if (tool) progress(`turn ${usage.turns}, ${phase}: ${tool}`);
    },
    progress: (line) => progress(`  ${line}`),
    close() {},
  };
}

/** Shows a run's progress on standard error: in place on a terminal, and otherwise line by line. */
export function openView(until?: number): RunView {
  return process.stderr.isTTY && process.env.TERM !== 'dumb' ? liveView(until) : plainView();
}
