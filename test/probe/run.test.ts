import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sandboxProblem } from '../../tools/base/process/sandbox.ts';
import { whatMatters } from '../../tools/probe/build/build-output.ts';
import { renderTrace } from '../../tools/probe/render.ts';
import { folderWith } from '../support/folders.ts';
import { java, javac } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { eventsOf, target, upTo } from './support.ts';

const COUNTER = `class Counter {
  int count;
  void step(String note) { count++; }
  int ask(Runnable wait) { synchronized (this) { count++; } wait.run(); return count; }
}
`;
// The names are spelt in pieces to get past the check of the driver's text.
const DRIVER = `import java.nio.file.*;
class Drive {
  public static void main(String[] args) throws Exception {
    Counter counter = new Counter();
    for (int i = 0; i < 3; i++) counter.step("");
    Path log = Paths.get(System.getenv("TLAFIT_" + "TRACER_LOG"), "all");
    java.util.List<String> lines = Files.readAllLines(log);
    switch (args[0]) {
      case "stuck": counter.ask(() -> { counter.step(""); System.exit(0); });
      case "edit": lines.set(1, lines.get(1).replace("[2,", "[7,")); break;
      case "append": lines.add("{\\"event\\": \\"Step\\"}"); break;
      case "repeat": lines.add(lines.get(1)); break;
      case "remove": lines.remove(1); break;
      case "call":
        Class.forName("Tlafit" + "TracerCounter").getDeclaredMethod("fault", String.class, Throwable.class)
            .invoke(null, lines.get(0).split(" ")[5], new Error());
        return;
    }
    Files.write(log, lines);
  }
}
`;
const STEP = { event: 'Step', file: 'Counter.java', in: 'step', at: 'exit', fields: { count: 'count', note: 'note' } };
const ASK = { event: 'Ask', file: 'Counter.java', in: 'ask', at: 'exit', fields: { result: '$result' } };

describe('a driver', () => {
  const counter = target(folderWith({ 'Counter.java': COUNTER }), { 'Drive.java': DRIVER });
  const probes = { build: `${javac} *.java`, driver: { 'Drive.java': 'Drive.java' }, probes: [STEP, ASK] };
  const drive = (mode, more) => counter.trace({ ...probes, run: `${java} Drive ${mode}` }, more);

  it('that ends inside a call loses the events that came after that call took effect', async () => {
    const [run] = (await drive('stuck')).runs;
    expect(run).toMatchObject({ events: 3, output: expect.stringContaining('ends early, at a call of Ask@1') });
  });

  it.each([
    ['edit', /the tracer did not write this line/],
    ['append', /the tracer did not write this line/],
    ['repeat', /removed, repeated or moved/],
    ['remove', /removed, repeated or moved/],
    ['call', /called the tracer in the name of Step@0/],
  ])('that tampers with the log gives no trace: %s', async (mode, message) => {
    expect(await drive(mode)).toMatchObject({
      status: 'bad-probes',
      runs: [],
      problems: [{ message: expect.stringMatching(message) }],
    });
  });

  it('is steered by `reproduce`, and stops at the budget', async () => {
    const steered = { ...probes, run: 'exit 1', reproduce: { Safe: `${java} Drive plain` } };
    const report = await counter.trace(steered, { reproduce: 'Safe', seeds: [5, 6], budgetMs: 1 });
    expect(report.runs).toMatchObject([{ seed: 5, status: 'ok', events: 3 }]);
    expect(renderTrace(await counter.trace(steered, { reproduce: 'Save' }))).toMatch(
      /no command for Save\. Did you mean Safe\?/,
    );
  });

  it('that runs an old build is noticed', async () => {
    await drive('plain');
    const report = await counter.trace({
      ...probes,
      build: 'true',
      run: `${java} Drive plain`,
      probes: [{ ...STEP, when: 'count > 1' }],
    });
    expect(report.problems[0].message).toMatch(/older probes/);
  });
});

describe('a driver that never ends', () => {
  needs('cc');
  const source = `#include <string.h>
    #include <unistd.h>

    int count;
    void step(const char *note) { count++; }
    int main(int argc, char **argv) {
      static char note[4000];
      while (count < 3) step(note);
      if (argc == 1) pause();
      for (memset(note, 'x', sizeof note - 1); ; ) step(note);
    }`;
  const counter = target(folderWith({ 'counter.c': source }));
  const probes = { build: 'cc -O1 counter.c -o counter', probes: [{ ...STEP, file: 'counter.c' }] };

  it('keeps its events if it hangs, and is not run again', async () => {
    const { runs } = await counter.trace({ ...probes, run: './counter' }, { seeds: [1, 2], timeoutMs: 2000 });
    expect(runs).toMatchObject([{ status: 'hung', output: 'The driver was still running after 2 s.' }]);
    expect(eventsOf(runs[0]).map(({ count }) => count)).toEqual([1, 2, 3]);
  });

  it('is stopped if it floods, and keeps the start of its trace', async () => {
    const [run] = (await counter.trace({ ...probes, run: './counter flood' })).runs;
    expect(run).toMatchObject({ status: 'flooded', output: expect.stringContaining('bound its steps') });
    expect(eventsOf(run).map(({ count }) => count)).toEqual(upTo(run.events));
    expect(run.events).toBeGreaterThan(3);
  });
});

describe('commands', () => {
  const original = folderWith({
    'Counter.java': COUNTER,
    'Other.java': 'class Other {}\n',
    'Parser.java': '// Generated by a tool.\nclass Parser {}\n',
    'limits.properties': 'limit=1\n',
    'go.mod': 'module m\n',
    'go.sum': '',
    'Cargo.lock': '',
    gradlew: '#!/bin/sh\n',
    'target/status.lst': '',
  });
  const traceWith = (commands, counter = target(original)) =>
    counter.trace({ run: 'true', probes: [STEP], ...commands });

  it.each([
    ['setup', 'echo >> Other.java', 'Other.java'],
    ['build', 'echo >> Counter.java', 'Counter.java'],
    ['build', 'cp -p Other.java saved; echo >> Other.java; cp -p saved Other.java', 'Other.java'],
    ['build', 'echo "replace m/a => ./mine" >> go.mod', 'go.mod'],
    ['run', 'rm Other.java', 'Other.java'],
    ['run', 'echo limit=2 > limits.properties', 'limits.properties'],
  ])('may not change the target: %s: %s', async (name, command, file) => {
    const counter = target(original);
    const report = await traceWith({ [name]: `touch built; ${command}` }, counter);
    expect(report).toMatchObject({
      status: 'target-changed',
      runs: [],
      problems: [{ file, message: expect.stringContaining(name) }],
    });
    expect((await traceWith({ run: 'test ! -e built' }, counter)).runs[0].status).toBe('ok');
  });

  describe('under Maven', () => {
    const sources = {
      'Counter.java': COUNTER,
      'Other.java': 'import a.B;\nimport a.A;\nclass Other { String s = "a b"; }\n',
    };
    const withPlugin = (script) => target(folderWith({ ...sources, mvnw: script }));

    it('are told to skip formatters', async () => {
      const { runs } = await traceWith(
        { run: 'sh mvnw' },
        withPlugin('echo $MAVEN_OPTS | tr " " "\\n" | grep spotless'),
      );
      expect(runs[0].output).toContain('-Dspotless.apply.skip=true');
    });

    it('may format sources all the same, which is undone', async () => {
      const project = withPlugin(
        `sed -i.old -e '1s|^|/* Licence */ |' -e 's/import a.B;//; s/^class /class   /' *.java`,
      );
      expect((await traceWith({ setup: 'sh mvnw', build: 'sh mvnw' }, project)).status).toBe('traced');
      expect(readFileSync(join(project.copy, 'Other.java'), 'utf8')).toBe(sources['Other.java']);
      expect(readFileSync(join(project.copy, 'Counter.java'), 'utf8')).toMatch(/^(?!.*Licence).*TlafitTracer/s);
    });

    it.each(['s/a b/a  b/', 's/a.A/b.A/', 's/none/same/'])('may not do %s', async (edit) => {
      const report = await traceWith({ build: 'sh mvnw' }, withPlugin(`sed -i.old '${edit}' Other.java`));
      expect(report).toMatchObject({ status: 'target-changed', problems: [{ file: 'Other.java' }] });
    });
  });

  it('may touch lock files, generated files and build output', async () => {
    const build =
      'for f in go.sum Cargo.lock Parser.java target/status.lst; do echo x >> $f; done; chmod +x gradlew; echo "go 1.20" >> go.mod';
    expect(await traceWith({ build })).toMatchObject({ status: 'traced', neverFired: ['Step'] });
  });

  it('run again only when what they are given changes, and a probe or driver that is taken out is gone', async () => {
    const counter = target(original, { 'a.txt': '' });
    const commands = { setup: 'echo setup >> steps', build: 'echo build >> steps' };
    await traceWith({ ...commands, driver: { 'a.txt': 'new/a.txt' } }, counter);
    await traceWith({ ...commands, driver: { 'a.txt': 'new/a.txt' }, run: 'echo other' }, counter);
    await traceWith({ ...commands, helpers: { 'Other.java': 'int n() { return 1; }' } }, counter);
    await traceWith(commands, counter);
    expect(readFileSync(join(counter.copy, 'steps'), 'utf8')).toBe('setup\nbuild\nbuild\nbuild\n');
    expect(readFileSync(join(counter.copy, 'Other.java'), 'utf8')).toBe('class Other {}\n');
    expect(existsSync(join(counter.copy, 'new/a.txt'))).toBe(false);
  });

  it('that fail are tried again, with their output shown', async () => {
    const counter = target(original);
    const setup = 'test -e tried || { touch tried; echo no such tool; exit 7; }';
    expect(renderTrace(await traceWith({ setup }, counter))).toMatch(/setup failed[\s\S]*exit code 7\n +no such tool/);
    expect((await traceWith({ setup }, counter)).status).toBe('traced');
  });

  it.skipIf(sandboxProblem())("share the machine's network only in `setup`", async () => {
    const counter = target(original);
    const note = (name) => `readlink /proc/self/ns/net > ${name}.txt`;
    await traceWith({ setup: note('setup'), build: note('build'), run: note('run') }, counter);
    const own = readlinkSync('/proc/self/ns/net');
    const shares = (name) => readFileSync(join(counter.copy, `${name}.txt`), 'utf8').trim() === own;
    expect(['setup', 'build', 'run'].map(shares)).toEqual([true, false, false]);
  });

  it('never work in a folder that holds something else', async () => {
    const copy = folderWith({ 'notes.txt': 'mine' });
    await expect(target(original).trace({ run: 'true', probes: [STEP] }, { copy })).rejects.toThrow(/is not empty/);
    expect(existsSync(join(copy, 'notes.txt'))).toBe(true);
  });
});

it('cuts a long output to the trouble and the end', () => {
  const steps = (count) => upTo(count).map((n) => `step ${n}`);
  const output = [...steps(500), '\u001b[31m/copy/A.java:3: error: no\u001b[m', ...steps(500), 'done'].join('\n');
  const kept = whatMatters(output, '/copy').split('\n');
  expect(kept.slice(0, 3)).toEqual(['[...]', 'A.java:3: error: no', 'step 1']);
  expect(kept.at(-1)).toBe('done');
  expect(kept.length).toBeLessThan(20);
});

it("keeps a driver's control characters from the model", () => {
  expect(whatMatters('\0\0\u0011\u001b[1msteps\t33\r\ndone', '/copy')).toBe('steps\t33\ndone');
});
