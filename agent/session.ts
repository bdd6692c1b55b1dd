import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { TaskInput } from '../report/task-schema.ts';
import { InputError } from '../tools/base/errors.ts';
import type { ToolOptions } from '../tools/base/options.ts';
import { briefing } from './briefing.ts';
import { callTool } from './calls/toolbox.ts';
import { conclude, reopen } from './conclude.ts';
import { create, newRunFolder, resolveTask } from './create.ts';
import type { ToolResult } from './providers/provider.ts';
import { outcomeOf } from './status.ts';
import { lastOf } from './store/journal.ts';
import { Store } from './store/store.ts';
import { openWorkbench, type Workbench } from './workbench.ts';

const BRIEFING_TOKENS = 20_000;

type Opening = Partial<Omit<TaskInput, 'model'>> & { out?: string; run?: string };
export type ClientCall = Pick<ToolOptions, 'signal' | 'progress'>;

/** A run whose model is outside tlafit, and calls the tools itself. It has the loop's tools and gate, and no loop. */
export class Session {
  private bench?: Workbench;
  /** A client may send calls together, but each one works on what the one before it left. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly options: ToolOptions) {}

  /** Starts a run, or takes up an earlier one, and gives the task. */
  open({ out, run, repository, ...subject }: Opening, call: ClientCall): Promise<string> {
    return this.inTurn(async () => {
      if (!run && !repository) throw new InputError('Give a repository to model, or a run to continue');
      await this.end('another run was opened');
      const options = { ...this.options, ...call };
      const task = repository ? resolveTask({ ...subject, repository, model: 'mcp' }) : undefined;
      const folder = resolve(run ?? out ?? newRunFolder(task?.repository ?? ''));
      if (task && !run) await create(task, folder, options);
      const store = await Store.open(folder);
      try {
        if (lastOf(store.entries, 'verdict')?.final) throw new InputError(`${folder} has its verdict already`);
        if (outcomeOf(store.entries)) await reopen(store);
        const bench = await openWorkbench(store, options);
        const text = await briefing(bench, BRIEFING_TOKENS, lastOf(store.entries, 'result') && 'the run was closed');
        this.bench = bench;
        return `The run's folder is ${folder}.\n\n${text}`;
      } catch (error) {
        await store.release();
        throw error;
      }
    });
  }

  call(name: string, input: unknown, call: ClientCall): Promise<Omit<ToolResult, 'callId'>> {
    return this.inTurn(async () => {
      if (!this.bench) throw new InputError('No run is open. Call open first.');
      const bench = { ...this.bench, options: { ...this.bench.options, ...call } };
      const { entries, paths } = bench.store;
      const result = await callTool(bench, { id: String(entries.length), name, input });
      if (!lastOf(entries, 'verdict')?.final) return result;
      await this.end('the gate accepted the spec');
      return { ...result, text: `${result.text}\n\nThe spec and report.html are in ${paths.folder}.` };
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => this.end('the client went away'));
  }

  private async end(reason: string): Promise<void> {
    const { bench } = this;
    this.bench = undefined;
    if (!bench) return;
    const stop = lastOf(bench.store.entries, 'verdict')?.final ? 'verdict' : 'interrupted';
    await conclude(bench.store, { stop, reason }).finally(bench.store.release);
  }
}
