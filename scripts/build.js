// Compiles the source into dist/, and puts beside it the files that the compiler does not emit.
// A build that is newer than its source is left alone, so this is cheap to call and never disturbs a running tlafit.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const FOLDERS = ['agent', 'cli', 'report', 'tools'];
const STAMP = 'dist/.built';

const require = createRequire(import.meta.url);
const packageFolder = (name) => dirname(require.resolve(`${name}/package.json`));
const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function isStale() {
  const sources = FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
  );
  const built = changed(STAMP);
  return ['index.ts', 'tsconfig.json', 'package.json', ...FOLDERS, ...sources].some((path) => changed(path) > built);
}

function build() {
  rmSync('dist', { recursive: true, force: true });
  // Types are `npm run typecheck`'s business, so that tests can run in the middle of a change.
  execFileSync(process.execPath, [join(packageFolder('typescript'), 'bin/tsc'), '--noCheck'], {
    stdio: ['ignore', 2, 2],
  });
  for (const folder of FOLDERS) {
    cpSync(folder, join('dist', folder), { recursive: true, filter: (path) => !path.endsWith('.ts') });
  }

  // The grammar is a development dependency because its peer downloads a binary when it is installed.
  const grammar = packageFolder('@tlaplus/tree-sitter-tlaplus');
  cpSync(join(grammar, 'tree-sitter-tlaplus.wasm'), 'dist/tree-sitter-tlaplus.wasm');

  chmodSync('dist/cli/main.js', 0o755);
  writeFileSync(STAMP, '');
}

process.chdir(join(import.meta.dirname, '..'));
if (isStale()) build();
