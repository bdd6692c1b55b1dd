version: 1
spec: Semaphore.tla
constants:
  MaxWeight: '4'
  Priorities: '-1..2'
  Values: '-1..5'
define: |
  WaiterView == [w \in Weights |-> [i \in DOMAIN waiters[w] |-> waiters[w][i].priority]]
  Flat(ss) == LET f[n \in 0..Len(ss)] == IF n = 0 THEN <<>> ELSE f[n - 1] \o ss[n] IN f[Len(ss)]
events:
  NewSemaphore:
    action: NewSemaphore(e.v)
    after: { kind: e.kind, value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters }
  NewMutex:
    action: NewMutex
    after: { kind: e.kind, value: e.value }
  Acquire:
    - when: ~e.threw
      action: Acquire(e.w, e.p)
      after: { value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters, out.granted: e.granted }
    - when: e.threw
      refuses: Acquire(e.w, e.p)
      after: &state { value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters }
      expect: [ 'e.granted = <<>>' ]
  Wait:
    - when: ~e.threw
      action: WaitForUnlock(e.w, e.p)
      after: { value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters, out.woken: e.woken }
    - when: e.threw
      refuses: WaitForUnlock(e.w, e.p)
      after: *state
      expect: [ 'e.woken = <<>>' ]
  SetValue:
    action: SetValue(e.v)
    after: &dispatched { value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters, out.granted: e.granted, out.woken: Flat(e.woken) }
  Release:
    - when: ~e.threw /\ pending = 0
      action: Release(e.w)
      after: *dispatched
    - when: ~e.threw /\ pending > 0
      action: FinishRelease
      before: { pending: e.w }
      after: *dispatched
    - when: e.threw
      refuses: Release(e.w)
      after: *state
      expect: [ 'e.granted = <<>>', 'e.woken = <<>>' ]
  Cancel:
    action: Cancel
    after: { value: e.s.value, queue: e.s.queue, WaiterView: e.s.waiters, out.rejected: Flat(e.rejected) }
  Releaser:
    - when: ~e.called
      action: CallReleaser(e.w, e.called)
      after: { pending: e.w }
    - when: e.called
      refuses: CallReleaser(e.w, e.called)
  MutexRelease:
    - action: MutexRelease
      before: { value: e.value }
    - refuses: MutexRelease
      before: { value: e.value }
  IsLocked:
    stutter: a query that only reads
    after: { 'value <= 0': e.locked }
  GetValue:
    stutter: a query that only reads
    after: { value: e.value }
waive:
  hidden:
    forced: a history variable that only a property reads
    held: it counts closures that the callers hold, of which the semaphore keeps no record; each grant and each releaser call is compared
