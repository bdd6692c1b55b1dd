import { parse } from 'yaml';
import { messageOf } from '../../tools/base/errors.ts';
import type { ToolCall } from './provider.ts';

export const END_MARKER = '::: end';
const MARKER = /^::: *(call|text)\b[ \t]*(.*?)\s*$/;
const ESCAPED_MARKER = /^\\(?=\\*:::)/;
const ENDING = /(?:^|\n)::: *end$/;

export type ReplyCall = Omit<ToolCall, 'id'>;

interface ReplySection {
  marker: 'call' | 'text';
  name: string;
  lines: string[];
}

/** What stands before the end marker, or undefined while the reply is still being written. */
export function finishedReply(file: string): string | undefined {
  const text = file.replaceAll('\r\n', '\n').trimEnd();
  return ENDING.test(text) ? text.replace(ENDING, '') : undefined;
}

/** Never throws: what cannot be read becomes a malformed call, which tells the writer what to mend. */
export function parseReply(reply: string): { text: string; calls: ReplyCall[] } {
  const preamble: string[] = [];
  const groups: [ReplySection, ...ReplySection[]][] = [];
  let lines = preamble;
  for (const line of reply.split('\n')) {
    const [, marker, name = ''] = MARKER.exec(line) ?? [];
    if (marker !== 'call' && marker !== 'text') {
      lines.push(line.replace(ESCAPED_MARKER, ''));
      continue;
    }
    lines = [];
    const group = groups.at(-1);
    if (marker === 'text' && group) group.push({ marker, name, lines });
    else groups.push([{ marker, name, lines }]);
  }
  return { text: preamble.join('\n').trim(), calls: groups.map(([head, ...blocks]) => toCall(head, blocks)) };
}

function toCall(head: ReplySection, blocks: ReplySection[]): ReplyCall {
  const name = (head.marker === 'call' && head.name) || 'unnamed';
  try {
    if (head.marker === 'text') throw new Error(`"::: text ${head.name}" needs a "::: call <tool>" line above it`);
    if (!/^[\w-]+$/.test(head.name)) throw new Error('"::: call" takes the name of a tool and nothing else');
    // Left to YAML, a misspelt marker would swallow the text below it.
    const stray = head.lines.find((line) => line.trimStart().startsWith(':::'));
    if (stray) throw new Error(`"${stray}" is not a marker. Use "::: call" or "::: text", in the first column`);
    const input = parseArguments(head.lines.join('\n'));
    for (const block of blocks) setArgument(input, block.name, block.lines.join('\n').replace(/\n+$/, ''));
    return { name, input };
  } catch (error) {
    return { name, input: {}, malformed: messageOf(error) };
  }
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function parseArguments(text: string): Record<string, unknown> {
  const advice = 'Write "name: value" lines, and give an awkward string under "::: text <argument>"';
  let value: unknown;
  try {
    value = parse(text, { logLevel: 'error' }) ?? {};
  } catch (error) {
    throw new Error(`The arguments are not YAML or JSON. ${advice}. ${messageOf(error)}`);
  }
  if (!isContainer(value) || Array.isArray(value)) throw new Error(`The arguments have no names. ${advice}.`);
  return value;
}

function setArgument(input: Record<string, unknown>, path: string, text: string): void {
  if (!/^[a-z]\w*(\.([a-z]\w*|\d{1,3}))*$/i.test(path)) {
    throw new Error(`"::: text ${path}" must name one argument, with the text on the lines below it`);
  }
  const keys = path.split('.');
  let parent = input;
  for (const [depth, key] of keys.entries()) {
    const next = keys[depth + 1];
    if (!Object.hasOwn(parent, key) || parent[key] === null) {
      parent[key] = next === undefined ? text : /^\d/.test(next) ? [] : {};
      if (next === undefined) return;
    }
    const child = parent[key];
    if (next === undefined || !isContainer(child)) throw new Error(`The argument ${path} is given twice`);
    parent = child;
  }
}
