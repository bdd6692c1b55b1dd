import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cost } from '../../report/comparison-schema.ts';
import type { Settings } from '../../report/task-schema.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { redact } from '../../tools/base/process/redact.ts';
import { allowance, deadlineIn } from '../budget.ts';
import { costOf, estimatePrompt } from '../providers/cost.ts';
import { openProvider } from '../providers/open.ts';
import type { Message, Provider, Turn } from '../providers/provider.ts';
import { type EntryOf, usageOf } from '../store/journal.ts';
import { appendLine, mendJournal, readJournal } from '../store/jsonl.ts';

/** Calls a model without tools, within a budget. Replies are journalled, so asking again after a stop costs nothing. */
export class Caller {
  /** Why the last call was not made, or gave nothing. */
  ended?: string;
  private asked = 0;
  private readonly turns: EntryOf<'turn'>[];
  private readonly startedAt: number;

  private constructor(
    private readonly provider: Provider,
    private readonly settings: Settings,
    private readonly journal: string,
    private readonly options: ToolOptions,
  ) {
    mendJournal(journal);
    this.turns = readJournal(journal);
    this.startedAt = Date.now() - (this.turns.at(-1)?.elapsedMs ?? 0);
  }

  /** Lends `use` a caller whose journal lies in `folder`, and adds what it cost to the result. */
  static async with<T>(settings: Settings, folder: string, options: ToolOptions, use: (caller: Caller) => Promise<T>) {
    await mkdir(folder, { recursive: true });
    const provider = await openProvider(settings.model, { ...settings, folder });
    const caller = new Caller(provider, settings, join(folder, 'transcript.jsonl'), options);
    const value = await use(caller);
    await provider.close?.('finished');
    const cost: Cost = { ...usageOf(caller.turns), seconds: (Date.now() - caller.startedAt) / 1000 };
    return { value, cost, ended: caller.ended };
  }

  /** The model's reply, or nothing when there will be no more. */
  async ask(system: string, messages: Message[]): Promise<Turn | undefined> {
    const turn = this.turns[this.asked++]?.turn ?? (await this.call(system, messages));
    if (turn?.stop === 'refusal') this.ended = 'the model refused';
    if (turn?.stop === 'context') this.ended = "the request does not fit the model's context";
    return this.ended ? undefined : turn;
  }

  private async call(system: string, messages: Message[]): Promise<Turn | undefined> {
    const { provider, settings, options } = this;
    const request = { turn: this.turns.length + 1, system, messages, tools: [], maxOutputTokens: 0 };
    const allowed = allowance(settings.budget, usageOf(this.turns), provider, estimatePrompt(request));
    if ('exhausted' in allowed) return this.end(allowed.exhausted);
    const deadline = deadlineIn(settings.budget.minutes * 60_000 - (Date.now() - this.startedAt));
    const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);
    const turn = await provider
      .complete({ ...request, ...allowed }, { signal, progress: options.progress })
      .catch((error) => (deadline.aborted ? undefined : Promise.reject(error)));
    if (!turn) return this.end(`the budget of ${settings.budget.minutes} minutes is spent`);
    if (turn.stop === 'exhausted') return this.end('the recording has no more turns');
    const stamp = { at: new Date().toISOString(), elapsedMs: Date.now() - this.startedAt };
    const entry: EntryOf<'turn'> = { type: 'turn', turn, dollars: costOf(turn.usage, provider.price), ...stamp };
    appendLine(this.journal, redact(JSON.stringify(entry)));
    this.turns.push(entry);
    return turn;
  }

  private end(reason: string): undefined {
    this.ended = reason;
  }
}
