/** Brings a spec folder up to its code. All is done in a copy, which replaces the folder's files once the gate passes. */
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { TaskInput } from '../report/task-schema.ts';
import { InputError } from '../tools/base/errors.ts';
import { differingFiles, diffOfFolders, hashOf } from '../tools/base/folder.ts';
import { clip, fenced, inParagraphs, plural } from '../tools/base/text.ts';
import { languageOf } from '../tools/code/parse/parse.ts';
import { leftOutByPath } from '../tools/code/survey/select.ts';
import { type CodeCopy, requireSpecFolder, withCode } from '../tools/gate/code-copy.ts';
import { writeFittedSource } from '../tools/gate/fitted-schema.ts';
import { renderDiagnosis, renderGate } from '../tools/gate/render.ts';
import { RULES } from '../tools/gate/rules.ts';
import { type VerifyReport, type VerifyRequest, verifyIn } from '../tools/gate/verify.ts';
import { homeOf, install, mend } from '../tools/update/mend.ts';
import { renderUpdate } from '../tools/update/render.ts';
import type { UpdateReport } from '../tools/update/update-schema.ts';
import { weakeningsOf } from '../tools/update/weakenings.ts';
import { create, newRunFolder, resolveTask } from './create.ts';
import { prompt } from './prompts.ts';
import { checkModel } from './providers/open.ts';
import { type RunOptions, runOrResume } from './run.ts';
import { lastOf } from './store/journal.ts';
import { isAuthored } from './store/revisions.ts';
import { hasRun, layoutOf, Store } from './store/store.ts';

const TURNS = 20;
const MAX_DIFF_LENGTH = 40_000;
const UNTOUCHED = 'The spec folder is as it was.';

export interface UpdateRequest
  extends Pick<VerifyRequest, 'specFolder' | 'repo' | 'ref' | 'seed' | 'traces' | 'accepted'> {
  /** Without them, no model is called. */
  settings?: Omit<TaskInput, 'repository'>;
  /** The code is meant to break the property that it was seen to, so a model may revise that. */
  intended?: boolean;
}

type Mending = Awaited<ReturnType<typeof mend>>;

/** What the model is told: how the code has changed, and how the folder fails. */
async function changeInWords({ baseline, followed, ambiguous }: Mending, { places }: CodeCopy, report: UpdateReport) {
  const isCode = (file: string) => languageOf(file) !== undefined && leftOutByPath(file) !== 'test';
  const probed = baseline?.code.placed.map(({ unit }) => unit.path) ?? [];
  const files = baseline ? (await differingFiles(baseline.folder, places.original)).filter(isCode) : [];
  files.sort((a, b) => Number(probed.includes(b)) - Number(probed.includes(a)));
  const diff = baseline && (await diffOfFolders(baseline.folder, places.original, files, 6));
  const { verify } = report;
  return prompt('update', {
    diff: diff ? fenced(clip(diff, MAX_DIFF_LENGTH), 'diff') : 'The earlier code was not found, so there is no diff.',
    failure: inParagraphs(
      renderUpdate({ ...report, followed, ambiguous, verify: undefined }),
      verify?.diagnosis && renderDiagnosis(verify.diagnosis),
      verify && renderGate(verify),
    ),
  });
}

/** A short run that starts from the staged folder. One that is in `out` already goes on. */
async function revise(task: TaskInput, hint: string, { fitted, places }: CodeCopy, options: RunOptions) {
  const folder = resolve(options.out ?? newRunFolder(task.repository));
  if (!hasRun(folder)) {
    await create(resolveTask(task), folder, options);
    await Store.with(folder, async (store) => {
      await store.change({ rules: fitted?.rules ?? RULES.first });
      store.append({ type: 'hint', text: hint });
    });
  }
  const { original, spec } = layoutOf(folder);
  const isCode = (file: string) => languageOf(file) !== undefined;
  if ((await hashOf(original, isCode)) !== (await hashOf(places.original, isCode)))
    throw new InputError(`${folder} holds a run on other code. Name another folder with --out`);
  const result = await runOrResume(task, folder, options);
  const account = await Store.with(
    folder,
    async ({ entries }) => lastOf(entries, 'turn')?.turn.text.trim() || undefined,
  );
  return { result, account, spec };
}

function whyNot({ ambiguous, verify }: UpdateReport, hasBaseline: boolean): string {
  if (ambiguous.length > 0) return 'Edit the folder to say which it is, or add --model.';
  if (verify?.diagnosis?.kind === 'bug') return 'Mend the code. If it is meant to do this, add --model and --intended.';
  const blind =
    !hasBaseline &&
    'The code that it was fitted to was not found in the history, so not every rename could be followed. ';
  return `${blind || ''}Add --model to let a model revise it.`;
}

export async function update(request: UpdateRequest, options: RunOptions = {}): Promise<UpdateReport> {
  const { specFolder, ref, settings, accepted = {} } = request;
  requireSpecFolder(request);
  const repo = request.repo ?? (await homeOf(specFolder, options));
  if (!repo) throw new InputError(`${specFolder} does not say where its code is, so name that with --repo`);
  const task =
    settings && resolveTask({ ...settings, repository: repo, ref, budget: { turns: TURNS, ...settings.budget } });
  if (task) checkModel(task.model, task);
  const hash = await hashOf(specFolder);

  return withCode({ specFolder, repo, ref }, options, async (copy) => {
    const { places, work, fitted, source } = copy;
    if (!source) throw new Error('The code was not copied');
    const staged = join(work, 'spec');
    await cp(specFolder, staged, { recursive: true, dereference: true });
    const mending = await mend(copy, source, staged);
    const { baseline, followed, ambiguous } = mending;
    const inStaged = { ...copy, places: { ...places, specFolder: staged } };
    const verify: VerifyReport | undefined = ambiguous.length > 0 ? undefined : await verifyIn(inStaged, request);
    const outcome = ambiguous.length > 0 ? 'ambiguous' : verify?.diagnosis?.kind === 'bug' ? 'bug' : 'stale';
    const report: UpdateReport = {
      weakenings: [],
      outcome,
      summary: '',
      followed,
      ambiguous,
      files: [],
      diff: '',
      baseline: baseline?.commit,
      verify,
    };

    async function installed(from: string, more: Partial<UpdateReport>, words: string): Promise<UpdateReport> {
      if ((await hashOf(specFolder)) !== hash)
        throw new InputError(`${specFolder} was edited meanwhile, so it is left as it is`);
      if (source) await writeFittedSource(from, source, places.original, fitted?.rules ?? RULES.first, fitted?.task);
      const files = (await differingFiles(specFolder, from)).filter(isAuthored);
      const diff = await diffOfFolders(
        specFolder,
        from,
        files.filter((file) => !file.endsWith('.tsv')),
      );
      install(files, from, specFolder);
      const summary = files.length > 0 ? `The spec fits the code again. ${words}` : 'The spec fits the code as it is.';
      return { ...report, ...more, outcome: files.length > 0 ? 'updated' : 'unchanged', summary, files, diff };
    }

    if (verify?.verdict === 'validated')
      return installed(staged, {}, 'Only names and paths changed, and no model was called.');
    if (!task || (outcome === 'bug' && !request.intended))
      return { ...report, summary: `${UNTOUCHED} ${whyNot(report, baseline !== undefined)}` };

    const { result, account, spec } = await revise(
      { ...task, from: staged },
      await changeInWords(mending, copy, report),
      copy,
      options,
    );
    const { folder, usage, findings } = result;
    const run = { folder, outcome: result.outcome, turns: usage.turns, dollars: usage.dollars };
    const unaccepted = findings.filter(({ invariant }) => !accepted[invariant]).map(({ invariant }) => invariant);
    if (result.outcome !== 'validated' && (result.outcome !== 'violation' || unaccepted.length > 0)) {
      const isBug = result.outcome === 'violation';
      const why = isBug
        ? `With the spec revised, ${unaccepted.join(' and ')} no longer holds: see ${join(folder, 'report.html')}.`
        : `The run stopped, since ${result.reason}. To go on, repeat the command with --out ${folder}.`;
      return { ...report, run, account, outcome: isBug ? 'bug' : 'stale', summary: `${UNTOUCHED} ${why}` };
    }
    const revised = join(work, 'revised');
    await cp(spec, revised, { recursive: true });
    const { weakenings, definitions } = await weakeningsOf(staged, revised, options);
    const changed =
      definitions.length > 0
        ? `It changed or added ${new Intl.ListFormat('en').format(definitions)}.`
        : 'It changed no definition.';
    return installed(revised, { weakenings, run, account }, `A model took ${plural(usage.turns, 'turn')}. ${changed}`);
  });
}
