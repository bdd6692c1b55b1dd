import { mkdir } from 'node:fs/promises';
import type { Cost } from '../../report/comparison-schema.ts';
import type { Budget, Settings } from '../../report/task-schema.ts';
import { messageOf } from '../../tools/base/errors.ts';
import type { ToolOptions } from '../../tools/base/options.ts';
import { allowance } from '../budget.ts';
import { costOf, estimatePrompt } from '../providers/cost.ts';
import { openProvider } from '../providers/open.ts';
import type { ChatMessage, Provider, Turn } from '../providers/provider.ts';
import { entriesOf, Journal, usageOf } from '../store/journal.ts';
import { layoutOf } from '../store/store.ts';
import { earliest } from '../time.ts';

const ENDINGS: Partial<Record<Turn['stop'], string>> = {
  refusal: 'the model refused',
  context: "the request does not fit the model's context",
  exhausted: 'the recording has no more turns',
};

type Review = (reply: string, isLast: boolean) => Promise<string | undefined>;

/** Calls a model without tools, within a budget. Replies are journalled, so asking again after a stop costs nothing. */
export class Caller {
  /** Why the last call was not made, or gave nothing. */
  ended?: string;
  private asked = 0;

  private constructor(
    private readonly provider: Provider,
    private readonly budget: Budget,
    private readonly journal: Journal,
    private readonly options: ToolOptions,
  ) {}

  /** Lends `use` a caller whose journal lies in `folder`, and adds what it cost to the result. */
  static async with<T>(settings: Settings, folder: string, options: ToolOptions, use: (caller: Caller) => Promise<T>) {
    await mkdir(folder, { recursive: true });
    const provider = await openProvider(settings.model, { ...settings, folder });
    const journal = new Journal(layoutOf(folder).transcript);
    const caller = new Caller(provider, settings.budget, journal, options);
    const value = await use(caller);
    await provider.close?.('finished');
    const cost: Cost = { ...usageOf(journal.entries), seconds: journal.elapsedMs / 1000 };
    return { value, cost, ended: caller.ended };
  }

  /** Has the model reply to `text`, and again to each objection that `review` makes, at most `rounds` more times. */
  async converse(system: string, text: string, rounds: number, review: Review): Promise<void> {
    const messages: ChatMessage[] = [{ role: 'user', text }];
    for (let round = 0; round <= rounds; round++) {
      const turn = entriesOf(this.journal.entries, 'turn')[this.asked++]?.turn ?? (await this.call(system, messages));
      this.ended ??= typeof turn === 'string' ? turn : ENDINGS[turn.stop];
      if (this.ended || typeof turn === 'string') return;
      const objection = await review(turn.text, round === rounds);
      if (!objection) return;
      messages.push({ role: 'assistant', turn }, { role: 'user', text: objection });
    }
  }

  /** The model's turn, or the budget that is spent. */
  private async call(system: string, messages: ChatMessage[]): Promise<Turn | string> {
    const { provider, budget, journal, options } = this;
    const spent = usageOf(journal.entries);
    const request = { turn: spent.turns + 1, system, messages, tools: [], maxOutputTokens: 0 };
    const allowed = allowance(budget, spent, provider, estimatePrompt(request));
    if ('exhausted' in allowed) return allowed.exhausted;
    const deadline = journal.deadlineOf(budget);
    const turn = await provider
      .complete({ ...request, ...allowed }, { ...options, signal: earliest(deadline, options.signal) })
      .catch((error) => (deadline.aborted ? messageOf(deadline.reason) : Promise.reject(error)));
    if (typeof turn === 'string' || turn.stop === 'exhausted') return turn;
    journal.append({ type: 'turn', turn, dollars: costOf(turn.usage, provider.price) });
    return turn;
  }
}
