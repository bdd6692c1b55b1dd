import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Attempt, Grading, MethodName } from '../../report/comparison-schema.ts';
import type { Settings } from '../../report/task-schema.ts';
import { ifBadInput } from '../../tools/base/errors.ts';
import { BINDING_FILE } from '../../tools/gate/request.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { Caller } from './caller.ts';
import { writeMapping } from './mapping.ts';
import { type Assignment, METHODS } from './methods.ts';
import { score, unscored } from './score.ts';

const NO_COST = { turns: 0, tokens: 0, estimated: false, dollars: 0, seconds: 0 };

/** Lets a method try a task, completes its spec if that needs it, and scores the result. */
export async function attempt(
  method: MethodName,
  assignment: Assignment,
  mapper: Settings,
): Promise<Grading & Pick<Attempt, 'cost' | 'mappingCost' | 'spec'>> {
  const { contest, folder } = assignment;
  const { task, scoring, options } = contest;
  if (method === 'agent' && !task.repository) return { ...unscored('the agent needs code to trace'), cost: NO_COST };

  const { spec, complete, cost, note } = await METHODS[method](assignment);
  if (!spec) return { ...unscored(note ?? 'no spec was written', 0), cost };
  const noted = (grading: Grading) => ({ ...grading, notes: [...(note ? [note] : []), ...grading.notes], cost, spec });
  if (complete) {
    const binding = join(dirname(spec), BINDING_FILE);
    return noted(await score(spec, { binding: existsSync(binding) ? binding : undefined, properties: spec }, contest));
  }

  const parses = await parseSpec(spec, options).then(
    ({ ok }) => ok,
    ifBadInput(() => false),
  );
  if (!parses || scoring.length + task.properties.length === 0) return noted(await score(spec, {}, contest));
  const mapped = await Caller.with(mapper, join(folder, 'mapping'), options, (caller) =>
    writeMapping(caller, spec, contest, join(folder, 'mapping/spec')),
  );
  return { ...noted(await score(spec, mapped.value, contest)), mappingCost: mapped.cost };
}
