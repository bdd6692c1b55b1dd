import type { Element } from 'hast';
import { type Child, h } from 'hastscript';

declare module 'hast' {
  interface ElementData {
    verbatim?: string;
  }
}

// A report is an HTML tree, from which its Markdown is derived. Every string is plain text, and is escaped.

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

/** What a report says first. */
export interface Headline {
  title: string;
  tone: Tone;
  text: string;
}

/** Something to do, and the commands that do it. */
export interface NextStep {
  text: string;
  commands: string[];
}

export const strong = (text: string, tone?: Tone) => h('strong', { class: tone }, text);
/** `data` keeps the text as it is for Markdown, whose conversion would collapse runs of spaces. */
export const code = (text: string): Element => ({ ...h('code', text), data: { verbatim: text } });
export const folded = (summary: string, ...blocks: Child[]) => h('details', h('summary', summary), ...blocks);

/** For each picture or layout that only a page can show, what Markdown shows in its place. */
export const IN_MARKDOWN = new WeakMap<object, Element[]>();

export function pageOnly(element: Element, ...otherwise: Element[]): Element {
  IN_MARKDOWN.set(element, otherwise);
  return element;
}

export function banner({ title, tone, text }: Headline): Element {
  return pageOnly(h(`.banner.${tone}`, h('.verdict', title), h('p', text)), h('p', strong(`${title}.`), ` ${text}`));
}

/** A heading over some blocks, or nothing when there are none. */
export function section(heading: string, ...blocks: (Element | Element[])[]): Element[] {
  return blocks.flat().length > 0 ? [h('h2', heading), ...blocks.flat()] : [];
}

const each = (tag: string, items: Child[]) => items.map((item) => h(tag, item));

export const list = (items: Child[], tag: 'ul' | 'ol' = 'ul') => (items.length > 0 ? [h(tag, each('li', items))] : []);

export function table([header = [], ...rows]: Child[][]): Element {
  const body = rows.map((cells) => h('tr', each('td', cells)));
  return h('.scroll', h('table', h('thead', h('tr', each('th', header))), h('tbody', body)));
}

/** Lines of code. `coloured` is the same text in spans. */
export function codeBlock(text: string, language?: string, coloured: Child = text): Element {
  return pageOnly(h('pre', coloured), h('pre', h('code', { class: language && `language-${language}` }, text)));
}

/** One click selects all of it. */
export const pasteBlock = (text: string, language: string) => codeBlock(text, language, h('span.paste', text));

export const commandBlock = (...commands: string[]) => pasteBlock(commands.join('\n'), 'sh');

/** A link to another page, which from Markdown leads to that page's Markdown. */
export const pageLink = (page: string, text: string) =>
  pageOnly(h('a', { href: `${page}.html` }, text), h('a', { href: `${page}.md` }, text));

export const backToBatch = (path: string) => h('p', pageLink(`${encodeURI(path)}/report`, '← The batch'));

export const note = (...text: Child[]) => h('p.note', ...text);

export function nextSection(steps: NextStep[]): Element[] {
  const blocks = steps.map(({ text, commands }) => [
    h('p', text),
    ...(commands.length > 0 ? [commandBlock(...commands)] : []),
  ]);
  return section('What to do next', ...blocks);
}
