import { clip, didYouMean } from '../../base/text.ts';
import { builtinOf, type Expression, LEVEL, textOf } from '../../spec/tree.ts';
import { NAMELESS } from '../binding/binding.ts';
import { type Compiled, withoutHarnessPlaces } from '../binding/compile.ts';
import { formatKey } from '../binding/expressions.ts';
import type { HarnessCase } from '../binding/harness.ts';
import { decodeStrings } from '../binding/strings.ts';
import type { Blame, Diff, Mismatch, MismatchKind } from '../conform-schema.ts';
import type { NodePlace, RawBlame, RawDiff, RawMismatch } from '../replay/protocol.ts';
import { LineContexts } from './context.ts';
import { oneLine, SpecPlaces } from './places.ts';

const MAX_MESSAGE_LENGTH = 700;
const KINDS = {
  WHEN: 'disabled',
  BEFORE: 'wrong-prestate',
  UNCHANGED: 'wrong-effect',
  ACTION: 'disabled',
  AFTER: 'wrong-effect',
  REFUSES: 'too-permissive',
} as const;

export type Account = Omit<Mismatch, 'trace' | 'line' | 'event' | 'probe' | 'context' | 'provisional'>;

/** Puts the engine's findings into the words of the spec and of the binding. */
export class Narrator {
  private readonly places: SpecPlaces;
  readonly contexts: LineContexts;

  constructor(private readonly compiled: Compiled) {
    this.places = new SpecPlaces(compiled.tree);
    this.contexts = new LineContexts(compiled.setting.binding);
  }

  causeOf(finding: RawMismatch, event: string | undefined): Account {
    const { compiled } = this;
    const one = finding.case === undefined ? undefined : compiled.caseOf(finding.case);
    const kind = this.kindOf(finding, event);
    if (kind === 'unbound') return { action: compiled.labelOf(undefined), kind, message: this.whyUnbound(event) };
    const operator = finding.operator === undefined ? undefined : compiled.operator(finding.operator);
    const isCall = finding.call && kind === 'too-permissive';
    const diffs = finding.changes?.map(decoded) ?? this.diffsOf(finding.diffs ?? []);
    return {
      action: isCall
        ? (finding.call ?? '').replace(/\(.*/s, '')
        : compiled.labelOf(one ?? this.compiled.casesOf(event)[0]),
      kind,
      call: finding.call && decodeStrings(finding.call),
      leaf: finding.leaf,
      key: operator && formatKey(compiled.setting.binding, operator.key),
      conjunct: operator && operator.role !== 'spec' && kind !== 'error' ? oneLine(operator.text) : undefined,
      ...(finding.blame ? this.blameOf(finding.blame) : this.sourceOf(finding)),
      diffs: diffs.length > 0 ? diffs : undefined,
      alternatives: finding.alternatives?.length
        ? finding.alternatives.map(({ leaf, blame }) => ({ leaf, ...this.blameOf(blame) }))
        : undefined,
      message: this.messageOf(finding, one),
    };
  }

  diffsOf(diffs: RawDiff[]): Diff[] {
    return diffs.map(({ operator, spec, trace, isExpectation }) => ({
      ...decoded({ expression: oneLine(this.compiled.operator(operator).text), spec, trace }),
      ...(isExpectation && { isExpectation }),
    }));
  }

  /** Where a step came from: the conjunct that set the first variable that differs, or else its action. */
  sourceOf({ leaf, effects = [], diffs = [], guards }: RawMismatch): Blame {
    const { compiled } = this;
    const body = compiled.setting.actions.find(({ name }) => name === leaf)?.bodies[0];
    const compared = compiled.accessOf(
      diffs.slice(0, 1).map(({ operator }) => compiled.operator(operator).definition.body),
    );
    const setter = effects
      .flatMap((place) => this.nodeAt(place) ?? [])
      .find((effect) => {
        const { read, primed } = compiled.accessOf([effect]);
        return [...(builtinOf(effect) === 'UNCHANGED' ? read : primed)].some((name) => compared.read.has(name));
      });
    const { range } = setter ?? body ?? {};
    return {
      ...(range && { specModule: range.source.module, specLine: range.line }),
      ...(setter && { conjunct: oneLine(textOf(setter)) }),
      ...(guards && { values: Object.assign({}, ...guards.map((guard) => this.blameOf(guard).values)) }),
    };
  }

  errorOf(error: string): string {
    return clip(decodeStrings(withoutHarnessPlaces(error, this.compiled.harness)), MAX_MESSAGE_LENGTH);
  }

  nodeAt(place: NodePlace): Expression | undefined {
    return this.places.nodeAt(place);
  }

  /** Where only the line itself decides which case applies and none does, the binding is to blame and not the spec. */
  private kindOf({ stage, error }: RawMismatch, event: string | undefined): MismatchKind {
    if (error !== undefined) return 'error';
    const readsOnlyLine = ({ choose, when }: HarnessCase) =>
      choose.length === 0 && when && this.compiled.operator(when).definition.body.level === LEVEL.constant;
    return !stage || (stage === 'WHEN' && this.compiled.casesOf(event).every(readsOnlyLine)) ? 'unbound' : KINDS[stage];
  }

  private whyUnbound(event: string | undefined): string {
    const { binding } = this.compiled.setting;
    if (event === undefined)
      return `The line has no name at ${binding.name}. To pass over such lines, add \`${NAMELESS}: { ignore: a header }\` to \`events\`.`;
    if (this.compiled.casesOf(event).length > 0)
      return `The \`when\` of every case of ${event} is false for this line.`;
    return `The binding has no entry for ${event}.${didYouMean(event, Object.keys(binding.events))}`;
  }

  private messageOf({ error, stage, operator, blame }: RawMismatch, one: HarnessCase | undefined): string | undefined {
    if (error !== undefined) return this.errorOf(error);
    if (stage === 'UNCHANGED') return 'This case takes no step, but the line does not agree with the present state.';
    if (stage === 'WHEN' && !blame) return 'The set to choose from is empty.';
    if (stage === 'WHEN') return one?.choose.length ? 'No choice satisfies `when`.' : 'No case applies in this state.';
    if (stage !== 'ACTION' || !operator) return undefined;
    return operator === one?.until
      ? 'The action has steps, but none leads to where `until` holds.'
      : 'It offers no step.';
  }

  private blameOf(raw: RawBlame): Blame {
    const { specModule, specLine, ...blame } = this.places.blameOf(raw);
    const isInSpec = specModule !== undefined && specModule !== this.compiled.harness.source.module;
    return { ...(isInSpec && { specModule, specLine }), ...blame };
  }
}

function decoded({ expression, spec, trace }: Diff): Diff {
  return { expression: decodeStrings(expression), spec: decodeStrings(spec), trace: decodeStrings(trace) };
}
