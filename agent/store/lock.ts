import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdir, readlink, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';

// A lock is a link, `.lock.N`, to a socket that its owner listens on. The system closes the socket however the
// owner dies, so liveness needs no timeout and no process id. Only one contender can create link N + 1.
const PREFIX = '.lock.';

async function locksIn(folder: string): Promise<number[]> {
  const names = (await readdir(folder)).filter((name) => name.startsWith(PREFIX));
  return names.map((name) => Number(name.slice(PREFIX.length)));
}

async function answers(link: string): Promise<boolean> {
  try {
    const socket = connect(await readlink(link));
    await once(socket, 'connect');
    socket.destroy();
    return true;
  } catch {
    return false;
  }
}

async function anyAnswers(folder: string, locks: number[]): Promise<boolean> {
  return (await Promise.all(locks.map((lock) => answers(join(folder, PREFIX + lock))))).includes(true);
}

export async function isHeld(folder: string): Promise<boolean> {
  return anyAnswers(folder, await locksIn(folder));
}

/** Takes a folder for this process alone, and returns the function that gives it up. */
export async function hold(folder: string): Promise<() => Promise<void>> {
  const busy = new InputError(`${folder} is in use by another tlafit process`);
  const earlier = await locksIn(folder);
  if (await anyAnswers(folder, earlier)) throw busy;
  const own = Math.max(0, ...earlier) + 1;

  const address = join(tmpdir(), `tlafit-${randomUUID().slice(0, 13)}.sock`);
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(address), 'listening');
  const link = join(folder, PREFIX + own);
  await symlink(address, link).catch((error: NodeJS.ErrnoException) => {
    server.close();
    throw error.code === 'EEXIST' ? busy : error;
  });
  const release = async () => {
    await rm(link, { force: true });
    server.close();
  };
  // An owner that lets go frees its number, so a contender that listed the links later may have taken a lower one.
  const others = (await locksIn(folder)).filter((lock) => lock !== own);
  if (!(await anyAnswers(folder, others))) return release;
  await release();
  throw busy;
}
