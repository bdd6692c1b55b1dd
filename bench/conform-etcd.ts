import { copyFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { positiveNumber } from '../cli/flags.ts';
import { readText, withTempFolder, writeText } from '../tools/base/files.ts';
import { jdkProgram } from '../tools/tlc/jdk.ts';
import { prepareEtcd } from './conform/etcd.ts';
import {
  type BenchFlags,
  benchCommand,
  linesOf,
  measure,
  showAnswer,
  showCost,
  showRatio,
  timeConform,
} from './conform/measure.ts';

const EVENTS = 4828;
const CORRUPT_EVERY = 200;

const command = benchCommand('conform-etcd', "conform against Traceetcdraft.tla, on etcd's own spec and trace")
  .argument('<clone>', 'a clone of etcd-io/raft')
  .option('--baseline <classpath>', 'the jars of TLC 1.8.0 and of the Community Modules, which Traceetcdraft.tla needs')
  .option('--cap <seconds>', 'end the baseline after this long, and report a lower bound', positiveNumber, 3600)
  .parse();
const flags = command.opts<BenchFlags & { baseline?: string; cap: number }>();
const [clone = ''] = command.args;

/** Raises the term or the commit index on evenly spread lines at which the binding compares both. */
function corrupt(lines: string[]): { text: string; corrupted: number[] } {
  const corrupted: number[] = [];
  const changed = lines.map((line, index) => {
    if (index < (corrupted.length + 1) * CORRUPT_EVERY || !/"name":"(Receive\w+|Send\w+Request|Commit)"/.test(line))
      return line;
    const { event } = JSON.parse(line);
    event.state[corrupted.length % 2 === 0 ? 'term' : 'commit'] += 1;
    corrupted.push(index + 1);
    return JSON.stringify({ event });
  });
  return { text: changed.join('\n'), corrupted };
}

/** Runs etcd's trace spec as its validate.sh does, without the invariants at the end of its configuration. */
async function runBaseline(folder: string, classPath: string) {
  for (const name of ['Traceetcdraft.tla', 'example.ndjson'])
    await copyFile(join(clone, 'tla', name), join(folder, name));
  const config = await readText(join(clone, 'tla/Traceetcdraft.cfg'));
  await writeText(join(folder, 'Traceetcdraft.cfg'), config.replace(/^INVARIANTS[\s\w]*/m, ''));
  const jars = classPath.split(delimiter).map((jar) => resolve(jar));
  const run = await measure({
    command: jdkProgram('java'),
    args: ['-XX:+UseParallelGC', '-cp', jars.join(delimiter), 'tlc2.TLC', 'Traceetcdraft', '-lncheck', 'final'],
    cwd: folder,
    timeoutMs: flags.cap * 1000,
    confine: { writable: [folder], readable: jars },
  });
  if (run.status !== 'timeout' && run.exitCode !== 0) throw new Error(`Traceetcdraft.tla failed:\n${run.output}`);
  return { ...run, progress: [...run.output.matchAll(/"Progress %:", (\d+)/g)].at(-1)?.[1] ?? '0' };
}

await withTempFolder(async (folder) => {
  const { binding, trace, lines } = await prepareEtcd(clone, folder);
  const ours = await timeConform([binding, trace], flags);
  showCost('tlafit conform', ours);
  showAnswer(`all ${EVENTS} events match`, [ours.report.matched, ours.report.events], [EVENTS, EVENTS]);

  const { text, corrupted } = corrupt(lines);
  await writeText(trace, text);
  const faulty = await timeConform([binding, trace], { ...flags, repeat: 1 });
  showCost('tlafit conform, corrupted', faulty);
  showAnswer(`exactly the ${corrupted.length} corrupted lines`, linesOf(faulty.report), corrupted);

  if (!flags.baseline) return;
  const theirs = await runBaseline(folder, flags.baseline);
  const capped = theirs.status === 'timeout';
  showCost(`Traceetcdraft.tla, ${capped ? 'stopped' : 'done'} at ${theirs.progress}%`, theirs);
  showRatio(`tlafit is faster by${capped ? ' more than' : ''}`, theirs, ours);
});
