import { EnvironmentError } from '../../tools/base/errors.ts';

/** A model service failed in a way that waiting would not mend. */
export class ProviderError extends EnvironmentError {
  /** True when every other run with this key would fail too: the key is bad, or the credit is spent. */
  readonly fatal: boolean;

  constructor(message: string, { fatal = false } = {}) {
    super(message);
    this.fatal = fatal;
  }
}
