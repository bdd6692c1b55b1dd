// Puts a probe at every place of some files, and shows whether the target still builds and passes a command.
// Usage: npx tsx bench/probe-everywhere.ts <repo> <setup> <build> <file>...
import { join } from 'node:path';
import { uniqueBy } from '../tools/base/collections.ts';
import { readText, withTempFolder, writeJson } from '../tools/base/files.ts';
import { loadGrammars, parseSource } from '../tools/code/parse/parse.ts';
import { functionsOf } from '../tools/probe/instrument/place.ts';
import { isJump } from '../tools/probe/languages/flow.ts';
import { probeLanguageOf } from '../tools/probe/languages/index.ts';
import { fieldOf, firstLine, nodesIn, withoutSpace } from '../tools/probe/languages/nodes.ts';
import { renderProblem } from '../tools/probe/render.ts';
import { trace } from '../tools/probe/trace.ts';

async function probesFor(repo: string, file: string): Promise<object[]> {
  const language = probeLanguageOf(file);
  if (!language) throw new Error(`${file} cannot be probed`);
  const text = await readText(join(repo, file));
  const functions = functionsOf(language, { folder: repo, path: file, text, root: parseSource(language.name, text) });
  // C and C++ cannot record every type.
  const read = ['c', 'cpp'].includes(language.name) ? 'sizeof($result)' : '$result';
  const all = functions.flatMap(({ name, parameters, node, body }) => {
    if (!body) return [];
    const place = { event: 'Here', file, in: `${name}(${parameters.join(', ')})` };
    const result = fieldOf(node, 'result') ?? fieldOf(node, 'type');
    const fields = language.isUntyped || (result && result.text !== 'void') ? { result: read } : {};
    const statements = nodesIn(body).filter((inner) => language.isStatement(inner));
    const anchors = statements.flatMap((statement) => {
      const text = firstLine(statement);
      const alike = statements.filter((other) => withoutSpace(other.text).startsWith(withoutSpace(text)));
      const nth = alike.indexOf(statement) + 1;
      return [{ before: text, nth }, ...(isJump(statement, language) ? [] : [{ after: text, nth }])];
    });
    return [{ ...place, at: 'exit', fields }, ...['entry', ...anchors].map((at) => ({ ...place, at }))];
  });
  // A probe goes into every version of its function.
  return uniqueBy(all, (probe) => JSON.stringify(probe));
}

await loadGrammars();
const [original = '', setup, build, ...files] = process.argv.slice(2);
const everywhere = (await Promise.all(files.map((file) => probesFor(original, file)))).flat();
let probes = everywhere;
const report = await withTempFolder(async (folder) => {
  for (;;) {
    await writeJson(join(folder, 'probes.yaml'), { version: 1, setup, build, run: 'true', probes });
    const tried = await trace({
      specFolder: folder,
      original,
      copy: join(folder, 'source'),
      outFolder: folder,
      seeds: [1],
    });
    const refused = tried.status === 'bad-probes' ? tried.problems : [];
    const kept = probes.filter((_, index) => !refused.some(({ probe }) => probe === `Here@${index}`));
    if (kept.length === probes.length) return tried;
    for (const problem of refused) console.log(renderProblem(problem));
    probes = kept;
  }
});
const underLock = report.sites.filter(({ lock }) => lock).length;
console.log(
  `${everywhere.length} probes, ${everywhere.length - probes.length} refused, ${underLock} moved under a lock: ${report.status}`,
);
console.log([...report.problems.map(renderProblem), report.output ?? ''].join('\n'));
process.exitCode = report.status === 'traced' ? 0 : 1;
