let started: Promise<typeof import('web-tree-sitter')> | undefined;

/** The runtime, which must be started only once. */
export function webTreeSitter(): Promise<typeof import('web-tree-sitter')> {
  started ??= import('web-tree-sitter').then(async (runtime) => {
    await runtime.Parser.init();
    return runtime;
  });
  return started;
}
