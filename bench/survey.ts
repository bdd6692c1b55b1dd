// Usage: npx tsx bench/survey.ts <folder> <end of the expected file's path> [focus]
// Prints the expected file's rank, and the survey's time against that of parsing the same files alone.
import { join } from 'node:path';
import { readForeign } from '../tools/base/files.ts';
import { parseSource } from '../tools/code/parse/parse.ts';
import { survey } from '../tools/code/survey/survey.ts';

const [root, expected, focus] = process.argv.slice(2);
if (!root || !expected) {
  console.error('Usage: npx tsx bench/survey.ts <folder> <expected file> [focus]');
  process.exit(2);
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await work(), (performance.now() - started) / 1000];
}

const unlimited = Number.MAX_SAFE_INTEGER;
const [, seconds] = await timed(() => survey({ root, focus }));
const { files } = await survey({ root, focus, top: unlimited, tokens: unlimited });
const [, parsing] = await timed(async () => {
  for (const { path, language } of files) parseSource(language, await readForeign(join(root, path)));
});

const place = files.findIndex(({ path }) => `/${path}`.endsWith(`/${expected}`));
console.log(`${expected}: ${place < 0 ? 'not ranked' : `rank ${place + 1}`} of ${files.length}`);
console.log(`${seconds.toFixed(1)} s, ${(seconds / parsing).toFixed(1)} times the parsing alone`);
