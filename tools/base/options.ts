/** What every instrument takes as its last argument, and passes on to the instruments that it calls. */
export interface ToolOptions {
  /** The user's own TLA+ tools jar. */
  tla2tools?: string;
  /** Folders or jars of TLA+ modules. */
  lib?: string[];
  /** `false` runs child processes unconfined. Otherwise they are confined wherever the system has a sandbox. */
  sandbox?: boolean;
  /** Paths that confined processes must not see, such as the checkout that excluded files lie in. */
  hidden?: string[];
  /** Targets of one scope share the sandbox's build caches. */
  cacheScope?: string;
  /** Ends the work and its child processes. The instrument then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Receives one short line whenever a long step begins. */
  progress?: (line: string) => void;
}
