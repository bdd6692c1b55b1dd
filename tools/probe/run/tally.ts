import { clip } from '../../base/text.ts';
import type { Assembled } from '../assemble/assemble.ts';
import type { Instrumentation } from '../instrument/instrument.ts';
import type { Probes } from '../probes-schema.ts';
import type { TraceReport } from '../trace-schema.ts';

const MAX_FAULTS_PER_PROBE = 3;
const MAX_FAULT_LENGTH = 400;

/** Sums up what the probes did over all runs. */
export class Tally {
  private readonly counts: Map<string, number>;
  private readonly fired = new Set<string>();
  private readonly faults: TraceReport['faults'] = [];

  constructor(
    private readonly probes: Probes,
    private readonly instrumentation: Instrumentation,
  ) {
    this.counts = new Map(probes.probes.map(({ event }) => [event, 0]));
  }

  add({ lines, fired, faults }: Assembled): void {
    for (const { event } of lines) this.counts.set(event, (this.counts.get(event) ?? 0) + 1);
    for (const probe of fired) this.fired.add(probe);
    for (const fault of faults) {
      const message = clip(fault.message, MAX_FAULT_LENGTH);
      const earlier = this.faults.filter(({ probe }) => probe === fault.probe);
      const same = earlier.find((other) => other.message === message) ?? earlier[MAX_FAULTS_PER_PROBE - 1];
      const { file = '', line = 0 } = this.instrumentation.sites.find(({ probe }) => probe === fault.probe) ?? {};
      if (same) same.count++;
      else this.faults.push({ probe: fault.probe, file, line, message, count: 1 });
    }
  }

  result(): Pick<TraceReport, 'counts' | 'neverFired' | 'idleProbes' | 'faults'> {
    const neverFired = [...this.counts].flatMap(([event, count]) => (count === 0 ? event : []));
    const idle = this.probes.probes.filter(({ id, event }) => !this.fired.has(id) && !neverFired.includes(event));
    return {
      counts: Object.fromEntries(this.counts),
      neverFired,
      idleProbes: idle.map(({ id }) => id),
      faults: this.faults,
    };
  }
}
