/** The user, or the model, gave something that cannot be used. The message names the cause and the fix. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The machine or a service lacks something, or failed. The message names it and says how to get it. */
export class EnvironmentError extends Error {
  override readonly name = 'EnvironmentError';
}

/** A spec extends modules that cannot be had here. Unlike other faults of the machine, its author can do without them. */
export class ModulesUnavailable extends EnvironmentError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A rejection handler that recovers from bad input alone. Every other error goes on. */
export function ifBadInput<T>(recover: (error: InputError) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof InputError) return recover(error);
    throw error;
  };
}
