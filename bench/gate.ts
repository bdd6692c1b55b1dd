// Does the gate notice wrong code? Makes seeded changes to the modelled functions of an example, one at a time, and
// runs `verify` on each with the example's validated spec.
//   npx tsx bench/gate.ts examples/election [count]
import { cp } from 'node:fs/promises';
import { join } from 'node:path';

import { readForeign, sha256, withTempFolder, writeText } from '../tools/base/files.ts';
import { languageOf, parseSource, type SyntaxNode } from '../tools/code/parse/parse.ts';
import { surveyFile } from '../tools/code/survey/survey.ts';
import { CHECKS } from '../tools/gate/gate-schema.ts';
import { verify } from '../tools/gate/verify.ts';

const SEED = 1;
const FLIPPED: Record<string, string> = { '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' };
const UPDATES = ['assignment_statement', 'inc_statement', 'dec_statement', 'expression_statement'];

interface Change {
  kind: 'guard removed' | 'comparison flipped' | 'update skipped';
  file: string;
  node: SyntaxNode;
  replacement: string;
}

/** Changes keep the old text in dead code, so that no variable becomes unused and the target still builds. */
function changeAt(node: SyntaxNode, file: string): Change | undefined {
  const condition = node.type === 'if_statement' && node.childForFieldName('condition');
  if (condition) {
    const leaves = /\b(return|continue|break|throw)\b/.test(node.childForFieldName('consequence')?.text ?? '');
    return {
      kind: 'guard removed',
      file,
      node: condition,
      replacement: `(${leaves ? 'false &&' : 'true ||'} (${condition.text}))`,
    };
  }
  const operator = node.type === 'binary_expression' && node.childForFieldName('operator');
  if (operator && FLIPPED[operator.text]) {
    return { kind: 'comparison flipped', file, node: operator, replacement: FLIPPED[operator.text] ?? '' };
  }
  if (!UPDATES.includes(node.type) || /lock\(/i.test(node.text)) return undefined;
  return { kind: 'update skipped', file, node, replacement: `if (false) { ${node.text} }` };
}

function* changesIn(node: SyntaxNode, file: string): Generator<Change> {
  const change = changeAt(node, file);
  if (change) yield change;
  for (const child of node.namedChildren) yield* changesIn(child, file);
}

const [example = 'examples/election', count = '20'] = process.argv.slice(2);
const [repo, specFolder] = [join(example, 'repo'), join(example, 'spec')];
const clean = await verify({ specFolder, repo, seed: SEED });
if (clean.verdict !== 'validated') throw new Error('The unchanged example does not pass the gate');

// The modelled functions are those that write state, less the ones that the gate lists as unprobed.
const unprobed = clean.loosenings.filter(({ kind }) => kind === 'unprobed').map(({ subject }) => subject);
const changes: Change[] = [];
for (const file of new Set(clean.actions.flatMap(({ code }) => code.map((place) => place.file)))) {
  const language = languageOf(file);
  if (!language) continue;
  const modelled = (await surveyFile(repo, file)).handlers.filter(({ name }) => !unprobed.includes(name));
  const isModelled = ({ node }: Change) =>
    modelled.some(
      ({ startLine, endLine }) => startLine <= node.startPosition.row + 1 && node.startPosition.row < endLine,
    );
  changes.push(...[...changesIn(parseSource(language, await readForeign(join(repo, file))), file)].filter(isModelled));
}

const order = ({ file, node, kind }: Change) => sha256(`${SEED} ${file} ${node.startIndex} ${kind}`);
const chosen = changes.toSorted((a, b) => order(a).localeCompare(order(b))).slice(0, Number(count));
let caught = 0;
for (const { kind, file, node, replacement } of chosen) {
  const text = await readForeign(join(repo, file));
  const report = await withTempFolder(async (copy) => {
    await cp(repo, copy, { recursive: true });
    await writeText(join(copy, file), text.slice(0, node.startIndex) + replacement + text.slice(node.endIndex));
    return verify({ specFolder, repo: copy, seed: SEED });
  });
  const failing = CHECKS.find((name) => !report.gate[name].passed);
  const line = node.startPosition.row;
  if (failing) caught++;
  console.log(`${failing ? 'caught' : 'SURVIVED'}\t${kind}\t${file}:${line + 1}\t${text.split('\n')[line]?.trim()}`);
  if (failing) console.log(`\t${failing}: ${report.gate[failing].problems[0]}`);
}
console.log(`${caught} of ${chosen.length} caught, drawn from ${changes.length} possible changes`);
