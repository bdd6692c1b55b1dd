import { unique } from '../../base/collections.ts';
import { type SourceDefinition, type SourceFact, textsOf } from '../parse/outline.ts';
import { anyWord, wordsOf } from './words.ts';

const SELF = ['this', 'self'];

/** Methods that change their receiver: `votes.put(...)`. */
const MUTATOR = anyWord(
  '^(add|put|set|insert|append|push|emplace|offer|enqueue|extend|update|merge|compute|replace|reset|swap|store)',
  '^(remove|delete|erase|discard|pop|poll|take|dequeue|clear|truncate|retain|drain)',
  '^(increment|decrement|get and|compare and|compare exchange|exchange|fetch|test and set)',
);

/** Functions that change their first argument: `delete(votes, id)`, `atomic_store(&lock->held, 1)`. */
const BUILT_IN_MUTATOR = /^(delete|clear)$/;
const ATOMIC_MUTATOR = anyWord('store', 'add', 'sub', 'swap', 'exchange', 'fetch', 'test and set');

/**
 * The fields that a function writes, going by names alone. `declared` has the fields and globals of its file.
 * A write through a local counts when the local can stand for shared state, and not when it was just built.
 */
export function fieldsWrittenBy({ facts }: SourceDefinition, declared: ReadonlySet<string>): string[] {
  const names = (kind: SourceFact['kind']) => new Set(textsOf(facts, kind));
  const [parameters, locals, fresh] = [names('parameter'), names('local'), names('fresh')];
  const isKnown = (name: string) => SELF.includes(name) || [declared, parameters, locals].some((set) => set.has(name));

  const fieldOf = (target: string): string | undefined => {
    const [root = '', ...members] = pathOf(target);
    const member = members.findLast((name) => declared.has(name)) ?? members[0];
    if ((SELF.includes(root) && !declared.has(root)) || parameters.has(root)) return member;
    if (fresh.has(root)) return undefined;
    if (locals.has(root)) return member && (declared.has(member) || target.includes('->')) ? member : undefined;
    // A capital that the file does not declare is a class or a package, not an inherited field.
    return declared.has(root) || /^[a-z_]\w/.test(root) ? root : undefined;
  };
  return unique(facts.flatMap((fact) => targetOf(fact, isKnown) ?? []).flatMap((target) => fieldOf(target) ?? []));
}

function targetOf({ kind, text, receiver, arguments: list }: SourceFact, isKnown: (name: string) => boolean) {
  if (kind === 'write') return text;
  if (kind !== 'call') return undefined;
  const words = wordsOf(text);
  const isAtomic = /atomic|__sync/.test(receiver ?? text) && ATOMIC_MUTATOR.test(words) && /^\(\s*&/.test(list ?? '');
  if (isAtomic || (!receiver && BUILT_IN_MUTATOR.test(words))) return list?.slice(1).split(',')[0];
  // A receiver that nothing declares may as well be a package.
  return receiver && MUTATOR.test(words) && isKnown(pathOf(receiver)[0] ?? '') ? receiver : undefined;
}

/** `(*node).peers[id].next` is node, peers, next. The path ends at the first call. */
function pathOf(expression: string): string[] {
  const [beforeCall = ''] = expression.replace(/\[[^\]]*\]/g, '').split(/[\p{L}\w]+\s*\(/u, 1);
  return beforeCall.match(/[\p{L}_][\p{L}\w]*/gu) ?? [];
}
