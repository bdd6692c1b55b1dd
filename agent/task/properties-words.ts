import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { singleSpaced } from '../../tools/base/text.ts';
import { kindSchema, type StatedProperty } from '../../tools/gate/property-schema.ts';
import { fromTla, isTla } from './properties-tla.ts';

const NAMED = /^[*`]*(?<name>[\p{L}\w-]+)[*`]*\s*(?:\((?<kind>safety|liveness)\))?[*`]*:[*`]*\s+(?<text>.+)$/isu;
const DEFINITION = /^(?<name>\w+)\s*==\s/;

/** One property: `words`, `Name: words`, `Name (liveness): words` or `Name == formula`. */
export function fromSentence(sentence: string): StatedProperty {
  const trimmed = sentence.trim();
  const code = trimmed.replace(/^`(.*)`$/s, '$1');
  if (DEFINITION.test(code)) return { name: DEFINITION.exec(code)?.groups?.name, tla: code };
  const { name, kind, text = trimmed } = NAMED.exec(trimmed)?.groups ?? {};
  return { name, kind: kindSchema.safeParse(kind?.toLowerCase()).data, text: singleSpaced(text) };
}

/** A line each. An indented line goes on with the one above it. */
function fromLines(text: string): StatedProperty[] {
  return text
    .split(/\n+(?=\S)/)
    .filter((line) => line.trim())
    .map(fromSentence);
}

/** A list item is one property with all its lines, unless it only introduces a list of its own. */
function fromItem({ text, tokens }: Tokens.ListItem): StatedProperty[] {
  const [lead, list, ...rest] = (tokens as MarkedToken[]).filter(({ type }) => type !== 'space' && type !== 'checkbox');
  if (lead && list?.type === 'list' && rest.length === 0) return within(lead.raw, list.items.flatMap(fromItem));
  return text.trim() ? [fromSentence(text)] : [];
}

/** A lead-in such as "In every term:" can be part of what each item means, so each keeps it. */
function within(lead: string, properties: StatedProperty[]): StatedProperty[] {
  const context = lead.trim().replace(/:$/, '');
  return properties.map((property) => ({
    ...property,
    name: property.name ?? property.text,
    text: property.text ? `${context}: ${property.text}` : context,
  }));
}

function fromRow(cells: Tokens.TableCell[]): StatedProperty {
  const [first = '', ...rest] = cells.map(({ text }) => text).filter(Boolean);
  return fromSentence(rest.length > 0 ? `${first}: ${rest.join('; ')}` : first);
}

async function fromBlocks(tokens: Token[], file: string): Promise<StatedProperty[]> {
  const blocks = (tokens as MarkedToken[]).filter(({ type }) => type !== 'space');
  const properties: StatedProperty[] = [];
  let lead: string | undefined;
  for (const [index, block] of blocks.entries()) {
    const introduces = ['list', 'code', 'table'].includes(blocks[index + 1]?.type ?? '');
    const [, above = '', last] = (introduces && /^(.*\n)?([^\n]*:)\s*$/s.exec(block.raw)) || [];
    const isLead = block.type === 'paragraph' && last !== undefined;
    const found = isLead ? fromLines(above) : await fromBlock(block, file);
    properties.push(...(lead ? within(lead, found) : found));
    lead = isLead ? last : undefined;
  }
  return properties;
}

async function fromBlock(block: MarkedToken, file: string): Promise<StatedProperty[]> {
  switch (block.type) {
    case 'heading':
      // Lines above a rule of dashes count as a heading in Markdown, but in a plain list they are properties.
      return block.raw.trimStart().startsWith('#') || !block.text.includes('\n') ? [] : fromLines(block.text);
    case 'hr':
      return [];
    case 'html':
      return fromLines(block.text.replace(/<!--.*?-->/gs, ''));
    case 'list':
      return block.items.flatMap(fromItem);
    case 'table':
      return block.rows.map(fromRow);
    case 'blockquote':
      return fromBlocks(block.tokens, file);
    case 'code':
      return /^tla/i.test(block.lang ?? '') || (await isTla(block.text))
        ? fromTla(block.text, file)
        : fromLines(block.text);
    default:
      return fromLines(block.raw);
  }
}

/** Reads plain text or Markdown. Only headings, rules and comments are left out. */
export function fromWords(text: string, file: string): Promise<StatedProperty[]> {
  return fromBlocks(lexer(text), file);
}
