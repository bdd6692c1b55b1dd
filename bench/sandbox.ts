// What supervision and the sandbox add to the start of a process. Usage: npx tsx bench/sandbox.ts
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { withTempFolder } from '../tools/base/files.ts';
import { runProcess } from '../tools/base/process/run.ts';
import { sandboxProblem } from '../tools/base/process/sandbox.ts';
import { columns } from '../tools/base/text.ts';

const ROUNDS = 21;
const [command, args] = ['java', ['-version']];

const problem = sandboxProblem();
if (problem) throw new Error(problem);

await withTempFolder(async (cwd) => {
  const spec = { command, args, cwd, timeoutMs: 60_000 };
  const ways = [
    { name: 'plain', start: () => promisify(execFile)(command, args) },
    { name: 'supervised', start: () => runProcess(spec) },
    { name: 'sandboxed', start: () => runProcess({ ...spec, confine: { writable: [cwd], buildCaches: true } }) },
  ].map((way) => ({ ...way, times: [] as number[] }));
  // Taking turns spreads the machine's load evenly over the three.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { start, times } of ways) {
      const started = performance.now();
      await start();
      times.push(performance.now() - started);
    }
  }
  const medians = ways.map(({ name, times }) => ({ name, ms: times.sort((a, b) => a - b)[ROUNDS >> 1] ?? 0 }));
  const rows = medians.map(({ name, ms }) => [name, Math.round(ms), (ms / (medians[0]?.ms ?? 1)).toFixed(2)]);
  console.log(columns([['java -version', 'median ms', 'ratio'], ...rows]));
});
