/** Finds the statements that show whether a changed line ran. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import type { SyntaxNode } from '../../code/parse/parse.ts';
import { ancestors, isComment, lineOf, nodesIn } from '../languages/nodes.ts';
import type { Switching } from '../languages/switching.ts';
import type { OwnFunction } from '../resolve/reach.ts';
import type { Unit } from '../resolve/sources.ts';
import { holds } from './modelled.ts';
import { isQuiet } from './quiet.ts';

/** A line that starts with one of these has run if what it leads to has. */
const LEADS_IN = /^(case|default|else|catch|except|finally)$/;

/** The lines that differ from those in the base folder by more than indentation, and those that follow a removal. */
export function changedLines({ path, text }: Unit, baseFolder: string): Set<number> {
  const earlier = join(baseFolder, path);
  const before = existsSync(earlier) && statSync(earlier).isFile() ? readFileSync(earlier) : undefined;
  const changed = new Set<number>();
  let line = 1;
  for (const part of diffLines(new TextDecoder().decode(before), text, { ignoreWhitespace: true })) {
    if (part.removed) {
      if (!/^(\s*((\/\/|# |\/\*|\*\s|\*\/).*)?\n)*$/.test(part.value)) changed.add(line);
      continue;
    }
    for (let count = 0; count < part.count; count++, line++) if (part.added) changed.add(line);
  }
  return changed;
}

/** Those of these lines that hold code of a function, each with its statement. */
export function statementsAt(lines: Set<number>, { unit, body }: OwnFunction, rules: Switching) {
  if (!body || ![...lines].some((line) => lineOf(body) <= line && line <= body.endPosition.row + 1)) return [];
  const nodes = nodesIn(body);
  const statements = nodes.filter((node) => unit.syntax.isStatement(node));
  const isWord = (node: SyntaxNode) =>
    node.childCount === 0 && /\w/.test(node.text) && ![node, node.parent ?? node].some(isComment);

  function statementAt(line: number): SyntaxNode | undefined {
    const word = nodes.find((node) => lineOf(node) === line && isWord(node));
    if (!word) return undefined;
    const later = statements.find(({ startIndex }) => startIndex >= word.startIndex);
    const isLedTo = later && LEADS_IN.test(word.text) && holds(word.parent?.parent ?? word, later);
    return later && (isLedTo || lineOf(later) === line) ? later : statements.findLast((one) => holds(one, word));
  }

  const isLeftAlone = (node: SyntaxNode) =>
    [node, ...ancestors(node, body)].some((above) => rules.isFixed?.(above) || isQuiet(above));
  return [...lines].flatMap((line) => {
    const statement = statementAt(line);
    return statement && !isLeftAlone(statement) ? { line, statement } : [];
  });
}
