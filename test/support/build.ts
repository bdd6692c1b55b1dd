import { join } from 'node:path';
import { execaNode } from 'execa';

/** Tests start the command line from dist/, as users do, so it is brought up to date before any of them. */
export async function setup() {
  await execaNode(join(import.meta.dirname, '../../scripts/build.js'));
}
