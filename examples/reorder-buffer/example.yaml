focus: how Receiver puts packets back in order
about: The receiver of a sliding window in TypeScript, built by tsc, with a driver that can be steered.
