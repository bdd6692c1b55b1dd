import { isPair, isScalar, isSeq, type Scalar, visit } from 'yaml';
import { looksSplit, SPLIT_HINT } from '../../base/yaml/issues.ts';
import type { Fault } from '../../base/yaml/structure.ts';
import type { Lint } from '../../base/yaml/yaml.ts';

/** Keys whose values are conditions, where TLA+'s # is at home. */
const CONDITIONS = new Set<unknown>(['when', 'until', 'expect']);
/** The rest of a line that reads as the right side of an inequality: one operand, or text with TLA+ in it. */
const OPERAND = /^ # ?(\S+ *$|.*(\be\.\w|\w\[|\/\\|\\\/|=>|\\in\b))/;
/** Operators that are also valid escapes in YAML's double quotes, and so vanish without an error. */
const ESCAPED_OPERATOR = /^\\( |\/ |(notin|neg|equiv|exists|forall|times|approx|bullet)\b)/;

function lostInequality(scalar: Scalar, text: string): string | undefined {
  const rest = /^.*/.exec(text.slice(scalar.range?.[1]))?.[0] ?? '';
  if (scalar.type !== 'PLAIN' || !OPERAND.test(rest)) return undefined;
  return (
    `YAML reads "${rest.trim()}" as a comment. If it is TLA+, write /= for #, or put the expression in single ` +
    'quotes. If it is a comment, put two spaces before it.'
  );
}

function lostBackslash(scalar: Scalar, text: string): string | undefined {
  if (scalar.type !== 'QUOTE_DOUBLE') return undefined;
  const source = text.slice(scalar.range?.[0], scalar.range?.[1]);
  const lost = [...source.matchAll(/\\./g)].find(({ index }) => ESCAPED_OPERATOR.test(source.slice(index, index + 9)));
  return (
    lost &&
    `in double quotes YAML reads "${lost[0]}" as an escape, which changes the TLA+. Use single quotes, and write a ` +
      "prime inside them twice ('')."
  );
}

function splitCall(scalar: Scalar, list: unknown): string | undefined {
  const opens = scalar.type === 'PLAIN' && /\(|<</.test(scalar.source ?? '') && looksSplit(scalar.source ?? '');
  return opens && isSeq(list) && list.flow ? `${scalar.source} is not a whole expression. ${SPLIT_HINT}` : undefined;
}

/** Finds TLA+ that YAML would silently shorten or alter. Either could make a check weaker than it looks. */
export const lintBinding: Lint = (document, text) => {
  const faults: Fault[] = [];
  visit(document, {
    Scalar(_, scalar, above) {
      const key = above.findLast(isPair)?.key;
      const isCondition = isScalar(key) && CONDITIONS.has(key.value);
      const message =
        (isCondition && lostInequality(scalar, text)) || lostBackslash(scalar, text) || splitCall(scalar, above.at(-1));
      if (message) faults.push({ offset: scalar.range?.[0] ?? 0, message });
    },
  });
  return faults;
};
