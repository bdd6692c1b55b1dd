type Fetch = typeof fetch;

/** The server took the request, and then sent nothing for too long. */
export class StallError extends Error {}

/**
 * A fetch that fails once the server has sent nothing for `idleMs`. It watches bytes and not events, so that the
 * keep-alives which the SDKs drop still count.
 */
export function watched(fetch: Fetch, idleMs: () => number, onResponse: (response: Response) => void): Fetch {
  return async (url, init) => {
    const watchdog = new AbortController();
    const stall = () => watchdog.abort(new StallError(`nothing came for ${idleMs() / 1000} s`));
    const timer = setTimeout(stall, idleMs()).unref();
    init?.signal?.addEventListener('abort', () => watchdog.abort(init.signal?.reason), { once: true });
    const response = await fetch(url, { ...init, signal: watchdog.signal });
    onResponse(response);
    const watch = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        timer.refresh();
        stream.enqueue(chunk);
      },
      flush: () => clearTimeout(timer),
    });
    return new Response(response.body?.pipeThrough(watch), response);
  };
}
