------------------------------- MODULE Mutex -------------------------------
(* ostd's sleeping Mutex with its WaitQueue. One action for each atomic
   operation or spin-locked stretch. *)
EXTENDS Integers, Sequences, FiniteSets
CONSTANT Threads
VARIABLES lock,        \* Mutex.lock
          wakers,      \* WaitQueue.wakers; closed = its Waiter has been dropped
          num_wakers,  \* WaitQueue.num_wakers
          has_woken,   \* the flag of the thread's open Waker (FALSE if it has none)
          popped,      \* wake_one's local `waker`
          guards,      \* how many MutexGuards the thread owns
          pc
vars == <<lock, wakers, num_wakers, has_woken, popped, guards, pc>>

NoWaker == [task |-> 0, closed |-> TRUE]
Open(t) == [task |-> t, closed |-> FALSE]
HasWoken(w) == IF w.closed THEN TRUE ELSE has_woken[w.task]
Goto(t, l) == pc' = [pc EXCEPT ![t] = l]

Init == /\ lock = FALSE
        /\ wakers = <<>>
        /\ num_wakers = 0
        /\ has_woken = [t \in Threads |-> FALSE]
        /\ popped = [t \in Threads |-> NoWaker]
        /\ guards = [t \in Threads |-> 0]
        /\ pc = [t \in Threads |-> "idle"]

\* ostd/src/sync/mutex.rs:35-37
CallLock(t) ==
    /\ pc[t] = "idle"
    /\ Goto(t, "req_lock")
    /\ UNCHANGED <<lock, wakers, num_wakers, has_woken, popped, guards>>

\* ostd/src/sync/mutex.rs:40, called directly; the holder may call it too
CallTryLock(t) ==
    /\ pc[t] \in {"idle", "in_cs"}
    /\ Goto(t, IF pc[t] = "idle" THEN "req_try_lock" ELSE "cs_try_lock")
    /\ UNCHANGED <<lock, wakers, num_wakers, has_woken, popped, guards>>

\* ostd/src/sync/mutex.rs:44-45,62-66
CompareExchange(t, won, lost) ==
    IF lock
    THEN Goto(t, lost) /\ UNCHANGED <<lock, guards>>
    ELSE /\ lock' = TRUE
         /\ guards' = [guards EXCEPT ![t] = @ + 1]
         /\ Goto(t, won)

\* An attempt inside lock(): ostd/src/sync/wait.rs:73-77 (first), 80 and 219 (later ones)
AcquireLock(t) ==
    /\ pc[t] \in {"req_lock", "retry"}
    /\ IF pc[t] = "req_lock" THEN CompareExchange(t, "in_cs", "enqueue")
                             ELSE CompareExchange(t, "close", "wait")
    /\ UNCHANGED <<wakers, num_wakers, has_woken, popped>>

\* ostd/src/sync/mutex.rs:40-46
TryAcquireLock(t) ==
    /\ pc[t] \in {"req_try_lock", "cs_try_lock"}
    /\ CompareExchange(t, "in_cs", IF pc[t] = "req_try_lock" THEN "idle" ELSE "in_cs")
    /\ UNCHANGED <<wakers, num_wakers, has_woken, popped>>

\* ostd/src/sync/wait.rs:79,145-149
Enqueue(t) ==
    /\ pc[t] = "enqueue"
    /\ wakers' = Append(wakers, Open(t))
    /\ num_wakers' = num_wakers + 1
    /\ Goto(t, "retry")
    /\ UNCHANGED <<lock, has_woken, popped, guards>>

\* ostd/src/sync/wait.rs:273
ConsumeWake(t) ==
    /\ pc[t] = "wait"
    /\ has_woken' = [has_woken EXCEPT ![t] = FALSE]
    /\ Goto(t, IF has_woken[t] THEN "enqueue" ELSE "park")
    /\ UNCHANGED <<lock, wakers, num_wakers, popped, guards>>

\* ostd/src/sync/wait.rs:274, ostd/src/task/scheduler/mod.rs:446-486
Park(t) ==
    /\ pc[t] = "park"
    /\ Goto(t, IF has_woken[t] THEN "wait" ELSE "parked")
    /\ UNCHANGED <<lock, wakers, num_wakers, has_woken, popped, guards>>

\* ostd/src/sync/wait.rs:244-250,278-282. The waker may still be queued, or in a waker's hand.
CloseWaker(t) ==
    LET Closed(w) == IF w.task = t THEN [w EXCEPT !.closed = TRUE] ELSE w IN
    /\ pc[t] = "close"
    /\ wakers' = [i \in DOMAIN wakers |-> Closed(wakers[i])]
    /\ popped' = [u \in Threads |-> Closed(popped[u])]
    /\ has_woken' = [has_woken EXCEPT ![t] = FALSE]
    /\ Goto(t, "in_cs")
    /\ UNCHANGED <<lock, num_wakers, guards>>

\* ostd/src/sync/mutex.rs:114-116,58,68-70
ReleaseLock(t) ==
    /\ pc[t] = "in_cs"
    /\ lock' = FALSE
    /\ guards' = [guards EXCEPT ![t] = @ - 1]
    /\ Goto(t, "check_empty")
    /\ UNCHANGED <<wakers, num_wakers, has_woken, popped>>

\* ostd/src/sync/wait.rs:91-93,136-141
CheckEmpty(t) ==
    /\ pc[t] = "check_empty"
    /\ Goto(t, IF num_wakers = 0 THEN "idle" ELSE "pop")
    /\ UNCHANGED <<lock, wakers, num_wakers, has_woken, popped, guards>>

\* ostd/src/sync/wait.rs:96-102
PopWaker(t) ==
    /\ pc[t] = "pop"
    /\ IF wakers = <<>>
       THEN Goto(t, "idle") /\ UNCHANGED <<wakers, num_wakers, popped>>
       ELSE /\ popped' = [popped EXCEPT ![t] = Head(wakers)]
            /\ wakers' = Tail(wakers)
            /\ num_wakers' = num_wakers - 1
            /\ Goto(t, "wake_up")
    /\ UNCHANGED <<lock, has_woken, guards>>

\* ostd/src/sync/wait.rs:104,263-265
WakeUp(t) ==
    /\ pc[t] = "wake_up"
    /\ IF HasWoken(popped[t])
       THEN /\ popped' = [popped EXCEPT ![t] = NoWaker]
            /\ Goto(t, "pop")
            /\ UNCHANGED has_woken
       ELSE /\ has_woken' = [has_woken EXCEPT ![popped[t].task] = TRUE]
            /\ Goto(t, "unpark")
            /\ UNCHANGED popped
    /\ UNCHANGED <<lock, wakers, num_wakers, guards>>

\* ostd/src/sync/wait.rs:266-268,105. A late unpark may hit a later sleep of the same task.
Unpark(t) ==
    /\ pc[t] = "unpark"
    /\ IF pc[popped[t].task] = "parked"
       THEN pc' = [pc EXCEPT ![t] = "idle", ![popped[t].task] = "wait"]
       ELSE Goto(t, "idle")
    /\ popped' = [popped EXCEPT ![t] = NoWaker]
    /\ UNCHANGED <<lock, wakers, num_wakers, has_woken, guards>>

Next == \E t \in Threads :
    \/ CallLock(t) \/ CallTryLock(t) \/ AcquireLock(t) \/ TryAcquireLock(t)
    \/ Enqueue(t) \/ ConsumeWake(t) \/ Park(t) \/ CloseWaker(t)
    \/ ReleaseLock(t) \/ CheckEmpty(t) \/ PopWaker(t) \/ WakeUp(t) \/ Unpark(t)

Internal(t) ==
    \/ AcquireLock(t) \/ TryAcquireLock(t) \/ Enqueue(t) \/ ConsumeWake(t) \/ Park(t)
    \/ CloseWaker(t) \/ CheckEmpty(t) \/ PopWaker(t) \/ WakeUp(t) \/ Unpark(t)

Spec == Init /\ [][Next]_vars
\* Runnable threads run, and holders drop their guard in the end. Nobody has to call lock().
FairSpec == Spec /\ \A t \in Threads : WF_vars(Internal(t)) /\ SF_vars(ReleaseLock(t))

-----------------------------------------------------------------------------
Holds(t) == pc[t] \in {"close", "in_cs", "cs_try_lock"}
Waiting(t) == pc[t] \in {"req_lock", "enqueue", "retry", "wait", "park", "parked"}
Queued(t) == \E i \in DOMAIN wakers : wakers[i] = Open(t)
WaitingBefore(a, b) ==
    \E i, j \in DOMAIN wakers : i < j /\ wakers[i] = Open(a) /\ wakers[j] = Open(b)

\* Every variable has its type.
TypeOK ==
    /\ lock \in BOOLEAN
    /\ \A i \in DOMAIN wakers : wakers[i] \in [task : Threads, closed : BOOLEAN]
    /\ num_wakers \in Nat
    /\ has_woken \in [Threads -> BOOLEAN]
    /\ popped \in [Threads -> [task : Threads \cup {0}, closed : BOOLEAN]]
    /\ guards \in [Threads -> Nat]
    /\ pc \in [Threads -> {"idle", "req_lock", "req_try_lock", "cs_try_lock", "enqueue", "retry",
                           "wait", "park", "parked", "close", "in_cs", "check_empty", "pop",
                           "wake_up", "unpark"}]

\* At most one thread holds the mutex, counted from its successful compare-exchange.
MutualExclusion == Cardinality({t \in Threads : Holds(t)}) <= 1

\* The lock bit is set exactly when some thread holds the mutex.
LockConsistency == lock <=> \E t \in Threads : Holds(t)

\* If a thread sleeps, the mutex is held, or a wake-up is under way, or an awake waiter is about to
\* try again (weaker than "waiting implies locked", which fails between any release and its wake-up).
DeadlockFreedom ==
    (\E t \in Threads : pc[t] = "parked") =>
        \/ lock
        \/ \E u \in Threads :
              \/ pc[u] \in {"check_empty", "pop", "wake_up", "unpark", "enqueue", "retry"}
              \/ pc[u] \in {"wait", "park"} /\ has_woken[u]

\* A thread in try_lock() is not queued, can always take its step, and that one step returns.
TryLockNoBlocking ==
    [][\A t \in Threads : pc[t] \in {"req_try_lock", "cs_try_lock"} =>
          /\ ~Queued(t)
          /\ ENABLED TryAcquireLock(t)
          /\ pc'[t] \in {pc[t], "idle", "in_cs"}]_vars

\* Waiters join the queue at the back and are picked for waking from the front (the order is that of
\* the latest enqueue: a woken thread that loses the race goes to the back again).
FIFOWakeupOrder ==
    [][\A a, b \in Threads :
          /\ (Queued(a) /\ ~Queued(b) /\ Queued(b)') => WaitingBefore(a, b)'
          /\ (WaitingBefore(a, b) /\ Queued(a)') =>
                \/ WaitingBefore(a, b)'
                \/ pc[b] = "close" /\ pc'[b] = "in_cs"]_vars

\* The holder owns exactly one guard and nobody else owns any (that it is dropped is up to the caller).
GuardLifecycle == \A t \in Threads : guards[t] = IF Holds(t) THEN 1 ELSE 0

\* The fast path's counter equals the length of the queue.
CounterMatchesQueue == num_wakers = Len(wakers)

\* A sleeping thread is queued, or some thread has popped it and will unpark it.
SleeperIsReachable ==
    \A t \in Threads : pc[t] = "parked" => Queued(t) \/ \E u \in Threads : popped[u] = Open(t)

\* Under fair scheduling a thread in lock() gets the mutex unless others keep taking it for ever
\* (weaker than asked: unlock does not hand over, so newcomers can starve a woken waiter).
EventualAccess ==
    \A t \in Threads :
        (<>[](\A u \in Threads \ {t} : ~Holds(u))) => (Waiting(t) ~> pc[t] = "in_cs")

GoalTwoWakersOneSleeper ==
    /\ Cardinality({t \in Threads : pc[t] \in {"pop", "wake_up", "unpark"}}) >= 2
    /\ \E t \in Threads : pc[t] = "parked"
GoalStaleBeforeSleeper ==
    Len(wakers) >= 2 /\ wakers[1].closed /\ ~wakers[2].closed /\ pc[wakers[2].task] = "parked"
=============================================================================