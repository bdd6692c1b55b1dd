import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readText, writeText } from '../../tools/base/files.ts';

const BOOTSTRAP = new Set(['InitState', 'BecomeFollower', 'ApplyConfChange']);

/**
 * Copies etcd's spec beside our binding. Each node's leading bootstrap lines, which the binding's `start` stands for,
 * are blanked, so that line numbers stay those of example.ndjson.
 */
export async function prepareEtcd(clone: string, folder: string) {
  for (const name of ['etcdraft.tla', 'etcdraft.cfg']) await copyFile(join(clone, 'tla', name), join(folder, name));
  const binding = join(folder, 'binding.yaml');
  await copyFile(new URL('etcd.binding.yaml', import.meta.url), binding);
  const running = new Set<string>();
  const lines = (await readText(join(clone, 'tla/example.ndjson')))
    .trimEnd()
    .split('\n')
    .map((line) => {
      const { name, nid } = JSON.parse(line).event;
      if (!BOOTSTRAP.has(name)) running.add(nid);
      return running.has(nid) ? line : '';
    });
  const trace = join(folder, 'trace.ndjson');
  await writeText(trace, lines.join('\n'));
  return { binding, trace, lines };
}
