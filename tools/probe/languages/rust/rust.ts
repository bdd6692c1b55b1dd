import { readFileSync } from 'node:fs';
import { InputError } from '../../../base/errors.ts';
import { parseSource, type SyntaxNode } from '../../../code/parse/parse.ts';
import { helpersAtEnd, type Logging, leaving, logging, mentions, without } from '../emits.ts';
import type { ProbedFunction, ProbeLanguage } from '../language.ts';
import { ancestors, codeIn, fieldOf, fieldText, isA } from '../nodes.ts';
import { oneLine } from '../snippet.ts';
import { around, at, beside, inside, type Side, type Wrap, wrapped } from '../wraps.ts';
import { attributesOf, cfgsOf } from './cfg.ts';
import { decodeValues } from './debug.ts';
import { guardWraps } from './guard.ts';
import { cfgFor, hasModifier, RUST, variableOf } from './rust-syntax.ts';

/**
 * `warnings` does not cover a lint that the crate denies by name, and to allow one that it forbids is an error. So these
 * are the lints that probes cannot help setting off, and no group of them.
 */
const LINTS =
  'warnings, unused_parens, unused_braces, unused_mut, unused_variables, unused_assignments, unreachable_code, unreachable_patterns';
const allow = (...more: string[]) => `#[allow(${[LINTS, ...more].join(', ')})] `;

function quietHelpers(code: string): string {
  const items = codeIn(parseSource('rust', code)).filter(({ type }) =>
    /(?<!attribute)_item$|^use_declaration$/.test(type),
  );
  return wrapped(
    code,
    items.map((item) => around(item, allow('dead_code', 'unused_imports'))),
  );
}

/** Whether it may be the last of its block, once the compiler has left out what it may. */
function mayBeLast(node: SyntaxNode): boolean {
  const later = codeIn(node.parent).filter((other) => other.startIndex > node.startIndex);
  return later.every((other) => isA(other, 'attribute_item') || cfgsOf(other).length > 0);
}

export function besideStatement(node: SyntaxNode, side: Side, code: string): Wrap {
  const isArm = isA(node.parent, 'match_arm');
  // The statement's attributes then apply to the `match`.
  if (side === 'after' && (isArm || (!node.text.endsWith(';') && mayBeLast(node))))
    return around(node, 'match (', `) { tlafit_value => { ${code}tlafit_value } }`);
  const cfg = cfgFor(node);
  // An attribute must stay on its statement.
  const start = (attributesOf(node).at(-1) ?? node).startIndex;
  return { ...beside(node, side, cfg ? `${cfg}{ ${code}} ` : code, isArm), start };
}

/**
 * A closure can return part of what a `&mut` parameter points to only if it owns the parameter. The caller's borrow
 * then keeps exit probes from reading it in any case.
 */
function lendsParameter({ node, exit }: ProbedFunction): boolean {
  const lent = codeIn(fieldOf(node, 'parameters')).filter(({ text }) => /&\s*('\w+\s+)?mut\b/.test(text));
  const isRead = (parameter: SyntaxNode) => mentions(exit, fieldText(parameter, 'pattern') || 'self');
  return /&(?!'static)|'(?!static)/.test(fieldText(node, 'return_type')) && !lent.every(isRead);
}

/** The text around a body that makes one expression of it, whichever way it ends: `return`, `?` or its last value. */
function enclose(probed: ProbedFunction, tracer: string, code: Logging): [string, string] {
  const type = oneLine(RUST, fieldText(probed.node, 'return_type') || '()');
  // `impl Trait` cannot be spelt inside a function, so it is left to inference.
  const spelt = /\bimpl\b|^!$/.test(type) ? '_' : type;
  const [suspend, resume] = [probed.suspend, probed.resume].map((emits) => `|| { ${code(emits)}}`);
  const typed = `async { if let Some(never) = None::<${spelt}> { return never; } `;
  if (probed.suspends) return [`${tracer}::Turns(${suspend}, ${resume}, ${tracer}::Boxed::pin(${typed}`, ' })).await'];
  return [`${tracer}::once(${suspend}, ${lendsParameter(probed) ? 'move ' : ''}|| -> ${spelt} { `, ' })'];
}

function wrapsOf(probed: ProbedFunction): Wrap[] {
  const { name, node, body = node, entry, exit, statements, release, lock } = probed;
  if (hasModifier(node, 'const'))
    throw new InputError(`${name} is a const fn, so it cannot hold a probe: probe its caller`);
  const depth = ancestors(node).filter((above) => isA(above, 'mod_item')).length;
  const tracer = `${'super::'.repeat(depth)}tlafit_tracer`;
  const code = logging(({ tag, when, values }) => {
    const read = `Some([${values.map((value) => `${tracer}::json(&(${value}))`).join(', ')}])`;
    const guarded = when ? `if (${when}) { ${read} } else { None }` : read;
    return `${tracer}::log("${tag}", || ${guarded.replace('$tracer::', `${tracer}::`).replaceAll('$result', 'tlafit_result')});`;
  });
  const guard = variableOf(lock?.acquire);
  // A call that has not taken the lock has no guard to read through.
  const unlocked = (emits: typeof exit) => (guard ? without(emits, guard, `${tracer}::NULL`) : emits);
  const [open, close] = enclose(probed, tracer, code);
  const start = `let tlafit_released = &${tracer}::Released::default(); ${code(unlocked(entry))}let tlafit_result: _ = ${open}`;
  const end = `${close}; ${leaving({ ...probed, exit: unlocked(exit) }, `tlafit_released.load(${tracer}::Relaxed)`, code)}tlafit_result `;
  return [
    // An inline module may have `use super::*`.
    around(node, depth > 0 ? allow('unused_qualifications') : allow()),
    exit.length > 0 ? inside(body, start, end) : inside(body, code(entry)),
    ...(lock?.acquire ? guardWraps(lock.acquire, tracer, code(release)) : []),
    ...statements.map(({ at, side, emits }) => besideStatement(at, side, code(emits))),
  ];
}

export const rust: ProbeLanguage = {
  ...RUST,
  callId: '$tracer::call_id(tlafit_released)',
  decode: decodeValues,

  // Each probed file ends with a tracer of its own, so no manifest and no crate root has to change.
  instrument(file, functions, helpers) {
    const tracer = functions.length > 0 ? readFileSync(new URL('tracer.rs', import.meta.url), 'utf8') : '';
    return {
      wraps: [
        ...functions.flatMap(wrapsOf),
        helpersAtEnd(file, quietHelpers(helpers)),
        at(file.text.length, `\n${tracer}`),
      ],
    };
  },
};
