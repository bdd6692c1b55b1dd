/** What to do next, and the command for it. The terminal and the pages both show these. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { commandLine, type Flags, movedCommand, toolFlags } from '../tools/base/commands.ts';
import { shellWord } from '../tools/base/text.ts';
import type { LongHunt } from '../tools/hunt/hunt-schema.ts';
import type { BatchSummary } from './batch-schema.ts';
import type { Comparison } from './comparison-schema.ts';
import type { NextStep } from './document.ts';
import { type BatchFlags, QUEUE_PASSWORD } from './flags-schema.ts';
import type { RunResult } from './run-schema.ts';
import { dollars, sentences } from './words.ts';

/** What a spec folder is called in a repository, where `spec` often holds tests. */
const COMMITTED = 'tlafit-spec';
const LIMITS = ['turns', 'tokens', 'dollars', 'minutes'] as const;

const ifAhead = (until: string | undefined) => Date.parse(until ?? '') > Date.now() && until;

/** A deadline that has passed would be refused, and none at all would lift a limit, so it comes round again. */
function deadlineOf(until: string | undefined): { flag?: string; text?: string; hasPassed?: boolean } {
  if (until === undefined) return {};
  if (ifAhead(until)) return { flag: until, text: 'Once its deadline has passed, give a later --until.' };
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
  const { tasks, folder } = summary;
  if (tasks.some(({ finished }) => !finished)) return [batchAgain(summary)];
  const text = "Every task has had its turn. Each one's page says what to do with its result, and this lists them.";
  return [{ text, commands: [commandLine('status', folder)] }];
}

/** What `verify` needs, besides a run's spec folder. The run's own copies of the logs move with it. */
function verifyFlags({ folder, task, flags, source }: RunResult): Flags {
  const copies = [join(folder, 'traces/logs'), join(folder, 'logs')].filter((path) => existsSync(path));
  const logs = task.traces.length > 0 && copies.length > 0 ? copies : task.traces;
  return { repo: logs.length === 0 && source?.movedTo, logs, ...toolFlags(flags ?? {}) };
}

/** With commands that name the place where the run lies. */
export function withCommands(result: RunResult): RunResult {
  const moved = (command: string) => movedCommand(command, join(result.folder, 'spec'), verifyFlags(result));
  return { ...result, findings: result.findings.map((one) => ({ ...one, reproduce: moved(one.reproduce) })) };
}

function afterVerdict(result: RunResult): NextStep[] {
  const { folder, findings, task } = result;
  const spec = join(folder, 'spec');
  const [finding] = findings;
  if (finding) {
    const text = finding.confirmed
      ? 'See it again. Once the code is mended, tlafit update brings the spec up to it.'
      : 'See it again, and judge whether the code can take these steps.';
    return [{ text, commands: [finding.reproduce] }];
  }
  const code = task.traces.length > 0 ? { logs: task.traces } : { repo: '.' };
  const files = { junit: 'tlafit.xml', summary: 'tlafit.md', sarif: 'tlafit.sarif' };
  return [
    {
      text: 'Check it again on fresh traces, with no model.',
      commands: [commandLine('verify', spec, verifyFlags(result))],
    },
    {
      text: 'For CI, copy the spec folder into a checkout and commit it. The second command is the check.',
      commands: [
        `cp -R ${shellWord(spec)} ${COMMITTED}`,
        commandLine('verify', COMMITTED, { ...code, ...files, ...toolFlags(result.flags ?? {}) }),
      ],
    },
  ];
}

const BEFORE_RESUMING: Partial<Record<RunResult['stop'], string>> = {
  stall: 'It stalled, so add --hint with a word on what to try or to leave out.',
  refusal: 'The model refused, so add a --hint or name another --model.',
  context: 'The context was too small, so name a --model with a larger one.',
  recording: 'The recording has ended, so this asks you for the next turns, unless you name another --model.',
  environment: 'First mend the cause.',
};

/** The model and the dollars are spelt out, since tlafit.yaml could otherwise replace them. */
function resuming(result: RunResult, batch: BatchSummary | undefined): NextStep {
  const { folder, stop, reason, task, usage, flags = {} } = result;
  const spent = stop === 'budget' ? LIMITS.find((name) => reason.includes(name)) : undefined;
  const raised = { ...task.budget, ...(spent && { [spent]: 2 * task.budget[spent] }) };
  const batchLimit = batch?.budget.dollars;
  const room = batchLimit === undefined ? Infinity : batchLimit - (batch?.usage.dollars ?? 0) + (usage.dollars ?? 0);
  const limit = Math.max(1, Math.floor(Math.min(raised.dollars, room) * 10_000 + 1e-6)) / 10_000;
  const isPriced = usage.dollars !== null || spent === 'dollars';
  const command = commandLine('resume', folder, {
    ...(spent && { [`max-${spent}`]: raised[spent] }),
    'max-dollars': isPriced && limit,
    model: stop === 'recording' ? 'manual' : task.model,
    until: ifAhead(flags.until),
    ...toolFlags(flags),
  });
  const text = sentences(
    'Go on from where it stopped.',
    spent && `Its ${spent} are used up, so this raises that limit.`,
    isPriced &&
      `The run may then cost ${dollars(limit)} in all${room < raised.dollars ? ", which uses up the batch's limit" : ''}.`,
    BEFORE_RESUMING[stop],
  );
  return { text, commands: [command] };
}

/** `batch` is the one that the run is a task of. */
export function afterRun(result: RunResult, batch?: BatchSummary): NextStep[] {
  if (result.outcome === 'validated' || result.outcome === 'violation') return afterVerdict(result);
  const row = batch?.tasks.find(({ name }) => name === basename(result.folder));
  return [batch && !row?.finished ? batchAgain(batch) : resuming(result, batch)];
}

export interface HuntedSpec {
  spec: string;
  /** Paths. */
  configs: string[];
  traces?: { binding: string; paths: string[] };
}

export function afterHunt({ violations, finished, seconds, rounds }: LongHunt, hunted: HuntedSpec, tools: Flags) {
  const { spec, configs, traces } = hunted;
  const open = [...configs, ...(traces ? [traces.binding] : [])].filter((path) => !finished.includes(basename(path)));
  const path = [...configs, ...open].find((one) => basename(one) === violations[0]?.config) ?? open[0];
  if (!path)
    return [{ text: 'Every configuration was searched whole. To look further, add a larger one.', commands: [] }];
  const where = path === traces?.binding ? { binding: path, traces: traces.paths } : { config: path };
  const text = violations[0]
    ? 'Hunt for it again after you change the spec. If the spec is right, tlafit verify with --hunt-seconds tries it on the code.'
    : 'Hunt for as long again, with a new seed.';
  const flags = { ...where, seconds: Math.ceil(seconds), seed: rounds + 1, ...tools };
  return [{ text, commands: [commandLine('hunt', spec, flags)] }];
}

export function afterComparison({ folder, stopped, asked }: Comparison): NextStep[] {
  if (!asked) return [{ text: `To go on, repeat the command with --out ${shellWord(folder)}.`, commands: [] }];
  const { files, models, methods, mapper, repeats, rounds, samples, jobs, budget, price, flags } = asked;
  const command = commandLine('compare', files, {
    ...asked.subject,
    out: folder,
    repeats: stopped ? repeats : repeats + 1,
    ...{ model: models, methods: methods.join(), mapper, rounds, samples, jobs, effort: asked.effort },
    ...Object.fromEntries(LIMITS.map((name) => [`max-${name}`, budget[name]])),
    'base-url': asked.baseUrl,
    api: asked.api,
    'context-tokens': asked.contextTokens,
    price: price && [price.input, price.output, price.cacheRead, price.cacheWrite].join(),
    until: ifAhead(flags.until),
    ...toolFlags(flags),
  });
  const commands = asked.cwd ? [`cd ${shellWord(asked.cwd)}`, command] : [command];
  const what = stopped ? 'Make the tries that are left.' : 'Add one try of each method, to narrow the intervals.';
  return [{ text: `${what} Each may cost up to ${dollars(budget.dollars)}.`, commands }];
}

/** For the terminal, where the first command stands beside its label. */
export function renderNext(steps: NextStep[]): string[] {
  const lines = steps.flatMap(({ text, commands }) => [...commands, ...(commands.length > 0 ? [`  ${text}`] : [text])]);
  return lines.map((line, index) => `${index === 0 ? 'Next:' : ''}`.padEnd(9) + line);
}
