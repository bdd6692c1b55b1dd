---- MODULE Semaphore ----
EXTENDS Integers, Sequences, FiniteSets
CONSTANTS MaxWeight, Priorities, Values, MaxValue, MaxQueue, MaxWaiters, MaxHeld
VARIABLES kind,     \* the class that the caller holds
          value,    \* _value
          queue,    \* _queue
          waiters,  \* _weightedWaiters; `done` is whether the waiter's promise is resolved
          held,     \* for each weight, how many releasers have called = false
          pending,  \* the weight of the Semaphore.release call that a releaser or Mutex.release is about to make
          out,      \* the promises that the latest step settled, in order
          forced    \* history: Mutex.release has opened this mutex
vars == <<kind, value, queue, waiters, held, pending, out, forced>>

Weights == 1..MaxWeight
Quiet == [granted |-> <<>>, woken |-> <<>>, rejected |-> <<>>]
Max(S) == CHOOSE x \in S : \A y \in S : y <= x
Min(S) == CHOOSE x \in S : \A y \in S : x <= y
RECURSIVE SumTo(_, _)
SumTo(f, n) == IF n = 0 THEN 0 ELSE f[n] + SumTo(f, n - 1)

\* src/Semaphore.ts:141-153; positions count from 1, and 0 is "none"
LastAtLeast(s, p) == Max({0} \cup {i \in DOMAIN s : p <= s[i].priority})
InsertSorted(s, x) == LET i == LastAtLeast(s, x.priority)
                      IN SubSeq(s, 1, i) \o <<x>> \o SubSeq(s, i + 1, Len(s))

\* src/Semaphore.ts:132-135
CouldLock(w, p) == (IF queue = <<>> THEN TRUE ELSE queue[1].priority < p) /\ w <= value

Now == [value |-> value, queue |-> queue, waiters |-> waiters, held |-> held, out |-> Quiet]
Commit(s) == /\ value' = s.value /\ queue' = s.queue /\ waiters' = s.waiters
             /\ held' = s.held /\ out' = s.out

\* src/Semaphore.ts:95-99
DispatchItem(s, t) ==
  [s EXCEPT !.value = @ - t.weight, !.held[t.weight] = @ + 1,
            !.out.granted = Append(@, [weight |-> t.weight, priority |-> t.priority, previous |-> s.value])]

Wake(s, w, n, rest) ==
  [s EXCEPT !.waiters[w] = rest,
            !.out.woken = @ \o [i \in 1..n |-> [weight |-> w, priority |-> s.waiters[w][i].priority]]]

\* src/Semaphore.ts:112-130. When all waiters outrank the head, they are resolved but stay in the list.
DrainWeight(s, w) ==
  LET ws == s.waiters[w] IN
  IF s.queue = <<>> THEN Wake(s, w, Len(ws), <<>>)
  ELSE LET low == {i \in DOMAIN ws : ws[i].priority <= s.queue[1].priority} IN
       IF low = {} THEN Wake(s, w, Len(ws), [i \in DOMAIN ws |-> [ws[i] EXCEPT !.done = TRUE]])
       ELSE Wake(s, w, Min(low) - 1, SubSeq(ws, Min(low), Len(ws)))
RECURSIVE DrainFrom(_, _)
DrainFrom(s, w) == IF w <= 0 THEN s ELSE DrainFrom(DrainWeight(s, w), w - 1)
Drain(s) == DrainFrom(s, Min({s.value, MaxWeight}))

\* src/Semaphore.ts:87-93
RECURSIVE DispatchQueue(_)
DispatchQueue(s) ==
  LET d == Drain(s) IN
  IF d.queue # <<>> /\ d.queue[1].weight <= d.value
  THEN DispatchQueue(DispatchItem([d EXCEPT !.queue = Tail(@)], Head(d.queue)))
  ELSE d

Init == /\ kind = "Semaphore" /\ value = 0 /\ queue = <<>> /\ waiters = [w \in Weights |-> <<>>]
        /\ held = [w \in Weights |-> 0] /\ pending = 0 /\ out = Quiet /\ forced = FALSE

Fresh(k, v) == /\ kind' = k /\ value' = v /\ queue' = <<>> /\ waiters' = [w \in Weights |-> <<>>]
               /\ held' = [w \in Weights |-> 0] /\ pending' = 0 /\ out' = Quiet /\ forced' = FALSE

\* src/Semaphore.ts:22. The previous object is abandoned.
NewSemaphore(v) == pending = 0 /\ Fresh("Semaphore", v)

\* src/Mutex.ts:5-7
NewMutex == pending = 0 /\ Fresh("Mutex", 1)

\* A Mutex only ever passes weight 1.
Offered(w) == kind = "Mutex" => w = 1

\* src/Semaphore.ts:24-37, src/Mutex.ts:9-17
Acquire(w, p) ==
  /\ pending = 0
  /\ Offered(w)
  /\ w > 0
  /\ LET t == [weight |-> w, priority |-> p] IN
     IF LastAtLeast(queue, p) = 0 /\ w <= value
     THEN Commit(DispatchItem(Now, t))
     ELSE Commit([Now EXCEPT !.queue = InsertSorted(@, t)])
  /\ UNCHANGED <<kind, pending, forced>>

\* src/Semaphore.ts:49-60, src/Mutex.ts:23-25
WaitForUnlock(w, p) ==
  /\ pending = 0
  /\ Offered(w)
  /\ w > 0
  /\ IF CouldLock(w, p)
     THEN Commit([Now EXCEPT !.out.woken = <<[weight |-> w, priority |-> p]>>])
     ELSE Commit([Now EXCEPT !.waiters[w] = InsertSorted(@, [priority |-> p, done |-> FALSE])])
  /\ UNCHANGED <<kind, pending, forced>>

\* src/Semaphore.ts:70-73
SetValue(v) ==
  /\ pending = 0
  /\ kind = "Semaphore"
  /\ Commit(DispatchQueue([Now EXCEPT !.value = v]))
  /\ UNCHANGED <<kind, pending, forced>>

\* src/Semaphore.ts:75-80, called by the user
Release(w) ==
  /\ pending = 0
  /\ kind = "Semaphore"
  /\ w > 0
  /\ Commit(DispatchQueue([Now EXCEPT !.value = @ + w]))
  /\ UNCHANGED <<kind, pending, forced>>

\* src/Semaphore.ts:104-107. `called` is the closure's flag.
CallReleaser(w, called) ==
  /\ pending = 0
  /\ ~called
  /\ held[w] > 0
  /\ held' = [held EXCEPT ![w] = @ - 1]
  /\ pending' = w
  /\ out' = Quiet
  /\ UNCHANGED <<kind, value, queue, waiters, forced>>

\* src/Mutex.ts:27-29
MutexRelease ==
  /\ pending = 0
  /\ kind = "Mutex"
  /\ value <= 0
  /\ pending' = 1
  /\ forced' = TRUE
  /\ out' = Quiet
  /\ UNCHANGED <<kind, value, queue, waiters, held>>

\* src/Semaphore.ts:75-80, called from Semaphore.ts:108 or Mutex.ts:28
FinishRelease ==
  /\ pending > 0
  /\ Commit(DispatchQueue([Now EXCEPT !.value = @ + pending]))
  /\ pending' = 0
  /\ UNCHANGED <<kind, forced>>

\* src/Semaphore.ts:82-85, src/Mutex.ts:31-33. The waiters are not looked at.
Cancel ==
  /\ pending = 0
  /\ Commit([Now EXCEPT !.queue = <<>>, !.out.rejected = queue])
  /\ UNCHANGED <<kind, pending, forced>>

Next == \/ \E v \in Values : NewSemaphore(v) \/ SetValue(v)
        \/ NewMutex
        \/ \E w \in 0..MaxWeight, p \in Priorities : Acquire(w, p) \/ WaitForUnlock(w, p)
        \/ \E w \in 0..MaxWeight : Release(w)
        \/ \E w \in Weights, called \in BOOLEAN : CallReleaser(w, called)
        \/ MutexRelease
        \/ FinishRelease
        \/ Cancel
Spec == Init /\ [][Next]_vars

Bound == /\ value <= MaxValue /\ Len(queue) <= MaxQueue
         /\ SumTo([w \in Weights |-> Len(waiters[w])], MaxWeight) <= MaxWaiters
         /\ SumTo(held, MaxWeight) <= MaxHeld

\* Counters stay in range, and only positive weights are queued.
TypeOK == /\ value \in Int /\ pending \in 0..MaxWeight /\ \A w \in Weights : held[w] >= 0
          /\ \A i \in DOMAIN queue : queue[i].weight \in Weights

\* Pending acquires are ordered by falling priority.
QueueSorted == \A i \in 1..(Len(queue) - 1) : queue[i].priority >= queue[i + 1].priority

\* The first pending acquire is never left waiting when the value covers its weight.
HeadBlocked == queue # <<>> => queue[1].weight > value

\* An acquire is granted only when the value covers its weight.
NoOverdraw == \A i \in DOMAIN out.granted : out.granted[i].weight <= out.granted[i].previous

\* No acquire is granted ahead of a pending one of higher priority.
NoOvertaking == \A i \in DOMAIN out.granted, j \in DOMAIN queue : out.granted[i].priority >= queue[j].priority

\* A mutex that is released through its releasers alone is either free or has exactly one holder.
MutualExclusion == (kind = "Mutex" /\ ~forced) => (value >= 0 /\ value + held[1] + pending = 1)

Missed == \E w \in Weights : \E i \in DOMAIN waiters[w] : ~waiters[w][i].done /\ CouldLock(w, waiters[w][i].priority)

\* waitForUnlock resolves as soon as an acquire with its weight and priority is possible (README).
NoMissedWakeup == ~Missed

\* A release leaves no waitForUnlock pending whose weight and priority could be acquired.
ReleaseWakesWaiters == [][(pending > 0 /\ pending' = 0) => ~Missed']_vars

\* Calling release on a mutex that is not locked does nothing.
MutexReleaseOnlyWhenLocked == [][(pending' > pending /\ held' = held) => (kind = "Mutex" /\ value <= 0)]_vars

\* Cancelling rejects all pending acquires, and revokes no lock that is held.
CancelKeepsHolders == [][out'.rejected # <<>> => (out'.rejected = queue /\ queue' = <<>> /\ held' = held /\ value' = value)]_vars

GoalResolvedWaiterKept == \E w \in Weights : \E i \in DOMAIN waiters[w] : waiters[w][i].done
====