import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { renderTrace } from '../../tools/probe/render.ts';
import { traceReportSchema } from '../../tools/probe/trace-schema.ts';
import { fixture, folderWith } from '../support/folders.ts';
import { java, javac, QUICK_JVM } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { eventsOf, fieldsOf, named, onlyAddsTo, target, traceFixture, upTo } from './support.ts';

describe('probes in Java', () => {
  let traced: Awaited<ReturnType<typeof traceFixture>>;
  let events: ReturnType<typeof eventsOf>;
  beforeAll(async () => {
    traced = await traceFixture('java');
    expect(traceReportSchema.parse(traced.report)).toMatchObject({ status: 'traced', problems: [] });
    events = eventsOf(traced.report.runs[0]);
  });

  it('records each way out, with the result, the entry fields and what was sent', () => {
    expect(fieldsOf(events, 'Handle')).toMatchObject([
      { had: 2, order: { item: 'thé "vert"', kind: 'BUY' }, stock: 1, ok: true, sent: ['sold thé "vert"', 'left 1'] },
      { had: 1, stock: 0, ok: false, thrown: null, sent: ['sold jam', 'left 0'] },
      { had: 0, stock: 0, thrown: 'IllegalStateException', sent: [] },
      { had: 0, order: { kind: 'RETURN' }, stock: 1, ok: true, sent: [] },
    ]);
  });

  it('writes objects, enums, bytes, sorted maps and sets, and every digit of a long', () => {
    expect(fieldsOf(events, 'Arrive')[2]).toEqual({
      order: { item: 'jam', kind: 'BUY', id: 9, note: 'gift', next: null },
    });
    const text = readFileSync(traced.report.runs[0].path, 'utf8');
    expect(text).toContain('"id":9223372036854775807,"note":"0x00ff"');
    expect(text).toContain(
      '"shelves":{"$map":[[1,"jam"],[10,"thé \\"vert\\""]]},"seen":{"$set":[9,10,9223372036854775807]}',
    );
  });

  it('finds statements, overloads, constructors and nested classes', () => {
    expect(fieldsOf(events, 'Last')).toEqual([{ shop: { outbox: ['receipt', 'receipt', 'last one'], stock: 0 } }]);
    expect(['Refund', 'Scan', 'Skip'].map((name) => fieldsOf(events, name))).toEqual([
      [{ id: 1 }],
      [{ id: 2 }],
      [{ i: 1 }],
    ]);
    expect(traced.report.counts).toMatchObject({ Made: 10, Shift: 8 });
  });

  it('records no call that a probe makes itself', () => {
    expect(fieldsOf(events, 'Stock')).toEqual([{ stock: 1 }]);
  });

  it('keeps the order of the lock in a synchronized method, a synchronized block and lock/try/finally', () => {
    expect(fieldsOf(events, 'Method')).toEqual(upTo(400).map((n) => ({ was: n - 1, n })));
    expect(fieldsOf(events, 'Block')).toEqual(
      upTo(400).map((n) => ({ was: n - 1, n, result: n, sent: [`block ${n}`] })),
    );
    expect(fieldsOf(events, 'Lock')).toEqual(upTo(400).map((n) => ({ was: n - 1, n, result: n })));
    expect(events.map(({ seq }) => seq)).toEqual(upTo(events.length));
  });

  it('keeps every event of a JVM that halts', () => {
    expect(traced.report.runs.map(({ status, events }) => [status, events])).toEqual([
      ['ok', events.length],
      ['failed', events.length],
    ]);
  });

  it('ties an exception to its probe, keeps it from the target, and names what never fired', () => {
    const fault = { probe: 'Broken@14', line: 41, count: 6, message: expect.stringContaining('NullPointerException') };
    expect(traced.report).toMatchObject({ faults: [fault], neverFired: ['Ping'] });
    expect(named(events, 'Broken')).toHaveLength(2);
    expect(renderTrace(traced.report)).toMatch(/^Broken@14 .* threw 6 times[\s\S]*Never fired: Ping@15/);
  });

  it('moves no line, and gives a patch that applies', () => {
    expect(onlyAddsTo(traced.original, traced.copy, 'src/shop/Till.java')).toBe(true);
    execFileSync('git', ['apply', '--check', '--reverse'], { cwd: traced.copy, input: traced.report.patch });
  });
});

it('ties each compile error to its probe, its helper or the driver', async () => {
  const shop = target(fixture('probe/java/repo'), { 'Drive.java': 'package shop;\nclass Drive { int n = "one"; }' });
  const at = { file: 'src/shop/Till.java', in: 'Till.handle', at: 'entry' };
  const report = await shop.trace({
    build: `${javac} -encoding UTF-8 -d out src/shop/*.java`,
    run: 'true',
    driver: { 'Drive.java': 'src/shop/Drive.java' },
    helpers: { 'src/shop/Till.java': 'int size() { return outbox.length(); }' },
    probes: [
      { ...at, event: 'Fine', fields: { stock: 'stock' } },
      { ...at, event: 'Wrong', fields: { stock: 'stok' } },
    ],
  });
  expect(report.status).toBe('build-failed');
  expect(report.problems).toHaveLength(3);
  expect(report.problems).toEqual(
    expect.arrayContaining([
      { probe: 'Wrong@1', file: 'src/shop/Till.java', line: 41, message: 'cannot find symbol; symbol: variable stok' },
      expect.objectContaining({ probe: 'helpers', message: expect.stringContaining('length()') }),
      expect.objectContaining({ file: 'Drive.java', line: 2 }),
    ]),
  );
});

it('probes a file with CRLF line ends, lambdas, switch rules and a lock that guards one step of many', async () => {
  const source = `import java.util.function.*;
public class Node {
  enum Role { A, B; int rank() { return ordinal(); } }
  int term;
  Supplier<Integer> next(Role role) {
    synchronized (this) { term++; }
    switch (role) { case A -> term += 10; default -> { return null; } }
    if (term > 99) term = 0; else if (term > 5) term *= 2;
    return() -> { return term; };
  }
}`.replaceAll('\n', '\r\n');
  const driver = 'class Drive { public static void main(String[] a) { new Node().next(Node.Role.A).get(); } }';
  const node = target(folderWith({ 'my src/Node.java': source }), { 'Drive.java': driver });
  const at = { file: 'my src/Node.java', in: 'next', fields: { term: 'term' } };
  const report = await node.trace({
    run: `cd "my src" && ${javac} Drive.java && ${java} Drive`,
    driver: { 'Drive.java': 'my src/Drive.java' },
    probes: [
      { ...at, event: 'Rule', at: { after: 'term += 10' } },
      { ...at, event: 'Else', at: { before: 'if (term > 5)' } },
      { ...at, event: 'Exit', at: 'exit', fields: { term: 'term', some: '$result != null' } },
      { ...at, event: 'Lambda', at: { before: 'return term' } },
    ],
  });
  expect(eventsOf(report.runs[0]).map(({ event, term }) => `${event} ${term}`)).toEqual([
    'Rule 11',
    'Else 11',
    'Exit 22',
    'Lambda 22',
  ]);
});

describe('with Maven', () => {
  needs('mvn');
  const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
  const id = (name) => `<groupId>t</groupId><artifactId>${name}</artifactId><version>1</version>`;
  const module = (name, more = '') => pom(`<parent>${id('top')}</parent><artifactId>${name}</artifactId>${more}`);
  const compiler = `<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version><configuration>
    <release>8</release><compilerArgs><arg>-Werror</arg><arg>-Xlint:all,-options</arg></compilerArgs>
    </configuration></plugin>`;

  it('builds several modules with -Werror at Java 8, offline after the setup, and ties an error to its probe', async () => {
    const original = folderWith({
      'pom.xml':
        pom(`${id('top')}<packaging>pom</packaging><modules><module>wire</module><module>node</module></modules>
        <build><plugins>${compiler}</plugins></build>`),
      '.mvn/jvm.config': QUICK_JVM,
      'wire/pom.xml': module('wire'),
      'wire/src/main/java/w/Wire.java': 'package w; public class Wire { public static void send(int n) {} }',
      'node/pom.xml': module('node', `<dependencies><dependency>${id('wire')}</dependency></dependencies>`),
      'node/src/main/java/n/Node.java': 'package n;\nclass Node { void step(int n) { w.Wire.send(n + 1); } }',
    });
    const project = target(original, {
      'Drive.java': 'package n; class Drive { public static void main(String[] a) { new Node().step(1); } }',
    });
    const probes = (field) => ({
      setup: 'mvn -B -q compiler:compile',
      build: 'mvn -B -o compiler:compile',
      run: 'java -cp wire/target/classes:node/target/classes n.Drive',
      driver: { 'Drive.java': 'node/src/main/java/n/Drive.java' },
      probes: [
        { event: 'Step', file: 'node/src/main/java/n/Node.java', in: 'step', at: 'exit', fields: { n: field } },
        { collect: 'Step.sent', file: 'wire/src/main/java/w/Wire.java', in: 'send', at: 'entry', value: 'n' },
      ],
    });
    expect((await project.trace(probes('m'))).problems).toMatchObject([{ probe: 'Step@0', line: 2 }]);
    const report = await project.trace(probes('n'));
    expect(fieldsOf(eventsOf(report.runs[0]), 'Step')).toEqual([{ n: 1, sent: [2] }]);
  });
});
