import { readFileSync } from 'node:fs';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { ancestors, isA, withoutSpace } from '../nodes.ts';
import { commentedOut, type Switching, tieOf } from '../switching.ts';
import { around, at } from '../wraps.ts';
import { besideStatement } from './rust.ts';
import { hasModifier } from './rust-syntax.ts';

const depthOf = (node: SyntaxNode) => ancestors(node).filter((above) => isA(above, 'mod_item')).length;
const runtime = (node: SyntaxNode) => `${'super::'.repeat(depthOf(node))}tlafit_tracer_switches`;

export const RUST_SWITCHING: Switching = {
  isFixed: (node) =>
    isA(node, 'const_item', 'static_item', 'const_block', 'type_arguments', 'array_type') ||
    (isA(node, 'function_item') && hasModifier(node, 'const')),
  binds: (condition) => isA(condition, 'let_condition', 'let_chain'),
  atomicRead: () => /\.load\(/g,
  lockTakenBy: (node) =>
    isA(node, 'call_expression') ? /^(.+)\.(?:\w*lock|read|write)\(\)$/.exec(withoutSpace(node.text))?.[1] : undefined,

  spelling: (file) => ({
    test: (site, condition) => around(condition, ` ${runtime(condition)}::test(${site}, `, ')'),

    boundary(site, comparison) {
      const { node, operator } = comparison;
      return [
        around(node, ` ${runtime(node)}::order(${site}, &(`, `), ${tieOf(comparison)}) ${operator.type} 0.0`),
        commentedOut(operator, '), &('),
      ];
    },

    drop: (site, statement) => around(statement, `if ${runtime(statement)}::keeps(${site}) { `, ' }'),
    mark: (site, statement) => besideStatement(statement, 'before', `${runtime(statement)}::keeps(${site}); `),
    pause: (args, statement) => [besideStatement(statement, 'before', `${runtime(statement)}::pause(${args}); `)],

    runtime(functions) {
      // An inline module may have `use super::*`.
      const nested = functions.filter((node) => depthOf(node) > 0);
      return {
        wraps: [
          ...nested.map((node) => around(node, '#[allow(unused_qualifications)] ')),
          at(file.text.length, `\n${readFileSync(new URL('switches.rs', import.meta.url), 'utf8')}`),
        ],
      };
    },
  }),
};
