import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { isInside } from '../paths.ts';

/** One part of a sandbox's file system. A path is absolute and has no link in it. */
export type Mount =
  | { kind: 'read' | 'write'; path: string; from: string }
  | { kind: 'scratch' | 'hide'; path: string }
  | { kind: 'link'; path: string; target: string }
  | { kind: 'text'; path: string; text: string };

/** Resolves links as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync.native(absolute) : join(realPath(dirname(absolute)), basename(absolute));
}

/** The links on the way to a path, which must exist in the sandbox too if the path is to keep its name there. */
export function linksTo(path: string): Mount[] {
  const absolute = resolve(path);
  const parent = dirname(absolute);
  if (parent === absolute) return [];
  const place = join(realPath(parent), basename(absolute));
  const target = realPath(place);
  return [...linksTo(parent), ...(place === target ? [] : [{ kind: 'link', path: place, target } as const])];
}

/** Shows a path of this machine under its own name, if it exists. */
export function show(kind: 'read' | 'write', path: string): Mount[] {
  if (!existsSync(path)) return [];
  const real = realPath(path);
  return [...linksTo(path), { kind, path: real, from: real }];
}

/** Orders mounts from the outside in and drops those that change nothing. Of two at one path, the later wins. */
export function arrange(mounts: Mount[]): Mount[] {
  const depth = ({ path }: Mount) => path.split(sep).length;
  const distinct = [...new Map(mounts.map((mount) => [mount.path, mount])).values()];
  const arranged: Mount[] = [];
  for (const mount of distinct.sort((a, b) => depth(a) - depth(b))) {
    const around = arranged.findLast(({ path }) => isInside(path, mount.path));
    if (isNeeded(mount, around)) arranged.push(mount);
  }
  return arranged;
}

function isNeeded(mount: Mount, around?: Mount): boolean {
  if (around?.kind === 'link') return false;
  if (around?.kind !== 'read' && around?.kind !== 'write') return mount.kind !== 'hide';
  // Inside a folder of this machine, links are there already, and no place can be made to mount on.
  if (mount.kind === 'link' || !existsSync(mount.path)) return false;
  return !(mount.kind === around.kind && mount.from === mount.path);
}

/**
 * Bubblewrap's arguments for arranged mounts, and the `inputs` to write to the descriptors from `firstDescriptor` on.
 * `scratchArgs` go before each folder that is kept in memory.
 */
export function mountArguments(mounts: Mount[], firstDescriptor: number, scratchArgs: string[]) {
  const inputs: string[] = [];
  const sealed = ['/'];
  const args = mounts.flatMap((mount) => {
    switch (mount.kind) {
      case 'read':
        return ['--ro-bind', mount.from, mount.path];
      case 'write':
        return ['--bind', mount.from, mount.path];
      case 'scratch':
        return [...scratchArgs, '--tmpfs', mount.path];
      case 'link':
        return ['--symlink', mount.target, mount.path];
      case 'text':
        return ['--ro-bind-data', String(firstDescriptor + inputs.push(mount.text) - 1), mount.path];
      default:
        if (!lstatSync(mount.path).isDirectory()) return ['--ro-bind', '/dev/null', mount.path];
        sealed.push(mount.path);
        return ['--tmpfs', mount.path];
    }
  });
  return { args: [...args, ...sealed.flatMap((path) => ['--remount-ro', path])], inputs };
}
