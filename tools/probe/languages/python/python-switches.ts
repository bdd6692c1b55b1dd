import { isA } from '../nodes.ts';
import { choosesValue, type Switching } from '../switching.ts';
import { around } from '../wraps.ts';
import { besideStatement, runtimeAtTop } from './python.ts';

const RUNTIME = 'tlafit_tracer_switches';

export const PYTHON_SWITCHING: Switching = {
  // A function is indented anew as a whole, and a pattern only looks like an expression.
  isFixed: (node) => node.hasError || isA(node, 'case_pattern', 'type', 'string', 'decorator', 'class_definition'),
  binds: choosesValue,
  atomicRead: () => /\.is_set\(\)/g,

  spelling: (file) => ({
    test: (site, condition) => around(condition, `(${RUNTIME}.test(${site}, (`, ')))'),
    boundary: (site, { left }) => [around(left, `(${RUNTIME}.Edge(${site}, (`, ')))')],
    drop: (site, statement) => around(statement, `if ${RUNTIME}.keeps(${site}): `),
    mark: (site, statement) => besideStatement(statement, 'before', `${RUNTIME}.keeps(${site})`),
    pause: (args, statement) => [besideStatement(statement, 'before', `${RUNTIME}.pause(${args})`)],
    runtime: () => ({ wraps: [runtimeAtTop(file, 'switches.py', RUNTIME)] }),
  }),
};
