import { join, resolve } from 'node:path';
import { deadlineAt, earliest } from '../../agent/time.ts';
import type { Comparison } from '../../report/comparison-schema.ts';
import { unique } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { packageRoot } from '../../tools/base/paths.ts';
import { positiveWholeNumber, repeated, toolOptions, wholeNumber } from '../flags.ts';
import { EXIT, print, progress, RECORDED } from '../output.ts';
import { interruptSignal, settingsOf } from '../run-flags.ts';
import { subjectCommand } from '../subject-flags.ts';

const DEMO = {
  tasks: ['election', 'lease'].map((name) => join(packageRoot, 'examples', name)),
  model: [`replay/${join(packageRoot, 'examples/{task}/compare/{method}.jsonl')}`],
  methods: ['bare', 'agent'],
  mapper: undefined,
};

const SUBJECT = ['ref', 'focus', 'exclude', 'file', 'action', 'invariants', 'traces'];

function exitCodeOf({ stopped }: Comparison): number {
  if (!stopped) return EXIT.passed;
  return stopped.environment ? EXIT.environment : EXIT.noVerdict;
}

export default subjectCommand(
  'compare [task-or-repository...]',
  'compare the agent with a bare model, on the same tasks and the same unseen traces',
  'tlafit compare --demo',
  'tlafit compare ../my-service --focus "leader election" --methods bare,agent',
  'tlafit compare task.yaml --methods bare,agent --repeats 3 --max-dollars 5 --out runs/contest',
)
  .option('--demo', 'the bundled examples, from recorded turns')
  .option('--model <model>', 'a model to run every method with (repeatable)', repeated)
  .option('--methods <list>', 'some of bare, repair, best-of-n and agent, with commas', (list) =>
    list.split(',').map((name) => name.trim()),
  )
  .option('--mapper <model>', 'writes the probes, and the bindings of bare specs (the first model unless set)')
  .option('--make-probes', 'make probes for a task that has none, as is done for a repository')
  .option('--repeats <n>', 'tries of each method', positiveWholeNumber)
  .option('--rounds <n>', 'rounds of repair (3 unless set)', wholeNumber)
  .option('--samples <n>', 'samples of best-of-n (8 unless set)', positiveWholeNumber)
  .option('--jobs <n>', 'tries at once', positiveWholeNumber)
  .option('--out <dir>', "the comparison's folder; give it again to resume")
  .action(async (paths, flags, command) => {
    if (paths.length > 0 === Boolean(flags.demo))
      throw new InputError('Give a repository, one or more tasks, or --demo');
    if (flags.demo) progress(`${RECORDED} Every tool runs now, and every score is computed again.`);
    const { compare } = await import('../../agent/compare/compare.ts');
    const { defaultModel } = await import('../../agent/providers/open.ts');
    const { isTaskPath, loadTasks, taskAt, withProbesMade } = await import('../../agent/task/file.ts');
    const { renderComparison } = await import('../../report/compare.ts');
    const asked = flags.demo ? DEMO : { ...flags, tasks: paths };
    const { loadProperties } = await import('../../agent/task/properties.ts');
    const { ref, focus, exclude, file: files, action: actions, invariants, traces, makeProbes } = flags;
    // A focus in tlafit.yaml is for runs, and does not turn a task's folder into a repository.
    const isTask = (path: string) => isTaskPath(path) && command.getOptionValueSource('focus') !== 'cli';
    const misplaced = SUBJECT.find((name) => command.getOptionValueSource(name) === 'cli');
    if (misplaced && (flags.demo || asked.tasks.some(isTask)))
      throw new InputError(`A task has its own subject, so --${misplaced} is only for a repository`);
    const tasksAt = async (path: string) =>
      isTask(path)
        ? (await loadTasks(path)).map((task) => (makeProbes ? withProbesMade(task) : task))
        : taskAt(path, {
            ref,
            focus,
            exclude,
            files,
            actions,
            traces,
            properties: invariants ? await loadProperties(invariants) : [],
          });
    const subject = {
      ref,
      focus,
      exclude,
      file: files,
      action: actions,
      invariants: invariants && resolve(invariants),
      traces: traces?.map((path) => resolve(path)),
    };
    const request = {
      ...flags,
      ...settingsOf(flags),
      mapper: asked.mapper,
      methods: flags.methods ?? asked.methods,
      tasks: (await Promise.all(asked.tasks.map(tasksAt))).flat(),
      subject: { ...(!asked.tasks.every(isTask) && subject), 'make-probes': makeProbes },
      files: asked.tasks,
      models: unique(asked.model ?? [defaultModel()]),
    };
    const signal = earliest(interruptSignal(), deadlineAt(flags.until));
    const comparison = await compare(request, { ...toolOptions(flags), signal });
    print(flags, comparison, renderComparison(comparison), exitCodeOf(comparison));
  });
