import { describe, expect, it } from 'vitest';
import { renderTrace } from '../../tools/probe/render.ts';
import { folderWith } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { once } from './once.ts';
import { eventsOf, fieldsOf, target } from './support.ts';

/** Traces a program of one file once, and gives the fields of an event. */
function traced(file, source, run, probes) {
  const events = once(async () => {
    const report = await target(folderWith({ [file]: source })).trace({
      run,
      probes: probes.map((probe) => ({ file, at: 'exit', ...probe })),
    });
    expect(report, renderTrace(report)).toMatchObject({ status: 'traced', faults: [], runs: [{ status: 'ok' }] });
    return eventsOf(report.runs[0]);
  });
  return async (event) => fieldsOf(await events(), event);
}

describe('a call in Rust keeps what is its own', () => {
  needs('rustc');
  const source = `use std::{future::{poll_fn, Future}, pin::Pin, sync::{Arc, Mutex}, task::*};
    async fn pause() { let mut turns = 0; poll_fn(|_| { turns += 1; if turns > 1 { Poll::Ready(()) } else { Poll::Pending } }).await }
    fn send(_note: u32) {}
    async fn serve(id: u32) { send(id); pause().await; send(id + 1); }
    async fn span(id: u32) -> u32 { pause().await; id }
    static COUNT: Mutex<u32> = Mutex::new(0);
    async fn count(id: u32) -> u32 { { let mut count = COUNT.lock().unwrap(); *count += 1; } pause().await; id }
    async fn hold() { let count = COUNT.lock().unwrap(); send(1); pause().await; }
    fn nest(depth: u32) { if depth == 0 { panic!() } let _ = std::panic::catch_unwind(|| nest(depth - 1)); }

    struct Idle;
    impl Wake for Idle { fn wake(self: Arc<Self>) {} }
    fn turn<F: Future>(task: &mut Pin<Box<F>>) { let _ = task.as_mut().poll(&mut Context::from_waker(&Arc::new(Idle).into())); }
    fn in_turns<F: Future>(first: F, second: F) {
        let mut tasks = [Box::pin(first), Box::pin(second)];
        for _ in 0..2 { tasks.iter_mut().for_each(turn); send(0); }
    }
    fn main() {
        in_turns(serve(10), serve(20));
        let mut moved = Box::pin(serve(30));
        turn(&mut moved);
        turn(&mut Box::pin(serve(40)));
        std::thread::spawn(move || turn(&mut moved)).join().unwrap();
        in_turns(span(1), span(2));
        let mut alone = Box::pin(span(3));
        for _ in 0..2 { turn(&mut alone) }
        in_turns(count(1), count(2));
        nest(1);
        turn(&mut Box::pin(hold()));
        send(2);
    }`;
  const fields = traced('main.rs', source, 'rustc --edition 2021 main.rs && ./main', [
    { event: 'Serve', in: 'serve', entry: { was: 'id' }, fields: { id: 'id' } },
    { collect: ['Serve.sent', 'Hold.sent'], in: 'send', at: 'entry', value: '_note' },
    { event: 'Hold', in: 'hold', fields: { count: '*count' } },
    { opens: 'Span', in: 'span', at: 'entry', fields: { opened: 'id' } },
    { event: 'Span', in: 'span', fields: { id: 'id' } },
    { event: 'Count', in: 'count', fields: { count: '*count', id: '$result' } },
    { event: 'Nest', in: 'nest', entry: { was: 'depth' }, fields: { depth: 'depth' } },
  ]);

  it('when tasks take turns, change threads or are dropped', async () => {
    expect(await fields('Serve')).toMatchObject([10, 20, 30].map((id) => ({ was: id, id, sent: [id, id + 1] })));
  });

  it('with its interval, and as a thread of its own only where it overlaps another task', async () => {
    const [first, second, alone] = await fields('Span');
    expect([first, second, alone]).toMatchObject([1, 2, 3].map((id) => ({ opened: id, id })));
    expect(first.since).toBeLessThan(second.since);
    expect(first.thread).not.toBe(second.thread);
    expect(alone.thread).toBe((await fields('Serve'))[0].thread);
  });

  it('when it waits between the release of its lock and its result', async () => {
    expect(await fields('Count')).toMatchObject([1, 2].map((id) => ({ count: id, id })));
  });

  it('when it is dropped while it holds its lock', async () => {
    expect(await fields('Hold')).toMatchObject([{ count: 2, sent: [1] }]);
  });

  it('when a call inside it panics', async () => {
    expect(await fields('Nest')).toMatchObject([{ was: 1, depth: 1 }]);
  });
});

describe('a call in C keeps what is its own', () => {
  needs('cc');
  const source = `#include <setjmp.h>

    static jmp_buf out;
    void nest(int depth) { if (depth == 0) longjmp(out, 1); if (!setjmp(out)) nest(depth - 1); }
    void span(int depth) { if (depth > 0) span(depth - 1); }
    int main(void) { nest(1); nest(1); span(1); }`;
  const fields = traced('main.c', source, 'cc main.c -o main && ./main', [
    { event: 'Nest', in: 'nest', entry: { was: 'depth' }, fields: { depth: 'depth' } },
    { opens: 'Span', in: 'span', at: 'entry', fields: { opened: 'depth' } },
    { event: 'Span', in: 'span', fields: { depth: 'depth' } },
  ]);

  it('when a call inside it is left by longjmp', async () => {
    expect(await fields('Nest')).toMatchObject(Array(2).fill({ was: 1, depth: 1 }));
  });

  it('when it calls itself inside its interval', async () => {
    expect(await fields('Span')).toMatchObject([0, 1].map((depth) => ({ opened: depth, depth })));
  });
});

describe('a coroutine in C++ keeps what is its own', () => {
  needs('c++');
  const source = `#include <coroutine>

    struct Task {
      struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
      };
      std::coroutine_handle<> resume;
    };
    void send(int note) {}
    Task serve(int id) { send(id); if (id) co_await std::suspend_always{}; [] { send(0); }(); send(id + 1); }
    int main() { Task first = serve(10), second = serve(20); first.resume(); second.resume(); }`;
  const fields = traced('main.cpp', source, 'c++ -std=c++20 main.cpp -o main && ./main', [
    { opens: 'Serve', in: 'serve', at: 'entry', fields: { opened: 'id' } },
    { event: 'Serve', in: 'serve', entry: { was: 'id' }, fields: { id: 'id' } },
    { collect: 'Serve.sent', in: 'send', at: 'entry', value: 'note' },
  ]);

  it('when two take turns', async () => {
    expect(await fields('Serve')).toMatchObject(
      [10, 20].map((id) => ({ opened: id, was: id, id, sent: [id, 0, id + 1] })),
    );
  });
});
