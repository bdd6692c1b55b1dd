------------------------------ MODULE Election ------------------------------
(* Leader election in hashicorp/raft with fixed voters. Each node has its main  *)
(* goroutine, and the transport's goroutine that runs the heartbeat fast path.  *)
EXTENDS Integers, FiniteSets

CONSTANTS Node,       \* 1..N, in the order of the configuration
          PreVoters,  \* nodes that start with pre-vote on
          Timers,     \* nodes whose heartbeat timer may fire
          Restarts,   \* nodes that may crash and restart
          Clients,    \* nodes that are offered Apply
          Transfers,  \* nodes that are offered a leadership transfer
          FastPath,   \* nodes whose transport uses SetHeartbeatHandler
          Lossy,      \* nodes whose vote RPCs may return an error
          Faults,     \* outcomes of persistVote: 0 fine, 1 or 2 that write fails
          MaxTerm, MaxIndex

VARIABLES term, state, leader, voteTerm, voteCand,
          last,      \* the last log entry
          xfer,      \* candidateFromLeadershipTransfer
          preVote,   \* ~preVoteDisabled
          pc,        \* where the main goroutine is: it can lag behind state
          leaving,   \* it is on its way out of that loop
          camp,      \* the locals of runCandidate
          replTerm,  \* followerReplication.currentTerm
          hb,        \* the fast-path heartbeat that is about to store its term
          msgs

vote == <<voteTerm, voteCand>>
role == <<term, state, leader>>
vars == <<term, state, leader, voteTerm, voteCand, last, xfer, preVote, pc, leaving, camp, replTerm, hb, msgs>>

Quorum == Cardinality(Node) \div 2 + 1
Peers(n) == Node \ {n}
NoCamp == [term |-> 0, kind |-> "none", reqTerm |-> 0, waiting |-> {}, tally |-> 0]
NoHb == [from |-> 0, term |-> 0]
Of(t) == {m \in msgs : m.type = t}

Init ==
  /\ term = [n \in Node |-> 1]
  /\ state = [n \in Node |-> "Follower"]
  /\ leader = [n \in Node |-> 0]
  /\ voteTerm = [n \in Node |-> 0]
  /\ voteCand = [n \in Node |-> 0]
  /\ last = [n \in Node |-> [idx |-> 1, term |-> 1]]
  /\ xfer = [n \in Node |-> FALSE]
  /\ preVote = [n \in Node |-> n \in PreVoters]
  /\ pc = [n \in Node |-> "Follower"]
  /\ leaving = [n \in Node |-> FALSE]
  /\ camp = [n \in Node |-> NoCamp]
  /\ replTerm = [n \in Node |-> 0]
  /\ hb = [n \in Node |-> NoHb]
  /\ msgs = {}

Loops == {"Follower", "Candidate", "Leader"}
\* The main goroutine waits in a select, and has counted its own ballot.
Idle(n) == pc[n] \in Loops /\ ~leaving[n] /\ n \notin camp[n].waiting
\* The loop condition, which is tested only after a case of the select has run.
Recheck(n) == leaving' = [leaving EXCEPT ![n] = (state'[n] # pc'[n])]
Return(n) == leaving' = [leaving EXCEPT ![n] = TRUE]

\* raft.go:2175-2182
SetState(n, s) == state' = [state EXCEPT ![n] = s] /\ leader' = [leader EXCEPT ![n] = 0]
Adopt(n, t) == SetState(n, "Follower") /\ term' = [term EXCEPT ![n] = t]

\* raft.go:2153-2161. Two separate writes.
PersistVote(n, t, c, fault) ==
  /\ voteTerm' = [voteTerm EXCEPT ![n] = IF fault = 1 THEN @ ELSE t]
  /\ voteCand' = [voteCand EXCEPT ![n] = IF fault = 0 THEN c ELSE @]

LogBehind(m, n) == \/ last[n].term > m.last.term
                   \/ last[n].term = m.last.term /\ last[n].idx > m.last.idx

Reply(type, m, t, granted) ==
  msgs' = msgs \cup {[type |-> type, from |-> m.to, to |-> m.from, reqTerm |-> m.term, term |-> t, granted |-> granted]}

-----------------------------------------------------------------------------
\* api.go:508-640. A crash, and NewRaft on the same stores.
Restart(n, pv) ==
  /\ SetState(n, "Follower")
  /\ xfer' = [xfer EXCEPT ![n] = FALSE]
  /\ preVote' = [preVote EXCEPT ![n] = pv]
  /\ pc' = [pc EXCEPT ![n] = "Follower"]
  /\ Return(n)
  /\ camp' = [camp EXCEPT ![n] = NoCamp]
  /\ replTerm' = [replTerm EXCEPT ![n] = 0]
  /\ hb' = [hb EXCEPT ![n] = NoHb]
  /\ UNCHANGED <<term, vote, last, msgs>>

\* raft.go:136-156, 287, 308. A loop ends, and run picks the next one.
LeaveLoop(n) ==
  /\ pc[n] \in Loops
  /\ leaving[n] \/ state[n] # pc[n]
  /\ xfer' = [xfer EXCEPT ![n] = IF pc[n] = "Candidate" THEN FALSE ELSE @]
  /\ pc' = [pc EXCEPT ![n] = CASE state[n] = "Follower" -> "Follower"
                               [] state[n] = "Candidate" -> "StartCandidate"
                               [] state[n] = "Leader" -> "StartLeader"]
  /\ camp' = [camp EXCEPT ![n] = IF state[n] = "Candidate" THEN [NoCamp EXCEPT !.term = term[n] + 1] ELSE NoCamp]
  /\ leaving' = [leaving EXCEPT ![n] = FALSE]
  /\ replTerm' = [replTerm EXCEPT ![n] = 0]
  /\ UNCHANGED <<role, vote, last, preVote, hb, msgs>>

\* raft.go:214-251. silent: no contact for a whole HeartbeatTimeout.
HeartbeatTimeout(n, silent) ==
  /\ Idle(n) /\ pc[n] = "Follower"
  /\ silent
  /\ SetState(n, "Candidate")
  /\ Return(n)
  /\ UNCHANGED <<term, vote, last, xfer, preVote, pc, camp, replTerm, hb, msgs>>

\* raft.go:430-435
ElectionTimeout(n) ==
  /\ Idle(n) /\ pc[n] = "Candidate"
  /\ Return(n)
  /\ UNCHANGED <<role, vote, last, xfer, preVote, pc, camp, replTerm, hb, msgs>>

Round(n, kind) == [term |-> camp[n].term, kind |-> kind, reqTerm |-> term[n] + 1, waiting |-> Node, tally |-> 0]

\* raft.go:1999-2066. If its own vote is not stored, it has already asked the peers listed before it.
ElectSelf(n, fault) ==
  LET t == term[n] + 1
      Ask(S) == {[type |-> "Vote", from |-> n, to |-> p, term |-> t, last |-> last[n], transfer |-> xfer[n]] : p \in S}
  IN /\ term' = [term EXCEPT ![n] = t]
     /\ PersistVote(n, t, n, fault)
     /\ IF fault = 0
        THEN /\ camp' = [camp EXCEPT ![n] = Round(n, "vote")]
             /\ msgs' = msgs \cup Ask(Peers(n))
        ELSE /\ camp' = [camp EXCEPT ![n] = [NoCamp EXCEPT !.term = camp[n].term]]
             /\ msgs' = msgs \cup Ask({p \in Node : p < n})

\* raft.go:2073-2150
PreElectSelf(n) ==
  /\ camp' = [camp EXCEPT ![n] = Round(n, "pre")]
  /\ msgs' = msgs \cup {[type |-> "PreVote", from |-> n, to |-> p, term |-> term[n] + 1, last |-> last[n]] : p \in Peers(n)}
  /\ UNCHANGED <<term, vote>>

\* raft.go:291-320
StartCandidate(n, fault) ==
  /\ pc[n] = "StartCandidate"
  /\ IF preVote[n] /\ ~xfer[n] THEN PreElectSelf(n) ELSE ElectSelf(n, fault)
  /\ pc' = [pc EXCEPT ![n] = "Candidate"]
  /\ UNCHANGED <<state, leader, last, xfer, preVote, replTerm, hb>>
  /\ Recheck(n)

Awaits(n, kind, p) == pc[n] = "Candidate" /\ ~leaving[n] /\ camp[n].kind = kind /\ p \in camp[n].waiting
Tally(n, granted) == camp[n].tally + (IF granted THEN 1 ELSE 0)
Counted(n, p, granted) == camp' = [camp EXCEPT ![n].waiting = @ \ {p}, ![n].tally = Tally(n, granted)]

\* raft.go:327-363
PreVoteResult(n, p, t, granted, fault) ==
  /\ Awaits(n, "pre", p)
  /\ UNCHANGED <<last, xfer, preVote, pc, replTerm, hb>>
  /\ IF t > camp[n].term
     THEN Adopt(n, t) /\ UNCHANGED <<vote, camp, msgs>>
     ELSE /\ UNCHANGED <<state, leader>>
          /\ IF Tally(n, granted) >= Quorum
             THEN ElectSelf(n, fault)
             ELSE Counted(n, p, granted) /\ UNCHANGED <<term, vote, msgs>>
  /\ Recheck(n)

\* raft.go:364-386. It does not look at state, nor at whether the term is still that of the request.
VoteResult(n, p, t, granted) ==
  /\ Awaits(n, "vote", p)
  /\ UNCHANGED <<vote, last, xfer, preVote, pc, replTerm, hb, msgs>>
  /\ IF t > term[n]
     THEN Adopt(n, t) /\ UNCHANGED camp
     ELSE /\ Counted(n, p, granted)
          /\ UNCHANGED term
          /\ IF Tally(n, granted) >= Quorum
             THEN state' = [state EXCEPT ![n] = "Leader"] /\ leader' = [leader EXCEPT ![n] = n]
             ELSE UNCHANGED <<state, leader>>
  /\ Recheck(n)

\* raft.go:2134-2141, 327-363
CountOwnPreVote(n) == n \in camp[n].waiting /\ PreVoteResult(n, n, camp[n].reqTerm, TRUE, 0)
\* raft.go:2103, 327-363
CountPreVote(m, fault) ==
  Idle(m.to) /\ m.reqTerm = camp[m.to].reqTerm /\ PreVoteResult(m.to, m.from, m.term, m.granted, fault)
\* raft.go:2114-2121, 327-363
PreVoteError(n, p) == Idle(n) /\ PreVoteResult(n, p, camp[n].reqTerm, FALSE, 0)
\* raft.go:2050-2057, 364-386
CountOwnVote(n) == n \in camp[n].waiting /\ VoteResult(n, n, camp[n].reqTerm, TRUE)
\* raft.go:2024, 364-386
CountVote(m) == Idle(m.to) /\ m.reqTerm = camp[m.to].reqTerm /\ VoteResult(m.to, m.from, m.term, m.granted)
\* raft.go:2025-2032, 364-386
VoteError(n, p) == Idle(n) /\ VoteResult(n, p, camp[n].reqTerm, FALSE)

OtherLeader(m) == leader[m.to] \notin {0, m.from}

\* raft.go:1626-1756
HandleRequestVote(m, fault) ==
  LET n == m.to IN
  /\ Idle(n)
  /\ UNCHANGED <<last, xfer, preVote, pc, camp, replTerm, hb>>
  /\ IF (OtherLeader(m) /\ ~m.transfer) \/ m.term < term[n]
     THEN Reply("VoteResp", m, term[n], FALSE) /\ UNCHANGED <<role, vote>>
     ELSE /\ IF m.term > term[n] THEN Adopt(n, m.term) ELSE UNCHANGED role
          /\ IF voteTerm[n] = m.term /\ voteCand[n] # 0
             THEN Reply("VoteResp", m, m.term, voteCand[n] = m.from) /\ UNCHANGED vote
             ELSE IF LogBehind(m, n)
             THEN Reply("VoteResp", m, m.term, FALSE) /\ UNCHANGED vote
             ELSE PersistVote(n, m.term, m.from, fault) /\ Reply("VoteResp", m, m.term, fault = 0)
  /\ Recheck(n)

\* raft.go:1759-1831
HandleRequestPreVote(m) ==
  LET n == m.to IN
  /\ Idle(n)
  /\ UNCHANGED <<role, vote, last, xfer, preVote, pc, camp, replTerm, hb>>
  /\ IF OtherLeader(m) \/ m.term < term[n]
     THEN Reply("PreVoteResp", m, term[n], FALSE)
     ELSE Reply("PreVoteResp", m, m.term, ~LogBehind(m, n))
  /\ Recheck(n)

\* raft.go:1249-1286. The entry takes the node's term of this moment, the requests take t.
Dispatch(n, t, extra) ==
  LET entry == [idx |-> last[n].idx + 1, term |-> term[n]] IN
  /\ last' = [last EXCEPT ![n] = entry]
  /\ msgs' = msgs \cup extra \cup {[type |-> "Append", from |-> n, to |-> p, term |-> t, last |-> entry] : p \in Peers(n)}

\* raft.go:469-576, 583-615. After NotifyCh has been read. It reads the term anew, and not the state.
StartLeader(n) ==
  /\ pc[n] = "StartLeader"
  /\ replTerm' = [replTerm EXCEPT ![n] = term[n]]
  /\ Dispatch(n, term[n], {[type |-> "Heartbeat", from |-> n, to |-> p, term |-> term[n]] : p \in Peers(n)})
  /\ pc' = [pc EXCEPT ![n] = "Leader"]
  /\ UNCHANGED <<role, vote, xfer, preVote, camp, hb>>
  /\ Recheck(n)

Leading(n) == Idle(n) /\ pc[n] = "Leader"

\* raft.go:906-933
Apply(n) ==
  /\ Leading(n)
  /\ Dispatch(n, replTerm[n], {})
  /\ UNCHANGED <<role, vote, xfer, preVote, pc, camp, replTerm, hb>>
  /\ Recheck(n)

\* raft.go:692-784, 991-1031
StartTransfer(n, p) ==
  /\ Leading(n) /\ p # n
  /\ msgs' = msgs \cup {[type |-> "TimeoutNow", from |-> n, to |-> p]}
  /\ UNCHANGED <<role, vote, last, xfer, preVote, pc, camp, replTerm, hb>>
  /\ Recheck(n)

Resign(n) ==
  /\ SetState(n, "Follower")
  /\ Return(n)
  /\ UNCHANGED <<term, vote, last, xfer, preVote, pc, camp, replTerm, hb, msgs>>

\* raft.go:688-690, replication.go:239-242, 646-650. The newer term is not adopted.
StepDown(n) == Leading(n) /\ [type |-> "Stale", to |-> n, term |-> replTerm[n]] \in msgs /\ Resign(n)

\* raft.go:1037-1082
LeaseExpires(n, contacted) == Leading(n) /\ contacted < Quorum /\ Resign(n)

\* raft.go:2232-2237. The request has no term.
HandleTimeoutNow(m) ==
  /\ Idle(m.to)
  /\ SetState(m.to, "Candidate")
  /\ xfer' = [xfer EXCEPT ![m.to] = TRUE]
  /\ UNCHANGED <<term, vote, last, preVote, pc, camp, replTerm, hb, msgs>>
  /\ Recheck(m.to)

\* raft.go:1480
MustFollow(m) == m.term > term[m.to] \/ (state[m.to] # "Follower" /\ ~xfer[m.to])

\* raft.go:1480-1492
Follow(m) ==
  /\ IF MustFollow(m)
     THEN state' = [state EXCEPT ![m.to] = "Follower"] /\ term' = [term EXCEPT ![m.to] = m.term]
     ELSE UNCHANGED <<state, term>>
  /\ leader' = [leader EXCEPT ![m.to] = m.from]

\* raft.go:1458-1603. stored: the entries fitted the log and were new, which is out of scope.
HandleAppend(m, stored) ==
  /\ Idle(m.to)
  /\ UNCHANGED <<vote, xfer, preVote, pc, camp, replTerm, hb>>
  /\ IF m.term < term[m.to]
     THEN msgs' = msgs \cup {[type |-> "Stale", to |-> m.from, term |-> m.term]} /\ UNCHANGED <<role, last>>
     ELSE /\ Follow(m)
          /\ last' = [last EXCEPT ![m.to] = IF stored THEN m.last ELSE @]
          /\ UNCHANGED msgs
  /\ Recheck(m.to)

\* raft.go:1458-1492, on the main goroutine
HandleHeartbeat(m) ==
  /\ Idle(m.to)
  /\ m.term >= term[m.to]
  /\ Follow(m)
  /\ UNCHANGED <<vote, last, xfer, preVote, pc, camp, replTerm, hb, msgs>>
  /\ Recheck(m.to)

\* raft.go:1436-1492, on the transport's goroutine, when there is no term to store
FastHeartbeat(m) ==
  /\ hb[m.to] = NoHb
  /\ m.term >= term[m.to] /\ ~MustFollow(m)
  /\ leader' = [leader EXCEPT ![m.to] = m.from]
  /\ UNCHANGED <<term, state, vote, last, xfer, preVote, pc, leaving, camp, replTerm, hb, msgs>>

\* raft.go:1436-1482, up to the write to the stable store. No lock is held, and the main goroutine is not woken.
FastHeartbeatBegin(m) ==
  /\ hb[m.to] = NoHb
  /\ m.term >= term[m.to] /\ MustFollow(m)
  /\ SetState(m.to, "Follower")
  /\ hb' = [hb EXCEPT ![m.to] = [from |-> m.from, term |-> m.term]]
  /\ UNCHANGED <<term, vote, last, xfer, preVote, pc, leaving, camp, replTerm, msgs>>

\* raft.go:1483-1492, 2164-2170
FastHeartbeatStore(n) ==
  /\ hb[n] # NoHb
  /\ term' = [term EXCEPT ![n] = hb[n].term]
  /\ leader' = [leader EXCEPT ![n] = hb[n].from]
  /\ hb' = [hb EXCEPT ![n] = NoHb]
  /\ UNCHANGED <<state, vote, last, xfer, preVote, pc, leaving, camp, replTerm, msgs>>

FastBeats == {m \in Of("Heartbeat") : m.to \in FastPath}

Next ==
  \/ \E n \in Restarts, pv \in BOOLEAN : Restart(n, pv)
  \/ \E n \in Node : LeaveLoop(n)
  \/ \E n \in Timers, silent \in BOOLEAN : HeartbeatTimeout(n, silent)
  \/ \E n \in Node : ElectionTimeout(n)
  \/ \E n \in Node, fault \in Faults : StartCandidate(n, fault)
  \/ \E n \in Node : CountOwnPreVote(n)
  \/ \E m \in Of("PreVoteResp"), fault \in Faults : CountPreVote(m, fault)
  \/ \E n \in Lossy, p \in Node : PreVoteError(n, p)
  \/ \E n \in Node : CountOwnVote(n)
  \/ \E m \in Of("VoteResp") : CountVote(m)
  \/ \E n \in Lossy, p \in Node : VoteError(n, p)
  \/ \E m \in Of("Vote"), fault \in Faults : HandleRequestVote(m, fault)
  \/ \E m \in Of("PreVote") : HandleRequestPreVote(m)
  \/ \E n \in Node : StartLeader(n)
  \/ \E n \in Clients : Apply(n)
  \/ \E n \in Transfers, p \in Node : StartTransfer(n, p)
  \/ \E n \in Node : StepDown(n)
  \/ \E n \in Node, contacted \in 1..Cardinality(Node) : LeaseExpires(n, contacted)
  \/ \E m \in Of("TimeoutNow") : HandleTimeoutNow(m)
  \/ \E m \in Of("Append"), stored \in BOOLEAN : HandleAppend(m, stored)
  \/ \E m \in Of("Heartbeat") : HandleHeartbeat(m)
  \/ \E m \in FastBeats : FastHeartbeat(m)
  \/ \E m \in FastBeats : FastHeartbeatBegin(m)
  \/ \E n \in Node : FastHeartbeatStore(n)

Spec == Init /\ [][Next]_vars

Bound == \A n \in Node : term[n] <= MaxTerm /\ camp[n].reqTerm <= MaxTerm /\ last[n].idx <= MaxIndex

-----------------------------------------------------------------------------
TypeOK ==
  \A n \in Node :
    /\ term[n] \in Nat /\ voteTerm[n] \in Nat
    /\ state[n] \in Loops
    /\ pc[n] \in Loops \cup {"StartCandidate", "StartLeader"}
    /\ leader[n] \in Node \cup {0} /\ voteCand[n] \in Node \cup {0}

Grants == {m \in Of("VoteResp") : m.granted}

\* No two nodes are leaders of the same term.
ElectionSafety == \A a, b \in Node : (state[a] = "Leader" /\ state[b] = "Leader" /\ term[a] = term[b]) => a = b

\* Only one node ever replicates under a term.
OneReplicatorPerTerm == \A a, b \in Of("Append") : a.term = b.term => a.from = b.from

\* A node grants its vote to one candidate in a term.
OneVotePerTerm == \A a, b \in Grants : (a.from = b.from /\ a.term = b.term) => a.to = b.to

TermsOnlyRise == [][\A n \in Node : term'[n] >= term[n]]_vars

NewGrants == {m \in msgs' \ msgs : m.type = "VoteResp" /\ m.granted}
Requests(g) == {q \in Of("Vote") : q.from = g.to /\ q.to = g.from /\ q.term = g.reqTerm}

\* A vote first goes only to a candidate whose log is at least as recent as the voter's.
VoteNeedsFreshLog == [][\A g \in NewGrants : \E q \in Requests(g) : ~LogBehind(q, g.from)]_vars

\* A vote is on disk, and is for the voter's term, when it is granted.
VoteIsDurable ==
  [][\A g \in NewGrants : voteTerm'[g.from] = g.reqTerm /\ voteCand'[g.from] = g.to /\ term'[g.from] = g.reqTerm]_vars

\* A node that knows a leader votes for another only in a leadership transfer.
LeaderIsSticky ==
  [][\A g \in NewGrants : leader[g.from] \notin {0, g.to} => \E q \in Requests(g) : q.transfer]_vars

\* A node becomes leader only with a majority for the election that it called.
WinNeedsQuorum ==
  [][\A n \in Node : (state[n] # "Leader" /\ state'[n] = "Leader") =>
       Cardinality({n} \cup {g.from : g \in {x \in Grants : x.to = n /\ x.reqTerm = camp[n].reqTerm}}) >= Quorum]_vars

GoalLeader == \E n \in Node : pc[n] = "Leader"
GoalSecondLeader == \E a, b \in Of("Append") : a.from # b.from
=============================================================================