/** C keeps no names at run time, so the tracer is told the enums that a file is sure to see. */
import { join, posix } from 'node:path';
import { escapePath, glob } from 'tinyglobby';
import type { SyntaxNode } from 'tree-sitter';
import { readText } from '../../../base/files.ts';
import { parseSource } from '../../../code/parse/parse.ts';
import type { SourceFile } from '../language.ts';
import { codeIn, fieldOf } from '../nodes.ts';

export interface Enum {
  /** As C spells it: `enum role` or `role_t`. */
  type: string;
  members: string[];
}

/** The top-level nodes that no conditional can switch off. An include guard and `extern "C"` do not count as one. */
function unconditional(parent: SyntaxNode): SyntaxNode[] {
  return codeIn(parent).flatMap((node) => {
    const isGuard = /^#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/.test(node.text);
    // The grammar pairs the brace of `extern "C" {` across two `#ifdef __cplusplus`, and so takes in what lies between.
    const isLinkage = /^(#\s*ifdef\s+__cplusplus\s+)?extern\s+"C"/.test(node.text) || node.type === 'declaration_list';
    return isGuard || isLinkage ? unconditional(node) : [node];
  });
}

function enumIn(node: SyntaxNode): Enum[] {
  const specifier = node.type === 'enum_specifier' ? node : fieldOf(node, 'type');
  const body = specifier?.type === 'enum_specifier' && !node.hasError ? fieldOf(specifier, 'body') : undefined;
  // A packed enum cannot be told from a char.
  if (!body || node.text.includes('__attribute__')) return [];
  const [tag, alias] = [fieldOf(specifier, 'name'), fieldOf(node, 'declarator')];
  const type = tag ? `enum ${tag.text}` : alias?.type === 'type_identifier' && alias.text;
  const members = codeIn(body).flatMap(
    (member) => (member.type === 'enumerator' && fieldOf(member, 'name')?.text) || [],
  );
  return type && members.length > 0 ? [{ type, members }] : [];
}

/** The header beside the file that includes it, or else the only one of that name. */
async function headerOf(include: SyntaxNode, from: string, folder: string): Promise<string | undefined> {
  const name = /^"(.+)"$/.exec(fieldOf(include, 'path')?.text ?? '')?.[1];
  if (!name) return undefined;
  const beside = posix.join(posix.dirname(from), name);
  const found = await glob(`**/${escapePath(posix.basename(name))}`, { cwd: folder, followSymbolicLinks: false });
  const matches = found.filter((path) => `/${path}`.endsWith(`/${name}`));
  return found.includes(beside) ? beside : matches.length === 1 ? matches[0] : undefined;
}

/** The enums that are declared before `index` in the file, or in the headers that it has included by then. */
export async function visibleEnums({ folder, path, root }: SourceFile, index: number): Promise<Enum[]> {
  const enums: Enum[] = [];
  const seen = new Set([path]);
  const visit = async (from: string, nodes: SyntaxNode[]) => {
    for (const node of nodes) {
      enums.push(...enumIn(node));
      const header = node.type === 'preproc_include' ? await headerOf(node, from, folder) : undefined;
      if (!header || seen.has(header)) continue;
      seen.add(header);
      await visit(header, unconditional(parseSource('c', await readText(join(folder, header))).rootNode));
    }
  };
  await visit(
    path,
    unconditional(root).filter(({ endIndex }) => endIndex <= index),
  );
  return enums;
}
