/** Fits a client's calls to its limits: slow work goes on behind a handle, and a long answer comes in pages. */
import { addAbortListener } from 'node:events';
import { forModel } from '../tools/base/advice.ts';
import { messageOf } from '../tools/base/errors.ts';
import type { ClientCall } from './session.ts';
import { wait } from './time.ts';

/** About 8,000 tokens. Clients cut an answer near 10,000. */
const PAGE_LENGTH = 24_000;
/** How many of the latest calls can be asked about. */
const KEPT_CALLS = 50;

export interface Answer {
  text: string;
  isError?: boolean;
}
export type Work = (call: ClientCall) => Promise<Answer>;

interface Task {
  answer: Promise<Answer>;
  stop: AbortController;
  latest: string;
  /** Of the call that is waiting for it. */
  progress?: ClientCall['progress'];
}

/** Cut after a line, where one ends in the page's second half. */
function pagesOf(text: string): string[] {
  if (text.length <= PAGE_LENGTH) return [text];
  const afterLine = text.lastIndexOf('\n', PAGE_LENGTH - 1) + 1;
  const end = afterLine > PAGE_LENGTH / 2 ? afterLine : PAGE_LENGTH;
  return [text.slice(0, end), ...pagesOf(text.slice(end))];
}

export class Handles {
  private readonly tasks = new Map<number, Task>();
  private count = 0;

  constructor(private readonly callMs: number) {}

  /** Cancelling this call stops the work. Once it has given a handle, only `stop` does. */
  async begin(work: Work, call: ClientCall): Promise<Answer> {
    const stop = new AbortController();
    const progress = (line: string) => {
      task.latest = line;
      task.progress?.(line);
    };
    const answer = Promise.resolve({ signal: stop.signal, progress })
      .then(work)
      .catch((error) => ({ text: forModel(messageOf(error)), isError: true }));
    const task: Task = { answer, stop, latest: 'working' };
    this.tasks.set(++this.count, task);
    this.tasks.delete(this.count - KEPT_CALLS);
    const link = call.signal && addAbortListener(call.signal, () => stop.abort(call.signal?.reason));
    return this.result({ handle: this.count, page: 1 }, call).finally(link?.[Symbol.dispose]);
  }

  async result(
    { handle, page, stop }: { handle: number; page: number; stop?: boolean },
    call: ClientCall,
  ): Promise<Answer> {
    const task = this.tasks.get(handle);
    if (!task) return { text: `None of the last ${KEPT_CALLS} calls has the handle ${handle}.`, isError: true };
    if (stop) task.stop.abort(new Error('It was stopped.'));
    task.progress = call.progress;
    const waiting = new AbortController();
    const timeUp = wait(this.callMs, waiting.signal).catch(() => {});
    const answer = await Promise.race([task.answer, timeUp]);
    waiting.abort();
    task.progress = undefined;
    if (!answer)
      return { text: `Still running: ${task.latest}\nCall \`result\` with handle ${handle} to go on waiting.` };
    const pages = pagesOf(answer.text);
    const text = pages[page - 1];
    if (text === undefined) return { text: `That answer ends with page ${pages.length}.`, isError: true };
    const rest = `\n[Page ${page} of ${pages.length}. Read on: call \`result\` with handle ${handle} and page ${page + 1}.]`;
    return { ...answer, text: page < pages.length ? text + rest : text };
  }

  stopAll(): void {
    for (const { stop } of this.tasks.values()) stop.abort(new Error('the client went away'));
  }
}
