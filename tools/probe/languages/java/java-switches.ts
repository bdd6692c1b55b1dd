import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { lastName } from '../../../code/parse/symbols.ts';
import type { SourceFile } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA } from '../nodes.ts';
import { commentedOut, plainTarget, type Switching, tieOf } from '../switching.ts';
import { around, at, inside } from '../wraps.ts';
import { besideStatement } from './java.ts';
import { JAVA } from './java-syntax.ts';

const modifier = (method: SyntaxNode, word: string) =>
  method.children.find((part) => isA(part, 'modifiers'))?.children.find((part) => isA(part, word));

function fieldsDeclared({ root }: SourceFile, pattern: RegExp): string[] {
  return root
    .descendantsOfType('field_declaration')
    .filter(({ text }) => pattern.test(text.split('=')[0] ?? ''))
    .flatMap((field) => field.childrenForFieldName('declarator').map((declarator) => fieldText(declarator, 'name')));
}

function monitorOf(method: SyntaxNode): string {
  const owner = ancestors(method).find(({ type }) => type.endsWith('_declaration'));
  return modifier(method, 'static') ? `${fieldText(owner, 'name')}.class` : 'this';
}

export const JAVA_SWITCHING: Switching = {
  hasImplicitThis: true,
  isLocked: (method) => modifier(method, 'synchronized') !== undefined,

  isFixed(node) {
    if (isA(node, 'switch_label', 'annotation', 'constructor_declaration', 'field_declaration')) return true;
    // In a switch that gives a value, what looks like a statement after an arrow is that value.
    const choice = isA(node, 'expression_statement') && isA(node.parent, 'switch_rule') && node.parent?.parent?.parent;
    return choice ? !JAVA.isStatement(choice) : false;
  },

  binds: (condition) =>
    condition
      .descendantsOfType(['assignment_expression', 'instanceof_expression'])
      .some((node) => isA(node, 'assignment_expression') || codeIn(node).length > 2 || node.text.endsWith(')')),

  atomicRead(file) {
    const names = (pattern: RegExp) => fieldsDeclared(file, pattern).join('|').replaceAll('$', '\\$') || '(?!)';
    return new RegExp(`\\b(${names(/\bvolatile\b/)})\\b(?!\\s*(=[^=]|\\())|\\b(${names(/\bAtomic/)})\\.get\\(`, 'g');
  },

  spelling(file) {
    const runtime = `TlafitTracerSwitches${basename(file.path, '.java').replace(/\W/g, '_')}`;
    const volatiles = fieldsDeclared(file, /\bvolatile\b/);
    return {
      test: (site, condition) => around(condition, ` ${runtime}.test(${site}, `, ')'),

      boundary: (site, comparison) => [
        around(comparison.node, ` ${runtime}.order(${site}, `, `, ${tieOf(comparison)}) ${comparison.operator.type} 0`),
        commentedOut(comparison.operator, ','),
      ],

      drop(site, statement) {
        const target = plainTarget(codeIn(statement)[0]);
        // To read a volatile field would order threads.
        if (!target || volatiles.includes(lastName(target)))
          return around(statement, `{ if (${runtime}.keeps(${site})) `, ' }');
        const before = `{ if (${runtime}.assigns(${site})) { java.lang.Object tlafitOld${site} = ${target}; `;
        return around(statement, before, ` ${runtime}.assigned(${site}, tlafitOld${site}, ${target}); } }`);
      },

      mark: (site, statement) => besideStatement(statement, 'before', `${runtime}.keeps(${site}); `),

      pause(args, node) {
        const code = `${runtime}.pause(${args}); `;
        const [word, body] = [modifier(node, 'synchronized'), fieldOf(node, 'body')];
        if (!word || !body) return [besideStatement(node, 'before', code)];
        return [commentedOut(word), inside(body, `${code}synchronized (${monitorOf(node)}) { `, '} ')];
      },

      runtime() {
        const source = readFileSync(new URL('Switches.java', import.meta.url), 'utf8');
        return { wraps: [at(file.text.length, `\n${source.replaceAll('TlafitTracerSwitches', runtime)}`)] };
      },
    };
  },
};
