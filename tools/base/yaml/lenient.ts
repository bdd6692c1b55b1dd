import type { z } from 'zod';

type Issue = z.core.$ZodIssue;

const BOOLEANS: Record<string, boolean> = { yes: true, on: true, no: false, off: false };

/** What a value that the schema refuses plainly stands for. `undefined` is a key that was left blank. */
function meantBy(value: unknown, issue: Issue): unknown {
  if (value === null) return undefined;
  const word = typeof value === 'string' ? value.trim().toLowerCase() : undefined;
  if (word && issue.code === 'invalid_type' && issue.expected === 'boolean') return BOOLEANS[word] ?? value;
  return (word && issue.code === 'invalid_value' && issue.values.find((choice) => choice === word)) || value;
}

function* leavesOf(issues: readonly Issue[], above: PropertyKey[] = []): Generator<[PropertyKey[], Issue]> {
  for (const issue of issues) {
    const path = [...above, ...issue.path];
    yield [path, issue];
    if (issue.code === 'invalid_union') yield* leavesOf(issue.errors.flat(), path);
  }
}

/** A copy of refused data with what people type read as they mean it: a blank key, `yes`, `Safety` for `safety`. */
export function asMeant(data: unknown, issues: readonly Issue[]): unknown {
  const copy = structuredClone(data);
  for (const [path, issue] of leavesOf(issues)) {
    const owner = path.slice(0, -1).reduce((inner, key) => Object(inner)[key], copy);
    const key = path.at(-1);
    if (key === undefined || typeof owner !== 'object' || !owner || !Object.hasOwn(owner, key)) continue;
    Reflect.set(owner, key, meantBy(Reflect.get(owner, key), issue));
  }
  return copy;
}
