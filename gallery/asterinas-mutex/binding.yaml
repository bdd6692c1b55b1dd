version: 1
spec: Mutex.tla
constants:
  Threads: '{1, 2, 3, 4}'
define: |
  QueueView == [i \in DOMAIN wakers |-> <<wakers[i].task, HasWoken(wakers[i])>>]
  Seen(q) == [i \in DOMAIN q |-> <<q[i].task, q[i].woken>>]
  InLock(t) == pc[t] \in {"req_lock", "retry"}
silent: [ { choose: { t: Threads }, action: Park(t) } ]
maxSilent: 3
events:
  LockCall: { action: CallLock(e.t), after: { lock: e.lock } }
  LockReturn:
    stutter: lock() returns in the step that acquired the lock or closed the waker
    after: { lock: e.lock, 'pc[e.t]': '"in_cs"', 'guards[e.t]': '1' }
  TryCall:
    - { when: ~InLock(e.t), action: CallTryLock(e.t), after: { lock: e.lock } }
    - { when: InLock(e.t), refuses: CallTryLock(e.t), after: { lock: e.lock } }
  Attempt:
    - when: InLock(e.t)
      action: AcquireLock(e.t)
      after: { lock: e.lock, 'guards[e.t]': 'IF e.ok THEN 1 ELSE 0' }
    - when: ~InLock(e.t)
      action: TryAcquireLock(e.t)
      after: { lock: e.lock }
      expect: [ 'guards''[e.t] = guards[e.t] + (IF e.ok THEN 1 ELSE 0)' ]
  Release: { action: ReleaseLock(e.t), after: { lock: e.lock, 'guards[e.t]': '0' } }
  Enqueue:
    action: Enqueue(e.t)
    after: { QueueView: Seen(e.queue), num_wakers: e.num }
  IsEmpty:
    action: CheckEmpty(e.t)
    after: { num_wakers: e.num, 'pc[e.t]': 'IF e.empty THEN "idle" ELSE "pop"' }
  Pop:
    action: PopWaker(e.t)
    after: { QueueView: Seen(e.queue), num_wakers: e.num, 'popped[e.t].task': e.task }
  WakeOneReturn:
    - when: pc[e.t] = "pop"
      action: PopWaker(e.t)
      after: { QueueView: Seen(e.queue), num_wakers: e.num, 'pc[e.t]': '"idle"' }
    - when: 'pc[e.t] # "pop"'
      refuses: PopWaker(e.t)
      after: { QueueView: Seen(e.queue), num_wakers: e.num, 'pc[e.t]': '"idle"' }
  Woke:
    action: WakeUp(e.t)
    after: { 'popped[e.t].task': e.task, 'has_woken[e.task]': e.woken, 'pc[e.t]': '"unpark"' }
  WakeUpReturn:
    - when: e.ok
      action: Unpark(e.t)
      before: { 'popped[e.t].task': e.task }
    - when: ~e.ok
      action: WakeUp(e.t)
      before: { 'popped[e.t].task': e.task }
      after: { 'pc[e.t]': '"pop"' }
  WaitMiss:
    action: ConsumeWake(e.t)
    after: { 'has_woken[e.t]': e.woken, 'pc[e.t]': '"park"' }
  ParkReturn:
    stutter: park_current returns, because it saw the flag or was unparked
    after: { 'has_woken[e.t]': e.woken, 'pc[e.t]': '"wait"' }
  WaitReturn:
    action: ConsumeWake(e.t)
    refuses: Park(e.t)
    after: { 'has_woken[e.t]': e.woken, 'pc[e.t]': '"enqueue"' }
  Close:
    action: CloseWaker(e.t)
    expect: [ e.woken ]
waive:
  unobservable:
    Park: the check runs inside the scheduler (a stand-in here) through a closure with no statement to probe; it is replayed as a silent step between the events before and after park_current
