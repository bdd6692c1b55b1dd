import { describe, expect, test, vi } from 'vitest';
import { redact } from '../../../tools/base/process/redact.ts';
import { shell } from './support.ts';

const stub = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
};

describe("a child's environment", () => {
  test('holds no secret, whatever its name', async () => {
    stub({
      ANTHROPIC_API_KEY: 'fake-secret-1',
      OPENAI_API_KEY: 'fake-secret-2',
      CARGO_REGISTRY_TOKEN: 'fake-secret-3',
      SHOP_DATABASE: 'fake-secret-4',
      GOOGLEAPIKEY: 'fake-secret-5',
      npm_config__authToken: 'fake-secret-6',
      MAVEN_OPTS: '-Dlogin=fake-secret-1',
    });
    expect((await shell('env')).output).not.toContain('fake-secret');
  });

  test('keeps toolchains, proxies, certificates and mirrors', async () => {
    const kept = {
      JAVA_HOME: '/opt/jdk',
      GOPROXY: 'https://mirror.invalid',
      GOPRIVATE: 'corp.invalid',
      CARGO_REGISTRIES_CORP_INDEX: 'sparse+https://mirror.invalid/',
      https_proxy: 'http://me:word@proxy.invalid',
      SSL_CERT_FILE: '/etc/corp.pem',
      CFLAGS: '-O2',
    };
    stub(kept);
    const lines = (await shell('env', { env: { TLAFIT_SEED: '7' } })).output.split('\n');
    expect(lines).toEqual(
      expect.arrayContaining([...Object.entries(kept).map((pair) => pair.join('=')), 'TLAFIT_SEED=7']),
    );
  });

  test("has a mirror's password only in a step that fetches, and even then the output does not", async () => {
    stub({ GOPROXY: 'https://me:word@mirror.invalid' });
    const printed = async (network) => (await shell('echo $GOPROXY', { confine: { writable: [], network } })).output;
    expect(await printed(false)).toBe('https://mirror.invalid\n');
    expect(await printed(true)).toBe('https://[redacted]@mirror.invalid\n');
  });

  test("gets what TLAFIT_PASS_ENV names, except a provider's key", async () => {
    stub({ TLAFIT_PASS_ENV: 'SHOP_TOKEN, OPENAI_API_KEY', SHOP_TOKEN: 'wanted', OPENAI_API_KEY: 'fake-secret' });
    expect((await shell('echo $SHOP_TOKEN $OPENAI_API_KEY')).output).toBe('wanted\n');
  });
});

describe('redact', () => {
  test('masks a secret as written, in JSON and in a URL', () => {
    const secret = 'fake/"secret"+1';
    stub({ SHOP_PASSWORD: secret, SHOP_TOKEN: `${secret}-longer` });
    expect(redact(`a ${secret}-longer b ${secret} ?p=${encodeURIComponent(secret)}`)).toBe(
      'a [redacted] b [redacted] ?p=[redacted]',
    );
    expect(JSON.parse(redact(JSON.stringify({ secret })))).toEqual({ secret: '[redacted]' });
  });

  test("masks a URL's credentials", () => {
    expect(redact('from https://me:p@ss@host.invalid/a@b')).toBe('from https://[redacted]@host.invalid/a@b');
  });

  test('leaves other text alone', () => {
    stub({
      OPENAI_API_KEY: 'ollama',
      SSH_AUTH_SOCK: '/run/agent.sock',
      GIT_AUTHOR_NAME: 'Ada Lovelace',
      GIT_CONFIG_KEY_0: 'safe.directory',
    });
    const text =
      'ollama /run/agent.sock Ada Lovelace safe.directory ssh://git@host.invalid/x {"a":"http://h","b":"Handle@0"}';
    expect(redact(text)).toBe(text);
  });
});
