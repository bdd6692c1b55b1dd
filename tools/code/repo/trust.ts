import { InputError } from '../../base/errors.ts';
import type { ToolOptions } from '../../base/options.ts';
import { sandboxProblem } from '../../base/process/sandbox.ts';
import type { TargetSource } from './source-schema.ts';
import { isRemote, publicUrl } from './url.ts';

/** Building a repository runs its code. Someone else's code runs unconfined only when the user has said so. */
export function requireSandboxFor(address: string, { sandbox, progress }: ToolOptions): void {
  const problem = sandbox === false ? '--no-sandbox was given.' : sandboxProblem();
  if (!problem) return;
  if (sandbox !== false && isRemote(address)) {
    throw new InputError(
      `There is no sandbox, so the code of ${publicUrl(address)} would run with your rights. Pass --no-sandbox if you trust it. ${problem}`,
    );
  }
  progress?.(`No sandbox: the target's build, the driver and TLC run with your rights. ${problem}`);
}

/** The options for working on a source: what its copy leaves out stays unseen, and a clone gets build caches of its own. */
export function confinedTo({ hidden, remote, origin }: TargetSource, options: ToolOptions): ToolOptions {
  return { ...options, hidden: [...(options.hidden ?? []), ...hidden], cacheScope: remote ? origin : undefined };
}
