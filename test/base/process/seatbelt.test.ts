import { readFileSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { realPath } from '../../../tools/base/process/mounts.ts';
import { seatbelted, standInHome } from '../../../tools/base/process/seatbelt.ts';
import { folderWith } from '../../support/folders.ts';

const mounts = [
  { kind: 'write', path: '/Users/me/run/source', from: '/Users/me/run/source' },
  { kind: 'read', path: '/Users/me/.rustup', from: '/Users/me/.rustup' },
  { kind: 'hide', path: '/srv/checkout' },
];
/** The paths of each rule of a kind, in the order of the profile. */
const rulesOf = (command, kind) =>
  command
    .split(/^(?=\((?:allow|deny) )/m)
    .filter((rule) => rule.startsWith(`(${kind}`))
    .join('');

it('the profile for macOS hides the homes, opens what is named, and has a network only on request', () => {
  const command = (network) => seatbelted(['make', 'all'], mounts, { network, loopback: true })[2];
  expect(command(false)).toMatch(/^exec env .*sandbox-exec -p .*\(deny default.*exec make all/s);
  expect(rulesOf(command(false), 'deny file-read*')).toMatch(/"\/Users".*"\/srv\/checkout"/s);
  expect(rulesOf(command(false), 'allow file-read*')).toContain('/Users/me/.rustup');
  expect(rulesOf(command(false), 'allow file-write*')).toContain('/Users/me/run/source');
  expect(rulesOf(command(false), 'allow file-write*')).not.toContain('.rustup');
  expect([false, true].map((network) => command(network).includes('(allow network*)'))).toEqual([false, true]);
});

it("a stand-in home has the caches and the settings where the tools look in the user's", () => {
  const [home, cache, m2] = [join(folderWith(), 'home'), folderWith(), join(realPath(homedir()), '.m2')];
  const parts = [
    { kind: 'write', path: join(m2, 'repository'), from: cache },
    { kind: 'text', path: join(m2, 'settings.xml'), text: '<settings/>' },
  ];
  standInHome(home, parts);
  expect(standInHome(home, parts)).toMatchObject({ HOME: home, MAVEN_OPTS: expect.stringContaining(home) });
  expect(readlinkSync(join(home, '.m2/repository'))).toBe(cache);
  expect(readFileSync(join(home, '.m2/settings.xml'), 'utf8')).toBe('<settings/>');
});
