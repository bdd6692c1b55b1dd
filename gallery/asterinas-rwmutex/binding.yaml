version: 1
spec: RwMutex.tla
constants:
  Threads: '{1, 2, 3, 4}'
  MaxQueue: '1000000'
events:
  CallRead:
    action: 'Call(e.t, "read")'
    after: &l { lock.w: e.lock.w, lock.u: e.lock.u, lock.b: e.lock.b, lock.r: e.lock.r }
  CallWrite: { action: 'Call(e.t, "write")', after: *l }
  CallUpread: { action: 'Call(e.t, "upread")', after: *l }
  FailRead: { action: FailRead(e.t), refuses: AcquireReadLock(e.t), after: *l }
  TryRead:
    - { when: e.ok, action: AcquireReadLock(e.t), refuses: FailRead(e.t), after: *l }
    - { when: ~e.ok, action: UndoRead(e.t), after: *l }
  TryWrite:
    - { when: e.ok, action: AcquireWriteLock(e.t), refuses: FailWrite(e.t), after: *l }
    - { when: ~e.ok, action: FailWrite(e.t), refuses: AcquireWriteLock(e.t), after: *l }
    - { when: ~e.ok, refuses: [AcquireWriteLock(e.t), FailWrite(e.t)], before: { 'pc[e.t]': '"user"' }, after: *l }
  MarkUpRead: { action: MarkUpRead(e.t), refuses: [AcquireUpReadLock(e.t), FailUpRead(e.t)], after: *l }
  TryUpread:
    - { when: e.ok, action: AcquireUpReadLock(e.t), refuses: [MarkUpRead(e.t), FailUpRead(e.t)], after: *l }
    - { when: ~e.ok, action: UndoUpRead(e.t), after: *l }
    - { when: ~e.ok, action: FailUpRead(e.t), refuses: [AcquireUpReadLock(e.t), MarkUpRead(e.t)], after: *l }
    - when: ~e.ok
      refuses: [AcquireUpReadLock(e.t), MarkUpRead(e.t), FailUpRead(e.t)]
      before: { 'pc[e.t]': '"user"' }
      after: *l
  ReadDropWakes: { action: ReleaseRead(e.t), after: *l, expect: ['pc''[e.t] = "check"'] }
  ReadDropped:
    - { action: ReleaseRead(e.t), after: *l, expect: ['pc''[e.t] = "user"'] }
    - { action: WakeReturn(e.t), after: *l }
  WriteDropWakes: { action: ReleaseWrite(e.t), after: *l }
  WriteDropped: { action: WakeReturn(e.t), refuses: [SeeWaiters(e.t), Pop(e.t)], after: *l }
  UpDropWakes: { action: ReleaseUpRead(e.t), after: *l, expect: ['pc''[e.t] = "check"'] }
  UpDropped:
    - { action: ReleaseUpRead(e.t), after: *l, expect: ['pc''[e.t] = "user"'] }
    - { action: WakeReturn(e.t), after: *l }
  BeginUpgrade: { action: BeginUpgrade(e.t), after: *l }
  Upgraded: { action: Upgrade(e.t), after: *l }
  UpgradeRefused: { refuses: Upgrade(e.t), before: { 'pc[e.t]': '"upgrading"' }, after: *l }
  BeginDowngrade: { action: BeginDowngrade(e.t), after: *l }
  Downgraded: { action: Downgrade(e.t), after: *l }
  DowngradeRefused: { refuses: Downgrade(e.t), before: { 'pc[e.t]': '"downgrading"' }, after: *l }
  Enqueue: { action: Enqueue(e.t), after: { queue: e.queue, Len(queue): e.n } }
  SeeOne: { action: SeeWaiters(e.t), refuses: WakeReturn(e.t), after: { Len(queue): e.n, 'call[e.t]': '"one"' } }
  SeeAll: { action: SeeWaiters(e.t), refuses: WakeReturn(e.t), after: { Len(queue): e.n, 'call[e.t]': '"all"' } }
  Pop: { action: Pop(e.t), refuses: WakeReturn(e.t), after: { queue: e.queue, Len(queue): e.n, 'target[e.t]': e.target } }
  WakeUp:
    - { when: e.ok, action: WakeUp(e.t), before: { 'target[e.t]': e.owner }, after: { 'woken[e.owner]': e.woken } }
    - when: ~e.ok
      action: WakeUp(e.t)
      before: { 'target[e.t]': '0' }
      unused: { owner: a closed waker wakes nobody, woken: the spec keeps no flag for a closed waker }
  Wait: { stutter: 'entering do_wait changes nothing, and shows whether a wake-up came first', after: { 'woken[e.t]': e.woken, 'pc[e.t]': '"wait"' } }
  Resume: { action: Resume(e.t), after: { 'woken[e.t]': e.woken } }
  Close: { action: Close(e.t) }
waive:
  spontaneous:
    ReleaseWrite: dropping a write guard is straight-line code that cannot refuse
    BeginUpgrade: upgrade() sets the bit unconditionally as its first statement
    Enqueue: enqueue() is straight-line code that wait_until calls by itself
  hidden:
    undone: a history variable that only properties read
    held: which guard is on the caller's stack; the mutex stores no owner
    waiter: whether wait_until is past its fast path, which is a position in the code
