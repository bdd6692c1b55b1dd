import { readFileSync } from 'node:fs';
import type { SyntaxNode } from '../../../code/parse/parse.ts';
import { isA } from '../nodes.ts';
import { commentedOut, plainTarget, type Switching } from '../switching.ts';
import { around, at } from '../wraps.ts';
import { besideStatement, placeTracer, TRACER } from './go.ts';
import { packageOf } from './go-syntax.ts';

/** A name of its own, since a probed file imports the same package for its probes. */
const ALIAS = `${TRACER}_switches`;

/** An operand without a call may be an untyped constant, which a variable would give the wrong type. */
const mustRunOnce = ({ text }: SyntaxNode) => /[\w)\]}]\(|<-|\n|\/[/*]/.test(text.replace(/\b(len|cap)\(/g, ' ('));

export const GO_SWITCHING: Switching = {
  isFixed: (node) => isA(node, 'const_declaration'),
  // `recover` works only in the deferred function itself, and a comparison may be moved into a closure.
  binds: ({ text }) => text.includes('recover()'),
  atomicRead: () => /\.Load\(\)|\batomic\.Load\w+\(/g,

  spelling(file) {
    const { path, module } = placeTracer(file);
    const runtime = `${module ? `${ALIAS}.` : ''}TlafitTracer`;
    return {
      test: (site, condition) => around(condition, ` ${runtime}Test(${site}, bool(`, '))'),

      boundary(site, { node, left, operator, right, moved }) {
        const [a, b] = [mustRunOnce(left) ? 'tlafitLeft' : left.text, mustRunOnce(right) ? 'tlafitRight' : right.text];
        const edge = `${runtime}Edge(${site}, ${a} ${operator.type} ${b}, ${a} ${moved} ${b})`;
        const operand = (side: SyntaxNode, name: string) =>
          mustRunOnce(side) ? around(side, `${name} := `, '; ') : commentedOut(side);
        return [
          around(node, ' func() bool { ', `return ${edge} }()`),
          operand(left, a),
          commentedOut(operator),
          operand(right, b),
        ];
      },

      drop(site, statement) {
        const target = plainTarget(statement);
        if (!target) return around(statement, `if ${runtime}Keeps(${site}) { `, ' }');
        const before = `if ${runtime}Assigns(${site}) { tlafitOld := ${target}; `;
        return around(statement, before, `; ${runtime}Assigned(${site}, tlafitOld, ${target}) }`);
      },

      mark: (site, statement) => besideStatement(statement, 'before', `${runtime}Keeps(${site}); `),
      pause: (args, statement) => [besideStatement(statement, 'before', `${runtime}Pause(${args}); `)],

      runtime() {
        const { endIndex: top = 0, text: ownPackage = 'main' } = packageOf(file.root) ?? {};
        const source = (name: string) =>
          readFileSync(new URL(name, import.meta.url), 'utf8').replace(
            `package ${TRACER}`,
            `package ${module ? TRACER : ownPackage}`,
          );
        return {
          wraps: module ? [at(top, `; import ${ALIAS} "${module}/${TRACER}"`)] : [],
          files: { [path]: source('tracer.go'), [path.replace(/\.go$/, '_switches.go')]: source('switches.go') },
        };
      },
    };
  },
};
