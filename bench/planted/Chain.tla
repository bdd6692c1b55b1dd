---- MODULE Chain ----
(* Chain replication. A master takes failed servers out and adds fresh ones at the tail, and each server learns so later. *)
EXTENDS Integers, Sequences, FiniteSets
CONSTANTS Server, MaxWrites, MaxViews
VARIABLES views, known, up, history, ready, written, acked, net
vars == <<views, known, up, history, ready, written, acked, net>>

Current == views[Len(views)]
Members(chain) == {chain[i] : i \in DOMAIN chain}
Own(s) == views[known[s]]
Place(s) == CHOOSE i \in DOMAIN Own(s) : Own(s)[i] = s
Serves(s) == up[s] /\ s \in Members(Own(s))
IsTail(s) == Place(s) = Len(Own(s))
IsPrefix(a, b) == Len(a) <= Len(b) /\ SubSeq(b, 1, Len(a)) = a

Init == /\ views = <<<<1, 2, 3>>>> /\ known = [s \in Server |-> 1] /\ up = [s \in Server |-> TRUE]
        /\ history = [s \in Server |-> <<>>] /\ ready = [s \in Server |-> s <= 3]
        /\ written = 0 /\ acked = {} /\ net = {}

Write(s) ==
  /\ Serves(s) /\ ready[s] /\ Place(s) = 1 /\ written < MaxWrites
  /\ written' = written + 1 /\ history' = [history EXCEPT ![s] = Append(@, written + 1)]
  /\ UNCHANGED <<views, known, up, ready, acked, net>>

Forward(s) ==
  /\ Serves(s) /\ ready[s] /\ ~IsTail(s)
  /\ net' = net \cup {[from |-> s, to |-> Own(s)[Place(s) + 1], view |-> known[s], history |-> history[s]]}
  /\ UNCHANGED <<views, known, up, history, ready, written, acked>>

Receive(m) ==
  /\ Serves(m.to) /\ m.view = known[m.to]
  /\ Len(m.history) >= Len(history[m.to])
  /\ history' = [history EXCEPT ![m.to] = m.history] /\ ready' = [ready EXCEPT ![m.to] = TRUE]
  /\ UNCHANGED <<views, known, up, written, acked, net>>

Acknowledge(s) ==
  /\ Serves(s) /\ ready[s] /\ IsTail(s)
  /\ acked' = acked \cup {history[s]}
  /\ UNCHANGED <<views, known, up, history, ready, written, net>>

Fail(s) ==
  /\ up[s] /\ \E t \in Members(Current) \ {s} : up[t] /\ ready[t]
  /\ up' = [up EXCEPT ![s] = FALSE]
  /\ UNCHANGED <<views, known, history, ready, written, acked, net>>

Change(chain) == Len(views) < MaxViews /\ views' = Append(views, chain)
                 /\ UNCHANGED <<known, up, history, ready, written, acked, net>>
Remove(s) == ~up[s] /\ s \in Members(Current) /\ Change(SelectSeq(Current, LAMBDA t : t # s))
Add(s) == /\ up[s] /\ \A i \in DOMAIN views : s \notin Members(views[i])
          /\ \A t \in Members(Current) : ready[t]
          /\ Change(Append(Current, s))

Learn(s) ==
  /\ up[s] /\ known[s] < Len(views)
  /\ known' = [known EXCEPT ![s] = @ + 1]
  /\ UNCHANGED <<views, up, history, ready, written, acked, net>>

Next == \/ \E s \in Server : Write(s) \/ Forward(s) \/ Acknowledge(s) \/ Fail(s) \/ Remove(s) \/ Add(s) \/ Learn(s)
        \/ \E m \in net : Receive(m)
Spec == Init /\ [][Next]_vars

OneHistory == \A a, b \in acked : IsPrefix(a, b) \/ IsPrefix(b, a)
====
