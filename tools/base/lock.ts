import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdir, readlink, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError, InputError } from './errors.ts';

// A lock is a link, `<lock>.N`, to a socket that its owner listens on. The system closes the socket however the
// owner dies, so liveness needs no timeout and no process id. Only one contender can create link N + 1.
// Every release must see the others' locks on a run, so this format is fixed.

const POLL_MS = 200;
/** The system cuts a longer address of a socket short. */
const MAX_ADDRESS_BYTES = 103;

type Unlock = () => Promise<void>;

const lockIn = (folder: string) => join(folder, '.lock');

async function numbersOf(lock: string): Promise<number[]> {
  const prefix = `${basename(lock)}.`;
  const names = (await readdir(dirname(lock))).filter((name) => name.startsWith(prefix));
  return names.map((name) => Number(name.slice(prefix.length))).filter(Number.isInteger);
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

async function anyAnswers(lock: string, numbers: number[]): Promise<boolean> {
  return (await Promise.all(numbers.map((number) => answers(`${lock}.${number}`)))).includes(true);
}

function newAddress(): string {
  const name = `tlafit-${randomUUID().slice(0, 13)}.sock`;
  return join(Buffer.byteLength(join(tmpdir(), name)) > MAX_ADDRESS_BYTES ? '/tmp' : tmpdir(), name);
}

async function tryLock(lock: string): Promise<Unlock | undefined> {
  const earlier = await numbersOf(lock);
  if (await anyAnswers(lock, earlier)) return undefined;
  const own = Math.max(0, ...earlier) + 1;
  const address = newAddress();
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(address), 'listening');
  try {
    await symlink(address, `${lock}.${own}`);
  } catch (error) {
    server.close();
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
    throw error;
  }
  const release = async () => {
    await rm(`${lock}.${own}`, { force: true });
    server.close();
  };
  // An owner that lets go frees its number, so a contender that listed the links later may have taken a lower one.
  const others = (await numbersOf(lock)).filter((number) => number !== own);
  return (await anyAnswers(lock, others)) ? release().then(() => undefined) : release;
}

export async function isHeld(folder: string): Promise<boolean> {
  return anyAnswers(lockIn(folder), await numbersOf(lockIn(folder)));
}

/** Takes a folder for this process alone, and returns the function that gives it up. It does not wait. */
export async function hold(folder: string): Promise<Unlock> {
  const release = await tryLock(lockIn(folder));
  if (!release) throw new InputError(`${folder} is in use by another tlafit process`);
  return release;
}

/** Waits until nobody else works on `path`, which need not exist yet, and keeps it for as long as `use` takes. */
export async function withLock<T>(
  path: string,
  use: () => Promise<T>,
  { signal, maxWaitMs = Number.POSITIVE_INFINITY }: { signal?: AbortSignal; maxWaitMs?: number } = {},
): Promise<T> {
  for (const deadline = Date.now() + maxWaitMs; Date.now() <= deadline; await sleep(POLL_MS)) {
    signal?.throwIfAborted();
    const release = await tryLock(`${path}.lock`);
    if (release) return use().finally(release);
  }
  throw new EnvironmentError(`Another tlafit process does not let go of ${path}. Is it suspended?`);
}
