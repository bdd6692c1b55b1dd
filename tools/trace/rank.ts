import { compareNumber, isNumber, LosslessNumber, splitNumber } from 'lossless-json';
import { InputError } from '../base/errors.ts';
import { clip } from '../base/text.ts';
import { type FieldPath, formatField, formatJson, type Json, mapField } from './json.ts';
import type { Trace, TraceEvent } from './read.ts';

/** The exact digits of a number. Many JSON writers put 64-bit integers in strings, so those count too. */
export function digitsOf(value: Json): string | undefined {
  if (Number.isFinite(value) || value instanceof LosslessNumber) return String(value);
  return typeof value === 'string' && isNumber(value) ? value : undefined;
}

export function compareDigits(a: string, b: string): number {
  // Rounding to a double keeps order, so only a tie needs the digits.
  return (
    Number(a) - Number(b) || (splitNumber(a).digits === '0' && splitNumber(b).digits === '0' ? 0 : compareNumber(a, b))
  );
}

function mapGroup(trace: Trace, group: readonly FieldPath[], change: (digits: string) => Json): TraceEvent[] {
  return trace.events.map(({ line, value }) => {
    const changeField = (whole: Json, path: FieldPath) =>
      mapField(whole, path, (found) => {
        if (found === null) return null;
        const digits = digitsOf(found);
        if (digits !== undefined) return change(digits);
        throw new InputError(
          `${trace.path}:${line}: ${formatField(path)} is ${clip(formatJson(found), 60)}, but the binding ranks it, ` +
            'and only numbers can be ranked.',
        );
      });
    return { line, value: group.reduce(changeField, value) };
  });
}

function rankGroup(trace: Trace, group: readonly FieldPath[]): Trace {
  const seen = new Set<string>();
  mapGroup(trace, group, (digits) => {
    seen.add(digits);
    return digits;
  });
  if (seen.size === 0) {
    const warning = `${trace.path}: no line has the ranked field ${group.map(formatField).join(' or ')}`;
    return { ...trace, warnings: [...trace.warnings, warning] };
  }
  const ranks = new Map<string, number>();
  let previous: string | undefined;
  let rank = 0;
  for (const digits of [...seen].sort(compareDigits)) {
    if (previous !== undefined && compareDigits(previous, digits) !== 0) rank++;
    ranks.set(digits, rank);
    previous = digits;
  }
  return { ...trace, events: mapGroup(trace, group, (digits) => ranks.get(digits) ?? null) };
}

/** Replaces the values of each group of fields by 0, 1, 2... in their exact order within this trace. Null stays. */
export function rankTrace(trace: Trace, groups: readonly (readonly FieldPath[])[]): Trace {
  return groups.reduce(rankGroup, trace);
}
