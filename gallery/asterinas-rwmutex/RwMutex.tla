---- MODULE RwMutex ----
\* ostd's RwMutex over its WaitQueue. One step is one atomic operation, or one
\* stretch under the queue's spin lock. A thread holds at most one guard.
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Threads, MaxQueue

VARIABLES
  lock,    \* the lock word: WRITER, UPGRADEABLE_READER, BEING_UPGRADED, reader count
  queue,   \* WaitQueue.wakers: the owner of each waker, or 0 once it is closed
  woken,   \* has_woken of the thread's open waiter
  target,  \* the waker that the thread has popped and not yet woken (0: none or closed)
  pc,      \* where the thread has got to; "user" is outside the mutex's code
  call,    \* the blocking call or the wake function that the thread is in
  waiter,  \* whether wait_until has left its fast path
  held,    \* the access that the thread has
  undone   \* history: the failed try_* whose back-out came after the latest acquisition

vars == <<lock, queue, woken, target, pc, call, waiter, held, undone>>

Kinds == {"read", "write", "upread"}
Free == [w |-> FALSE, u |-> FALSE, b |-> FALSE, r |-> 0]
OnlyW == [Free EXCEPT !.w = TRUE]
OnlyU == [Free EXCEPT !.u = TRUE]

Init ==
  /\ lock = Free
  /\ queue = <<>>
  /\ woken = [t \in Threads |-> FALSE]
  /\ target = [t \in Threads |-> 0]
  /\ pc = [t \in Threads |-> "user"]
  /\ call = [t \in Threads |-> "none"]
  /\ waiter = [t \in Threads |-> FALSE]
  /\ held = [t \in Threads |-> "none"]
  /\ undone = "none"

Goto(t, p) == pc' = [pc EXCEPT ![t] = p]
Holding(t, k) == pc[t] = "user" /\ held[t] = k
Idle(t) == Holding(t, "none")
Blocking(t, k) == pc[t] = "try" /\ call[t] = k

\* t may run try_<k>: directly, or as the condition of wait_until.
Trying(t, k) == Idle(t) \/ Blocking(t, k)

\* ostd/src/sync/wait.rs:73-84
Granted(t, k) ==
  /\ held' = [held EXCEPT ![t] = k]
  /\ Goto(t, IF waiter[t] THEN "close" ELSE "user")
  /\ call' = [call EXCEPT ![t] = "none"]
  /\ undone' = "none"
  /\ UNCHANGED <<queue, woken, target, waiter>>

\* ostd/src/sync/wait.rs:73-84, 218-230
Denied(t) ==
  /\ Goto(t, IF call[t] = "none" THEN "user" ELSE IF waiter[t] THEN "wait" ELSE "enqueue")
  /\ UNCHANGED <<queue, woken, target, call, waiter, held>>

\* read(), write() or upread() is entered.
\* ostd/src/sync/rwmutex.rs:129-157
Call(t, k) ==
  /\ Idle(t)
  /\ Goto(t, "try")
  /\ call' = [call EXCEPT ![t] = k]
  /\ UNCHANGED <<lock, queue, woken, target, waiter, held, undone>>

ReadBarred == lock.w \/ lock.b

\* ostd/src/sync/rwmutex.rs:163-165
AcquireReadLock(t) ==
  /\ Trying(t, "read")
  /\ ~ReadBarred
  /\ lock' = [lock EXCEPT !.r = @ + 1]
  /\ Granted(t, "read")

\* The count is raised even when the attempt fails.
\* ostd/src/sync/rwmutex.rs:163-166
FailRead(t) ==
  /\ Trying(t, "read")
  /\ ReadBarred
  /\ lock' = [lock EXCEPT !.r = @ + 1]
  /\ Goto(t, "undoRead")
  /\ UNCHANGED <<queue, woken, target, call, waiter, held, undone>>

NoteUndo(t, k) == undone' = IF call[t] = "none" THEN k ELSE undone

\* ostd/src/sync/rwmutex.rs:167-168
UndoRead(t) ==
  /\ pc[t] = "undoRead"
  /\ lock' = [lock EXCEPT !.r = @ - 1]
  /\ Denied(t)
  /\ NoteUndo(t, "read")

\* ostd/src/sync/rwmutex.rs:176-181
AcquireWriteLock(t) ==
  /\ Trying(t, "write")
  /\ lock = Free
  /\ lock' = OnlyW
  /\ Granted(t, "write")

\* ostd/src/sync/rwmutex.rs:176-184
FailWrite(t) ==
  /\ Blocking(t, "write")
  /\ lock # Free
  /\ Denied(t)
  /\ UNCHANGED <<lock, undone>>

\* ostd/src/sync/rwmutex.rs:191-193
AcquireUpReadLock(t) ==
  /\ Trying(t, "upread")
  /\ ~lock.w
  /\ ~lock.u
  /\ lock' = [lock EXCEPT !.u = TRUE]
  /\ Granted(t, "upread")

\* The bit is set under a writer, and must be taken back.
\* ostd/src/sync/rwmutex.rs:191-194
MarkUpRead(t) ==
  /\ Trying(t, "upread")
  /\ lock.w
  /\ ~lock.u
  /\ lock' = [lock EXCEPT !.u = TRUE]
  /\ Goto(t, "undoUp")
  /\ UNCHANGED <<queue, woken, target, call, waiter, held, undone>>

\* ostd/src/sync/rwmutex.rs:195-197
UndoUpRead(t) ==
  /\ pc[t] = "undoUp"
  /\ lock' = [lock EXCEPT !.u = FALSE]
  /\ Denied(t)
  /\ NoteUndo(t, "upread")

\* ostd/src/sync/rwmutex.rs:191-197
FailUpRead(t) ==
  /\ Blocking(t, "upread")
  /\ lock.u
  /\ Denied(t)
  /\ UNCHANGED <<lock, undone>>

StartWake(t, how) == Goto(t, "check") /\ call' = [call EXCEPT ![t] = how]
NoWake(t) == Goto(t, "user") /\ UNCHANGED call

\* ostd/src/sync/rwmutex.rs:243-248
ReleaseRead(t) ==
  /\ Holding(t, "read")
  /\ lock' = [lock EXCEPT !.r = @ - 1]
  /\ held' = [held EXCEPT ![t] = "none"]
  /\ IF lock = [Free EXCEPT !.r = 1] THEN StartWake(t, "one") ELSE NoWake(t)
  /\ UNCHANGED <<queue, woken, target, waiter, undone>>

\* Also runs for the old guard at the end of a downgrade.
\* ostd/src/sync/rwmutex.rs:303-311
ReleaseWrite(t) ==
  /\ \/ Holding(t, "write") /\ held' = [held EXCEPT ![t] = "none"]
     \/ pc[t] = "downgraded" /\ UNCHANGED held
  /\ lock' = [lock EXCEPT !.w = FALSE]
  /\ StartWake(t, "all")
  /\ UNCHANGED <<queue, woken, target, waiter, undone>>

\* Also runs for the old guard at the end of an upgrade.
\* ostd/src/sync/rwmutex.rs:372-377
ReleaseUpRead(t) ==
  /\ \/ Holding(t, "upread") /\ held' = [held EXCEPT ![t] = "none"]
     \/ pc[t] = "upgraded" /\ UNCHANGED held
  /\ lock' = [lock EXCEPT !.u = FALSE]
  /\ IF lock = OnlyU THEN StartWake(t, "all") ELSE NoWake(t)
  /\ UNCHANGED <<queue, woken, target, waiter, undone>>

ReleaseLock(t) == ReleaseRead(t) \/ ReleaseWrite(t) \/ ReleaseUpRead(t)

\* ostd/src/sync/rwmutex.rs:331
BeginUpgrade(t) ==
  /\ Holding(t, "upread")
  /\ lock' = [lock EXCEPT !.b = TRUE]
  /\ Goto(t, "upgrading")
  /\ UNCHANGED <<queue, woken, target, call, waiter, held, undone>>

\* ostd/src/sync/rwmutex.rs:346-354
Upgrade(t) ==
  /\ pc[t] = "upgrading"
  /\ lock = [OnlyU EXCEPT !.b = TRUE]
  /\ lock' = [OnlyU EXCEPT !.w = TRUE]
  /\ held' = [held EXCEPT ![t] = "write"]
  /\ Goto(t, "upgraded")
  /\ UNCHANGED <<queue, woken, target, call, waiter, undone>>

\* ostd/src/sync/rwmutex.rs:270-271
BeginDowngrade(t) ==
  /\ Holding(t, "write")
  /\ Goto(t, "downgrading")
  /\ UNCHANGED <<lock, queue, woken, target, call, waiter, held, undone>>

\* ostd/src/sync/rwmutex.rs:281-287
Downgrade(t) ==
  /\ pc[t] = "downgrading"
  /\ lock = OnlyW
  /\ lock' = OnlyU
  /\ held' = [held EXCEPT ![t] = "upread"]
  /\ Goto(t, "downgraded")
  /\ UNCHANGED <<queue, woken, target, call, waiter, undone>>

\* ostd/src/sync/wait.rs:77-79, 145-149
Enqueue(t) ==
  /\ pc[t] = "enqueue"
  /\ queue' = Append(queue, t)
  /\ waiter' = [waiter EXCEPT ![t] = TRUE]
  /\ Goto(t, "try")
  /\ UNCHANGED <<lock, woken, target, call, held, undone>>

\* ostd/src/sync/wait.rs:272-276
Resume(t) ==
  /\ pc[t] = "wait"
  /\ woken[t]
  /\ woken' = [woken EXCEPT ![t] = FALSE]
  /\ Goto(t, "enqueue")
  /\ UNCHANGED <<lock, queue, target, call, waiter, held, undone>>

Closed(x, t) == IF x = t THEN 0 ELSE x

\* The waiter is dropped. Its waker stays wherever it is, closed.
\* ostd/src/sync/wait.rs:244-250, 278-282
Close(t) ==
  /\ pc[t] = "close"
  /\ queue' = [i \in DOMAIN queue |-> Closed(queue[i], t)]
  /\ target' = [s \in Threads |-> Closed(target[s], t)]
  /\ woken' = [woken EXCEPT ![t] = FALSE]
  /\ waiter' = [waiter EXCEPT ![t] = FALSE]
  /\ Goto(t, "user")
  /\ UNCHANGED <<lock, call, held, undone>>

\* ostd/src/sync/wait.rs:91, 113
SeeWaiters(t) ==
  /\ pc[t] = "check"
  /\ queue # <<>>
  /\ Goto(t, "pop")
  /\ UNCHANGED <<lock, queue, woken, target, call, waiter, held, undone>>

\* ostd/src/sync/wait.rs:96-102, 120-126
Pop(t) ==
  /\ pc[t] = "pop"
  /\ queue # <<>>
  /\ target' = [target EXCEPT ![t] = Head(queue)]
  /\ queue' = Tail(queue)
  /\ Goto(t, "wake")
  /\ UNCHANGED <<lock, woken, call, waiter, held, undone>>

\* ostd/src/sync/wait.rs:104-106, 128-130, 262-269
WakeUp(t) ==
  /\ pc[t] = "wake"
  /\ IF target[t] = 0
       THEN Goto(t, "pop") /\ UNCHANGED woken
       ELSE /\ woken' = [woken EXCEPT ![target[t]] = TRUE]
            /\ Goto(t, IF call[t] = "one" THEN "woke" ELSE "pop")
  /\ target' = [target EXCEPT ![t] = 0]
  /\ UNCHANGED <<lock, queue, call, waiter, held, undone>>

\* wake_one or wake_all returns, and the guard's drop with it.
\* ostd/src/sync/wait.rs:91-105, 113-123
WakeReturn(t) ==
  /\ \/ pc[t] \in {"check", "pop"} /\ queue = <<>>
     \/ pc[t] = "woke"
  /\ Goto(t, "user")
  /\ call' = [call EXCEPT ![t] = "none"]
  /\ UNCHANGED <<lock, queue, woken, target, waiter, held, undone>>

Next ==
  \E t \in Threads :
    \/ \E k \in Kinds : Call(t, k)
    \/ AcquireReadLock(t) \/ FailRead(t) \/ UndoRead(t)
    \/ AcquireWriteLock(t) \/ FailWrite(t)
    \/ AcquireUpReadLock(t) \/ MarkUpRead(t) \/ UndoUpRead(t) \/ FailUpRead(t)
    \/ ReleaseLock(t)
    \/ BeginUpgrade(t) \/ Upgrade(t) \/ BeginDowngrade(t) \/ Downgrade(t)
    \/ Enqueue(t) \/ Resume(t) \/ Close(t)
    \/ SeeWaiters(t) \/ Pop(t) \/ WakeUp(t) \/ WakeReturn(t)

\* Steps that a scheduled thread takes by itself.
Runs(t) ==
  /\ pc[t] # "user"
  /\ \/ AcquireReadLock(t) \/ FailRead(t) \/ UndoRead(t)
     \/ AcquireWriteLock(t) \/ FailWrite(t)
     \/ AcquireUpReadLock(t) \/ MarkUpRead(t) \/ UndoUpRead(t) \/ FailUpRead(t)
     \/ ReleaseLock(t) \/ Enqueue(t) \/ Resume(t) \/ Close(t)
     \/ SeeWaiters(t) \/ Pop(t) \/ WakeUp(t)

\* Threads are scheduled; callers drop their guards in the end; and a retry loop
\* (upgrade, downgrade, wake_all) whose exit opens again and again takes it.
Fairness ==
  \A t \in Threads :
    /\ WF_vars(Runs(t))
    /\ SF_vars(pc[t] = "user" /\ ReleaseLock(t))
    /\ SF_vars(Upgrade(t) \/ Downgrade(t) \/ WakeReturn(t))

Spec == Init /\ [][Next]_vars /\ Fairness

QueueBound == Len(queue) <= MaxQueue

----
With(k) == {t \in Threads : held[t] = k}
At(p) == {t \in Threads : pc[t] = p}

\* Every variable has its type.
TypeOK ==
  /\ lock.w \in BOOLEAN /\ lock.u \in BOOLEAN /\ lock.b \in BOOLEAN /\ lock.r \in Nat
  /\ \A i \in DOMAIN queue : queue[i] \in Threads \cup {0}
  /\ woken \in [Threads -> BOOLEAN]
  /\ waiter \in [Threads -> BOOLEAN]
  /\ target \in [Threads -> Threads \cup {0}]
  /\ held \in [Threads -> Kinds \cup {"none"}]
  /\ call \in [Threads -> Kinds \cup {"none", "one", "all"}]

\* While a thread has write access, none has read or upread access.
ReaderWriterExclusion == With("write") # {} => With("read") \cup With("upread") = {}

\* However many readers there are, another can enter unless a thread writes or upgrades.
\* (The example, a cardinality >= 0, is true of anything; this is what its words promise.)
MultipleReadersAllowed ==
  \A t \in Threads :
    (Trying(t, "read") /\ With("write") = {} /\ At("upgrading") = {}) => ENABLED AcquireReadLock(t)

\* At most one thread has write access.
WriterExclusivity == Cardinality(With("write")) <= 1

\* Each field of the lock word matches the holders, plus attempts that have yet to back out.
LockStateConsistency ==
  /\ lock.w <=> With("write") # {}
  /\ lock.r = Cardinality(With("read")) + Cardinality(At("undoRead"))
  /\ Cardinality(With("upread") \cup At("undoUp") \cup At("upgraded")) = IF lock.u THEN 1 ELSE 0
  /\ lock.b <=> At("upgrading") # {}

\* At most one thread has upread access.
UpgradeableReaderUniqueness == Cardinality(With("upread")) <= 1

\* An upgrader keeps its upread access, with BEING_UPGRADED set, until it is the writer.
UpgradeAtomicity ==
  /\ \A t \in At("upgrading") : lock.b /\ lock.u /\ held[t] = "upread" /\ With("write") = {}
  /\ \A t \in At("upgraded") : lock.w /\ With("write") = {t}

\* A downgrader goes from write to upread access with no gap, and nothing can delay it but a failed attempt that has yet to back out.
\* ("Always possible" is too strong for one compare-exchange: downgrade() retries it.)
DowngradeAtomicity ==
  /\ \A t \in At("downgrading") :
       /\ held[t] = "write"
       /\ At("undoRead") \cup At("undoUp") = {} => ENABLED Downgrade(t)
  /\ \A t \in At("downgraded") : With("upread") = {t} /\ lock.u /\ ~lock.w

\* While BEING_UPGRADED is set, no thread can take a read lock.
BeingUpgradedBlocksReaders == lock.b => \A t \in Threads : ~ENABLED AcquireReadLock(t)

Drops(t, k) == held[t] = k /\ held'[t] = "none"
Wakes(t, how) == pc'[t] = "check" /\ call'[t] = how

\* A reader that frees the lock wakes the first open waiter only; a writer, and an upreader that frees the lock, wake the whole queue.
\* (The words have every release wake. The code means to skip it when the word stays
\* nonzero, so that is allowed here; UpreaderNotLeftAsleep says where it does harm.)
MixedWakeStrategy ==
  [][\A t \in Threads :
       /\ Drops(t, "read") => IF lock' = Free THEN Wakes(t, "one") ELSE pc'[t] = "user"
       /\ Drops(t, "write") => Wakes(t, "all")
       /\ (Drops(t, "upread") /\ lock' = Free) => Wakes(t, "all")
       /\ (pc[t] = "pop" /\ pc'[t] = "wake") => queue = <<target'[t]>> \o queue'
       /\ (pc[t] = "wake" /\ pc'[t] # "wake") =>
            /\ target[t] # 0 => woken'[target[t]]
            /\ (pc'[t] = "woke") <=> (call[t] = "one" /\ target[t] # 0)
       /\ (pc[t] \in {"check", "pop"} /\ pc'[t] = "user") => queue = <<>>]_vars

\* Under Fairness, a thread that has access gives it up in the end.
\* (Checked for two threads. With more, others can keep a retry loop going for ever: see notes.md.)
EventualRelease == \A t \in Threads : (held[t] # "none") ~> (held[t] = "none")

Asleep(t) == pc[t] = "wait" /\ ~woken[t]
Quiet == \A t \in Threads : pc[t] = "user" \/ Asleep(t)
Stranded == Quiet /\ lock = Free /\ \E t \in Threads : Asleep(t)

\* A failed try_read never leaves a thread asleep on a free mutex with no wake-up on its way.
NoLostWakeupAfterTryRead == ~(Stranded /\ undone = "read")

\* A failed try_upread never leaves a thread asleep on a free mutex with no wake-up on its way.
NoLostWakeupAfterTryUpread == ~(Stranded /\ undone = "upread")

\* Nothing else leaves a thread asleep on a free mutex with no wake-up on its way.
NoOtherLostWakeup == ~(Stranded /\ undone = "none")

\* read() stays asleep only while there is a writer.
ReaderNotLeftAsleep ==
  Quiet => \A t \in Threads : (Asleep(t) /\ call[t] = "read") => With("write") # {}

\* upread() stays asleep only while there is a writer or an upreader: plain readers do not hold it up.
UpreaderNotLeftAsleep ==
  (Quiet /\ With("read") # {} /\ undone = "none") =>
    \A t \in Threads : (Asleep(t) /\ call[t] = "upread") => With("upread") # {}

GoalTwoSleepers == Cardinality({t \in Threads : Asleep(t)}) >= 2
GoalUpgradeWaits == At("upgrading") # {} /\ With("read") # {} /\ At("undoRead") # {}
====