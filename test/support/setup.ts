import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaNode } from 'execa';

export default async function setup({ provide }) {
  // Tests start the command line from dist/, as users do, so it is brought up to date before any of them.
  await execaNode(join(import.meta.dirname, '../../scripts/build.js'));
  const folders = await mkdtemp(join(tmpdir(), 'tlafit-test-'));
  provide('folders', folders);
  return () => rm(folders, { recursive: true, force: true });
}
