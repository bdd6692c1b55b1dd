import { withSyntaxTree } from '../spec/grammar.ts';
import { withoutComments } from '../spec/lexical.ts';
import type { GradeReport } from './grade-schema.ts';

/** SysMoBench gives a module that SANY rejects at most half the marks. */
const PARTIAL_WEIGHT = 0.5;

const HEAD = /^\s*(?:LOCAL\s+)?(?<name>\w+)\s*(?:\([^)]*\)|\[[^=]*\])?\s*(?:==(?!=)|≜)/;
const OTHER_UNIT =
  /^\s*(?:-{4}|={4}|```|(?:EXTENDS|CONSTANTS?|VARIABLES?|ASSUME|ASSUMPTION|AXIOM|THEOREM|LEMMA|RECURSIVE|(?:LOCAL\s+)?INSTANCE)\b)/;

/** Cuts at the lines that start a definition. A parser cannot do it: one error can swallow all that follows. */
function splitDefinitions(text: string): { name: string; line: number; text: string }[] {
  const found: ReturnType<typeof splitDefinitions> = [];
  let open: (typeof found)[number] | undefined;
  for (const [index, line] of withoutComments(text, { keepStrings: true }).split('\n').entries()) {
    const name = HEAD.exec(line)?.groups?.name;
    const isNested = open !== undefined && line.search(/\S/) > open.text.search(/\S/) && isUnfinished(open.text);
    if (name && !isNested) {
      open = { name, line: index + 1, text: line };
      found.push(open);
    } else if (OTHER_UNIT.test(line) && !isNested) open = undefined;
    else if (open) open.text += `\n${line}`;
    if (/^\s*={4}/.test(line) && found.length > 0) break;
  }
  return found;
}

function isUnfinished(definition: string): boolean {
  const count = (word: RegExp) => definition.match(word)?.length ?? 0;
  return count(/\bLET\b/g) > count(/\bIN\b/g) || /==\s*$/.test(definition);
}

/** The syntax score of a module that SANY rejects. */
export async function partialSyntax(text: string) {
  const definitions: GradeReport['definitions'] = [];
  for (const { name, line, text: alone } of splitDefinitions(text)) {
    const parses = await withSyntaxTree(`${alone}\n`, (root) => !root.hasError && root.namedChildCount === 1);
    definitions.push({ name, line, parses });
  }
  const share = definitions.filter(({ parses }) => parses).length / Math.max(1, definitions.length);
  return { score: PARTIAL_WEIGHT * share, definitions };
}
