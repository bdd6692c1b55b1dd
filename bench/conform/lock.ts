import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeText } from '../../tools/base/files.ts';

export const LOCK_BINDING = fileURLToPath(new URL('lock.binding.yaml', import.meta.url));
const CLIENTS = 5;
const TOKENS = 1000;

/** Writes a run of Lock.tla. At the lines that it returns, a client releases a lock that it does not hold. */
export async function writeLockTrace(folder: string, events: number, faults: number) {
  const lock = { holder: 0, queue: [] as number[], token: 0 };
  const planted = Array.from({ length: faults }, (_, index) => Math.ceil(((index + 0.5) * events) / faults));
  let seed = 1;
  const step = (client: number): string => {
    if (lock.holder === client) {
      lock.holder = 0;
      return 'Release';
    }
    if (!lock.queue.includes(client)) {
      lock.queue.push(client);
      return 'Request';
    }
    if (lock.holder !== 0 || lock.queue[0] !== client) return 'Wait';
    Object.assign(lock, { holder: client, queue: lock.queue.slice(1), token: (lock.token + 1) % TOKENS });
    return 'Grant';
  };
  const lines = Array.from({ length: events }, (_, index) => {
    seed = (seed * 48271) % (2 ** 31 - 1);
    const faulty = planted.includes(index + 1);
    const client = 1 + ((faulty ? lock.holder : seed) % CLIENTS);
    const event = faulty ? 'Release' : step(client);
    return JSON.stringify({ event, client, ...lock });
  });
  const path = join(folder, `lock-${events}.ndjson`);
  await writeText(path, lines.join('\n'));
  return { path, planted };
}
