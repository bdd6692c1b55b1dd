import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Element, ElementContent } from 'hast';
import { toHtml as serializeHtml } from 'hast-util-to-html';
import { type Handle, toMdast } from 'hast-util-to-mdast';
import { h } from 'hastscript';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { toMarkdown as serializeMarkdown } from 'mdast-util-to-markdown';
import { writeText } from '../tools/base/files.ts';
import { plainText } from '../tools/base/text.ts';
import { IN_MARKDOWN } from './document.ts';
import { explained } from './glossary.ts';

/** The page needs nothing from outside, and may run nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** A program's output may hold a terminal's escapes, and so may a result that an older tlafit stored. */
function printable<Node extends ElementContent>(node: Node): Node {
  if (node.type !== 'element') return { ...node, value: plainText(node.value) };
  return { ...node, children: node.children.map(printable) };
}

/** One file that works offline. */
function toHtml(title: string, blocks: Element[]): string {
  const head = [
    h('meta', { charset: 'utf-8' }),
    h('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    h('meta', { httpEquiv: 'Content-Security-Policy', content: POLICY }),
    printable(h('title', title)),
    h('style', readFileSync(new URL('style.css', import.meta.url), 'utf8')),
  ];
  const body = h('body', h('main', h('p.brand', 'tlafit'), h('h1', title), blocks));
  return serializeHtml(h(null, { type: 'doctype' }, h('html', { lang: 'en' }, h('head', head), printable(body))));
}

function forMarkdown(node: ElementContent): ElementContent[] {
  if (node.type !== 'element') return [node];
  const children = node.children.flatMap(forMarkdown);
  return IN_MARKDOWN.get(node) ?? [node.tagName === 'summary' ? h('p', h('strong', children)) : { ...node, children }];
}

const inlineCode: Handle = (_, { data }) => ({
  type: 'inlineCode',
  value: plainText(data?.verbatim ?? '').replace(/\s*\n\s*/g, ' '),
});

export function toMarkdown(title: string, blocks: Element[]): string {
  const tree = toMdast(h(null, [h('h1', title), ...blocks.flatMap(forMarkdown)].map(printable)), {
    handlers: { code: inlineCode },
  });
  return serializeMarkdown(tree, { bullet: '-', extensions: [gfmToMarkdown({ tablePipeAlign: false })] });
}

/** Writes report.md and report.html, or a further page under another name. */
export async function writeReport(folder: string, title: string, sections: (Element | Element[])[], name = 'report') {
  const blocks = explained(sections.map((one) => [one].flat()));
  await writeText(join(folder, `${name}.md`), toMarkdown(title, blocks));
  await writeText(join(folder, `${name}.html`), toHtml(title, blocks));
}
