version: 1
spec: Spin.tla
constants:
  Threads: '{1, 2, 3}'
events:
  CallLock:
    action: CallLock(e.t)
    before: { 'guard[e.t]': e.guards }
  CallTryLock:
    action: CallTryLock(e.t)
    before: { 'guard[e.t]': e.guards }
  Cas:
    - when: e.ok
      action: AcquireLock(e.t)
      refuses: [SpinWait(e.t), TryLockFail(e.t)]
      before: { 'guard[e.t]': e.guards, lock: '~e.ok' }
    - when: ~e.ok
      action: SpinWait(e.t)
      refuses: [AcquireLock(e.t), TryLockFail(e.t)]
      before: { 'guard[e.t]': e.guards, lock: '~e.ok' }
    - when: ~e.ok
      action: TryLockFail(e.t)
      refuses: [AcquireLock(e.t), SpinWait(e.t)]
      before: { 'guard[e.t]': e.guards, lock: '~e.ok' }
  Pause:
    stutter: the hint after a failed CAS only shows where the thread is
    after: { 'pc[e.t]': '"spinning"', 'call_type[e.t]': '"lock"' }
  LockReturn:
    stutter: the return only reports what the CAS did
    after: { 'pc[e.t]': '"locked"', 'call_type[e.t]': '"lock"', lock: e.lock }
  TryLockReturn:
    stutter: the return only reports what the CAS did
    after: { 'pc[e.t]': 'IF e.got THEN "locked" ELSE "idle"', 'call_type[e.t]': '"try_lock"', 'guard[e.t]': e.guards }
  Release:
    action: ReleaseLock(e.t)
    before: { 'guard[e.t]': e.guards, lock: e.was }
