import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import { valueAt } from '../../trace/json.ts';
import type { Trace } from '../../trace/read.ts';
import { eventName, NAMELESS } from '../binding/binding.ts';
import type { Compiled } from '../binding/compile.ts';
import { formatKey } from '../binding/expressions.ts';
import type { Breach, ConformReport, Mismatch, Slack } from '../conform-schema.ts';
import { type Reply, type ReplyOf, repliesOf } from '../replay/protocol.ts';
import type { Narrator } from './narrator.ts';
import { Taint } from './taint.ts';

/** What the replay found in one trace. */
export class Outcome {
  /** For each matched line, the ways in which it is explained. */
  readonly matches: Map<number, [ReplyOf<'match'>, ...ReplyOf<'match'>[]]>;
  readonly mismatches = new Map<number, Mismatch>();
  /** The lines before this index were checked. */
  readonly checked: number;

  constructor(
    private readonly compiled: Compiled,
    private readonly narrator: Narrator,
    readonly trace: Trace,
    readonly replies: Reply[],
  ) {
    this.checked = (repliesOf(replies, 'end')[0] ?? repliesOf(replies, 'timeout')[0])?.line ?? 0;
    const findings = new Map(repliesOf(replies, 'mismatch').map((finding) => [finding.line, finding]));
    const matches = repliesOf(replies, 'match').filter(({ line }) => line < this.checked && !findings.has(line));
    this.matches = groupBy(matches, ({ line }) => line);
    const taint = new Taint(compiled);
    for (let index = 0; index < trace.events.length && findings.size > 0; index++) {
      const finding = findings.get(index);
      for (const match of this.matches.get(index) ?? []) taint.afterMatch(match);
      if (!finding) continue;
      const probe = valueAt(trace.events[index]?.value, ['probe']);
      const { context, ...place } = this.placeOf(index);
      this.mismatches.set(index, {
        ...place,
        probe: typeof probe === 'string' ? probe : undefined,
        ...narrator.causeOf(finding, this.nameAt(index)),
        provisional: taint.afterMismatch(finding),
        context,
      });
    }
  }

  isMatched(index: number): boolean {
    return index < this.checked && !this.mismatches.has(index);
  }

  /** The row of the report's table that a line counts in. */
  labelAt(index: number): string {
    const { compiled } = this;
    const id = this.matches.get(index)?.[0]?.case;
    if (id !== undefined) return compiled.labelOf(compiled.caseOf(id));
    return this.mismatches.get(index)?.action ?? compiled.labelOf(compiled.casesOf(this.nameAt(index))[0]);
  }

  summary(): ConformReport['traces'][number] {
    const { path, events } = this.trace;
    const failed = [...this.mismatches.keys()].filter((index) => index < this.checked).length;
    return {
      path,
      events: events.length,
      matched: this.checked - failed,
      candidates: repliesOf(this.replies, 'end')[0]?.candidates ?? 0,
      stopped:
        this.checked < events.length ? { line: this.lineAt(this.checked), reason: this.whyStopped() } : undefined,
    };
  }

  slack(): Slack[] {
    const all = repliesOf(this.replies, 'slack')
      .filter(({ line }) => this.isMatched(line))
      .sort((a, b) => a.line - b.line);
    return uniqueBy(all, ({ line, leaf }) => `${line} ${leaf}`).map((slack) => ({
      ...this.placeOf(slack.line),
      action: slack.leaf,
      ...this.narrator.sourceOf(slack),
      diffs: this.narrator.diffsOf(slack.diffs),
    }));
  }

  violations(): NonNullable<ConformReport['violations']> {
    const all = repliesOf(this.replies, 'violation').sort(
      (a, b) => Number(b.certain) - Number(a.certain) || a.line - b.line,
    );
    return uniqueBy(all, ({ property }) => property)
      .sort((a, b) => a.line - b.line || a.property.localeCompare(b.property))
      .map(({ property, line, certain }) => ({ property, trace: this.trace.path, line: this.lineAt(line), certain }));
  }

  /** `reads` has the variables of each property. */
  breaches(reads: Map<string, string[]>): Breach[] {
    const taint = new Taint(this.compiled);
    const findings = repliesOf(this.replies, 'mismatch');
    const certain = repliesOf(this.replies, 'breach').filter(({ certain, property }) => certain && reads.has(property));
    const inOrder = certain.toSorted((a, b) => a.line - b.line);
    return uniqueBy(inOrder, ({ property }) => property).map(({ property, line, isCorrected }) => {
      const earlier = findings.filter((finding) => finding.line <= line);
      const last = earlier.at(-1);
      const guessed = [
        ...earlier.flatMap((finding) => taint.wrongAfter(finding)),
        ...(isCorrected && last ? taint.unrecordedAt(last) : []),
      ];
      const unsure = unique(guessed).filter((name) => reads.get(property)?.includes(name));
      return { property, trace: this.trace.path, line: this.lineAt(line), after: this.lineAt(last?.line ?? 0), unsure };
    });
  }

  unevaluated(): NonNullable<ConformReport['unevaluated']> {
    return [...repliesOf(this.replies, 'skipped'), ...repliesOf(this.replies, 'unevaluable')].map((reply) => ({
      property: reply.property,
      slow: reply.type === 'skipped',
      why: this.warningOf(reply) ?? '',
    }));
  }

  warnings(): string[] {
    const { path, warnings } = this.trace;
    const { stopped } = this.summary();
    return [
      ...warnings,
      ...(stopped ? [`${path}:${stopped.line}: not checked from here on. ${stopped.reason}`] : []),
      ...this.replies.flatMap((reply) => this.warningOf(reply) ?? []),
    ];
  }

  private warningOf(reply: Reply): string | undefined {
    const { path } = this.trace;
    if (reply.type === 'skipped') {
      return `${path}: ${reply.property} is slow to evaluate, and was not checked at ${plural(reply.steps, 'step')}`;
    }
    if (reply.type === 'unevaluable') {
      const error = this.narrator.errorOf(reply.error);
      return `${path}:${this.lineAt(reply.line)}: ${reply.property} is not checked from here on, since TLC cannot evaluate it: ${error}`;
    }
    if (reply.type !== 'fault' || this.mismatches.get(reply.line)?.kind === 'error') return undefined;
    const { key, specModule, specLine, message } = this.narrator.causeOf(reply, this.nameAt(reply.line));
    const where = key ?? `${specModule}.tla:${specLine}`;
    return `${path}:${this.lineAt(reply.line)}: one way to explain the line was dropped after an error in ${where}: ${message}`;
  }

  private whyStopped(): string {
    const [overflow] = repliesOf(this.replies, 'overflow');
    return overflow ? describeOverflow(overflow, this.compiled) : 'The time limit was reached.';
  }

  private nameAt(index: number): string | undefined {
    const { binding } = this.compiled.setting;
    const name = eventName(binding, this.trace.events[index]?.value ?? null);
    return name === NAMELESS && !binding.events[name] ? undefined : name;
  }

  lineAt(index: number): number {
    return this.trace.events[index]?.line ?? 0;
  }

  private placeOf(index: number) {
    const context = this.narrator.contexts.at(this.trace, index);
    return { trace: this.trace.path, line: this.lineAt(index), event: this.nameAt(index) ?? '(no name)', context };
  }
}

export function describeOverflow({ limit, variables, case: id }: ReplyOf<'overflow'>, compiled: Compiled): string {
  const step = id === undefined ? undefined : compiled.caseOf(id);
  const cause = step
    ? ` Most come from the silent step ${compiled.labelOf(step)} (${formatKey(compiled.setting.binding, step.key)}): give it an event, narrow its \`when\`, or lower maxSilent.`
    : ' Record and compare more of the state.';
  const differences = variables.length > 0 ? ` They differ in ${variables.join(', ')}.` : '';
  return `More than ${plural(limit, 'state')} explain the trace so far.${differences}${cause}`;
}
