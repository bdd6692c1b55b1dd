import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it, vi } from 'vitest';
import { packageRoot } from '../../tools/base/paths.ts';
import { check } from '../../tools/search/check.ts';
import { CODE, isFailure, messageReader } from '../../tools/tlc/messages.ts';
import { withJvm } from '../../tools/tlc/pool.ts';
import { runTlc } from '../../tools/tlc/tlc.ts';
import { folderWith } from '../support/folders.ts';
import { COUNTER, ENDLESS, RELATION, specIn, tla } from '../support/specs.ts';

const run = (lines, config, request = {}, options = {}) =>
  runTlc(
    { files: { 'M.tla': tla(lines), 'M.cfg': config }, module: 'M', warm: true, timeoutMs: 200_000, ...request },
    options,
  );

const outcomeOf = ({ exitCode, messages, counts, printed }) => ({
  exitCode,
  counts,
  printed,
  findings: messages.filter((message) => isFailure(message) || message.severity === 'state'),
});

const jobFolders = () =>
  readdirSync(tmpdir())
    .filter((name) => name.startsWith(`tlafit-jvm-${process.pid}-`))
    .flatMap((name) => readdirSync(join(tmpdir(), name)).filter((entry) => entry.startsWith('job-')));

describe('a warm JVM', () => {
  // One module name with different contents is what goes wrong when jobs share TLC's static state.
  const JOBS = [
    [[...COUNTER, 'P == x < 3 /\\ PrintT(x)'], `${RELATION} INVARIANT P`],
    [[...COUNTER, 'P == x < 2'], `${RELATION} INVARIANT P`],
    [['VARIABLES y, x', 'Init == x = 0 /\\ y = "a"', "Next == x' = y + 1 /\\ y' = y"], RELATION],
    [[...COUNTER, 'P == <>(x = 5)'], `${RELATION} PROPERTY P`],
  ];

  it('gives what a fresh one gives, to callers that come at once', async () => {
    const fresh = [];
    for (const job of JOBS) fresh.push(outcomeOf(await run(...job, { warm: false })));
    expect(fresh.map(({ exitCode }) => exitCode).toSpliced(2, 1)).toEqual([0, 12, 13]);
    const warm = await Promise.all([...JOBS, ...JOBS, ...JOBS].map((job) => run(...job)));
    expect(warm.map(outcomeOf)).toEqual([...fresh, ...fresh, ...fresh]);
    expect(jobFolders()).toEqual([]);
  });

  it.runIf(process.platform === 'linux')('is shared only by jobs that may see the same files', async () => {
    const lent = (hidden) => withJvm({ warm: true }, { hidden }, async (jvm) => jvm);
    const plain = await lent([]);
    expect(await lent([folderWith()])).toBe(plain);
    expect(await lent(['/usr/share/doc'])).not.toBe(plain);
  });

  it('can be stopped or aborted, and the next job still runs', async () => {
    const onMessage = ({ code }, stop) => code === CODE.parsed && stop();
    expect((await run(ENDLESS, RELATION, { onMessage })).status).toBe('stopped');
    const controller = new AbortController();
    const aborted = run(
      ENDLESS,
      RELATION,
      { onCounts: () => controller.abort(new Error('enough')) },
      { signal: controller.signal },
    );
    await expect(aborted).rejects.toThrow('enough');
    expect((await run(COUNTER, RELATION)).counts.distinctStates).toBe(3);
  });
});

describe('caps', () => {
  const WIDE = [
    'VARIABLE x',
    'Init == x = [i \\in 1..2000 |-> 0]',
    "Next == \\E i \\in 1..2000 : x' = [x EXCEPT ![i] = @ + 1]",
  ];

  it('end a search that fills the memory', async () => {
    expect((await run(WIDE, RELATION, { maxMemoryMebibytes: 48 })).status).toBe('out-of-memory');
  });

  it('end a search that fills the disk', async () => {
    expect((await run(ENDLESS, RELATION, { maxDiskMebibytes: 0.1 })).status).toBe('out-of-disk');
  });

  it('end a spec that prints without end', async () => {
    const result = await run([...ENDLESS, 'P == PrintT(x)'], `${RELATION} INVARIANT P`, { maxOutputBytes: 10_000 });
    expect(result.status).toBe('flooded');
  });
});

describe('taming', () => {
  it('stops at a false assumption', async () => {
    const codes = (await run([...COUNTER, 'ASSUME 1 = 2'], RELATION)).messages.map(({ code }) => code);
    expect(codes.at(-1)).toBe(CODE.assumptionFalse);
  });

  it('keeps a class file beside the spec from replacing its operators', async () => {
    const spec = specIn({
      'M.tla': tla([...COUNTER, 'P == x < 2']),
      'M.cfg': `${RELATION} INVARIANT P`,
      'M.class': 'junk',
    });
    expect(await check({ spec })).toMatchObject({ verdict: 'violation', violated: 'P' });
  });

  it.runIf(existsSync('/proc/net/tcp'))(
    'listens on no port, dies with Node, and its files go with the next start',
    async () => {
      const temporary = join(folderWith(), 'tmp');
      mkdirSync(temporary);
      const script = (lines) => `
      const { runTlc } = await import(${JSON.stringify(join(packageRoot, 'tools/tlc/tlc.ts'))});
      const files = ${JSON.stringify({ 'M.tla': tla(lines), 'M.cfg': RELATION })};
      const onCounts = ({ states }) => states && console.log('searching');
      await runTlc({ files, module: 'M', warm: true, timeoutMs: 200000, onCounts }, { sandbox: false });`;
      const start = (lines) =>
        execa(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script(lines)], {
          env: { TMPDIR: temporary },
          reject: false,
        });
      const read = (path) => {
        try {
          return readFileSync(path, 'utf8');
        } catch {
          return '';
        }
      };
      const jvms = () =>
        readdirSync('/proc').filter(
          (pid) => read(`/proc/${pid}/comm`) === 'java\n' && read(`/proc/${pid}/cmdline`).includes(temporary),
        );

      const node = start(ENDLESS);
      await new Promise((resolve) => node.stdout.once('data', resolve));
      const [pid] = jvms();
      const open = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
        try {
          return /^socket:\[(\d+)\]/.exec(readlinkSync(`/proc/${pid}/fd/${fd}`))?.[1] ?? [];
        } catch {
          return [];
        }
      });
      const tcp = (read('/proc/net/tcp') + read('/proc/net/tcp6')).split('\n').map((row) => row.trim().split(/\s+/)[9]);
      node.kill('SIGKILL');
      expect(open.filter((inode) => tcp.includes(inode))).toEqual([]);
      await vi.waitFor(() => expect(jvms()).toEqual([]), { timeout: 60_000, interval: 200 });

      // The idle JVM of this run must not keep Node from ending.
      expect((await start(COUNTER)).exitCode).toBe(0);
      expect(readdirSync(temporary).filter((name) => name.startsWith('tlafit-jvm'))).toEqual([]);
    },
  );
});

it('reads a message inside another as part of it', () => {
  const lines = [
    '"@!@!@STARTMSG 2193:0 @!@!@"',
    '@!@!@STARTMSG 1000:1 @!@!@',
    'outer: @!@!@STARTMSG 2154:0 @!@!@',
    'inner',
    '@!@!@ENDMSG 2154 @!@!@',
    '@!@!@ENDMSG 1000 @!@!@',
  ];
  expect(lines.map(messageReader()).filter(Boolean)).toEqual([
    lines[0],
    { code: 1000, severity: 'error', text: 'outer: \ninner' },
  ]);
});
