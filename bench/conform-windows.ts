import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { positiveNumber } from '../cli/flags.ts';
import { readText, withTempFolder, writeText } from '../tools/base/files.ts';
import { configBeside, filesOf, readConfig, sourcesOf } from '../tools/spec/sources.ts';
import { formatValue } from '../tools/spec/values.ts';
import { jdkProgram } from '../tools/tlc/jdk.ts';
import { toolchainOf } from '../tools/tlc/toolchain.ts';
import {
  type BenchFlags,
  benchCommand,
  type Cost,
  linesOf,
  measure,
  showAnswer,
  showCost,
  showRatio,
  timeConform,
} from './conform/measure.ts';

const WINDOWS = 210;
const MATCHING = 123;
const INVARIANT_VIOLATED = 12;
const WINDOW_TIMEOUT_MS = 120_000;
const WINDOW_CONFIG =
  'INIT Pre\nNEXT Step\nINVARIANT NotPost\nCHECK_DEADLOCK FALSE\nCONSTANT Threads = {"0", "1", "2"}\n';

interface State {
  lockState: string;
  pc: Record<string, string>;
}

const command = benchCommand('conform-windows', "conform against one TLC start per window, on SysMoBench's spinlock")
  .argument('<spec>', "SysMoBench's tla_eval/skills/tv-eval/examples/spin/ai_spec_1/spin.tla")
  .argument('<windows>', 'its action_windows.jsonl')
  .option(
    '--cap <seconds>',
    'start no window of the baseline after this long, and report a lower bound',
    positiveNumber,
    3600,
  )
  .parse();
const flags = command.opts<BenchFlags & { cap: number }>();
const [spec = '', windowsFile = ''] = command.args;

function predicate({ lockState, pc }: State): string {
  const places = Object.entries(pc).map(([thread, at]): [string, string] => [
    thread,
    at === 'acquiring' ? 'trying' : at,
  ]);
  return `lockState = ${formatValue(lockState)} /\\ pc = ${formatValue({ $map: places })}`;
}

/** A model whose invariant fails exactly if one step leads from the window's first state to its second. */
function windowModule(line: string): string {
  const { actor, pre_state, post_state } = JSON.parse(line);
  return `---- MODULE Window ----
EXTENDS spin
VARIABLE stepped
Pre == stepped = FALSE /\\ ${predicate(pre_state)} /\\ requestType \\in [Threads -> {"blocking", "nonblocking", "none"}]
Step == ~stepped /\\ stepped' = TRUE /\\ AcquireLock(${formatValue(actor)})
NotPost == ~(stepped /\\ ${predicate(post_state)})
====
`;
}

async function runBaseline(folder: string, windows: string[]) {
  const { jar } = await toolchainOf({});
  const cost: Cost = { seconds: 0, cpuSeconds: 0, mebibytes: 0 };
  const failing: number[] = [];
  let done = 0;
  await writeText(join(folder, 'Window.cfg'), WINDOW_CONFIG);
  for (const line of windows) {
    if (cost.seconds >= flags.cap) break;
    await writeText(join(folder, 'Window.tla'), windowModule(line));
    const run = await measure({
      command: jdkProgram('java'),
      args: ['-cp', jar, 'tlc2.TLC', '-nowarning', '-metadir', `states-${++done}`, 'Window'],
      cwd: folder,
      timeoutMs: WINDOW_TIMEOUT_MS,
      confine: { writable: [folder], readable: [jar] },
    });
    if (run.exitCode === 0) failing.push(done);
    else if (run.exitCode !== INVARIANT_VIOLATED) throw new Error(`TLC failed on window ${done}:\n${run.output}`);
    cost.seconds += run.seconds;
    cost.cpuSeconds += run.cpuSeconds;
    cost.mebibytes = Math.max(cost.mebibytes, run.mebibytes);
  }
  return { cost, failing, done };
}

await withTempFolder(async (folder) => {
  const files = filesOf(await sourcesOf(spec, { lib: flags.lib }), await readConfig(configBeside(spec)));
  for (const [name, text] of Object.entries(files)) await writeText(join(folder, name), text);
  const windows = (await readText(windowsFile))
    .split('\n')
    .filter((line) => line && JSON.parse(line).action === 'AcquireSuccess');
  const [binding, trace] = [join(folder, 'binding.yaml'), join(folder, 'windows.ndjson')];
  await copyFile(new URL('conform/spin.binding.yaml', import.meta.url), binding);
  await writeText(trace, windows.join('\n'));
  const ours = await timeConform([binding, trace], flags);
  showCost('tlafit conform', ours);
  showAnswer(`${MATCHING} of ${WINDOWS} windows match`, [ours.report.matched, ours.report.events], [MATCHING, WINDOWS]);

  const { cost, failing, done } = await runBaseline(folder, windows);
  showCost(`One TLC start per window, ${done} of ${windows.length} windows`, cost);
  showAnswer(
    'both reject the same windows',
    linesOf(ours.report).filter((line) => line <= done),
    failing,
  );
  showRatio(`tlafit is faster by${done < windows.length ? ' more than' : ''}`, cost, ours);
});
