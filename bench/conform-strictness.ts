import { join } from 'node:path';
import { withTempFolder } from '../tools/base/files.ts';
import { packageRoot } from '../tools/base/paths.ts';
import { prepareEtcd } from './conform/etcd.ts';
import { LOCK_BINDING, writeLockTrace } from './conform/lock.ts';
import { type BenchFlags, benchCommand, showCost, showRatio, timeConform } from './conform/measure.ts';

const flags = benchCommand('conform-strictness', 'What strictness and slack add to the cost of conform')
  .option('--etcd <clone>', 'also measure on this clone of etcd-io/raft')
  .parse()
  .opts<BenchFlags & { etcd?: string }>();

async function compare(name: string, binding: string, trace: string): Promise<void> {
  const plain = await timeConform([binding, trace], flags);
  const strict = await timeConform([binding, trace, '--strictness'], flags);
  const { events, strictness, slack } = strict.report;
  showCost(`${name}, ${events} events`, plain);
  showCost(
    `  with --strictness (${strictness?.rejected} of ${strictness?.tried} rejected, slack at ${slack?.length} lines)`,
    strict,
  );
  showRatio('  which costs', strict, plain);
}

await withTempFolder(async (folder) => {
  const election = join(packageRoot, 'test/fixtures/election');
  await compare('Election', join(election, 'binding.yaml'), join(election, 'trace.ndjson'));
  await compare('Lock', LOCK_BINDING, (await writeLockTrace(folder, 10_000, 0)).path);
  if (!flags.etcd) return;
  const { binding, trace } = await prepareEtcd(flags.etcd, folder);
  await compare('etcd', binding, trace);
});
