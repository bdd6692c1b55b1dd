import { basename } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { plural } from '../../base/text.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import type { ProbeSite } from '../../probe/trace-schema.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { type Row, row } from '../gate-schema.ts';

/** `tracing` is absent when the user's logs stand in for probes. */
type Probing = Pick<Evidence, 'binding'> & { tracing?: { sites: ProbeSite[] } };

/** Why a refusal could pass unnoticed among the lines of an event, if it could. `all` are those of its action. */
function blindSpot(
  { binding, tracing }: Probing,
  { coverage }: ConformReport,
  event: string,
  all: string[],
): string | undefined {
  if (!tracing) return `nothing shows that the logs hold ${event} for every call`;
  const sites = tracing.sites.filter((site) => site.kind === 'event' && all.includes(site.event));
  const isWatched = ({ file, startLine }: ProbeSite) =>
    sites.some((other) => other.everyCall && other.file === file && other.startLine === startLine);
  if (!sites.filter((site) => site.event === event).every(isWatched))
    return `the probe of ${event} has a \`when\` or sits at a statement, so it is not known to fire on every call, as one at entry or exit is`;
  const cases = binding.events[event] ?? [];
  if (cases.some(({ stutter, ignore }) => stutter ?? ignore)) return `a case of ${event} passes calls over`;
  // An action that never changes anything is a stutter under another name.
  const idle = Object.entries(coverage).find(
    ([, { events, taken, changed }]) => events.includes(event) && taken > 0 && changed === 0,
  );
  return idle && `${event} can be explained by ${idle[0]}, which changed nothing`;
}

export function tightnessRow(evidence: Probing, report: ConformReport): Row {
  const { spontaneous, nondeterministic } = evidence.binding.waive;
  const bound = Object.entries(report.coverage).filter(([, { events }]) => events.length > 0);
  const problems: string[] = [];
  for (const [name, { refusals, hollow, events }] of bound) {
    if (refusals > 0 || Object.hasOwn(spontaneous, name)) continue;
    const why = hollow
      ? `at ${plural(hollow, 'line')}, \`refuses\` names another action or has arguments that ${report.model.next} cannot give it`
      : events.map((event) => blindSpot(evidence, report, event, events)).find(Boolean);
    if (why) {
      problems.push(
        `No refusal of ${name} was checked, and one could go unseen: ${why}. A missing guard would pass. Record the calls that the code turns down and bind them with \`refuses\`, or waive it as spontaneous if nothing offers it.`,
      );
    }
  }
  const slack = (report.slack ?? []).filter(({ action }) => !Object.hasOwn(nondeterministic, action));
  for (const [name, lines] of groupBy(slack, ({ action }) => action)) {
    const example = lines[0] && `${basename(lines[0].trace)}:${lines[0].line}`;
    problems.push(
      `${name} leaves open what the code decides, at ${plural(lines.length, 'line')} such as ${example}. Make the choice follow from the state or an argument, or waive it as nondeterministic if the code draws at random.`,
    );
  }
  const refused = bound.filter(([, { refusals }]) => refusals > 0).length;
  return row(
    `refusals were checked for ${refused} of ${plural(bound.length, 'bound action')}; ${plural(slack.length, 'line')} with slack`,
    problems,
  );
}
