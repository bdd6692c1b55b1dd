import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import envPaths from 'env-paths';

const require = createRequire(import.meta.url);

export const packageRoot = dirname(require.resolve('tlafit/package.json'));
export const manifest = require('tlafit/package.json') as { version: string; description: string };

/** True in a clone of tlafit, false in an installed package, which ships no TypeScript configuration. */
export const isCheckout = existsSync(join(packageRoot, 'tsconfig.json'));

export function cacheFolder(): string {
  return process.env.TLAFIT_CACHE ?? envPaths('tlafit', { suffix: '' }).cache;
}

export function clonesFolder(): string {
  return join(isCheckout && !process.env.TLAFIT_CACHE ? packageRoot : cacheFolder(), 'repos');
}

/** Whether `path` is `folder` or lies below it, by name alone. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== '..' && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}
