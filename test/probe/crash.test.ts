import { describe, expect, it } from 'vitest';
import { renderTrace } from '../../tools/probe/render.ts';
import { folderWith } from '../support/folders.ts';
import { java, javac } from '../support/jdk.ts';
import { needs } from '../support/needs.ts';
import { target } from './support.ts';

const HANG = { timeoutMs: 2500 };

/** Builds once. `at` gives the crash that is expected on the line of the target that holds a text. */
function program(file, source, driver, probes, others = {}) {
  const made = target(folderWith({ [file]: source, ...others }), driver);
  const trace = (run, more) => made.trace({ ...probes, run }, more);
  const run = async (...args) => {
    const report = await trace(...args);
    expect(report.problems).toEqual([]);
    return report.runs[0];
  };
  const at = (text, message, kind = 'crash') => ({
    kind,
    message: expect.stringContaining(message),
    file,
    line: source.split('\n').findIndex((line) => line.includes(text)) + 1,
  });
  return { trace, run, at };
}

describe('in Go', () => {
  needs('go');
  const source = `package till
import ("log"; "sync")
type Logger interface{ Panicf(string, ...any) }
type Till struct { mu, door sync.Mutex; stock []int; Log Logger; Done chan int }
func (t *Till) Sell(n int) { t.stock = append(t.stock, n) }
func (t *Till) Item(n int) int { return t.stock[n] }
func (t *Till) Audit() { t.Log.Panicf("short by %d", 3) }
func (t *Till) Close() { log.Panicf("closed") }
func (t *Till) With(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}
func (t *Till) Count() int {
	t.mu.Lock() // again
	defer t.mu.Unlock()
	return len(t.stock)
}
func (t *Till) Report() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Count()
}
func (t *Till) Wait() { <-t.Done }
func (t *Till) Open() { t.door.Lock(); defer t.door.Unlock() }
func (t *Till) Peek() {
	t.mu.Lock()
	defer t.mu.Unlock()
}
`;
  const driver = `package till
import ("fmt"; "os"; "testing"; "time")
type loud struct{}
func (loud) Panicf(format string, all ...any) { panic(fmt.Sprintf(format, all...)) }
func hold(t *Till) { t.mu.Lock(); defer t.mu.Unlock(); t.Count() }
func TestDrive(*testing.T) {
	t := &Till{Log: loud{}}
	t.Sell(1)
	switch os.Getenv("MODE") {
	case "index": t.Item(5)
	case "logger": t.Audit()
	case "log": t.Close()
	case "callback": t.With(func() { panic("mine") })
	case "asleep": t.Report()
	case "waits": t.Wait()
	case "reenters": t.With(func() { t.Count() })
	case "holds": hold(t)
	case "keeps": t.door.Lock(); t.Open()
	case "probe": t.Peek()
	case "hangs": go t.Wait(); go t.Report(); time.Sleep(time.Hour)
	case "stalls": t.With(func() { go t.Count(); time.Sleep(time.Hour) })
	}
}
`;
  const file = 'till/till.go';
  const { trace, run, at } = program(
    file,
    source,
    { 'd.go': driver },
    {
      build: 'go test -vet=off -c -o drive ./till',
      driver: { 'd.go': 'till/d_test.go' },
      probes: [
        { event: 'Sell', file, in: 'Sell', at: 'exit', fields: { n: 'n' } },
        { event: 'Peek', file, in: 'Peek', at: 'exit', fields: { n: 't.Count()' } },
      ],
    },
    { 'go.mod': 'module example.com/shop\ngo 1.20\n' },
  );

  it.each([
    ['index', at('t.stock[n]', 'index out of range [5]')],
    ['logger', at('short by', 'panic: short by 3')],
    ['log', at('"closed"', 'panic: closed')],
    ['asleep', at('// again', 'blocked for good', 'deadlock')],
    ...['callback', 'waits', 'reenters', 'holds', 'keeps', 'probe'].map((mode) => [mode, undefined]),
  ])('%s is blamed on the code only if it failed there', async (mode, crash) => {
    const ended = await run(`MODE=${mode} ./drive`);
    expect([ended.status, ended.crash]).toMatchObject(['failed', crash]);
  });

  it('a hang is a deadlock unless the driver holds the code up', async () => {
    const report = await trace('MODE=hangs ./drive', HANG);
    expect(report.runs).toMatchObject([{ status: 'hung', events: 1, crash: at('// again', 'lock', 'deadlock') }]);
    expect(renderTrace(report)).toContain("A deadlock in the target's own code, at till/till.go:15");
    const stalled = await run('MODE=stalls ./drive', HANG);
    expect([stalled.output, stalled.crash]).toEqual(['The driver was still running after 2.5 s.', undefined]);
  });
});

describe('in Java', () => {
  const source = `package shop;
public class Till {
  int stock;
  public void sell() { stock++; }
  public void item() { java.util.List.of().get(stock); }
  public void with(Runnable task) { try { task.run(); } catch (RuntimeException e) { throw new Error(e); } }
  public void rest() { try { Thread.sleep(99999); } catch (InterruptedException e) { throw new Error(e); } }
  public synchronized void give(Till other, java.util.concurrent.Phaser both) {
    both.arriveAndAwaitAdvance();
    other.take();
  }
  public synchronized void take() { stock--; }
}
`;
  const driver = `import shop.Till;
class Drive {
  static void hold(Till a, Till b, java.util.concurrent.Phaser both) {
    synchronized (a) { both.arriveAndAwaitAdvance(); b.take(); }
  }
  public static void main(String[] args) throws Exception {
    Till a = new Till(), b = new Till();
    var both = new java.util.concurrent.Phaser(2);
    a.sell();
    switch (args[0]) {
      case "main": a.item(); break;
      case "thread": new Thread(a::item).start(); break;
      case "future": java.util.concurrent.CompletableFuture.runAsync(a::item).get(); break;
      case "callback": a.with(() -> { throw new IllegalStateException("mine"); }); break;
      case "caught": try { a.item(); } catch (RuntimeException e) { e.printStackTrace(); } break;
      case "interrupt": Thread.currentThread().interrupt(); a.rest(); break;
      case "cycle": new Thread(() -> a.give(b, both)).start(); b.give(a, both); break;
      case "holds": new Thread(() -> a.give(b, both)).start(); hold(b, a, both); break;
    }
  }
}
`;
  const file = 'src/shop/Till.java';
  const { run, at } = program(
    file,
    source,
    { 'Drive.java': driver },
    {
      build: `${javac} -d out ${file} Drive.java`,
      driver: { 'Drive.java': 'Drive.java' },
      probes: ['sell', 'item'].map((name) => ({ event: name, file, in: name, at: 'exit', fields: { n: 'stock' } })),
    },
  );
  const outOfBounds = at('void item', 'IndexOutOfBounds');

  it.each([
    ['main', 'failed', outOfBounds],
    ['thread', 'ok', outOfBounds],
    ['future', 'failed', outOfBounds],
    ['callback', 'failed', undefined],
    ['caught', 'ok', undefined],
    ['interrupt', 'failed', undefined],
    ['cycle', 'hung', at('void take', 'blocked for good', 'deadlock')],
    ['holds', 'hung', undefined],
  ])('%s is blamed on the code only if it failed there', async (mode, status, crash) => {
    const ended = await run(`${java} -cp out Drive ${mode}`, status === 'hung' ? HANG : {});
    expect([ended.status, ended.crash]).toMatchObject([status, crash]);
  });
});

describe('in Rust', () => {
  needs('rustc');
  const source = `pub fn sell(n: usize) -> usize {
    assert!(n < 5, "too many");
    n
}
pub fn item(n: usize) -> usize { [1, 2][n] }
`;
  const driver = `#[path = "../src/till.rs"] mod till;
fn main() {
    till::sell(1);
    match std::env::args().nth(1).unwrap().as_str() {
        "main" => { till::sell(7); }
        "thread" => { std::thread::spawn(|| till::sell(7)).join().unwrap(); }
        "caught" => { let _ = std::panic::catch_unwind(|| till::sell(7)); panic!("mine"); }
        _ => { till::sell(3); std::process::exit(101); }
    }
}
`;
  const file = 'src/till.rs';
  const { run, at } = program(
    file,
    source,
    { 'd.rs': driver },
    {
      build: 'rustc --edition 2021 examples/d.rs',
      driver: { 'd.rs': 'examples/d.rs' },
      probes: [{ event: 'Sell', file, in: 'sell', at: 'exit', fields: { item: 'item(n)' } }],
    },
  );

  it.each([
    ['main', at('assert!', 'too many')],
    ['thread', at('assert!', 'too many')],
    ['caught', undefined],
    ['probe', undefined],
  ])('%s is blamed on the code only if it failed there', async (mode, crash) => {
    const ended = await run(`./d ${mode}`);
    expect([ended.status, ended.crash]).toMatchObject(['failed', crash]);
  });
});

describe('in C', () => {
  needs('cc');
  // It has no empty line for the tracer's #include to take.
  const source = `#include <assert.h>
int item(int n) { assert(n != 3); return n; }
int sell(int n) {
  assert(n < 5);
  return n;
}
int first(int *all) { return *all; }
`;
  const driver = `#include <assert.h>
int sell(int), first(int *);
int main(int count, char **args) {
  sell(1);
  if (*args[1] == 'a') sell(7);
  if (*args[1] == 's') first(0);
  if (*args[1] == 'p') return sell(3);
  assert(count == 0);
}
`;
  const file = 'src/till.c';
  const { run, at } = program(
    file,
    source,
    { 'd.c': driver },
    {
      build: 'cd src && cc till.c ../d.c -o ../d && cc -g -fsanitize=address till.c ../d.c -o ../checked',
      driver: { 'd.c': 'd.c' },
      probes: [{ event: 'Sell', file, in: 'sell', at: 'exit', fields: { item: 'item(n)' } }],
    },
  );

  it.each([
    ['d assert', at('n < 5', 'n < 5')],
    ['checked signal', at('*all;', 'SEGV')],
    ['d signal', undefined],
    ['d driver', undefined],
    ['d probe', undefined],
  ])('%s is blamed on the code only if it is known to have failed there', async (command, crash) => {
    const ended = await run(`./${command}`);
    expect([ended.status, ended.crash]).toMatchObject(['failed', crash]);
  });
});
