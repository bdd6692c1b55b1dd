import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { positiveNumber, repeated } from '../../cli/flags.ts';
import { withTempFolder } from '../../tools/base/files.ts';
import { packageRoot } from '../../tools/base/paths.ts';
import { type ProcessResult, type ProcessSpec, startProcess } from '../../tools/base/process/run.ts';
import { clip } from '../../tools/base/text.ts';
import { type ConformReport, conformReportSchema } from '../../tools/conform/conform-schema.ts';

const POLL_MS = 50;
const TICKS_PER_SECOND = 100;
const COMMAND_TIMEOUT_MS = 1_800_000;
const VERDICT_CODES = [0, 1, 4];

/** CPU time and memory cover a whole tree of processes. They come from /proc, and are 0 on a system without it. */
export interface Cost {
  seconds: number;
  cpuSeconds: number;
  mebibytes: number;
}

export interface BenchFlags {
  cli?: string;
  lib?: string[];
  repeat: number;
}

export function benchCommand(name: string, description: string): Command {
  return new Command(`npx tsx bench/${name}.ts`)
    .description(description)
    .option('--cli <file>', 'a built command line, such as dist/cli/main.js (default: the source, which starts slower)')
    .option('--lib <path>', 'a folder or jar of TLA+ modules (repeatable)', repeated)
    .option('--repeat <runs>', "report the median of this many of tlafit's runs", positiveNumber, 3);
}

/** A process may end between being listed and being read. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const procFile = (pid: string, name: string) => orElse(() => readFileSync(`/proc/${pid}/${name}`, 'latin1'), '');

function descendantsOf(pid: string): string[] {
  const threads = orElse(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => procFile(pid, `task/${thread}/children`).split(' ').filter(Boolean));
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

/** A process that takes more than `mostCpuSeconds` is stopped. */
export async function measure(spec: ProcessSpec, mostCpuSeconds = Infinity): Promise<ProcessResult & Cost> {
  const self = String(process.pid);
  const bystanders = new Set(descendantsOf(self));
  const ticks = new Map<string, number>();
  let mebibytes = 0;
  const cpuSeconds = () => [...ticks.values()].reduce((sum, count) => sum + count, 0) / TICKS_PER_SECOND;
  const running = startProcess(spec);
  running.stdin.end();
  const timer = setInterval(() => {
    let kibibytes = 0;
    for (const pid of descendantsOf(self).filter((found) => !bystanders.has(found))) {
      const [user, system] = procFile(pid, 'stat').split(') ').at(-1)?.split(' ').slice(11, 13) ?? [];
      if (user) ticks.set(pid, Number(user) + Number(system));
      kibibytes += Number(/^VmRSS:\s*(\d+)/m.exec(procFile(pid, 'status'))?.[1] ?? 0);
    }
    mebibytes = Math.max(mebibytes, kibibytes / 1024);
    if (cpuSeconds() > mostCpuSeconds) running.stop();
  }, POLL_MS);
  const result = await running.done.finally(() => clearInterval(timer));
  return { ...result, seconds: result.ms / 1000, cpuSeconds: cpuSeconds(), mebibytes };
}

/** Times one whole command of tlafit's, and returns its JSON. It must end in a verdict, or run out of CPU time. */
export function timeCommand(args: string[], { cli, lib = [] }: Omit<BenchFlags, 'repeat'>, mostCpuSeconds = Infinity) {
  return withTempFolder(async (folder) => {
    const out = join(folder, 'report.json');
    const main = cli ? [cli] : ['--import', import.meta.resolve('tsx'), join(packageRoot, 'cli/main.ts')];
    const command = [process.execPath, ...main, ...args, '--json', ...lib.flatMap((path) => ['--lib', path])];
    const settings = Object.entries(process.env).filter(([name]) => name.startsWith('TLAFIT_'));
    const run = await measure(
      {
        command: 'sh',
        args: ['-c', 'exec "$@" > "$0"', out, ...command],
        cwd: process.cwd(),
        env: Object.fromEntries(settings.map(([name, value = '']) => [name, value])),
        timeoutMs: COMMAND_TIMEOUT_MS,
      },
      mostCpuSeconds,
    );
    if (run.cpuSeconds > mostCpuSeconds) return { ...run, json: undefined };
    if (!VERDICT_CODES.includes(run.exitCode ?? -1)) throw new Error(`${args[0]} gave no verdict:\n${run.output}`);
    return { ...run, json: JSON.parse(readFileSync(out, 'utf8')) as unknown };
  });
}

async function conformOnce(args: string[], flags: BenchFlags): Promise<Cost & { report: ConformReport }> {
  const run = await timeCommand(['conform', ...args], flags);
  return { ...run, report: conformReportSchema.parse(run.json) };
}

/** Times the whole `tlafit conform` command, from Node's start to its exit, and returns the median run. */
export async function timeConform(args: string[], flags: BenchFlags): Promise<Cost & { report: ConformReport }> {
  const first = await conformOnce(args, flags);
  const runs = [first];
  while (runs.length < flags.repeat) runs.push(await conformOnce(args, flags));
  return runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1] ?? first;
}

export function showCost(label: string, { seconds, cpuSeconds, mebibytes }: Cost): void {
  console.log(`${label}: ${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} s of CPU, ${Math.round(mebibytes)} MiB`);
}

export function showRatio(label: string, slow: Cost, fast: Cost): void {
  const ratio = (key: keyof Cost) => (slow[key] / fast[key]).toFixed(1);
  console.log(`${label} ${ratio('seconds')} times by the clock, ${ratio('cpuSeconds')} times by CPU`);
}

/** A fast wrong answer is no result, so it fails the benchmark. */
export function showAnswer(label: string, found: unknown, wanted: unknown): void {
  const right = JSON.stringify(found) === JSON.stringify(wanted);
  console.log(right ? `Right: ${label}` : `WRONG: ${label}: found ${clip(String(found), 300)}, wanted ${wanted}`);
  if (!right) process.exitCode = 1;
}

export const linesOf = ({ mismatches }: ConformReport) => mismatches.map(({ line }) => line);
