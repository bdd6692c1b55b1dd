/** What to do next, and the command for it. The terminal and the pages both show these. */
import { commandLine, type Flags } from '../tools/base/commands.ts';
import type { BatchSummary } from './batch-schema.ts';
import type { NextStep } from './document.ts';
import { type BatchFlags, QUEUE_PASSWORD, type StartFlags } from './flags-schema.ts';
import { dollars } from './words.ts';

const sentences = (...all: (string | false | undefined)[]) => all.filter(Boolean).join(' ');

const toolFlags = ({ tla2tools, lib, sandbox }: StartFlags): Flags => ({
  tla2tools,
  lib,
  'no-sandbox': sandbox === false,
});

/** A deadline that has passed would be refused, and none at all would lift a limit, so it comes round again. */
function deadlineOf(until: string | undefined): { flag?: string; text?: string; hasPassed?: boolean } {
  if (until === undefined) return {};
  if (Date.parse(until) > Date.now())
    return { flag: until, text: 'Once its deadline has passed, give a later --until.' };
  const flag = new Date(until).toTimeString().slice(0, 5);
  return { flag, text: `The deadline has passed, so this sets a new one, at the next ${flag}.`, hasPassed: true };
}

/** What the summary shows of flags that an older tlafit did not record. */
function flagsSeenIn({ budget, tasks }: BatchSummary): BatchFlags {
  const [model, other] = new Set(tasks.map(({ model }) => model).filter((name) => name !== 'none'));
  return { ...budget, model: other ? undefined : model };
}

/** Goes on with a batch under the limits that it had. */
export function batchAgain(summary: BatchSummary): NextStep {
  const { manifest, folder, budget, stopped } = summary;
  const flags = summary.flags ?? flagsSeenIn(summary);
  const deadline = deadlineOf(budget.until);
  const until = flags.until || deadline.hasPassed ? deadline : {};
  const command = commandLine('batch', manifest, {
    out: folder,
    continue: true,
    model: flags.model,
    'max-dollars': flags.dollars,
    until: until.flag,
    concurrency: flags.concurrency,
    queue: flags.queue?.url,
    ...toolFlags(flags),
  });
  const limit = budget.dollars === undefined ? undefined : dollars(budget.dollars);
  const raise = flags.dollars === undefined ? "the manifest's budget" : '--max-dollars';
  const text = sentences(
    'Go on with what is unfinished.',
    limit && `The limit of ${limit} stays, and counts what has been spent.`,
    stopped?.cause === 'budget' && `It is used up, so raise ${raise} to get further.`,
    stopped?.cause === 'provider' && "First mend the model's key or credit.",
    until.text,
    flags.queue?.hasPassword && `Put the queue's password in ${QUEUE_PASSWORD} first.`,
    !summary.flags &&
      'An older tlafit ran this batch and did not record --queue, --concurrency, --tla2tools, --lib or --no-sandbox. Add those that you gave.',
  );
  return { text, commands: [command] };
}

export function afterBatch(summary: BatchSummary): NextStep[] {
  return summary.tasks.every(({ finished }) => finished) ? [] : [batchAgain(summary)];
}

/** For the terminal, where the first command stands beside its label. */
export function renderNext(steps: NextStep[]): string[] {
  const lines = steps.flatMap(({ text, commands }) => [...commands, ...(commands.length > 0 ? [`  ${text}`] : [text])]);
  return lines.map((line, index) => `${index === 0 ? 'Next:' : ''}`.padEnd(9) + line);
}
