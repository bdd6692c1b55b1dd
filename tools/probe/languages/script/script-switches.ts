import { isA } from '../nodes.ts';
import { choosesValue, commentedOut, type Switching } from '../switching.ts';
import { around } from '../wraps.ts';
import { besideStatement, runtimeWraps, TRACER } from './script.ts';
import { isArrowValue } from './script-syntax.ts';

export const SCRIPT_SWITCHING: Switching = {
  isFixed: (node) => isA(node, 'type_annotation', 'decorator'),
  binds: choosesValue,
  atomicRead: () => /(?!)/g,

  spelling: (file) => ({
    test: (site, condition) => around(condition, ` ${TRACER}.test(${site}, (`, '))'),
    boundary: (site, { node, operator }) => [
      around(node, ` ${TRACER}.compare(${site}, `, ')'),
      commentedOut(operator, `, "${operator.type}",`),
    ],
    drop: (site, statement) =>
      isArrowValue(statement)
        ? around(statement, `(${TRACER}.keeps(${site}) ? `, ' : undefined)')
        : around(statement, `{ if (${TRACER}.keeps(${site})) { `, ' } }'),
    mark: (site, statement) => besideStatement(statement, 'before', `${TRACER}.keeps(${site}); `),
    // There is no other thread to let in.
    pause: () => [],
    runtime: (_, probes) => ({ wraps: probes.wraps.length > 0 ? [] : runtimeWraps(file) }),
  }),
};
