-------------------------------- MODULE Ring --------------------------------
(* The SPSC ring buffer of kernel/libs/ring-buffer/src/lib.rs.               *)
(* A call is several steps: load the peer's counter and test it, copy the    *)
(* items (in two parts if they wrap), and store one's own counter.           *)
EXTENDS Integers, Sequences

CONSTANTS Capacities, \* the capacities that new() may be given
          Val,        \* item values; 0 is what a slot holds before any write
          MaxN,       \* the longest slice or count that a caller offers
          Mod         \* counters wrap here (2^64 in the code)

VARIABLES capacity, head, tail, mem,
          handles,                \* owners of the Arc: 0 before split(), then 2
          ppc, ptail, pitems,     \* the producer's call: place and locals
          cpc, chead, cn, citems, \* the consumer's call: place and locals
          queue                   \* history: items published and not yet consumed

pvars == <<ppc, ptail, pitems>>
cvars == <<cpc, chead, cn, citems>>
vars == <<capacity, head, tail, mem, handles, ppc, ptail, pitems, cpc, chead, cn, citems, queue>>

Slices == UNION {[1..n -> Val] : n \in 0..MaxN}

\* kernel/libs/ring-buffer/src/lib.rs:144-165
Size == (tail - head) % Mod
Free == capacity - Size
IsEmpty == Size = 0
IsFull == Free = 0

Offset(counter) == counter % capacity
Slots(from, n) == [i \in 1..n |-> mem[Offset(from + i - 1) + 1]]
Written(off, items) ==
  [i \in 1..capacity |-> IF (i - off) \in 1..Len(items) THEN items[i - off] ELSE mem[i]]

IsSplit == handles = 2
\* Before split() every call borrows the whole buffer mutably.
ProducerReady == ppc = "idle" /\ (IsSplit \/ cpc = "idle")
ConsumerReady == cpc = "idle" /\ (IsSplit \/ ppc = "idle")
Exclusive == ~IsSplit /\ ppc = "idle" /\ cpc = "idle"

\* kernel/libs/ring-buffer/src/lib.rs:91-113
Init == /\ capacity \in Capacities
        /\ head = 0 /\ tail = 0 /\ handles = 0
        /\ mem = [i \in 1..capacity |-> 0]
        /\ ppc = "idle" /\ ptail = 0 /\ pitems = <<>>
        /\ cpc = "idle" /\ chead = 0 /\ cn = 0 /\ citems = <<>>
        /\ queue = <<>>

\* kernel/libs/ring-buffer/src/lib.rs:119-129
Split == /\ Exclusive
         /\ handles' = 2
         /\ UNCHANGED <<capacity, head, tail, mem, pvars, cvars, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:213-216
Reset == /\ Exclusive
         /\ head' = 0 /\ tail' = 0 /\ queue' = <<>>
         /\ UNCHANGED <<capacity, mem, handles, pvars, cvars>>

\* kernel/libs/ring-buffer/src/lib.rs:295-301
Push(v) == /\ ProducerReady
           /\ ~IsFull
           /\ ppc' = "write" /\ ptail' = tail /\ pitems' = <<v>>
           /\ UNCHANGED <<capacity, head, tail, mem, handles, cvars, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:318-325
PushSlice(items) ==
  /\ ProducerReady
  /\ Free >= Len(items)
  /\ ppc' = "write" /\ ptail' = tail /\ pitems' = items
  /\ UNCHANGED <<capacity, head, tail, mem, handles, cvars, queue>>

\* Publishes whatever the next n slots hold.
\* kernel/libs/ring-buffer/src/lib.rs:368-373
CommitWrite(n) ==
  /\ IsSplit /\ ppc = "idle"
  /\ n <= Free
  /\ ppc' = "store" /\ ptail' = tail /\ pitems' = Slots(tail, n)
  /\ UNCHANGED <<capacity, head, tail, mem, handles, cvars, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:302-307, 326-333, 338
WriteSlots ==
  /\ ppc = "write"
  /\ IF Offset(ptail) + Len(pitems) > capacity
       THEN /\ mem' = Written(Offset(ptail), SubSeq(pitems, 1, capacity - Offset(ptail)))
            /\ ppc' = "wrap"
       ELSE /\ mem' = Written(Offset(ptail), pitems)
            /\ ppc' = "store"
  /\ UNCHANGED <<capacity, head, tail, handles, ptail, pitems, cvars, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:334-336
WriteWrapped ==
  /\ ppc = "wrap"
  /\ mem' = Written(0, SubSeq(pitems, capacity - Offset(ptail) + 1, Len(pitems)))
  /\ ppc' = "store"
  /\ UNCHANGED <<capacity, head, tail, handles, ptail, pitems, cvars, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:187-190
AdvanceTail ==
  /\ ppc = "store"
  /\ tail' = (ptail + Len(pitems)) % Mod
  /\ queue' = queue \o pitems
  /\ ppc' = "idle" /\ ptail' = 0 /\ pitems' = <<>>
  /\ UNCHANGED <<capacity, head, mem, handles, cvars>>

BeginConsume(pc, n) ==
  /\ cpc' = pc /\ chead' = head /\ cn' = n
  /\ UNCHANGED <<capacity, head, tail, mem, handles, pvars, citems, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:384-390
Pop == ConsumerReady /\ ~IsEmpty /\ BeginConsume("read", 1)

\* kernel/libs/ring-buffer/src/lib.rs:407-414
PopSlice(n) == ConsumerReady /\ Size >= n /\ BeginConsume("read", n)

\* kernel/libs/ring-buffer/src/lib.rs:439-444
Skip(n) == IsSplit /\ cpc = "idle" /\ Size >= n /\ BeginConsume("store", n)

\* kernel/libs/ring-buffer/src/lib.rs:229-234, 483-488
CommitRead(n) == ConsumerReady /\ n <= Size /\ BeginConsume("store", n)

\* The code's new_head is chead + cn.
\* kernel/libs/ring-buffer/src/lib.rs:204-205, 451-453
Clear == IsSplit /\ cpc = "idle" /\ BeginConsume("store", Size)

\* kernel/libs/ring-buffer/src/lib.rs:391-396, 415-422, 427
ReadSlots ==
  /\ cpc = "read"
  /\ IF Offset(chead) + cn > capacity
       THEN /\ citems' = SubSeq(mem, Offset(chead) + 1, capacity)
            /\ cpc' = "wrap"
       ELSE /\ citems' = SubSeq(mem, Offset(chead) + 1, Offset(chead) + cn)
            /\ cpc' = "store"
  /\ UNCHANGED <<capacity, head, tail, mem, handles, pvars, chead, cn, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:423-425
ReadWrapped ==
  /\ cpc = "wrap"
  /\ citems' = citems \o SubSeq(mem, 1, cn - Len(citems))
  /\ cpc' = "store"
  /\ UNCHANGED <<capacity, head, tail, mem, handles, pvars, chead, cn, queue>>

\* kernel/libs/ring-buffer/src/lib.rs:196-199, 206
AdvanceHead ==
  /\ cpc = "store"
  /\ head' = (chead + cn) % Mod
  /\ queue' = SubSeq(queue, cn + 1, Len(queue))
  /\ cpc' = "idle" /\ chead' = 0 /\ cn' = 0 /\ citems' = <<>>
  /\ UNCHANGED <<capacity, tail, mem, handles, pvars>>

Next == \/ Split \/ Reset
        \/ \E v \in Val : Push(v)
        \/ \E items \in Slices : PushSlice(items)
        \/ \E n \in 0..MaxN : CommitWrite(n)
        \/ WriteSlots \/ WriteWrapped \/ AdvanceTail
        \/ Pop \/ Clear
        \/ \E n \in 0..MaxN : PopSlice(n)
        \/ \E n \in 0..MaxN : Skip(n)
        \/ \E n \in 0..MaxN : CommitRead(n)
        \/ ReadSlots \/ ReadWrapped \/ AdvanceHead

\* A thread that is inside a call keeps running. Nobody is obliged to make a call.
Spec == /\ Init /\ [][Next]_vars
        /\ WF_vars(WriteSlots \/ WriteWrapped \/ AdvanceTail)
        /\ WF_vars(ReadSlots \/ ReadWrapped \/ AdvanceHead)

-----------------------------------------------------------------------------
\* Every variable holds a value of its type.
TypeOK == /\ capacity \in Capacities /\ handles \in {0, 2}
          /\ {head, tail, ptail, chead} \subseteq 0..(Mod - 1)
          /\ mem \in [1..capacity -> Val \cup {0}]
          /\ ppc \in {"idle", "write", "wrap", "store"}
          /\ cpc \in {"idle", "read", "wrap", "store"}
          /\ cn \in Nat

\* The number of items, tail - head in wrapping arithmetic, never exceeds the capacity.
BufferBoundsInvariant == (tail - head) % Mod <= capacity

\* The buffer is never both empty and full.
EmptyFullConsistency == ~(head = tail /\ (tail - head) % Mod = capacity)

\* The slots from head to tail hold exactly the items pushed and not yet consumed, in order.
ContentsAreFifo == Slots(head, Size) = queue

\* What a pop reads is the oldest items, in the order in which they were pushed.
PopsOldest == Len(citems) <= Len(queue) /\ citems = SubSeq(queue, 1, Len(citems))

\* A push under way has room for all its items, and a pop under way has all its items.
AllOrNothing == Len(pitems) <= Free /\ cn <= Size

\* Nobody else moves a counter between its owner's load and its owner's store.
CountersHaveOneWriter == (ppc # "idle" => ptail = tail) /\ (cpc # "idle" => chead = head)

\* If the buffer is not full, the producer eventually can push, unless its own call under way
\* takes the last room. (Only the producer fills the buffer, and nothing obliges the consumer
\* to pop, so no correct code could promise this without the exception.)
EventualProducerProgress ==
  (IsSplit /\ ~IsFull) ~> (IsFull \/ ENABLED (\E v \in Val : Push(v)))

\* If the buffer is not empty, the consumer eventually can pop, unless its own call under way
\* takes the last item. (Only the consumer empties the buffer, and nothing obliges the producer
\* to push, so no correct code could promise this without the exception.)
EventualConsumerProgress == (IsSplit /\ ~IsEmpty) ~> (IsEmpty \/ ENABLED Pop)

\* Every call returns, whatever the other side does.
CallsReturn == /\ (ppc # "idle") ~> (ppc = "idle")
               /\ (cpc # "idle") ~> (cpc = "idle")

GoalWrappedWriteDuringRead == ppc = "wrap" /\ cpc = "read" /\ cn > 0
GoalWrappedReadDuringWrite == cpc = "wrap" /\ ppc = "write" /\ Len(pitems) > 0
=============================================================================