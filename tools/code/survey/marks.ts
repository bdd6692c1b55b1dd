import { unique } from '../../base/collections.ts';
import { type SourceFact, textsOf } from '../parse/outline.ts';
import { anyWord, wordsOf } from './words.ts';

/** What marks protocol code, with the weight of each mark and the noun that counts it. */
export const MARKS = {
  state: { weight: 2, noun: 'written field' },
  guarded: { weight: 2, noun: 'field', after: 'written under a lock or atomically' },
  dispatch: { weight: 3, noun: 'case', after: 'on a message or a role' },
  role: { weight: 2, noun: 'role or message constant' },
  send: { weight: 2, noun: 'send' },
  timer: { weight: 1.5, noun: 'timer' },
  lock: { weight: 1, noun: 'lock' },
  atomic: { weight: 1.5, noun: 'atomic operation' },
  vocabulary: { weight: 3, noun: 'protocol word' },
} as const satisfies Record<string, { weight: number; noun: string; after?: string }>;

export type Mark = keyof typeof MARKS;
export type MarkCounts = Record<Mark, number>;

export const MARK_NAMES = Object.keys(MARKS) as Mark[];

const ROLE_WORDS =
  'leader|leading|follower|following|candidate|primary|backup|replica|observer|acceptor|proposer|learner|coordinator|participant';
const MESSAGE_WORDS =
  'msg|message|request|req|response|resp|reply|rpc|ack|nack|vote|heartbeat|ping|propose|proposal|prepare|promise|commit|abort|grant|notification';
const PROTOCOL_WORDS =
  'term|epoch|ballot|quorum|majority|election|lease|peer|voter|vote|heartbeat|commit|ack|snapshot|fencing|waiter|acquire|release|owner|ticket';

const ROLE_OR_MESSAGE = anyWord(ROLE_WORDS, MESSAGE_WORDS, 'state');
const VOCABULARY = new RegExp(`\\b(${ROLE_WORDS}|${PROTOCOL_WORDS})(?=[sd]?\\b)`, 'g');

const CASE_LABEL = /^[\s*&'"]*((?!(?:Ok|Err|Some|None)\b)[A-Za-z][\w.:]*)['"]?\s*($|\{|\((?!\).))/;

/** Marks that a callee's name gives away. */
const CALLS = {
  send: anyWord('send', 'sendto', 'broadcast', 'bcast', 'multicast', 'publish', 'reply', 'respond', 'rpc'),
  timer: anyWord('timer', 'ticker', 'tick', 'timeout', 'deadline', 'schedule', 'sleep', 'after func', 'expired?'),
  lock: /\b(lock|rlock|trylock|rdlock|wrlock)$|^(acquire|wait|await|notify|notify (all|one))$|\bcond (wait|signal)\b/,
  atomic:
    /\batomic\b|^(compare (and|exchange)|fetch (add|sub|or|and|update)|get and|test and set)\b|\band get$|^(load|store|swap)$/,
};

/** The named labels among `facts`, without payloads: `Msg::Vote { term }` is `Msg::Vote`. */
function caseLabels(facts: readonly SourceFact[]): string[] {
  const labels = textsOf(facts, 'case').flatMap((text) => text.split('|'));
  return unique(labels.flatMap((label) => label.match(CASE_LABEL)?.[1] ?? []));
}

const isProtocolName = (name: string) => ROLE_OR_MESSAGE.test(wordsOf(name));

/** The unqualified labels of a function's switches, if any of them names a message or a role. */
export function protocolCases(facts: readonly SourceFact[]): string[] {
  const labels = caseLabels(facts);
  return labels.some(isProtocolName) ? unique(labels.map((label) => label.replace(/.*[.:]/, ''))) : [];
}

export function countMarks(facts: readonly SourceFact[], state: number, guarded: number): MarkCounts {
  const named = (...kinds: SourceFact['kind'][]) => textsOf(facts, ...kinds).map(wordsOf);
  const callees = named('call');
  const calls = (pattern: RegExp) => callees.filter((callee) => pattern.test(callee)).length;
  return {
    state,
    guarded,
    dispatch: caseLabels(facts).filter(isProtocolName).length,
    role: named('constant').filter((name) => ROLE_OR_MESSAGE.test(name)).length,
    send: calls(CALLS.send) + named('send').length,
    timer: calls(CALLS.timer),
    lock: calls(CALLS.lock) + named('lock').length,
    atomic: calls(CALLS.atomic),
    vocabulary: unique([...callees, ...named('field', 'write', 'case')].join(' ').match(VOCABULARY) ?? []).length,
  };
}

/** Each mark counts by its logarithm, so that code with many kinds beats code with much of one. */
export function scoreMarks(counts: MarkCounts): number {
  return MARK_NAMES.reduce((sum, mark) => sum + MARKS[mark].weight * Math.log2(1 + counts[mark]), 0);
}

const TELLING = new RegExp(`${ROLE_WORDS}|${PROTOCOL_WORDS}|lock|mutex|atomic|synchronized|timeout|send`, 'g');

/** How many kinds of telling word a text in lower case has. It needs no parse. */
export const roughScore = (text: string) => new Set(text.match(TELLING)).size;
