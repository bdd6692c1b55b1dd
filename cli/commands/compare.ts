import { join } from 'node:path';
import type { Command } from 'commander';
import type { CompareRequest } from '../../agent/compare/compare.ts';
import type { Comparison, MethodName } from '../../report/comparison-schema.ts';
import { unique } from '../../tools/base/collections.ts';
import { InputError } from '../../tools/base/errors.ts';
import { packageRoot } from '../../tools/base/paths.ts';
import {
  addCommand,
  positiveWholeNumber,
  repeated,
  type ToolFlags,
  toolOptions,
  wholeNumber,
  withToolFlags,
} from '../flags.ts';
import { EXIT, print, progress } from '../output.ts';
import {
  type BudgetFlags,
  budgetOf,
  interruptSignal,
  type ModelFlags,
  withBudgetFlags,
  withModelOptions,
} from '../run-flags.ts';

type Flags = ToolFlags &
  BudgetFlags &
  Omit<ModelFlags, 'model'> &
  Pick<CompareRequest, 'mapper' | 'repeats' | 'rounds' | 'samples' | 'jobs' | 'out'> & {
    model?: string[];
    methods?: string[];
    demo?: boolean;
  };

const DEMO = {
  tasks: ['election', 'lease'].map((name) => join(packageRoot, 'examples', name)),
  model: [`replay/${join(packageRoot, 'examples/{task}/compare/{method}.jsonl')}`],
  methods: ['bare', 'agent'],
};

const DEMO_NOTICE =
  "The model's turns are recorded, so no model is called. Every tool runs now, and every score is computed again.";

async function methodsNamed(names: string[] | undefined): Promise<MethodName[]> {
  const { METHOD_NAMES } = await import('../../report/comparison-schema.ts');
  return unique(names ?? METHOD_NAMES).map((name) => {
    const method = METHOD_NAMES.find((known) => known === name);
    if (!method) throw new InputError(`There is no method ${name}. The methods: ${METHOD_NAMES.join(', ')}`);
    return method;
  });
}

async function requestOf(paths: string[], flags: Flags): Promise<CompareRequest> {
  const { loadTasks } = await import('../../agent/task/file.ts');
  const { defaultModel } = await import('../../agent/providers/open.ts');
  return {
    ...flags,
    methods: await methodsNamed(flags.methods),
    tasks: (await Promise.all(paths.map(loadTasks))).flat(),
    models: unique(flags.model ?? [defaultModel()]),
    budget: budgetOf(flags),
  };
}

function exitCodeOf({ stopped }: Comparison): number {
  if (!stopped) return EXIT.passed;
  return stopped.environment ? EXIT.environment : EXIT.noVerdict;
}

async function compareCommand(paths: string[], flags: Flags): Promise<void> {
  const hasTasks = paths.length > 0;
  if (flags.demo ? hasTasks : !hasTasks) throw new InputError('Give one or more tasks, or --demo');
  if (flags.demo) progress(DEMO_NOTICE);
  const request = await (flags.demo
    ? requestOf(DEMO.tasks, { methods: DEMO.methods, ...flags, model: DEMO.model, mapper: undefined })
    : requestOf(paths, flags));

  const { deadlineIn } = await import('../../agent/budget.ts');
  const { compare } = await import('../../agent/compare/compare.ts');
  const { renderComparison } = await import('../../report/compare.ts');
  const signal = AbortSignal.any([interruptSignal(), ...(flags.until ? [deadlineIn(flags.until - Date.now())] : [])]);
  const comparison = await compare(request, { ...toolOptions(flags), signal });
  print(flags, comparison, renderComparison(comparison), exitCodeOf(comparison));
}

export function register(program: Command): void {
  const command = addCommand(
    program,
    'compare [task...]',
    'compare the agent with a bare model, on the same tasks and the same unseen traces',
    'tlafit compare --demo',
    'tlafit compare task.yaml --methods bare,agent --repeats 3 --max-dollars 5 --out runs/contest',
  )
    .option('--demo', 'the bundled examples, from recorded turns')
    .option('--model <model>', 'a model to run every method with (repeatable)', repeated)
    .option('--methods <list>', 'some of bare, repair, best-of-n and agent, with commas', (list) =>
      list.split(',').map((name) => name.trim()),
    )
    .option('--mapper <model>', 'writes the binding and the properties for bare specs (the first model unless set)')
    .option('--repeats <n>', 'tries of each method', positiveWholeNumber)
    .option('--rounds <n>', 'rounds of repair (3 unless set)', wholeNumber)
    .option('--samples <n>', 'samples of best-of-n (8 unless set)', positiveWholeNumber)
    .option('--jobs <n>', 'tries at once', positiveWholeNumber)
    .option('--out <dir>', "the comparison's folder; give it again to resume");
  withToolFlags(withBudgetFlags(withModelOptions(command))).action(compareCommand);
}
