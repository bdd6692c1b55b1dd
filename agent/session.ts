import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { RunEnding } from '../report/run-schema.ts';
import type { TaskInput } from '../report/task-schema.ts';
import { InputError } from '../tools/base/errors.ts';
import type { ToolOptions } from '../tools/base/options.ts';
import { inParagraphs } from '../tools/base/text.ts';
import { briefing } from './briefing.ts';
import { callTool } from './calls/toolbox.ts';
import { conclude, reopen } from './conclude.ts';
import { create, newRunFolder, resolveTask } from './create.ts';
import { prompt } from './prompts.ts';
import type { ToolResult } from './providers/provider.ts';
import { outcomeOf, standingVerdict } from './status.ts';
import { lastOf } from './store/journal.ts';
import { Store } from './store/store.ts';
import { openWorkbench, type Workbench } from './workbench.ts';

const BRIEFING_TOKENS = 20_000;

type Opening = Partial<Omit<TaskInput, 'model'>> & { out?: string; run?: string };
export type ClientCall = Pick<ToolOptions, 'signal' | 'progress'>;

/** A run whose model is outside tlafit, and calls the tools itself. It has the loop's tools and gate, and no loop. */
export class Session {
  private bench?: Workbench;
  /** The folder of the latest run, if that has had its verdict. Opened again, it keeps it unless a property breaks. */
  private finished?: string;
  /** A client may send calls together, but each one works on what the one before it left. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly options: ToolOptions) {}

  /** Starts a run, or takes up an earlier one, and gives the task. */
  open(opening: Opening, call: ClientCall): Promise<string> {
    return this.inTurn(() => this.begin(opening, call));
  }

  private async begin({ out, run, repository, ...subject }: Opening, call: ClientCall): Promise<string> {
    if (!run && !repository) throw new InputError('Give a repository to model, or a run to continue');
    await this.end('another run was opened');
    const options = { ...this.options, ...call };
    const task = repository ? resolveTask({ ...subject, repository, model: 'mcp' }) : undefined;
    const folder = resolve(run ?? out ?? newRunFolder(task?.repository ?? ''));
    if (task && !run) await create(task, folder, options);
    const store = await Store.open(folder);
    try {
      const bench = await openWorkbench(store, options);
      if (outcomeOf(store.entries)) await reopen(store);
      const verdict = lastOf(store.entries, 'verdict');
      this.finished = verdict?.final ? folder : undefined;
      if (verdict?.final) store.append({ ...verdict, final: false });
      const text = await briefing(bench, BRIEFING_TOKENS, lastOf(store.entries, 'result') && 'the run was closed');
      this.bench = bench;
      return inParagraphs(`The run's folder is ${folder}.`, text, this.finished && prompt('hunt'));
    } catch (error) {
      await store.release();
      throw error;
    }
  }

  /** A `hunt` takes up the run that has just finished. */
  call(name: string, input: unknown, call: ClientCall): Promise<Omit<ToolResult, 'callId'>> {
    return this.inTurn(async () => {
      if (!this.bench && this.finished && name === 'hunt') await this.begin({ run: this.finished }, call);
      if (!this.bench) throw new InputError('No run is open. Call open first.');
      const bench = { ...this.bench, options: { ...this.bench.options, ...call } };
      const { entries, paths } = bench.store;
      const stood = standingVerdict(entries);
      const result = await callTool(bench, { id: String(entries.length), name, input });
      if (lastOf(entries, 'verdict')?.final) {
        await this.end('the gate accepted the spec');
        this.finished = paths.folder;
        return { ...result, text: `${result.text}\n\nThe spec and report.html are in ${paths.folder}.` };
      }
      const isWithdrawn = stood && !standingVerdict(entries);
      return { ...result, text: inParagraphs(result.text, isWithdrawn && prompt('withdrawn')) };
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => this.end('the client went away'));
  }

  private async end(reason: string): Promise<void> {
    const { bench } = this;
    this.bench = undefined;
    if (!bench) return;
    const { store } = bench;
    const standing = this.finished && standingVerdict(store.entries);
    if (standing && !standing.final) store.append({ ...standing, final: true });
    const isFinal = lastOf(store.entries, 'verdict')?.final;
    const ending: RunEnding = isFinal
      ? { stop: 'verdict', reason: 'the gate accepted the spec' }
      : { stop: 'interrupted', reason };
    await conclude(store, ending).finally(store.release);
  }
}
