/** What scripts can rely on, as lists of lines. A later version may add lines, and may take none away. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';

const sorted = (lines) => [...new Set(lines)].sort();
const mainOf = (checkout) => join(checkout, 'dist/cli/main.js');

export const commandLineOf = (checkout) => (args, options) =>
  execa(process.execPath, [mainOf(checkout), ...args], { reject: false, ...options });

/** Each path in a JSON value, with its type. The items of a list share one path. */
export function keysOf(value, path = '') {
  if (value === null) return [path];
  if (Array.isArray(value)) return sorted([path, ...value.flatMap((item) => keysOf(item, `${path}[]`))]);
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return sorted([path, ...Object.entries(value).flatMap(([key, inner]) => keysOf(inner, `${path}.${key}`))]);
}

/** Each key and each named value that a JSON Schema allows, and each key that may be left out. */
function allowedBy(schema, path) {
  if (typeof schema !== 'object') return [];
  const { properties = {}, required = [], items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  return [
    ...(schema.enum ?? ('const' in schema ? [schema.const] : [])).map((value) => `${path} = ${value}`),
    ...Object.entries(properties).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...(required.includes(key) ? [] : [`${path}.${key}?`]),
      ...allowedBy(inner, `${path}.${key}`),
    ]),
    ...allowedBy(items, `${path}[]`),
    ...allowedBy(additionalProperties, `${path}.*`),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((choice) => allowedBy(choice, path)),
  ];
}

async function commands(checkout) {
  const help = async (...args) => (await commandLineOf(checkout)([...args, '--help'])).stdout;
  const names = [...(await help()).matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  const lines = [];
  for (const name of names) {
    const flags = [...(await help(name)).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( <)?/gm)];
    lines.push(name, ...flags.map(([, flag, takesValue]) => `${name} ${flag}${takesValue ? ' <value>' : ''}`));
  }
  return lines;
}

async function library(checkout) {
  const values = Object.entries(await import(pathToFileURL(join(checkout, 'dist/index.js')).href));
  const declared = readFileSync(join(checkout, 'dist/index.d.ts'), 'utf8').matchAll(/export (?:type )?\{([^}]*)\}/g);
  const { exports, bin } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  return [
    ...values.map(([name, value]) => `${name}: ${typeof value}`),
    ...[...declared].flatMap(([, names]) => names.match(/\w+(?=\s*(,|$))/g)),
    ...Object.keys(exports).map((path) => `package exports ${path}`),
    ...Object.entries(bin).map(([name, path]) => `package runs ${name} from ${path}`),
  ];
}

function schemas(checkout) {
  const folder = join(checkout, 'schemas');
  return readdirSync(folder).flatMap((file) => allowedBy(JSON.parse(readFileSync(join(folder, file), 'utf8')), file));
}

async function mcp(checkout) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [mainOf(checkout), 'mcp'] }));
  try {
    const [{ tools }, { prompts }] = [await client.listTools(), await client.listPrompts()];
    return [
      ...tools.flatMap(({ name, inputSchema }) => [name, ...allowedBy(inputSchema, name)]),
      ...prompts.map(({ name }) => `prompt ${name}`),
    ];
  } finally {
    await client.close();
  }
}

export const PARTS = { commands, library, schemas, mcp };

export const surfaceOf = async (checkout, part) => sorted(await PARTS[part](checkout));

/** The promised lines that are gone. A key that was null has no type, and may get one. */
export function lost(promised, lines) {
  const kept = new Set(lines.flatMap((line) => [line, line.replace(/: \w+$/, '')]));
  return promised.filter((line) => !kept.has(line));
}
