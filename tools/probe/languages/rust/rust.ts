import { fileURLToPath } from 'node:url';
import type { SyntaxNode } from 'tree-sitter';
import { InputError } from '../../../base/errors.ts';
import { readText } from '../../../base/files.ts';
import { mentions, without } from '../emits.ts';
import { type Emit, type FunctionPlan, HELPERS, type ProbeLanguage } from '../language.ts';
import {
  ancestors,
  codeIn,
  fieldOf,
  insideOf,
  inWrapOrder,
  isComment,
  type Piece,
  rangeOf,
  surround,
  type Wrap,
} from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { writesIn } from '../writes.ts';
import { decodeValues } from './debug.ts';
import { guardWraps } from './guard.ts';
import { functions, isJump, isStatement, isValue, locks, variableOf } from './rust-syntax.ts';
import { constants, WRITE_RULES } from './state.ts';

const TRACER_SOURCE = fileURLToPath(new URL('tracer.rs', import.meta.url));
/** The probes must get through `#![deny(warnings)]`. */
const ALLOW = '#[allow(warnings, unused, unused_qualifications)] ';

function calls(emits: readonly Emit[], tracer: string): Piece[] {
  return emits.map(({ tag, probe, when, values }) => {
    const read = `${tracer}::values([${values.map((code) => `${tracer}::json(&(${code}))`).join(', ')}])`;
    const body = when ? `if (${when}) { ${read} } else { None }` : read;
    return { text: `${tracer}::log("${tag}", || ${body.replaceAll('$result', 'tlafit_result')}); `, owner: probe };
  });
}

function around(node: SyntaxNode, side: 'before' | 'after', pieces: Piece[]): Wrap {
  // An attribute must stay on its statement.
  let first = node;
  for (
    let above = node.previousSibling;
    above && (above.type === 'attribute_item' || isComment(above));
    above = above.previousSibling
  ) {
    if (above.type === 'attribute_item') first = above;
  }
  const range = { ...rangeOf(node), startIndex: first.startIndex };
  if (side === 'after' && isValue(node)) {
    return {
      ...range,
      before: [{ text: 'match (' }],
      after: [{ text: ') { tlafit_value => { ' }, ...pieces, { text: 'tlafit_value } }' }],
    };
  }
  if (node.parent?.type !== 'match_arm') return { ...range, [side]: pieces };
  return { ...range, before: [{ text: '{ ' }, ...pieces], after: [{ text: ' }' }] };
}

/**
 * A closure can return part of what a `&mut` parameter points to only if it owns the parameter. The caller's borrow
 * then keeps exit probes from reading it in any case.
 */
function lendsParameter(node: SyntaxNode, exit: readonly Emit[]): boolean {
  const lent = codeIn(fieldOf(node, 'parameters')).filter(({ text }) => /&\s*('\w+\s+)?mut\b/.test(text));
  const isRead = (parameter: SyntaxNode) => mentions(exit, fieldOf(parameter, 'pattern')?.text ?? 'self');
  return /&(?!'static)|'(?!static)/.test(fieldOf(node, 'return_type')?.text ?? '') && !lent.every(isRead);
}

/** The text around a body that makes one expression of it, whichever way it ends: `return`, `?` or its last value. */
function enclose(
  { target: { node }, exit, suspend, resume }: FunctionPlan,
  modifiers: string,
  tracer: string,
): [string, string] {
  const closure = (emits: Emit[]) =>
    `|| { ${calls(emits, tracer)
      .map(({ text }) => text)
      .join('')}}`;
  const type = oneLine('rust', fieldOf(node, 'return_type')?.text ?? '()');
  // `impl Trait` cannot be spelt inside a function, so it is left to inference.
  const spelt = /\bimpl\b|^!$/.test(type) ? '_' : type;
  return modifiers.includes('async')
    ? [
        `${tracer}::turns(${closure(suspend)}, ${closure(resume)}, async { if let Some(never) = None::<${spelt}> { return never; } `,
        ' }).await',
      ]
    : [`${tracer}::once(${closure(suspend)}, ${lendsParameter(node, exit) ? 'move ' : ''}|| -> ${spelt} { `, ' })'];
}

function wrapsOf(plan: FunctionPlan): Wrap[] {
  const { target, entry, exit, statements, guarded } = plan;
  const { name, node, body = node } = target;
  const modifiers = node.children.find(({ type }) => type === 'function_modifiers')?.text ?? '';
  if (modifiers.includes('const'))
    throw new InputError(`${name} is a const fn, so it cannot hold a probe: probe its caller`);
  const depth = ancestors(node).filter(({ type }) => type === 'mod_item').length;
  const tracer = `${'super::'.repeat(depth) || 'self::'}tlafit_tracer`;
  const code = (emits: readonly Emit[]) => calls(emits, tracer);
  const acquire = guarded?.lock.acquire;
  const guard = guarded?.release.length ? variableOf(acquire) : undefined;
  // A call that has not taken the lock has no guard to read through.
  const unlocked = (emits: Emit[]) => code(guard ? without(emits, guard, `${tracer}::NULL`) : emits);

  const start = unlocked(entry);
  const end: Piece[] = [];
  const wraps: Wrap[] = [
    { ...rangeOf(node), before: [{ text: ALLOW }] },
    { ...insideOf(body), before: start, after: end },
  ];
  for (const { node, side, emit } of inWrapOrder(statements)) wraps.push(around(node, side, code([emit])));

  if (acquire && guarded.release.length > 0) wraps.push(...guardWraps(acquire, tracer, code(guarded.release)));
  if (acquire) wraps.push(around(acquire, 'after', code(guarded.acquire)));
  if (exit.length === 0) return wraps;

  const [open, close] = enclose(plan, modifiers, tracer);
  start.unshift({ text: `let tlafit_released = &${tracer}::Released::default(); ` });
  start.push({ text: `let tlafit_result = ${open}` });
  end.push({ text: `${close}; if tlafit_released.get() { ` }, ...code(guarded?.exit ?? []), { text: '} else { ' });
  end.push(...unlocked(exit), { text: '} tlafit_result ' });
  return wraps;
}

export const rust: ProbeLanguage = {
  functions,
  isStatement,
  isJump,
  locks,
  constants,
  callId: 'tlafit_released as *const _ as usize',
  decode: decodeValues,
  writes: (node) => writesIn(node, WRITE_RULES),
  wrap: { expression: ['fn f() { (', '\n); }\n'], helpers: ['', '\n'] },

  // Each probed file ends with a tracer of its own, so no manifest and no crate root has to change.
  async instrument(file, plans, helpers) {
    const insertions = surround(plans.flatMap(wrapsOf));
    const index = file.text.length;
    if (helpers) insertions.push({ index, text: `\n${helpers}\n`, owner: HELPERS });
    if (plans.length > 0) insertions.push({ index, text: `\n${await readText(TRACER_SOURCE)}` });
    return { insertions, files: {} };
  },
};
