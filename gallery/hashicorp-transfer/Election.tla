------------------------------ MODULE Election ------------------------------
(* Leader election in hashicorp/raft: each node's main goroutine, and the   *)
(* heartbeat fast path that runs beside it. See notes.md.                   *)
EXTENDS Integers, FiniteSets

CONSTANTS Node, Voter,
          NoPreVote,   \* nodes with PreVoteDisabled
          Legacy,      \* nodes that may answer a pre-vote with "unexpected command"
          Faults,      \* what the stable store may do during a vote
          Restartable, Targets, MaxTerm, MaxIndex, MaxBatch

VARIABLES state, term, leader,
          vote,      \* LastVoteTerm and LastVoteCand in the stable store
          last,      \* the last log entry
          transfer,  \* candidateFromLeadershipTransfer
          pc,        \* where the main goroutine is; a role's name means that role's select
          round,     \* the locals of runCandidate, and the term of the replicators
          entries,   \* every end of a log that a leader has written
          msgs
vars == <<state, term, leader, vote, last, transfer, pc, round, entries, msgs>>

Roles == {"Follower", "Candidate", "Leader"}
Quorum == Cardinality(Voter) \div 2 + 1
NoRound == [kind |-> "none", term |-> 0, waiting |-> {}, granted |-> 0, repl |-> 0]
NewRound(k, t) == [NoRound EXCEPT !.kind = k, !.term = t, !.waiting = Voter]
First == [index |-> 1, term |-> 1]
Entry == [Follower |-> "Follower", Candidate |-> "campaign", Leader |-> "setup"]
Reply(k, n, m, t, g) ==
  [type |-> k, from |-> n, to |-> m.from, reqTerm |-> m.term, term |-> t, granted |-> g]
Of(k) == {m \in msgs : m.type = k}

Init == /\ state = [n \in Node |-> "Follower"]
        /\ term = [n \in Node |-> 1]
        /\ leader = [n \in Node |-> 0]
        /\ vote = [n \in Node |-> [term |-> 0, cand |-> 0]]
        /\ last = [n \in Node |-> First]
        /\ transfer = [n \in Node |-> FALSE]
        /\ pc = [n \in Node |-> "Follower"]
        /\ round = [n \in Node |-> NoRound]
        /\ entries = {}
        /\ msgs = {}

\* The main goroutine returns to run(), which picks the loop for st. raft.go:147-154, 308
Leave(n, loop, st, tr) ==
  /\ pc' = [pc EXCEPT ![n] = Entry[st]]
  /\ round' = [round EXCEPT ![n] = NoRound]
  /\ transfer' = [transfer EXCEPT ![n] = tr /\ loop # "Candidate"]

\* The loop condition, which is tested only after a step. raft.go:166, 320, 680
Settle(n, loop, st, rd, tr) ==
  IF loop = st
  THEN /\ pc' = [pc EXCEPT ![n] = loop]
       /\ round' = [round EXCEPT ![n] = rd]
       /\ transfer' = [transfer EXCEPT ![n] = tr]
  ELSE Leave(n, loop, st, tr)

Continue(n, st) == Settle(n, pc[n], st, round[n], transfer[n])

Set(n, st, t, l) == /\ state' = [state EXCEPT ![n] = st]
                    /\ term' = [term EXCEPT ![n] = t]
                    /\ leader' = [leader EXCEPT ![n] = l]

\* raft.go:1731-1746, 1813-1828
Behind(m, n) == \/ last[n].term > m.last.term
                \/ last[n].term = m.last.term /\ last[n].index > m.last.index

\* Two separate writes, of which either may fail. raft.go:2153-2161
Persisted(n, t, c, f) ==
  CASE f = "none" -> [term |-> t, cand |-> c]
    [] f = "writeCand" -> [term |-> t, cand |-> vote[n].cand]
    [] OTHER -> vote[n]
WriteFaults == {"none", "writeTerm", "writeCand"}

\* api.go:508-640
Restart(n) ==
  /\ Set(n, "Follower", term[n], 0)
  /\ Leave(n, "none", "Follower", FALSE)
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* quiet: there was no contact for a whole HeartbeatTimeout. raft.go:214-251
HeartbeatTimeout(n, quiet) ==
  /\ pc[n] = "Follower"
  /\ quiet
  /\ Set(n, state[n], term[n], 0)
  /\ IF n \in Voter
     THEN pc' = [pc EXCEPT ![n] = "timedOut"] /\ UNCHANGED <<round, transfer>>
     ELSE Continue(n, state[n])
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* raft.go:243-246
BecomeCandidate(n) ==
  /\ pc[n] = "timedOut"
  /\ Set(n, "Candidate", term[n], 0)
  /\ Leave(n, "Follower", "Candidate", transfer[n])
  /\ UNCHANGED <<vote, last, entries, msgs>>

UsesPreVote(n) == n \notin NoPreVote /\ ~transfer[n]

\* raft.go:297-298, 2073-2150
PreElectSelf(n) ==
  /\ pc[n] = "campaign"
  /\ UsesPreVote(n)
  /\ term[n] < MaxTerm
  /\ msgs' = msgs \cup {[type |-> "PreVote", from |-> n, term |-> term[n] + 1, last |-> last[n]]}
  /\ Settle(n, "Candidate", state[n], NewRound("PreVote", term[n] + 1), transfer[n])
  /\ UNCHANGED <<state, term, leader, vote, last, entries>>

\* electSelf reads the term, and then waits for the disk. raft.go:300, 356, 2004
BeginElection(n) ==
  /\ \/ pc[n] = "campaign" /\ ~UsesPreVote(n)
     \/ pc[n] = "elect"
  /\ term[n] < MaxTerm
  /\ pc' = [pc EXCEPT ![n] = "storeTerm"]
  /\ round' = [round EXCEPT ![n] = NewRound("Vote", term[n] + 1)]
  /\ UNCHANGED <<state, term, leader, vote, last, transfer, entries, msgs>>

\* raft.go:2006-2035
RequestVotes(n) ==
  /\ pc[n] = "storeTerm"
  /\ term' = [term EXCEPT ![n] = round[n].term]
  /\ msgs' = msgs \cup {[type |-> "Vote", from |-> n, term |-> round[n].term,
                         last |-> last[n], transfer |-> transfer[n]]}
  /\ pc' = [pc EXCEPT ![n] = "selfVote"]
  /\ UNCHANGED <<state, leader, vote, last, transfer, round, entries>>

\* After a failed write electSelf returns no channel. raft.go:2038-2065
VoteForSelf(n, f) ==
  /\ pc[n] = "selfVote"
  /\ f \in WriteFaults
  /\ IF n \in Voter
     THEN vote' = [vote EXCEPT ![n] = Persisted(n, round[n].term, n, f)]
     ELSE f = "none" /\ UNCHANGED vote
  /\ Settle(n, "Candidate", state[n],
            IF f = "none" THEN round[n] ELSE [round[n] EXCEPT !.waiting = {}], transfer[n])
  /\ UNCHANGED <<state, term, leader, last, entries, msgs>>

\* What the round's channel can yield: one result for each voter. raft.go:2020-2057, 2098-2141
Result(n, kind, reply, v, t, g, how) ==
  /\ pc[n] = "Candidate"
  /\ round[n].kind = kind
  /\ v \in round[n].waiting
  /\ IF v = n THEN how = "answer" /\ t = round[n].term /\ g
     ELSE \/ how = "answer" /\ Reply(reply, v, [from |-> n, term |-> round[n].term], t, g) \in msgs
          \/ how = "lost" /\ t = round[n].term /\ ~g
          \/ how = "unsupported" /\ t = round[n].term /\ g /\ kind = "PreVote" /\ v \in Legacy

Tally(n, v, g, then) ==
  LET rd == [round[n] EXCEPT !.waiting = @ \ {v}, !.granted = IF g THEN @ + 1 ELSE @]
  IN /\ IF rd.granted >= Quorum
        THEN /\ pc' = [pc EXCEPT ![n] = then]
             /\ round' = [round EXCEPT ![n] = rd]
             /\ UNCHANGED transfer
        ELSE Settle(n, "Candidate", state[n], rd, transfer[n])
     /\ UNCHANGED <<state, term, leader>>

FallBack(n, t) == Set(n, "Follower", t, 0) /\ Leave(n, "Candidate", "Follower", FALSE)

\* raft.go:327-363
CountPreVote(n, v, t, g, how) ==
  /\ Result(n, "PreVote", "PreVoteReply", v, t, g, how)
  /\ IF t > round[n].term THEN FallBack(n, t) ELSE Tally(n, v, g, "elect")
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* Neither the role nor the round's term is looked at again. raft.go:364-381
CountVote(n, v, t, g, how) ==
  /\ Result(n, "Vote", "VoteReply", v, t, g, how)
  /\ IF t > term[n] THEN FallBack(n, t) ELSE Tally(n, v, g, "won")
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* raft.go:382-385
BecomeLeader(n) ==
  /\ pc[n] = "won"
  /\ Set(n, "Leader", term[n], n)
  /\ pc' = [pc EXCEPT ![n] = "setup"]
  /\ round' = [round EXCEPT ![n] = [NoRound EXCEPT !.term = round[n].term]]
  /\ transfer' = [transfer EXCEPT ![n] = FALSE]
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* raft.go:430-435
ElectionTimeout(n) ==
  /\ pc[n] = "Candidate"
  /\ Leave(n, "Candidate", state[n], FALSE)
  /\ UNCHANGED <<state, term, leader, vote, last, entries, msgs>>

\* One Append message stands for all that the replicators send. raft.go:469-564, 604
StartReplication(n) ==
  /\ pc[n] = "setup"
  /\ msgs' = msgs \cup {[type |-> "Append", from |-> n, term |-> term[n]]}
  /\ round' = [round EXCEPT ![n].repl = term[n]]
  /\ pc' = [pc EXCEPT ![n] = "noop"]
  /\ UNCHANGED <<state, term, leader, vote, last, transfer, entries>>

\* The no-op, or k commands. raft.go:572-573, 932, 1245-1287
DispatchLogs(n, k) ==
  /\ \/ pc[n] = "noop" /\ k = 1
     \/ pc[n] = "Leader" /\ last[n].index + k <= MaxIndex
  /\ LET x == [index |-> last[n].index + k, term |-> term[n]]
     IN last' = [last EXCEPT ![n] = x] /\ entries' = entries \cup {x}
  /\ Settle(n, "Leader", state[n], round[n], transfer[n])
  /\ UNCHANGED <<state, term, leader, vote, msgs>>

\* A replicator was told of a newer term. raft.go:688-690, replication.go:239-242
StepDown(n) ==
  /\ pc[n] = "Leader"
  /\ [type |-> "Stale", to |-> n, reqTerm |-> round[n].repl] \in msgs
  /\ Set(n, "Follower", term[n], 0)
  /\ Continue(n, "Follower")
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* fresh: the other voters that answered within the lease. raft.go:1037-1082
LeaseExpires(n, fresh) ==
  /\ pc[n] = "Leader"
  /\ Cardinality(fresh \cup {n}) < Quorum
  /\ Set(n, "Follower", term[n], 0)
  /\ Continue(n, "Follower")
  /\ UNCHANGED <<vote, last, entries, msgs>>

\* On a goroutine of its own, which may outlive the leadership. raft.go:991-1031
SendTimeoutNow(n, to) ==
  /\ n # to
  /\ \E m \in Of("Append") : m.from = n
  /\ msgs' = msgs \cup {[type |-> "TimeoutNow", to |-> to]}
  /\ UNCHANGED <<state, term, leader, vote, last, transfer, pc, round, entries>>

\* raft.go:2232-2237
HandleTimeoutNow(n) ==
  /\ pc[n] \in Roles
  /\ [type |-> "TimeoutNow", to |-> n] \in msgs
  /\ Set(n, "Candidate", term[n], 0)
  /\ Settle(n, pc[n], "Candidate", round[n], TRUE)
  /\ UNCHANGED <<vote, last, entries, msgs>>

OtherLeader(n, m) == leader[n] \notin {0, m.from}

\* raft.go:1759-1831
PreVoteAnswer(n, m) ==
  IF OtherLeader(n, m) \/ m.term < term[n] THEN Reply("PreVoteReply", n, m, term[n], FALSE)
  ELSE IF m.from \notin Voter THEN Reply("PreVoteReply", n, m, m.term, FALSE)
  ELSE Reply("PreVoteReply", n, m, m.term, ~Behind(m, n))

\* raft.go:1759-1831
HandlePreVote(n, m) ==
  /\ pc[n] \in Roles
  /\ n # m.from
  /\ msgs' = msgs \cup {PreVoteAnswer(n, m)}
  /\ Continue(n, state[n])
  /\ UNCHANGED <<state, term, leader, vote, last, entries>>

Ignores(n, m) == \/ OtherLeader(n, m) /\ ~m.transfer
                 \/ m.term < term[n]

\* What requestVote decides, and which faults it can meet on that path. raft.go:1673-1755
Ballot(n, m, f) ==
  LET no == [granted |-> FALSE, vote |-> vote[n], faults |-> {"none"}]
  IN IF Ignores(n, m) \/ m.from \notin Voter THEN no
     ELSE IF f \in {"readTerm", "readCand"} THEN [no EXCEPT !.faults = {f}]
     ELSE IF vote[n].term = m.term /\ vote[n].cand # 0
          THEN [no EXCEPT !.granted = (vote[n].cand = m.from)]
     ELSE IF Behind(m, n) THEN no
     ELSE [granted |-> f = "none", vote |-> Persisted(n, m.term, m.from, f), faults |-> WriteFaults]

\* raft.go:1626-1756
HandleVote(n, m, f) ==
  /\ pc[n] \in Roles
  /\ n # m.from
  /\ f \in Ballot(n, m, f).faults
  /\ IF ~Ignores(n, m) /\ m.term > term[n]
     THEN Set(n, "Follower", m.term, 0)
     ELSE UNCHANGED <<state, term, leader>>
  /\ vote' = [vote EXCEPT ![n] = Ballot(n, m, f).vote]
  /\ msgs' = msgs \cup {Reply("VoteReply", n, m, term'[n], Ballot(n, m, f).granted)}
  /\ Continue(n, state'[n])
  /\ UNCHANGED <<last, entries>>

\* raft.go:1473-1492
AppendEntries(n, m) ==
  IF m.term < term[n]
  THEN /\ msgs' = msgs \cup {[type |-> "Stale", to |-> m.from, reqTerm |-> m.term]}
       /\ UNCHANGED <<state, term, leader>>
  ELSE /\ IF m.term > term[n] \/ (state[n] # "Follower" /\ ~transfer[n])
          THEN Set(n, "Follower", m.term, m.from)
          ELSE Set(n, state[n], term[n], m.from)
       /\ UNCHANGED msgs

\* On the main goroutine. x is where the log ends afterwards. raft.go:1458-1603
HandleAppend(n, m, x) ==
  /\ pc[n] \in Roles
  /\ n # m.from
  /\ m.term < term[n] => x = last[n]
  /\ AppendEntries(n, m)
  /\ last' = [last EXCEPT ![n] = x]
  /\ Continue(n, state'[n])
  /\ UNCHANGED <<vote, entries>>

\* On the transport's goroutine, wherever the main one is. raft.go:1436-1454, api.go:630
FastHeartbeat(n, m) ==
  /\ n # m.from
  /\ AppendEntries(n, m)
  /\ UNCHANGED <<vote, last, transfer, pc, round, entries>>

Next ==
  \/ \E n \in Restartable : Restart(n)
  \/ \E n \in Node, quiet \in BOOLEAN : HeartbeatTimeout(n, quiet)
  \/ \E n \in Node : \/ PreElectSelf(n) \/ BeginElection(n) \/ RequestVotes(n)
                     \/ BecomeLeader(n) \/ ElectionTimeout(n) \/ StartReplication(n)
                     \/ BecomeCandidate(n) \/ StepDown(n) \/ HandleTimeoutNow(n)
  \/ \E n \in Node, f \in Faults : VoteForSelf(n, f)
  \/ \E n \in Node, v \in Voter, t \in 1..MaxTerm, g \in BOOLEAN, how \in {"answer", "lost", "unsupported"} :
        CountPreVote(n, v, t, g, how) \/ CountVote(n, v, t, g, how)
  \/ \E n \in Node, k \in 1..MaxBatch : DispatchLogs(n, k)
  \/ \E n \in Node : \E fresh \in SUBSET (Voter \ {n}) : LeaseExpires(n, fresh)
  \/ \E n \in Node, to \in Targets : SendTimeoutNow(n, to)
  \/ \E n \in Voter, m \in Of("PreVote") : HandlePreVote(n, m)
  \/ \E n \in Voter, m \in Of("Vote"), f \in Faults : HandleVote(n, m, f)
  \/ \E n \in Node, m \in Of("Append") : \E x \in entries \cup {last[n]} : HandleAppend(n, m, x)
  \/ \E n \in Node, m \in Of("Append") : FastHeartbeat(n, m)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK == \A n \in Node : state[n] \in Roles /\ term[n] \in Nat /\ leader[n] \in Node \cup {0}

Grants == {r \in Of("VoteReply") : r.granted}
NewGrants == {r \in msgs' \ msgs : r.type = "VoteReply" /\ r.granted}
Asked(r) == {q \in Of("Vote") : q.from = r.to /\ q.term = r.reqTerm}
UpToDate(a, b) == a.term >= b.term /\ (a.term = b.term => a.index >= b.index)

\* No two nodes are leader in the same term.
OneLeaderPerTerm ==
  \A a, b \in Node : state[a] = "Leader" /\ state[b] = "Leader" /\ term[a] = term[b] => a = b

\* No two nodes lead on the strength of the same term's election.
OneWinnerPerElection ==
  \A a, b \in Node :
    state[a] = "Leader" /\ state[b] = "Leader" /\ round[a].term = round[b].term => a = b

\* A leader is a voter that a majority voted for, in the term that it campaigned in.
LeaderHasMajority ==
  \A n \in Node : state[n] = "Leader" =>
    /\ n \in Voter
    /\ 2 * Cardinality({n} \cup {r.from : r \in {x \in Grants : x.to = n /\ x.reqTerm = round[n].term}})
         > Cardinality(Voter)

\* A node grants its vote to at most one candidate in a term.
OneVotePerTerm == \A a, b \in Grants : a.from = b.from /\ a.reqTerm = b.reqTerm => a.to = b.to

\* The leader that a node names has won an election.
KnownLeaderWasElected ==
  \A n \in Node : leader[n] \notin {0, n} => \E m \in Of("Append") : m.from = leader[n]

\* A node's term never falls.
TermsOnlyRise == [][\A n \in Node : term'[n] >= term[n]]_vars

\* A term falls only where a fast-path heartbeat has overtaken a running campaign.
TermsRiseUnlessOvertaken ==
  [][\A n \in Node : term'[n] < term[n] =>
        pc[n] \in {"storeTerm", "Candidate"} /\ term[n] > round[n].term]_vars

\* The term of the stored vote never falls.
VoteTermsOnlyRise == [][\A n \in Node : vote'[n].term >= vote[n].term]_vars

\* A vote first goes to a candidate only if its log is at least as up to date as the voter's.
VoteNeedsCurrentLog ==
  [][\A r \in NewGrants : \E q \in Asked(r) : UpToDate(q.last, last[r.from])]_vars

\* The same, but for a grant that only repeats what the stable store holds.
StoredVoteNeedsCurrentLog ==
  [][\A r \in NewGrants : vote'[r.from] # vote[r.from] =>
        \E q \in Asked(r) : UpToDate(q.last, last[r.from])]_vars

\* A vote is stored before it is granted.
GrantsAreStored == [][\A r \in NewGrants : vote'[r.from] = [term |-> r.reqTerm, cand |-> r.to]]_vars

\* A node that knows a leader votes for another node only in a leadership transfer.
LeaderIsSticky ==
  [][\A r \in NewGrants : leader[r.from] \notin {0, r.to} => \E q \in Asked(r) : q.transfer]_vars

GoalSecondLeader == \E a, b \in Of("Append") : a.from # b.from
GoalOvertaken == \E n \in Node : pc[n] = "Candidate" /\ state[n] = "Follower"
=============================================================================