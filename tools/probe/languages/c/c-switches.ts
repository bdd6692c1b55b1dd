/** For C and C++ alike, since a header may be compiled as either. */
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fieldOf, fieldText, isA } from '../nodes.ts';
import { commentedOut, type Switching } from '../switching.ts';
import { around } from '../wraps.ts';
import { besideStatement } from './beside.ts';
import { directiveBefore } from './header.ts';
import { isUnsure } from './unsure.ts';

const NAMES: Record<string, string> = { '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' };
const FIXED =
  /^(static_assert_declaration|template_argument_list|sizeof_expression|array_declarator|enum_specifier|decltype)$/;
const ATOMIC = /\b(?:volatile|_Atomic|atomic_\w+|atomic<[^;=]*>)[\w\s*()]*?\b(\w+)\s*[;={]/g;

export const C_SWITCHING: Switching = {
  hasImplicitThis: true,
  isUnsure,

  isFixed(node) {
    const { type, parent, id } = node;
    if (type === 'function_definition' || type === 'declaration') {
      const words = type === 'declaration' ? /^(static|constexpr|constinit)$/ : /^const(expr|eval)$/;
      return node.children.some((part) => /_(specifier|qualifier)$/.test(part.type) && words.test(part.text));
    }
    // A macro may quote its arguments, or need their values at compile time.
    if (type === 'call_expression') return /^[A-Z][A-Z\d_]+$/.test(fieldText(node, 'function'));
    const head = isA(parent, 'case_statement') ? 'value' : parent?.type.startsWith('preproc_') && 'condition';
    return FIXED.test(type) || (head ? fieldOf(parent, head)?.id === id : false);
  },

  binds: (condition) =>
    isA(fieldOf(condition, 'value'), 'declaration') ||
    isA(condition.previousSibling, 'constexpr') ||
    (isA(condition.parent, 'conditional_expression') && !fieldOf(condition.parent, 'consequence')),

  atomicRead({ text }) {
    const names = [...text.matchAll(ATOMIC)].map(([, name]) => name).join('|') || '(?!)';
    return new RegExp(`(\\.|->)load\\(|atomic_load\\w*\\(|\\b(${names})\\b(?!\\s*(=[^=]|[.(,]))`, 'g');
  },

  spelling: (file) => ({
    test: (site, condition) => around(condition, ` tlafit_tracer_test(${site}, !!(`, '))'),
    boundary: (site, { node, operator }) => [
      around(node, ` TLAFIT_TRACER_EDGE(${site}, ${NAMES[operator.type]}, ${operator.type}, (`, '))'),
      commentedOut(operator, '), ('),
    ],
    drop: (site, statement) => around(statement, `{ if (tlafit_tracer_keeps(${site})) { `, ' } }'),
    mark: (site, statement) => besideStatement(file, statement, 'before', `tlafit_tracer_keeps(${site}); `),
    pause: (args, statement) => [besideStatement(file, statement, 'before', `tlafit_tracer_pause(${args}); `)],

    runtime(functions, probes) {
      const name = `tlafit_tracer_switches_${posix.basename(file.path).replace(/\W/g, '_')}.h`;
      const files = {
        [posix.join(file.path, '..', name)]: readFileSync(new URL('switches.h', import.meta.url), 'utf8'),
      };
      const include = `#include "${name}"`;
      const directive = directiveBefore(
        file,
        functions.map((node) => ({ node })),
        include,
      );
      const rival = probes.wraps.find(({ start, before }) => start === directive.start && before?.includes('#include'));
      const [header] = Object.entries(probes.files ?? {});
      // A line holds one directive, so the probes' header takes this one in.
      if (rival && header) return { wraps: [], files: { ...files, [header[0]]: `${header[1]}${include}\n` } };
      return { wraps: [directive], files };
    },
  }),
};
