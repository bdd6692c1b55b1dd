import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { eventsOf, fieldsOf, named, target } from './support.ts';

/** Each probe is `[in, at, fields, more]`, and its event is its function's name. */
function program(file, source, others = {}) {
  const [driverName, command] = file.endsWith('.py') ? ['drive.py', 'python3'] : ['drive.mjs', 'node'];
  const original = folderWith({ [file]: source, ...others });
  const trace = (driver, probes, { request, ...more } = {}) =>
    target(original, { [driverName]: driver }).trace(
      {
        run: `${command} ${driverName}`,
        driver: { [driverName]: driverName },
        probes: probes.map((one) =>
          one.length ? { event: one[0], file, in: one[0], at: one[1], fields: one[2], ...one[3] } : { file, ...one },
        ),
        ...more,
      },
      request,
    );
  async function events(...args) {
    const { problems, faults, runs } = await trace(...args);
    expect([problems, faults, runs[0]?.status], runs[0]?.output).toEqual([[], [], 'ok']);
    return eventsOf(runs[0]);
  }
  const lineOf = (text) => source.split('\n').findIndex((line) => line.includes(text)) + 1;
  return { trace, events, lineOf };
}

describe('Python', () => {
  needs('python3');
  const { trace, events, lineOf } = program(
    'till.py',
    `import asyncio, threading
from shelf import restock
class Till:
    def __init__(self):
        self.lock, self.__stock, self.sold = threading.Lock(), 0, []
    def show(self, value): return value
    def add(self):
        with self.lock:
            self.__stock += 1
        return None
    def take(self):
        self.lock.acquire()
        try:
            self.__stock -= 1
        finally:
            self.lock.release()
    def refill(self):
        with self.lock: low = self.__stock < 5
        with self.lock:
            if low and self.__stock < 9: self.__stock += restock(self)
    def send(self, text): pass
    async def wrap(self, name):
        await asyncio.sleep(0)
        self.send(name + "2")
    async def serve(self, name, turns):
        self.send(name + "1")
        for _ in range(turns): await self.wrap(name)
        self.sold.append(name)
        if name == "bad": raise KeyError(name)
        return name
    def item(self, index):
        return self.sold[index]
`,
    { 'shelf.py': 'def restock(till):\n    return 2 if till.sold else 1\ndef unused(a):\n    return a > 1\n' },
  );
  const HEAD =
    'import asyncio, collections, dataclasses, enum, os, queue, threading\nfrom till import Till\ntill = Till()\n';
  const SHOW = [['show', 'exit', { value: '$result' }]];

  it('records values, and a cycle is a fault that the target never sees', async () => {
    const shown = {
      'enum.Enum("Role", "LEADER").LEADER': 'LEADER',
      '{"b": (1, 2.5), "a": None}': { a: null, b: [1, 2.5] },
      '{2: b"ok", 1: b"\\xff"}': {
        $map: [
          [1, '0xff'],
          [2, 'ok'],
        ],
      },
      '{3, 1}': { $set: [1, 3] },
      'collections.namedtuple("Vote", "term")(4)': { term: 4 },
      'dataclasses.make_dataclass("Entry", ["at"], slots=True)("é")': { at: 'é' },
      'collections.deque([True])': [true],
      'queue.Queue()': [],
      till: { _Till__stock: 0, sold: [] },
    };
    const calls = Object.keys(shown).map((code) => `till.show(${code})\n`);
    const report = await trace(`${HEAD}${calls.join('')}loop = []\nloop.append(loop)\ntill.show(loop)\n`, SHOW);
    expect(eventsOf(report.runs[0]).map(({ value }) => value)).toEqual(Object.values(shown));
    expect(report).toMatchObject({
      runs: [{ status: 'ok' }],
      faults: [{ message: expect.stringContaining('cyclic') }],
    });
  });

  it('reads under the lock in every thread, and in a forked process', async () => {
    const driver = `${HEAD}import sys; sys.setswitchinterval(1e-6)
threads = [threading.Thread(target=lambda step=step: [step() for _ in range(150)]) for step in [till.add, till.take] * 2]
[one.start() for one in threads]; [one.join() for one in threads]
till.add()
if os.fork(): os.wait()
else: till.add()`;
    const both = ['add', 'take'].map((name) => [
      name,
      'exit',
      { now: 'self.__stock' },
      { entry: { was: 'self.__stock' } },
    ]);
    const lines = await events(driver, both);
    expect(lines.map(({ was }) => was)).toEqual([0, ...lines.slice(0, -1).map(({ now }) => now)]);
    expect(lines.filter(({ event, was, now }) => now - was !== (event === 'add' ? 1 : -1))).toEqual([]);
    expect([lines.length, lines.at(-1).process]).toEqual([602, 2]);
  });

  it('keeps the values of each call across an await', async () => {
    const driver = `${HEAD}async def main():
    await asyncio.gather(till.serve("a", 2), till.serve("b", 1), till.serve("bad", 0), return_exceptions=True)
asyncio.run(main())`;
    const lines = await events(driver, [
      ['serve', 'exit', { got: '$result', threw: '$thrown' }, { entry: { name: 'name', had: 'len(self.sold)' } }],
      { collect: 'serve.sent', in: 'send', at: 'entry', value: 'text' },
    ]);
    expect(fieldsOf(lines, 'serve')).toEqual([
      { name: 'bad', had: 0, got: null, threw: 'KeyError', sent: ['bad1'] },
      { name: 'b', had: 0, got: 'b', threw: null, sent: ['b1', 'b2'] },
      { name: 'a', had: 0, got: 'a', threw: null, sent: ['a1', 'a2', 'a2'] },
    ]);
  });

  it('changes what the probed code calls, and pauses before a lock is taken again', async () => {
    const driver = `${HEAD}threading.Timer(0.05, int).start()\nfor _ in range(20): till.refill()\nprint(os.path.getsize(os.environ["TLAFIT_TRA" "CER_PAUSES"]) > 0)`;
    const { changes, runs } = await trace(driver, [['refill', 'exit', { now: 'self.__stock' }]], {
      request: { switches: true },
    });
    expect(changes.map(({ change }) => change)).toEqual(
      expect.arrayContaining([
        '`till.sold` is never true',
        '`low` is never false in `low and self.__stock < 9`',
        '`self.__stock < 5` becomes `self.__stock <= 5`',
        '`self.__stock += restock(self)` is dropped',
      ]),
    );
    expect(changes.filter(({ symbol }) => !/refill|restock/.test(symbol))).toEqual([]);
    expect(runs[0].output).toContain('True');
  });

  it.each([
    ['the program', 'till.item(3)', true],
    ['a thread', 'threading.Thread(target=till.item, args=[3]).start()', true],
    ['nothing', 'import traceback\ntry: till.item(3)\nexcept IndexError: traceback.print_exc()', false],
    ['the driver', 'till.sold[3]', false],
  ])('an exception that ends %s', async (_, code, isCrash) => {
    const { runs } = await trace(HEAD + code, [...SHOW, ['item', 'exit', { index: 'index' }]]);
    const crash = { file: 'till.py', line: lineOf('self.sold[index]'), message: expect.stringContaining('IndexError') };
    expect(runs[0].crash).toEqual(isCrash ? expect.objectContaining(crash) : undefined);
  });

  it("lists a driver's writes to recorded state, and no others", async () => {
    const writes = ['till.sold.append(1)', 'till._Till__stock = 1', 'Till.add = None', 'setattr(till, "a", 1)'];
    const others =
      'class Order:\n  def __init__(self): self.sold = 1\norder = Order()\norder.sold = 2\ntill.note = 1\n';
    const { driverWrites } = await trace(HEAD + others + writes.join('\n'), [
      ['add', 'exit', { a: 'self.sold', b: 'self.__stock' }],
    ]);
    expect(driverWrites.map(({ code }) => code)).toEqual(writes);
  });

  it.each([
    ['self.sold.pop()', 'only read'],
    ['self.add()', 'only read'],
    ['len(self.sold) +', 'not valid python'],
    ['Role.LEADER', 'constant'],
  ])('refuses the field %s', async (code, why) => {
    expect((await trace('', [['show', 'entry', { code }]])).problems).toMatchObject([
      { message: expect.stringContaining(why) },
    ]);
  });

  it('numbers objects as it first sees them', async () => {
    const driver = `${HEAD}for one in [[], till, [], None, till]: till.show(one)\nfor _ in range(2): till.show(Till())`;
    const lines = await events(driver, [['show', 'entry', { id: '$id(value)' }]]);
    expect(lines.map(({ id }) => id)).toEqual([1, 2, 3, null, 2, 4, 5]);
  });

  it('has helpers from the first line on', async () => {
    const helpers = {
      'till.py': 'def sizes(till):\n    found = []\n    found.append(len(till.sold))\n    return found\n',
    };
    expect(await events(`${HEAD}till.show(1)`, [['show', 'entry', { a: 'sizes(self)' }]], { helpers })).toMatchObject([
      { a: [0] },
    ]);
  });
});

describe('JavaScript', () => {
  const { trace, events, lineOf } = program(
    'till.mjs',
    `class Base { constructor() { this.sold = [] } }
export class Till extends Base {
  #stock = 0
  constructor(first) { super(); this.#stock = first }
  show = (value) => value
  send(text) {}
  async wrap(name) {
    await null
    this.send(name + 2)
  }
  async serve(name, turns) {
    this.send(name + 1)
    while (turns--) await this.wrap(name)
    try { await Promise.reject(1) } catch { this.send(name + 3) }
    this.sold.push(name)
    if (name === 'bad') throw new RangeError(name)
    return name
  }
  item(index) {
    return this.sold[index].name
  }
}`,
  );
  const HEAD = "import { Till } from './till.mjs'\nconst till = new Till(7);\n";

  it('records values, private fields too', async () => {
    const shown = {
      'new Map([[2, 1n], [1, undefined]])': {
        $map: [
          [1, null],
          [2, 1],
        ],
      },
      "{ b: new Set('ba'), f() {}, c: Buffer.from([255]), d: NaN }": { b: { $set: ['a', 'b'] }, c: '0xff', d: 'NaN' },
      till: { sold: [] },
    };
    const lines = await events(
      HEAD +
        Object.keys(shown)
          .map((code) => `till.show(${code});`)
          .join(''),
      [
        ['show', 'exit', { value: '$result' }],
        ['Till.constructor', 'exit', { stock: 'this.#stock' }, { event: 'Made' }],
      ],
    );
    expect(named(lines, 'show').map(({ value }) => value)).toEqual(Object.values(shown));
    expect(fieldsOf(lines, 'Made')).toEqual([{ stock: 7 }]);
  });

  it('keeps the values of each call across an await', async () => {
    const driver = `${HEAD}const all = Promise.allSettled([till.serve('a', 2), till.serve('b', 1), till.serve('bad', 0)])
till.send('stray')\nawait null\ntill.send('stray')`;
    const lines = await events(driver, [
      [
        'serve',
        'exit',
        { got: '$result', threw: '$thrown === null ? null : $thrown ?? 1' },
        { entry: { name: 'name', had: 'this.sold.length' } },
      ],
      { collect: 'serve.sent', in: 'send', at: 'entry', value: 'text' },
    ]);
    expect(fieldsOf(lines, 'serve')).toEqual([
      { name: 'bad', had: 0, got: null, threw: 'RangeError', sent: ['bad1', 'bad3'] },
      { name: 'b', had: 0, got: 'b', threw: null, sent: ['b1', 'b2', 'b3'] },
      { name: 'a', had: 0, got: 'a', threw: null, sent: ['a1', 'a2', 'a2', 'a3'] },
    ]);
  });

  it('numbers objects as it first sees them, in a helper too', async () => {
    const helpers = { 'till.mjs': 'function ids(all) { return all.map((one) => $id(one)); }' };
    const probes = [['show', 'entry', { own: '$id(this)', given: 'ids(value)' }]];
    const lines = await events(`${HEAD}till.show([{}, till, () => 1, 7])`, probes, { helpers });
    expect(lines).toMatchObject([{ own: 1, given: [2, 1, 3, null] }]);
  });

  it.each([
    ['till.item(3)', 'sold[index]'],
    ["till.serve('bad', 1)", 'RangeError'],
    ['try { till.item(3) } catch (error) { console.log(error); till.none() }', undefined],
  ])('tells whose crash %s is', async (code, place) => {
    const { runs } = await trace(HEAD + code, [['item', 'exit', { index: 'index' }]]);
    expect(runs[0].crash).toEqual(place && expect.objectContaining({ file: 'till.mjs', line: lineOf(place) }));
  });

  it("lists a driver's writes to recorded state, and refuses a field that writes", async () => {
    const probes = (code) => [['item', 'exit', { code }]];
    const { driverWrites } = await trace(
      `${HEAD}const order = {}\norder.sold = 1\ntill.sold.push(1)`,
      probes('this.sold'),
    );
    expect(driverWrites.map(({ code }) => code)).toEqual(['till.sold.push(1)']);
    for (const code of ['this.sold.shift()', 'delete this.sold[0]', 'this.#stock++'])
      expect((await trace('', probes(code))).problems).toMatchObject([
        { message: expect.stringContaining('only read') },
      ]);
  });
});
