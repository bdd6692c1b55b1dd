import { groupsOf } from '../../base/collections.ts';
import { percent, plural } from '../../base/text.ts';
import type { BranchCoverage, ConformReport, Slack, Strictness, Tally } from '../conform-schema.ts';
import { blameLines, verbOf } from './causes.ts';
import { at, diffLines, firstOf, indent, inline, listPlaces, number, shortest, type View } from './parts.ts';

/** Each section is a list of lines, or empty. `most` bounds the items of each list in it. */
type Section = (report: ConformReport, view: View, most: number) => string[];

const share = ({ rejected, tried }: Tally) => `${number(rejected)} of ${number(tried)}`;

function headed(heading: string, items: readonly string[], most: number): string[] {
  return items.length === 0 ? [] : [heading, ...indent(firstOf(items, most))];
}

export const violationLines: Section = ({ violations = [] }, view, most) => {
  const items = groupsOf(violations, ({ property, certain }) => `${certain} ${property}`).map((group) => {
    const [{ property, certain }] = group;
    const reach = certain ? 'every state that explains the trace' : 'only some of the states that explain the trace';
    return `${property} is broken in ${reach}, at ${listPlaces(view, group)}`;
  });
  return headed('Violations along the traces (a bug in the code, or a property that asks too much):', items, most);
};

function leakLines({ fields, unchecked }: Strictness, view: View): string[] {
  const isUnchecked = (event: string, field: string) =>
    unchecked.some((other) => other.event === event && other.field === field);
  return fields
    .filter(({ rejected, tried, event, field }) => rejected < tried && !isUnchecked(event, field))
    .map(({ event, field, accepted, ...tally }) => {
      const example = accepted ? `; ${inline(accepted.value, 80)} passes at ${at(view, accepted)}` : '';
      return `${field} of ${event}: ${share(tally)} rejected${example}`;
    });
}

export const strictnessLines: Section = ({ strictness, waived }, view, most) => {
  if (!strictness) return [];
  const { rejected, tried, unchecked, other } = strictness;
  const isOpen = (variable: string) => !waived?.hidden.includes(variable);
  const uncompared = strictness.uncompared.filter(isOpen);
  const constant = strictness.constant.filter(isOpen);
  const score =
    tried > 0
      ? `${percent(rejected / tried)}, ${share(strictness)} corruptions of compared fields rejected`
      : 'unknown, since no compared field could be corrupted';
  const fields = groupsOf(unchecked, ({ event }) => event).map(
    (group) =>
      `${group[0].event}: ${firstOf(
        group.map(({ field }) => field),
        2 * most,
      ).join(', ')}`,
  );
  const variables = (heading: string, names: string[]) =>
    names.length > 0 ? [`${heading}: ${firstOf(names, 2 * most).join(', ')}`] : [];
  const others = Object.entries(other).filter(([, tally]) => tally.tried > 0);
  return [
    `Strictness: ${score}.`,
    ...indent([
      ...headed(
        'Compared, but a wrong value can pass (compare it exactly, and in every case):',
        leakLines(strictness, view),
        most,
      ),
      ...headed('Recorded and never checked (compare each, or list it under `unused` with a reason):', fields, most),
      ...variables(
        'Variables that nothing compares (record and compare each, or list it under `waive.hidden`)',
        uncompared,
      ),
      ...variables('Variables compared only with values that never vary (make the traces change them)', constant),
      ...variables(
        'Nothing to mend: other changes, which can be legal behaviours, were rejected as follows',
        others.map(([name, tally]) => `${name} ${share(tally)}`),
      ),
    ]),
  ];
};

function slackBlock(group: [Slack, ...Slack[]], view: View, most: number): string {
  const example = shortest(group, ({ diffs }) => diffs);
  const others = group.filter((slack) => slack !== example);
  const body = [
    ...blameLines(example, verbOf('wrong-effect', example), most),
    ...diffLines(example.diffs, ['the alternative', 'the trace'], most),
    `Trace: ${at(view, example)}${example.context ? ` ${inline(example.context.text)}` : ''}`,
    ...(others.length > 0 ? [`Also at ${listPlaces(view, others)}`] : []),
  ];
  return [`${example.action}, at ${plural(group.length, 'line')}`, ...indent(body)].join('\n');
}

export const slackLines: Section = ({ slack: all, waived }, view, most) => {
  if (!all) return [];
  if (all.length === 0) return ['Slack: none.'];
  const slack = all.filter(({ action }) => !waived?.nondeterministic.includes(action));
  const excused = [...new Set(all.map(({ action }) => action))].filter((name) =>
    waived?.nondeterministic.includes(name),
  );
  const note = excused.length > 0 ? [`Slack that is waived as nondeterministic: ${excused.join(', ')}.`] : [];
  const heading =
    'Slack: the spec leaves open what the code decides. Model the decision, passing its inputs as arguments, or list ' +
    'the action under `waive.nondeterministic`.';
  const blocks = groupsOf(slack, ({ action }) => action).map((group) => slackBlock(group, view, most));
  return [...headed(heading, blocks, most), ...note];
};

export const missedInWords = ({ operator, module, line, text, outcome }: BranchCoverage['missed'][number]) =>
  `${operator}, ${module}.tla:${line}: ${inline(text, 120)}  (never ${outcome})`;

export const branchLines: Section = ({ branches, conditions }, _, most) => {
  const open = (coverage?: BranchCoverage) => coverage?.missed.filter(({ waived }) => !waived).map(missedInWords) ?? [];
  if (!branches?.total && !conditions?.total) return [];
  return [
    `Branches of the spec that the code took: ${branches?.taken} of ${branches?.total}.`,
    ...indent([
      ...headed(
        'Never taken (make the driver reach each, or list it under `waive.branches` as "Operator: condition"):',
        open(branches),
        3 * most,
      ),
      ...headed(
        'Never the deciding part of their condition, so the code could lack them unnoticed. This fails no check:',
        open(conditions),
        most,
      ),
    ]),
  ];
};

export const guardLines: Section = ({ unexercisedGuards = [] }, _, most) =>
  headed(
    'Guards that no refusal has exercised, so the traces would pass without them. This fails no check. Where the code can refuse on one, record that and bind it with `refuses`:',
    unexercisedGuards.map(
      ({ action, specModule, specLine, conjunct }) =>
        `${action}, ${specModule}.tla:${specLine}: ${inline(conjunct, 120)}`,
    ),
    most,
  );

export const warningLines: Section = ({ warnings }, _, most) =>
  headed(
    'Warnings:',
    warnings.map((warning) => inline(warning, 400)),
    most,
  );
