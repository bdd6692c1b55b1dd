------------------------------- MODULE DQueue -------------------------------
\* The distributed queue of systems/dqueue/dqueue.go. Each critical section
\* commits or rolls back as a whole, so each is one action.
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS NUM_CONSUMERS, \* consumers are 1..NUM_CONSUMERS
          BUFFER_SIZE,   \* capacity of a mailbox
          NUM_ITEMS      \* the input stream is 0, 1, ..., NUM_ITEMS - 1, 0, 1, ...

PRODUCER == 0
None == -1
Consumer == 1 .. NUM_CONSUMERS
Node == 0 .. NUM_CONSUMERS

VARIABLES pc,        \* each archetype's label
          net,       \* each node's mailbox
          requester, \* AProducer.requester
          s,         \* the next item of the producer's input stream
          proc       \* the last item that each consumer handed to its processor
vars == <<pc, net, requester, s, proc>>

Init == /\ pc = [n \in Node |-> IF n = PRODUCER THEN "p" ELSE "c"]
        /\ net = [n \in Node |-> <<>>]
        /\ requester = None
        /\ s = 0
        /\ proc = [c \in Consumer |-> None]

\* systems/dqueue/dqueue.go:20-32
ConsumerLoop(c) ==
    /\ pc[c] = "c"
    /\ pc' = [pc EXCEPT ![c] = "c1"]
    /\ UNCHANGED <<net, requester, s, proc>>

\* systems/dqueue/dqueue.go:33-48. up: the peer can be reached.
Request(c, up) ==
    /\ pc[c] = "c1"
    /\ up
    /\ Len(net[PRODUCER]) < BUFFER_SIZE
    /\ net' = [net EXCEPT ![PRODUCER] = Append(@, c)]
    /\ pc' = [pc EXCEPT ![c] = "c2"]
    /\ UNCHANGED <<requester, s, proc>>

\* systems/dqueue/dqueue.go:49-73. ready: the processor accepts a write.
Consume(c, ready) ==
    /\ pc[c] = "c2"
    /\ net[c] # <<>>
    /\ ready
    /\ proc' = [proc EXCEPT ![c] = Head(net[c])]
    /\ net' = [net EXCEPT ![c] = Tail(@)]
    /\ pc' = [pc EXCEPT ![c] = "c"]
    /\ UNCHANGED <<requester, s>>

\* systems/dqueue/dqueue.go:80-92
ProducerLoop ==
    /\ pc[PRODUCER] = "p"
    /\ pc' = [pc EXCEPT ![PRODUCER] = "p1"]
    /\ UNCHANGED <<net, requester, s, proc>>

\* systems/dqueue/dqueue.go:93-114
TakeRequest ==
    /\ pc[PRODUCER] = "p1"
    /\ net[PRODUCER] # <<>>
    /\ requester' = Head(net[PRODUCER])
    /\ net' = [net EXCEPT ![PRODUCER] = Tail(@)]
    /\ pc' = [pc EXCEPT ![PRODUCER] = "p2"]
    /\ UNCHANGED <<s, proc>>

\* systems/dqueue/dqueue.go:115-145. ready: the stream has an item. up: the peer can be reached.
Produce(ready, up) ==
    /\ pc[PRODUCER] = "p2"
    /\ ready
    /\ up
    /\ Len(net[requester]) < BUFFER_SIZE
    /\ net' = [net EXCEPT ![requester] = Append(@, s)]
    /\ s' = (s + 1) % NUM_ITEMS
    /\ pc' = [pc EXCEPT ![PRODUCER] = "p"]
    /\ UNCHANGED <<requester, proc>>

Next == \/ \E c \in Consumer : ConsumerLoop(c)
        \/ \E c \in Consumer, up \in BOOLEAN : Request(c, up)
        \/ \E c \in Consumer, ready \in BOOLEAN : Consume(c, ready)
        \/ ProducerLoop
        \/ TakeRequest
        \/ \E ready \in BOOLEAN, up \in BOOLEAN : Produce(ready, up)

\* MPCalContext.Run retries an aborted section for ever. Assumed of the
\* environment: no link, stream or processor stays unavailable for ever.
Fairness == /\ \A c \in Consumer : /\ WF_vars(ConsumerLoop(c))
                                   /\ WF_vars(Request(c, TRUE))
                                   /\ WF_vars(Consume(c, TRUE))
            /\ WF_vars(ProducerLoop)
            /\ WF_vars(TakeRequest)
            /\ WF_vars(Produce(TRUE, TRUE))

Spec == Init /\ [][Next]_vars /\ Fairness

-----------------------------------------------------------------------------
IsItem(v) == v \in 0 .. NUM_ITEMS - 1

\* Every variable holds a value of its kind.
TypeOK == /\ pc[PRODUCER] \in {"p", "p1", "p2"}
          /\ \A c \in Consumer : /\ pc[c] \in {"c", "c1", "c2"}
                                 /\ \A i \in DOMAIN net[c] : IsItem(net[c][i])
                                 /\ proc[c] = None \/ IsItem(proc[c])
          /\ \A i \in DOMAIN net[PRODUCER] : net[PRODUCER][i] \in Consumer
          /\ requester \in Consumer \cup {None}
          /\ IsItem(s)

\* The consumers that the producer has yet to answer, oldest first.
Waiting == (IF pc[PRODUCER] = "p2" THEN <<requester>> ELSE <<>>) \o net[PRODUCER]

\* A waiting consumer has exactly one request or response under way, and any other has none.
OneExchangePerConsumer ==
    \A c \in Consumer :
        Cardinality({i \in DOMAIN Waiting : Waiting[i] = c}) + Len(net[c])
            = IF pc[c] = "c2" THEN 1 ELSE 0

\* No mailbox holds more than its capacity.
MailboxesBounded == \A n \in Node : Len(net[n]) <= BUFFER_SIZE

Answered == {c \in Consumer : Len(net'[c]) > Len(net[c])}

\* Each item taken from the stream goes to exactly one consumer, in stream order, and nothing else is sent to one.
EachItemSentOnce ==
    [][IF Answered = {} THEN s' = s
       ELSE /\ Cardinality(Answered) = 1
            /\ \A c \in Answered : net'[c] = Append(net[c], s)
            /\ s' = (s + 1) % NUM_ITEMS]_vars

\* Requests are answered in the order in which they reached the producer.
FirstComeFirstServed ==
    [][IF Answered = {}
       THEN Waiting' = Waiting \/ \E c \in Consumer : Waiting' = Append(Waiting, c)
       ELSE Waiting # <<>> /\ Answered = {Head(Waiting)} /\ Waiting' = Tail(Waiting)]_vars

\* A consumer stops waiting only by handing the item that it was sent to its processor, which gets nothing else.
ProcessesWhatWasSent ==
    [][\A c \in Consumer :
          IF pc[c] = "c2" /\ pc'[c] # "c2"
          THEN net[c] # <<>> /\ proc'[c] = Head(net[c])
          ELSE proc'[c] = proc[c]]_vars

\* A consumer that is about to ask sends its request (c1 leads to c2), and then receives a response (c2 leads to c).
\* The example has only the first half, but reaching c2 means only that the request was sent, so the second is added.
\* "No matter what" is more than the code can give: this assumes that no node stops, that no link, stream or
\* processor stays unavailable for ever, and that the producer's mailbox has room for one request of each consumer.
ConsumerAlwaysConsumes ==
    \A self \in 1 .. NUM_CONSUMERS :
        /\ (pc[self] = "c1") ~> (pc[self] = "c2")
        /\ (pc[self] = "c2") ~> (pc[self] = "c")

GoalRequestBlocked == Len(net[PRODUCER]) = BUFFER_SIZE /\ \E c \in Consumer : pc[c] = "c1"
GoalAllAnswered == \A c \in Consumer : net[c] # <<>>
=============================================================================