---------------------------- MODULE LockSvc ----------------------------
(* The lock service of systems/locksvc/locksvc.go. Each label of the    *)
(* generated code is one atomic step: it commits, or is rolled back.    *)
EXTENDS Integers, Sequences, FiniteSets, Bags

CONSTANT NumClients

\* systems/locksvc/locksvc.go:13-33
ServerID  == 0
ServerSet == {ServerID}
ClientSet == 1..NumClients
NodeSet   == ServerSet \cup ClientSet
LockMsg   == 1
UnlockMsg == 2
GrantMsg  == 3

Request(c, t) == [from |-> c, type |-> t]
NoMsg == Request(0, 0)

VARIABLES
    pc,       \* each node's next label
    network,  \* each node's unread messages: reliable, unordered, consumed by a read
    hasLock,  \* each client's flag
    msg,      \* server: the request read last
    q         \* server: the holder, then the waiters

vars == <<pc, network, hasLock, msg, q>>

Init ==
    /\ pc = [n \in NodeSet |-> IF n = ServerID THEN "serverLoop" ELSE "acquireLock"]
    /\ network = [n \in NodeSet |-> EmptyBag]
    /\ hasLock = [c \in ClientSet |-> FALSE]
    /\ msg = NoMsg
    /\ q = <<>>

Put(net, n, m)  == [net EXCEPT ![n] = @ (+) SetToBag({m})]
Take(net, n, m) == [net EXCEPT ![n] = @ (-) SetToBag({m})]

\* systems/locksvc/locksvc.go:38-50
ServerLoop ==
    /\ pc[ServerID] = "serverLoop"
    /\ pc' = [pc EXCEPT ![ServerID] = "serverReceive"]
    /\ UNCHANGED <<network, hasLock, msg, q>>

\* systems/locksvc/locksvc.go:51-72
ServerReceive(m) ==
    /\ pc[ServerID] = "serverReceive"
    /\ network' = Take(network, ServerID, m)
    /\ msg' = m
    /\ pc' = [pc EXCEPT ![ServerID] = "serverRespond"]
    /\ UNCHANGED <<hasLock, q>>

\* The two branches of serverRespond that send a grant: a request finds the
\* queue empty, or an unlock (whoever sent it) leaves a waiter at the head.
\* systems/locksvc/locksvc.go:89-123, 130-155
ServerGrantLock ==
    /\ pc[ServerID] = "serverRespond"
    /\ \/ /\ msg.type = LockMsg
          /\ q = <<>>
          /\ network' = Put(network, msg.from, GrantMsg)
          /\ q' = Append(q, msg.from)
       \/ /\ msg.type = UnlockMsg
          /\ Len(q) > 1
          /\ q' = Tail(q)
          /\ network' = Put(network, Head(Tail(q)), GrantMsg)
    /\ pc' = [pc EXCEPT ![ServerID] = "serverLoop"]
    /\ UNCHANGED <<hasLock, msg>>

\* systems/locksvc/locksvc.go:106-123
ServerEnqueue ==
    /\ pc[ServerID] = "serverRespond"
    /\ msg.type = LockMsg
    /\ q # <<>>
    /\ q' = Append(q, msg.from)
    /\ pc' = [pc EXCEPT ![ServerID] = "serverLoop"]
    /\ UNCHANGED <<network, hasLock, msg>>

\* An unlock with nobody waiting. (On an empty queue the code's Tail panics:
\* UnlockIsFromHead shows that this is out of reach.)
\* systems/locksvc/locksvc.go:130-144, 156-158
ServerRelease ==
    /\ pc[ServerID] = "serverRespond"
    /\ msg.type = UnlockMsg
    /\ Len(q) = 1
    /\ q' = Tail(q)
    /\ pc' = [pc EXCEPT ![ServerID] = "serverLoop"]
    /\ UNCHANGED <<network, hasLock, msg>>

\* systems/locksvc/locksvc.go:174-192
ClientLockRequest(c) ==
    /\ pc[c] = "acquireLock"
    /\ network' = Put(network, ServerID, Request(c, LockMsg))
    /\ pc' = [pc EXCEPT ![c] = "criticalSection"]
    /\ UNCHANGED <<hasLock, msg, q>>

\* At this label the client waits for its grant. It holds the lock at "unlock".
\* systems/locksvc/locksvc.go:193-223
ClientCriticalSection(c) ==
    /\ pc[c] = "criticalSection"
    /\ BagIn(GrantMsg, network[c])
    /\ network' = Take(network, c, GrantMsg)
    /\ hasLock' = [hasLock EXCEPT ![c] = TRUE]
    /\ pc' = [pc EXCEPT ![c] = "unlock"]
    /\ UNCHANGED <<msg, q>>

\* systems/locksvc/locksvc.go:224-250
ClientUnlockRequest(c) ==
    /\ pc[c] = "unlock"
    /\ hasLock' = [hasLock EXCEPT ![c] = FALSE]
    /\ network' = Put(network, ServerID, Request(c, UnlockMsg))
    /\ pc' = [pc EXCEPT ![c] = "Done"]
    /\ UNCHANGED <<msg, q>>

ServerReceiveAny == \E m \in BagToSet(network[ServerID]) : ServerReceive(m)
ServerRespond == ServerGrantLock \/ ServerEnqueue \/ ServerRelease
Server == ServerLoop \/ ServerReceiveAny \/ ServerRespond
Client(c) == ClientLockRequest(c) \/ ClientCriticalSection(c) \/ ClientUnlockRequest(c)

Next == Server \/ \E c \in ClientSet : Client(c)

\* Every node retries its label until it commits (distsys/mpcalctx.go:570-614).
Fairness == WF_vars(Server) /\ \A c \in ClientSet : WF_vars(Client(c))

Spec == Init /\ [][Next]_vars /\ Fairness

------------------------------------------------------------------------
Requests == [from : ClientSet, type : {LockMsg, UnlockMsg}]

TypeOK ==
    /\ pc[ServerID] \in {"serverLoop", "serverReceive", "serverRespond"}
    /\ \A c \in ClientSet : pc[c] \in {"acquireLock", "criticalSection", "unlock", "Done"}
    /\ BagToSet(network[ServerID]) \subseteq Requests
    /\ \A c \in ClientSet : BagToSet(network[c]) \subseteq {GrantMsg}
    /\ hasLock \in [ClientSet -> BOOLEAN]
    /\ msg \in Requests \cup {NoMsg}
    /\ q \in Seq(ClientSet)

\* At most one client holds the lock at any time.
LockSafety == \A i, j \in ClientSet : (i # j /\ hasLock[i]) => ~hasLock[j]

\* A client that holds the lock, or has a grant on its way, is first in the server's queue.
HolderIsHead ==
    \A c \in ClientSet :
        (hasLock[c] \/ BagIn(GrantMsg, network[c])) => (q # <<>> /\ Head(q) = c)

\* A client's flag is set exactly from taking its grant until sending its unlock.
FlagMatchesLabel == \A c \in ClientSet : hasLock[c] <=> pc[c] = "unlock"

\* Every unlock that the server handles comes from the client first in its queue.
UnlockIsFromHead ==
    (pc[ServerID] = "serverRespond" /\ msg.type = UnlockMsg) => (q # <<>> /\ Head(q) = msg.from)

\* No grant is lost: the client first in the queue has been sent its grant, or has taken it.
HeadIsGranted ==
    q # <<>> => (BagIn(GrantMsg, network[Head(q)]) \/ pc[Head(q)] \in {"unlock", "Done"})

\* Clients join the queue only at its end and leave it only at its head.
QueueIsFifo == [][q' = q \/ q' = Append(q, msg.from) \/ (q # <<>> /\ q' = Tail(q))]_vars

\* "Earlier" is read as earlier AT THE SERVER: while j waits, no client i whose
\* request the server had not yet queued when it queued j's gets the lock or finishes.
\* This is weaker than the other spec's formula, which orders clients by when they
\* SEND (SendOrderRespected, below). That one does not hold: each client has its own
\* connection and requests carry no time, so a later request can arrive first.
QueuedBefore(j, i) ==
    /\ pc[i] \in {"acquireLock", "criticalSection"}
    /\ \E k \in DOMAIN q : q[k] = j /\ \A l \in 1..k : q[l] # i

NoPriorityInversion ==
    \A i, j \in ClientSet :
        []((QueuedBefore(j, i) /\ pc[j] = "criticalSection")
            => [](~(pc[i] \in {"unlock", "Done"} /\ pc[j] = "criticalSection")))

\* Not promised, and false with two clients. See notes.md.
SendOrderRespected ==
    \A i, j \in ClientSet :
        []((i # j /\ pc[i] = "acquireLock" /\ pc[j] = "criticalSection")
            => [](~(pc[i] = "unlock" /\ pc[j] = "criticalSection")))

\* A configuration cannot list an operator with a parameter, so the per-node formula
\* is NodeProgress, and ProgressOK states it for each client. The nested leads-to
\* is read as a chain, which goes on until the unlock has been sent.
NodeProgress(i) ==
    /\ (pc[i] = "acquireLock") ~> (pc[i] = "criticalSection")
    /\ (pc[i] = "criticalSection") ~> (pc[i] = "unlock")
    /\ (pc[i] = "unlock") ~> (pc[i] = "Done")

ProgressOK == \A i \in ClientSet : NodeProgress(i)

\* The same over all nodes. The server is never at a client's label.
SystemLiveness == \A i \in NodeSet : NodeProgress(i)

\* The other spec's ServerIsIdle is an action, here IdleStep. As a property it is
\* read so: with an empty mailbox the server waits at serverReceive and changes
\* nothing, and in the end it idles there for good.
IdleStep == pc[ServerID] = "serverReceive" /\ UNCHANGED vars
Waiting == pc[ServerID] = "serverReceive" /\ BagToSet(network[ServerID]) = {}

ServerIsIdle ==
    /\ [][Waiting => (pc'[ServerID] = "serverReceive" /\ UNCHANGED <<msg, q>>)]_vars
    /\ <>[]Waiting

\* The other spec's formula, which Spec implies trivially, and what it is meant to
\* ensure: some step is possible until every client is done and the lock is free.
Finished == Waiting /\ q = <<>> /\ \A c \in ClientSet : pc[c] = "Done"

SpecNoDeadlock ==
    /\ Init
    /\ [][Next \/ IdleStep]_vars
    /\ Fairness
    /\ [](Finished \/ ENABLED Next)
========================================================================