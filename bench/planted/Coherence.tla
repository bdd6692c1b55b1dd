---- MODULE Coherence ----
(* Caches that share one line through a directory, over channels that hold one message each. *)
EXTENDS Integers
CONSTANTS Cache, Datum
VARIABLES line, copy, ask, order, reply, sharers, toRevoke, owned, serving, memory, latest
vars == <<line, copy, ask, order, reply, sharers, toRevoke, owned, serving, memory, latest>>

Empty == [kind |-> "none", datum |-> 0]
Idle == [want |-> "none", by |-> 0]

Init == /\ line = [c \in Cache |-> "invalid"] /\ copy = [c \in Cache |-> 0]
        /\ ask = [c \in Cache |-> "none"]
        /\ order = [c \in Cache |-> Empty] /\ reply = [c \in Cache |-> Empty]
        /\ sharers = {} /\ toRevoke = {} /\ owned = FALSE /\ serving = Idle
        /\ memory \in Datum /\ latest = memory

Ask(c, want) ==
  /\ ask[c] = "none" /\ line[c] \notin {want, "exclusive"}
  /\ ask' = [ask EXCEPT ![c] = want]
  /\ UNCHANGED <<line, copy, order, reply, sharers, toRevoke, owned, serving, memory, latest>>

Serve(c) ==
  /\ serving = Idle /\ ask[c] # "none"
  /\ serving' = [want |-> ask[c], by |-> c] /\ toRevoke' = sharers
  /\ ask' = [ask EXCEPT ![c] = "none"]
  /\ UNCHANGED <<line, copy, order, reply, sharers, owned, memory, latest>>

Revoke(c) ==
  /\ c \in toRevoke /\ order[c] = Empty
  /\ serving.want = "exclusive" \/ (serving.want = "shared" /\ owned)
  /\ order' = [order EXCEPT ![c] = [kind |-> "invalid", datum |-> 0]] /\ toRevoke' = toRevoke \ {c}
  /\ UNCHANGED <<line, copy, ask, reply, sharers, owned, serving, memory, latest>>

Obey(c) ==
  /\ order[c] # Empty /\ reply[c] = Empty
  /\ reply' = IF order[c].kind = "invalid" THEN [reply EXCEPT ![c] = [kind |-> line[c], datum |-> copy[c]]] ELSE reply
  /\ line' = [line EXCEPT ![c] = order[c].kind] /\ copy' = [copy EXCEPT ![c] = order[c].datum]
  /\ order' = [order EXCEPT ![c] = Empty]
  /\ UNCHANGED <<ask, sharers, toRevoke, owned, serving, memory, latest>>

Collect(c) ==
  /\ reply[c] # Empty
  /\ sharers' = sharers \ {c} /\ owned' = FALSE
  /\ memory' = IF reply[c].kind = "exclusive" THEN reply[c].datum ELSE memory
  /\ reply' = [reply EXCEPT ![c] = Empty]
  /\ UNCHANGED <<line, copy, ask, order, toRevoke, serving, latest>>

Grant ==
  /\ serving # Idle /\ ~owned /\ order[serving.by] = Empty
  /\ serving.want = "exclusive" => sharers = {}
  /\ order' = [order EXCEPT ![serving.by] = [kind |-> serving.want, datum |-> memory]]
  /\ sharers' = sharers \cup {serving.by} /\ owned' = (serving.want = "exclusive") /\ serving' = Idle
  /\ UNCHANGED <<line, copy, ask, reply, toRevoke, memory, latest>>

Write(c, d) ==
  /\ line[c] = "exclusive"
  /\ copy' = [copy EXCEPT ![c] = d] /\ latest' = d
  /\ UNCHANGED <<line, ask, order, reply, sharers, toRevoke, owned, serving, memory>>

Next == \/ \E c \in Cache : \/ Ask(c, "shared") \/ Ask(c, "exclusive") \/ Serve(c) \/ Revoke(c) \/ Obey(c) \/ Collect(c)
                            \/ \E d \in Datum : Write(c, d)
        \/ Grant
Spec == Init /\ [][Next]_vars

OneWriter == \A c, d \in Cache : (c # d /\ line[c] = "exclusive") => line[d] = "invalid"
Current == \A c \in Cache : line[c] # "invalid" => copy[c] = latest
====
