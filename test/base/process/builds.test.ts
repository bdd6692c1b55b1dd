import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { sha256 } from '../../../tools/base/files.ts';
import { folderWith } from '../../support/folders.ts';
import { java, javac, QUICK_JVM } from '../../support/jdk.ts';
import { needs } from '../../support/needs.ts';
import { confinedShell, needsSandbox, serve } from './support.ts';

needsSandbox();

/** A package mirror on loopback. It serves `files`, a map from path to content. */
async function mirror(files) {
  const address = await serve((request, reply) =>
    reply.writeHead(request.url in files ? 200 : 404).end(files[request.url]),
  );
  return `http://${address}`;
}

/** Gives the test a home folder that holds `settings`, and empty build caches. */
function homeWith(settings) {
  vi.stubEnv('RUSTUP_HOME', process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'));
  vi.stubEnv('TLAFIT_CACHE', folderWith());
  vi.stubEnv('HOME', folderWith(settings));
  vi.stubEnv('no_proxy', '127.0.0.1');
  for (const name of ['CARGO_HOME', 'XDG_CONFIG_HOME', 'GOENV', 'GOPROXY', 'GOFLAGS']) vi.stubEnv(name, undefined);
}

function archive(files, ...command) {
  const cwd = folderWith(files);
  const out = join(folderWith(), 'archive');
  execFileSync(command[0], [...command.slice(1), out, ...Object.keys(files)], { cwd });
  return readFileSync(out);
}

/** The build fails until a step with the network has fetched its dependency, and then works without the network. */
async function expectFetchThenOffline(files, { fetch, build }) {
  const cwd = folderWith(files);
  expect((await confinedShell(build, { cwd, buildCaches: true })).exitCode).not.toBe(0);
  expect(await confinedShell(fetch, { cwd, buildCaches: true, network: true })).toMatchObject({ exitCode: 0 });
  expect(await confinedShell(build, { cwd, buildCaches: true })).toMatchObject({
    exitCode: 0,
    output: expect.stringContaining('42'),
  });
}

describe('Go', () => {
  needs('go', 'jar');
  test("fetches from the user's mirror and builds offline", async () => {
    const mod = 'module example.invalid/answer\n';
    const module = {
      'example.invalid/answer@v1.0.0/go.mod': mod,
      'example.invalid/answer@v1.0.0/a.go': 'package answer\nconst N = 42\n',
    };
    const url = await mirror({
      '/example.invalid/answer/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
      '/example.invalid/answer/@v/v1.0.0.mod': mod,
      '/example.invalid/answer/@v/v1.0.0.zip': archive(module, 'jar', 'cMf'),
    });
    homeWith({ '.config/go/env': `GOPROXY=${url}\nGOSUMDB=off\nGOFLAGS=-mod=mod -modcacherw\n` });
    const files = {
      'go.mod': 'module shop\ngo 1.18\nrequire example.invalid/answer v1.0.0\n',
      'shop.go': 'package shop\nimport "example.invalid/answer"\nvar N [answer.N]int\n',
    };
    await expectFetchThenOffline(files, {
      fetch: 'go mod download',
      build: 'go build . && cat "$GOMODCACHE"/example.invalid/*/a.go',
    });
    expect(existsSync(join(homedir(), 'go'))).toBe(false);
  });
});

test('Java compiles, and starts JMX, which reads the limits of its container', async () => {
  const count = 'java.lang.management.ManagementFactory.getPlatformMBeanServer().getMBeanCount()';
  const cwd = folderWith({
    'Shop.java': `class Shop { public static void main(String[] args) { System.out.println(${count} > 0); } }`,
  });
  expect((await confinedShell(`${javac} Shop.java && ${java} Shop`, { cwd })).output).toBe('true\n');
});

describe('Maven', () => {
  needs('mvn');
  test("fetches from the user's mirror and reads its project offline", async () => {
    const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
    const parent = '<groupId>test</groupId><artifactId>parent</artifactId><version>42</version>';
    const url = await mirror({ '/test/parent/42/parent-42.pom': pom(`${parent}<packaging>pom</packaging>`) });
    homeWith({
      '.m2/settings.xml': `<settings><localRepository>/nowhere</localRepository>
        <mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors></settings>`,
    });
    vi.stubEnv('MAVEN_OPTS', `-Duser.home=${homedir()} ${QUICK_JVM}`);
    const files = { 'pom.xml': pom(`<parent>${parent}</parent><artifactId>shop</artifactId>`) };
    await expectFetchThenOffline(files, { fetch: 'mvn -B validate', build: 'mvn -B -o validate' });
  });
});

describe('Cargo', () => {
  needs('cargo', 'tar');
  test("fetches from the user's mirror and builds offline", async () => {
    const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const crate = archive(
      { 'answer-1.0.0/Cargo.toml': manifest('answer'), 'answer-1.0.0/src/lib.rs': 'pub const N: u8 = 42;' },
      'tar',
      'czf',
    );
    const served = {
      '/an/sw/answer': JSON.stringify({ name: 'answer', vers: '1.0.0', deps: [], features: {}, cksum: sha256(crate) }),
      '/answer/1.0.0/download': crate,
    };
    const url = await mirror(served);
    served['/config.json'] = JSON.stringify({ dl: url });
    homeWith({
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "sparse+${url}/"\n`,
    });
    const files = {
      'Cargo.toml': `${manifest('shop')}[dependencies]\nanswer = "1"\n`,
      'src/main.rs': 'fn main() { println!("{}", answer::N); }',
    };
    await expectFetchThenOffline(files, { fetch: 'cargo fetch', build: 'cargo run --offline --quiet' });
  });
});

describe('CMake and Make', () => {
  needs('cmake', 'make', 'cc');
  test('build a C program', async () => {
    const cwd = folderWith({
      'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.10)\nproject(shop C)\nadd_executable(shop shop.c)\n',
      'shop.c': 'int main(void) { return 42; }\n',
    });
    expect(await confinedShell('cmake -G "Unix Makefiles" -B out && make -C out && out/shop', { cwd })).toMatchObject({
      exitCode: 42,
    });
  });
});
