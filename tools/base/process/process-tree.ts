import { randomInt } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { freemem, totalmem } from 'node:os';

const KIBIBYTE = 1024;
const MEMORY_POLL_MS = 1000;

/**
 * Starts a command beside a watcher that holds descriptor 3, the lifeline. When tlafit's end of it closes, on purpose
 * or because tlafit was killed, the watcher ends the process group and all processes that carry the tree's mark.
 *
 * The mark is a unique and huge limit on resident memory. Linux does not enforce that limit, shows it in /proc, and
 * hands it down even to a daemon that leaves its group and clears its environment.
 */
const SUPERVISOR = `
mark=$1; shift
( (
  trap '' HUP INT TERM
  cd /
  read -r _ <&3
  kill -KILL $$
  while found=$(command -p grep -ls "^Max resident set  *$((mark * 1024)) " /proc/[0-9]*/limits); [ "$found" != "$ended" ]; do
    for file in $found; do file=\${file#/proc/}; kill -KILL "\${file%/limits}"; done
    ended=$found
  done
  kill -KILL 0
) </dev/null >/dev/null 2>&1 & )
ulimit -S -m "$mark" 2>/dev/null
exec "$@" 3<&-
`;

export const LIFELINE = 3;

export function newMark(): number {
  return randomInt(2 ** 40, 2 ** 42);
}

/** The arguments for /bin/sh that run `argv` as a marked tree. It must be started in a process group of its own. */
export function supervised(mark: number, argv: string[]): string[] {
  return ['-c', SUPERVISOR, 'tlafit', String(mark), ...argv];
}

/** A process may end between being listed and being read. */
function procFile(pid: string, name: string): Promise<string> {
  return readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');
}

/** The processes of a tree, each with the text of its status. None on a system without /proc. */
async function membersOf(mark: number): Promise<{ pid: number; status: string }[]> {
  const marked = new RegExp(`^Max resident set +${mark * KIBIBYTE} `, 'm');
  const pids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  const members = [];
  for (const pid of pids) {
    if (marked.test(await procFile(pid, 'limits')))
      members.push({ pid: Number(pid), status: await procFile(pid, 'status') });
  }
  return members;
}

/** Sends SIGQUIT to the processes of a tree that handle it, as the JVM and Go do by printing their stacks. */
export async function askForStacks(mark: number): Promise<boolean> {
  // The third bit of the mask is SIGQUIT's.
  const handlers = (await membersOf(mark)).filter(({ status }) => /^SigCgt:\s*\w*[4-7c-f]$/m.test(status));
  for (const { pid } of handlers) {
    try {
      process.kill(pid, 'SIGQUIT');
    } catch {
      // It has ended since.
    }
  }
  return handlers.length > 0;
}

/** The memory that a tree holds, without files that it has only mapped. */
async function memoryOf(mark: number): Promise<number> {
  let kibibytes = 0;
  for (const { status } of await membersOf(mark)) {
    for (const [, size] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)) kibibytes += Number(size);
  }
  return kibibytes * KIBIBYTE;
}

/** Calls `onExcess` when a tree holds more than `maxBytes`. Returns the function that ends the watch. */
export function watchMemory(mark: number, maxBytes: number, onExcess: () => void): () => void {
  let watching = true;
  const timer = setTimeout(async () => {
    // Reading every process is dear, and a tree cannot hold more than the whole machine has in use.
    const bytes = totalmem() - freemem() > maxBytes ? await memoryOf(mark) : 0;
    if (watching && bytes > maxBytes) onExcess();
    else if (watching) timer.refresh();
  }, MEMORY_POLL_MS).unref();
  return () => {
    watching = false;
    clearTimeout(timer);
  };
}
