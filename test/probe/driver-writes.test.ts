import { expect, it } from 'vitest';
import { instrument } from '../../tools/probe/instrument/instrument.ts';
import { probesSchema } from '../../tools/probe/probes-schema.ts';
import { folderWith } from '../support/folders.ts';

/** Exactly the driver's lines that end in `// !` must be listed. */
async function check(files, path, driver, probes, helpers = {}) {
  const all = probes.map((probe, index) => ({ event: `E${index}`, at: 'exit', ...probe }));
  const parsed = probesSchema.parse({ run: 'true', driver: { driver: path }, helpers, probes: all });
  const { problems, driverWrites } = await instrument(parsed, folderWith({ driver }), folderWith(files));
  const lines = driver.split('\n').map((line) => line.trim());
  expect(problems).toEqual([]);
  expect(driverWrites.map(({ line }) => lines[line - 1])).toEqual(lines.filter((line) => line.endsWith('// !')));
}

const GO = {
  'go.mod': 'module example.com/shop\n',
  'wire/wire.go': 'package wire\ntype Order struct { Term int; Items []Item }\ntype Item struct { Term int }\n',
  'book.go': `package shop
import "example.com/shop/wire"
type book struct { items []wire.Item; done, spare int }
func (b *book) size() int { return len(b.items) + b.done }
type Config struct { Term, Limit int }
func Defaults() *Config { return &Config{} }
type clock struct { ticks int }
`,
  'till.go': `package shop
import "example.com/shop/wire"
type Till struct { clock; Term int; book *book; cfg *Config; votes map[int]bool; last wire.Order; note string }
var opened int
func New(c *Config) (*Till, error) { return &Till{cfg: c}, nil }
func (t *Till) Take(o *wire.Order) { t.Term = o.Term }
func (t *Till) Votes() map[int]bool { return t.votes }
func (t *Till) Last() wire.Order { return t.last }
func (t *Till) Flush() []wire.Item { all := t.book.items; t.book.items = nil; return all }
func (t *Till) SetTerm(n int) { t.Term = n }
`,
};
const TAKE = {
  file: 'till.go',
  in: 'Take',
  fields: {
    term: 't.Term',
    got: 'o.Term',
    n: 't.book.size()',
    votes: 'votes(t)',
    limit: 't.cfg.Limit',
    last: 't.last',
    ticks: 't.ticks',
    all: 'opened',
  },
};
const VOTES = { 'till.go': 'func votes(t *Till) int { return len(t.votes) }' };

it('takes what a constructor is given for input, though a probe there records it', () =>
  check(
    GO,
    'drive_test.go',
    `package shop
func drive() {
  c := Defaults()
  c.Term = 3
  t, _ := New(c)
  t.Term = 4 // !
}`,
    [TAKE, { file: 'till.go', in: 'New', fields: { first: 'c.Term' } }],
    VOTES,
  ));

it("in Go, lists writes to a probed object's recorded state, by any way", () =>
  check(
    GO,
    'drive_test.go',
    `package shop
import pb "example.com/shop/wire"
type host struct { Term int; votes map[int]bool; till *Till; kept *book; inbox []*pb.Order }
func spoil(b *book) {
  b.done = 1 // !
  b.spare = 1
}
func forge(o *pb.Order) { o.Term = 9; o.Items[0].Term++ }
func drive(hosts map[int]*host) {
  cfg := Defaults()
  cfg.Limit, cfg.Term = 3, 4
  t, _ := New(cfg)
  t.Term = 2 // !
  t.note = ""
  t.SetTerm(3)
  t.clock.ticks++ // !
  opened = 0 // !
  spoil(t.book)
  for _, h := range hosts {
    h.Term++
    delete(h.votes, 1)
    h.inbox[0].Term = 1
    forge(h.inbox[0])
    h.till = t
    h.till.book.items[0].Term = 5 // !
    h.kept = t.book
    h.kept.done-- // !
  }
  seen := t.Votes()
  delete(seen, 1) // !
  seen = map[int]bool{}
  seen[1] = true
  last := t.Last()
  last.Term = 1
  last.Items[0].Term = 1 // !
  t.Flush()[0].Term = 1
  term := t.Term
  term++
  p := &t.Term
  *p = 1 // !
  t.cfg.Limit = 1 // !
  t.cfg.Term = 1
}`,
    [TAKE],
    VOTES,
  ));

it('in Go, tells a type of the driver from one of the same name in the target', () =>
  check(
    GO,
    'cmd/drive/main.go',
    `package main
import ("example.com/shop"; "example.com/other")
type Till struct { Term int }
func main() {
  mine, theirs := &Till{}, []*shop.Till{}
  mine.Term = 1
  other.New().Term = 1
  theirs[0].Term = 1 // !
  theirs[0].Votes()[1] = true // !
}`,
    [TAKE],
    VOTES,
  ));

it('in Java, follows getters, collections, lambdas and subclasses', () =>
  check(
    {
      'shop/Base.java': 'package shop; class Base { int term; static int opened; }',
      'shop/Order.java': 'package shop; class Order { int term; java.util.List<String> log; }',
      'shop/Till.java': `package shop;
        import java.util.*;
        class Till extends Base {
          List<Order> log; Map<Integer, Set<Integer>> votes; List<String> notes;
          void take(Order order) { term = order.term; }
          void add(int n) { term += n; }
          List<Order> log() { return log; }
          List<Order> copy() { return new ArrayList<>(log); }
        }`,
    },
    'shop/Drive.java',
    `package shop;
    import java.util.*;
    class Drive {
      static class Host { int term; List<Order> log = new ArrayList<>(); Till till; }
      static class Rigged extends Till {
        void rig() { term = 9; } // !
      }
      int term;
      Map<Integer, Host> hosts;
      List<Till> tills;
      void run(Order order, Object any) {
        term = 1;
        order.term = 2;
        order.log.add("x");
        Host host = hosts.get(1);
        host.term++;
        host.log.add(order);
        host.log.get(0).term = 1;
        host.till.add(1);
        host.till.notes.clear();
        host.till.copy().clear();
        tills.add(host.till);
        host.till.log().add(order); // !
        var first = tills.get(0).log.get(0);
        first.term = 3; // !
        for (var one : hosts.values()) one.till.votes.get(1).remove(2); // !
        tills.forEach(till -> till.term = 0); // !
        hosts.forEach((id, one) -> one.term = 0);
        ((Base) any).term = 1; // !
        Base.opened++; // !
      }
    }`,
    [
      {
        file: 'shop/Till.java',
        in: 'take',
        fields: { t: 'term', got: 'order.term', l: 'order.log', log: 'log()', v: 'this.votes.size()', n: 'opened' },
      },
    ],
  ));

it('in Rust, sees through guards, references and wrappers', () =>
  check(
    {
      'src/lib.rs': `pub struct Order { pub term: u64 }
        pub struct Shelves { pub stock: u64, pub spare: u64 }
        pub struct Till { pub term: u64, pub log: Vec<Order>, pub shelves: Mutex<Shelves> }
        impl Till {
          pub fn new() -> Self { todo!() }
          pub fn take(&mut self, order: &Order) { let shelves = self.shelves.lock().unwrap(); self.term = order.term; }
        }`,
    },
    'examples/drive.rs',
    `use shop::{Order, Till};
    struct Host { term: u64, log: Vec<Order>, till: Arc<Mutex<Till>> }
    fn drive(hosts: &mut Vec<Host>, order: &mut Order) {
      order.term = 1;
      let mut till = Till::new();
      till.term = 1; // !
      till.shelves.lock().unwrap().stock = 1; // !
      till.shelves.lock().unwrap().spare = 1;
      let mut copy = till.log.clone();
      copy.clear();
      let log = &mut till.log;
      log.pop(); // !
      for host in hosts.iter_mut() {
        host.term += 1;
        host.log.clear();
        let mut held = host.till.lock().unwrap();
        if let Some(last) = held.log.last_mut() { last.term = 0; } // !
      }
    }`,
    [
      {
        file: 'src/lib.rs',
        in: 'take',
        fields: { t: 'self.term', got: 'order.term', log: 'self.log', s: 'shelves.stock' },
      },
    ],
  ));

it('in C, finds the object behind a handle, and globals', () =>
  check(
    {
      'till.h': `typedef void *till_t;
typedef struct { int term; } order_t;
typedef struct inner { int term; int votes[3]; order_t *log; } inner_t;
extern int opened;`,
      'till.c': `#include "till.h"

int opened;
void take(till_t *handle, order_t *order, order_t *reply) {
  inner_t *me = (inner_t *)handle;
  me->term = reply->term = order->term;
}`,
    },
    'drive.c',
    `#include "till.h"
struct host { int term; till_t *till; order_t out; };
void drive(struct host *h, order_t *order) {
  h->term = order->term = h->out.term = 1;
  inner_t *in = (inner_t *)h->till;
  in->term = 1; // !
  memset(in->votes, 0, 12); // !
  order_t copy = in->log[0], *first = &in->log[0];
  copy.term = 1;
  first->term = 1; // !
  opened++; // !
}`,
    [
      {
        file: 'till.c',
        in: 'take',
        at: { after: 'me->term' },
        fields: {
          t: 'me->term',
          got: 'order->term',
          r: 'reply->term',
          v: 'me->votes[0]',
          l: 'me->log[0].term',
          n: 'opened',
        },
      },
    ],
  ));

it('in C++, tells a reference from a copy', () =>
  check(
    {
      'till.hpp': `struct Order { int term; };
class Till { public: int term; std::vector<Order> log; void take(const Order &order); std::vector<Order> &all() { return log; } };`,
      'till.cpp': '#include "till.hpp"\n\nvoid Till::take(const Order &order) { term = order.term; }\n',
    },
    'drive.cpp',
    `struct Host { int term; std::vector<Order> log; std::unique_ptr<Till> till; void tick() { term++; log.clear(); } };
void drive(std::vector<Host> &hosts, Order &order) {
  order.term = 1;
  auto own = std::make_unique<Till>();
  own->term = 1; // !
  for (auto &host : hosts) {
    host.log.push_back(order);
    auto copy = host.till->all();
    copy.clear();
    auto &same = host.till->all();
    same.back().term = 2; // !
    int &term = host.till->term;
    term = 3; // !
  }
}`,
    [{ file: 'till.cpp', in: 'take', fields: { t: 'term', got: 'order.term', log: 'log' } }],
  ));
