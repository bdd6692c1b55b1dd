import type { Binding } from '../../conform/binding/binding.ts';
import type { ConformReport } from '../../conform/conform-schema.ts';
import type { TraceReport } from '../../probe/trace-schema.ts';

export type Confirmation =
  { confirmed: true; witness: { trace: string; line: number } } | { confirmed: false; because: string };

export interface ConfirmReport {
  property: string;
  confirmation: Confirmation;
  tracing: TraceReport;
  conformance?: ConformReport;
}

/** Why traces may show something that the code did not do by itself. */
export function doubtAbout(binding: Binding, tracings: TraceReport[]): string | undefined {
  const write = tracings.flatMap(({ driverWrites }) => driverWrites)[0];
  if (write) return `the driver writes probed state itself (${write.file}:${write.line}: ${write.code})`;
  if (tracings.some(({ faults }) => faults.length > 0)) return 'a probe threw, so the traces lack events';
  return binding.windows ? 'with `windows`, each line starts from a state that the binding supplies' : undefined;
}

/** Decides whether real traces show that the code breaks a property. */
export function judge(
  property: string,
  binding: Binding,
  tracings: TraceReport[],
  report?: ConformReport,
): Confirmation {
  const no = (because: string): Confirmation => ({ confirmed: false, because });
  if (!report) return no('there is no trace of the code to check');
  const conforming = report.traces.filter(({ events, matched }) => matched === events).map(({ path }) => path);
  const breaches = (report.violations ?? []).filter((violation) => violation.property === property);
  const witness = breaches
    .filter(({ trace, certain }) => certain && conforming.includes(trace))
    .toSorted((a, b) => a.line - b.line)[0];
  const doubt = doubtAbout(binding, tracings);
  if (witness && doubt) return no(`a conforming trace breaks the property, but ${doubt}`);
  if (witness) return { confirmed: true, witness: { trace: witness.trace, line: witness.line } };
  if (conforming.length < report.traces.length)
    return no('the code did not take the steps that the spec says it takes');
  if (breaches.length > 0) return no('only some of the states that explain the trace break the property');
  const gap = report.unevaluated?.find((unchecked) => unchecked.property === property);
  return no(gap?.why ?? 'no trace of the code breaks the property');
}
