import { EnvironmentError, messageOf } from './errors.ts';

/** A fetch that honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and waits for as long as its signal allows. */
export async function proxiedFetch(): Promise<typeof fetch> {
  const undici = await import('undici');
  try {
    // Many proxies tunnel only to port 443, so plain HTTP is handed to them as it is.
    const dispatcher = new undici.EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false });
    const request = (url: string, init?: object) => undici.fetch(url, { ...init, dispatcher });
    return request as unknown as typeof fetch;
  } catch (error) {
    throw new EnvironmentError(
      `HTTPS_PROXY and HTTP_PROXY must be URLs such as http://proxy:3128: ${messageOf(error)}`,
    );
  }
}
