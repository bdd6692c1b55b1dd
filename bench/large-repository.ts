// Sets the work before a run's first turn against a plain copy, on a made-up repository. It needs a build and bash.
// Usage: npx tsx bench/large-repository.ts [files]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { withTempFolder } from '../tools/base/files.ts';

const FILES = Number(process.argv[2] ?? 50_000);
const method = (index: number) =>
  `func (n *Node) Step${index}(term int) {\n\tif term > n.term {\n\t\tn.term = term\n\t}\n}\n`;
const TEXT = `package p\n\ntype Node struct{ term int }\n${Array.from({ length: 25 }, (_, index) => method(index)).join('')}`;

async function cpuSeconds(...command: string[]): Promise<number> {
  const { stderr } = await execa('bash', ['-c', 'TIMEFORMAT="%U %S"; time "$@" >/dev/null', '-', ...command]);
  const [user = 0, system = 0] = (stderr.split('\n').at(-1) ?? '').split(' ').map(Number);
  return user + system;
}

await withTempFolder(async (folder) => {
  const repo = join(folder, 'repo');
  for (let index = 0; index < FILES; index++) {
    mkdirSync(join(repo, `p${index % 1000}`), { recursive: true });
    writeFileSync(join(repo, `p${index % 1000}`, `f${index}.go`), `// ${index}\n${TEXT}`);
  }
  const copy = await cpuSeconds('sh', '-c', 'cp -r "$0" "$0.copy" && rm -r "$0.copy"', repo);
  const run = await cpuSeconds('node', 'dist/cli/main.js', 'run', repo, '--dry-run', '--model', 'manual');
  console.log(
    `cp and rm: ${copy.toFixed(1)} CPU-s. --dry-run: ${run.toFixed(1)} CPU-s, ${(run / copy).toFixed(1)} times that`,
  );
});
