---- MODULE Synod ----
(* Single-decree Paxos, with proposers that collect their own answers and acceptors that restart. *)
EXTENDS Integers, FiniteSets
CONSTANTS Acceptor, Proposer, MaxRound
VARIABLES promised, accepted, ballot, answers, acks, phase, decided, net
vars == <<promised, accepted, ballot, answers, acks, phase, decided, net>>

Nothing == [ballot |-> 0, value |-> 0]
IsMajority(S) == 2 * Cardinality(S) > Cardinality(Acceptor)
Send(m) == net' = net \cup {m}

Init == /\ promised = [a \in Acceptor |-> 0]
        /\ accepted = [a \in Acceptor |-> Nothing]
        /\ ballot = [p \in Proposer |-> p]
        /\ answers = [p \in Proposer |-> {}]
        /\ acks = [p \in Proposer |-> {}]
        /\ phase = [p \in Proposer |-> "idle"]
        /\ decided = [p \in Proposer |-> 0]
        /\ net = {}

Prepare(p) ==
  /\ decided[p] = 0
  /\ ballot[p] < 10 * MaxRound
  /\ ballot' = [ballot EXCEPT ![p] = @ + 10]
  /\ answers' = [answers EXCEPT ![p] = {}]
  /\ acks' = [acks EXCEPT ![p] = {}]
  /\ phase' = [phase EXCEPT ![p] = "prepare"]
  /\ net' = net \cup {[type |-> "prepare", from |-> p, to |-> a, ballot |-> ballot[p] + 10] : a \in Acceptor}
  /\ UNCHANGED <<promised, accepted, decided>>

Promise(m) ==
  /\ m.type = "prepare"
  /\ m.ballot > promised[m.to]
  /\ promised' = [promised EXCEPT ![m.to] = m.ballot]
  /\ Send([type |-> "promise", from |-> m.to, to |-> m.from, ballot |-> m.ballot, last |-> accepted[m.to]])
  /\ UNCHANGED <<accepted, ballot, answers, acks, phase, decided>>

Collect(m) ==
  /\ m.type = "promise"
  /\ phase[m.to] = "prepare" /\ m.ballot = ballot[m.to]
  /\ answers' = [answers EXCEPT ![m.to] = @ \cup {m}]
  /\ UNCHANGED <<promised, accepted, ballot, acks, phase, decided, net>>

Propose(p) ==
  /\ phase[p] = "prepare"
  /\ IsMajority({m.from : m \in answers[p]})
  /\ LET lasts == {m.last : m \in answers[p]}
         best == CHOOSE x \in lasts : \A y \in lasts : x.ballot >= y.ballot
         value == IF best = Nothing THEN p ELSE best.value
     IN net' = net \cup {[type |-> "accept", from |-> p, to |-> a, ballot |-> ballot[p], value |-> value] : a \in Acceptor}
  /\ phase' = [phase EXCEPT ![p] = "accept"]
  /\ UNCHANGED <<promised, accepted, ballot, answers, acks, decided>>

Accept(m) ==
  /\ m.type = "accept"
  /\ m.ballot >= promised[m.to]
  /\ promised' = [promised EXCEPT ![m.to] = m.ballot]
  /\ accepted' = [accepted EXCEPT ![m.to] = [ballot |-> m.ballot, value |-> m.value]]
  /\ Send([type |-> "accepted", from |-> m.to, to |-> m.from, ballot |-> m.ballot, value |-> m.value])
  /\ UNCHANGED <<ballot, answers, acks, phase, decided>>

Learn(m) ==
  /\ m.type = "accepted"
  /\ phase[m.to] = "accept" /\ m.ballot = ballot[m.to]
  /\ acks' = [acks EXCEPT ![m.to] = @ \cup {m.from}]
  /\ decided' = IF IsMajority(acks'[m.to]) THEN [decided EXCEPT ![m.to] = m.value] ELSE decided
  /\ UNCHANGED <<promised, accepted, ballot, answers, phase, net>>

\* All that an acceptor knows is on its disk.
Restart(a) == UNCHANGED vars

Next == \/ \E p \in Proposer : Prepare(p) \/ Propose(p)
        \/ \E m \in net : Promise(m) \/ Collect(m) \/ Accept(m) \/ Learn(m)
        \/ \E a \in Acceptor : Restart(a)
Spec == Init /\ [][Next]_vars

Agreement == \A p, q \in Proposer : (decided[p] # 0 /\ decided[q] # 0) => decided[p] = decided[q]
====
