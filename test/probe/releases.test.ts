import { describe, expect, it } from 'vitest';
import { instrument } from '../../tools/probe/instrument/instrument.ts';
import { probesSchema } from '../../tools/probe/probes-schema.ts';
import { renderTrace } from '../../tools/probe/render.ts';
import { folderWith } from '../support/folders.ts';
import { target } from './support.ts';

const FILES = {
  'till.go': `package shop
type Till struct { mu, logMu sync.Mutex; n int; disk *Disk }
func (t *Till) Sell() { t.mu.Lock(); t.n++; t.finish() }
func (t *Till) Save() { t.mu.Lock(); defer t.mu.Unlock(); t.n++; t.persist() }
func (t *Till) Log() { t.mu.Lock(); defer t.mu.Unlock(); t.n++; t.note(); t.disk.finish(); go t.finish() }
func (t *Till) Late() { t.mu.Lock(); t.n++; t.mu.Unlock(); t.flush() }
func (t *Till) Other() { t.logMu.Lock(); defer t.logMu.Unlock(); t.n++; t.flush() }
`,
  'locks.go': `package shop
func (t *Till) finish() { t.mu.Unlock() }
func (t *Till) persist() { t.flush() }
func (t *Till) flush() { t.mu.Unlock(); sync(); t.mu.Lock() }
func (t *Till) note() { t.logMu.Lock(); t.logMu.Unlock() }
type Disk struct { mu sync.Mutex }
func (d *Disk) finish() { d.mu.Lock(); defer d.mu.Unlock() }
`,
  'Till.java': `class Till {
  int n; Lock lock; Condition ready; CountDownLatch done;
  void sell() { lock.lock(); n++; finish(); }
  void finish() { lock.unlock(); }
  synchronized void give() throws Exception { n++; rest(); }
  synchronized void take() throws Exception { rest(); n--; }
  void rest() throws Exception { wait(); }
  void ask() { lock.lock(); try { n++; answer(); } finally { lock.unlock(); } }
  void answer() { ready.await(); }
  synchronized void join() { n++; joined(); }
  void joined() { done.await(); }
}`,
  'till.c': `
static void finish(struct till *t) { pthread_mutex_unlock(&t->mu); }
static void note(struct till *t) { pthread_mutex_lock(&t->log); pthread_mutex_unlock(&t->log); }
void sell(struct till *t) { pthread_mutex_lock(&t->mu); t->n++; finish(t); }
void count(struct till *t) { t->n++; note(t); }`,
  'till.cpp': `
struct Till {
  void flush(std::unique_lock<std::mutex> &held) { held.unlock(); held.lock(); }
  void note() { std::unique_lock<std::mutex> own(log); own.unlock(); }
  void sell() { std::unique_lock<std::mutex> guard(mu); n++; flush(guard); }
  void count() { std::unique_lock<std::mutex> guard(mu); n++; note(); }
};`,
  'till.rs': `struct Till { n: Mutex<u8> }
impl Till {
  fn finish(&self, mut n: MutexGuard<u8>) { *n += 1; }
  fn sell(&self) { let n = self.n.lock().unwrap(); self.finish(n); }
  fn count(&self) { let n = self.n.lock().unwrap(); drop(n); }
}`,
};
const original = folderWith(FILES);
const probeOf = (file, name, more) => ({ event: 'E', file, in: name, at: 'exit', fields: { n: 'n' }, ...more });

async function warningsOf(...probes) {
  const { problems, warnings } = await instrument(probesSchema.parse({ run: 'true', probes }), original, original);
  expect(problems).toEqual([]);
  return warnings;
}

describe('a callee that releases the lock of an exit probe', () => {
  it.each([
    ['till.go', 'Sell', /^E@0 .*Till.Sell, but finish releases mu at locks.go:2, .* till.go:3\. .*no lock/],
    ['till.go', 'Save', /flush releases t.mu at locks.go:4, .* till.go:4\. .*not one step/],
    ['Till.java', 'sell', /finish releases lock at Till.java:4.*no lock/],
    ['Till.java', 'give', /rest waits .* at Till.java:7.*not one step/],
    ['Till.java', 'ask', /answer waits and so releases lock at Till.java:9/],
    ['till.c', 'sell', /finish releases mu at till.c:2.*no lock/],
    ['till.cpp', 'sell', /flush releases mu at till.cpp:3.*not one step/],
    ['till.rs', 'sell', /till.rs:4 hands the guard to finish/],
  ])('is named: %s %s', async (file, name, text) => {
    expect(await warningsOf(probeOf(file, name))).toEqual([expect.stringMatching(text)]);
  });

  it.each([
    ['till.go', 'Log', {}],
    ['till.go', 'Late', {}],
    ['till.go', 'Other', {}],
    ['till.go', 'Sell', { lock: false }],
    ['till.go', 'Sell', { at: { before: 't.finish()' } }],
    ['Till.java', 'take', {}],
    ['Till.java', 'join', {}],
    ['till.c', 'count', {}],
    ['till.cpp', 'count', {}],
    ['till.rs', 'count', {}],
  ])('is not seen in %s %s %j', async (file, name, more) => {
    expect(await warningsOf(probeOf(file, name, more))).toBeUndefined();
  });

  it('is no trouble for an interval', async () => {
    const opens = { opens: 'E', file: 'till.go', in: 'Sell', at: 'entry' };
    expect(await warningsOf(probeOf('till.go', 'Sell'), opens)).toBeUndefined();
  });

  it('is in the report and its text', async () => {
    const report = await target(original).trace({ run: 'true', probes: [probeOf('till.go', 'Sell')] });
    expect(renderTrace(report)).toContain('finish releases mu at locks.go:2');
  });
});
