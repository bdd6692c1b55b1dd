import type { Flags } from '../base/commands.ts';
import type { Places, Rig } from '../probe/trace.ts';
import type { Step } from '../search/check-schema.ts';
import type { TaskProperty } from './property-schema.ts';

export const BINDING_FILE = 'binding.yaml';

export interface GateRequest extends Places {
  /** The first seed of the fresh traces. */
  seed: number;
  /** How many fresh traces to take. By default, as many as it takes to see some thousands of events. */
  traces?: number;
  /** The user's own traces, in place of probes. */
  logs?: string[];
  harnessFolder?: string;
  /** What the user requires of the spec. */
  actions?: string[];
  properties?: TaskProperty[];
  /** Known findings that the user accepts, each with a reason. */
  accepted?: Record<string, string>;
  /** By default, today's. */
  rules?: number;
  /** For a hunt in the unfinished configurations and from the traces, once every row has passed. */
  huntSeconds?: number;
  /** How many changes to the code to try. By default a fifth of those possible, from 10 to 60. */
  codeMutants?: number;
  /** From 1 up, a further sample of changes to try in place of the first. */
  mutantSeed?: number;
  /** The code, if it has been built with its switches already. */
  rig?: Rig;
  /** Takes the searches of an unchanged spec from the cache. */
  reuseSearch?: boolean;
  /** Does not steer towards conditions, which no rule requires. */
  branchesOnly?: boolean;
  /** The flags with which `verify` would find the same code, logs and tools, for the commands of findings. */
  again?: Flags;
  /** What has happened while the spec was written. A finished folder has no past. */
  past?: Past;
}

/** A property as it stood when it failed. */
export interface PropertyFailure {
  name: string;
  definition: string;
  fingerprint: string;
  /** A hash of the folder's modules. */
  modules: string;
  /** Absent when it failed along a trace. */
  search?: { config: string; hash: string; counterexample?: Step[] };
}

export interface Past {
  /** Hashes of the traces that the spec's author has had feedback on. */
  seen: string[];
  /** Traces that have failed since the probes last changed. */
  failing: string[];
  /** Traces that still failed when the probes changed. Their seeds are tried again. */
  withdrawn: { path: string; seed?: number }[];
  failures: PropertyFailure[];
  /** How many samples of changes to the code have failed. The author has seen what they missed. */
  failedSamples: number;
  /** The author's reasons for changing properties that had failed, and its accounts of findings. */
  reasons: Record<string, string>;
  explanations: Record<string, string>;
}
