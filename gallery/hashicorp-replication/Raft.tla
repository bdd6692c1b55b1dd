---- MODULE Raft ----
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS Node, PreVoters, MaxAppend, MaxBatch, MaxTerm, MaxLog, MaxMsgs
VARIABLES term, state, leader, vote, log, commit, applied,
          pc,    \* where the main goroutine is: follow, fresh, pre, vote, won, noop, lead
          cand,  \* the locals of runCandidate
          lead,  \* leaderState
          repl,  \* one record for each replication goroutine
          msgs,
          taint  \* history: which known faults of the code have struck
vars == <<term, state, leader, vote, log, commit, applied, pc, cand, lead, repl, msgs, taint>>

Min(a, b) == CHOOSE x \in {a, b} : x <= a /\ x <= b
Max(a, b) == CHOOSE x \in {a, b} : x >= a /\ x >= b
Quorum == Cardinality(Node) \div 2 + 1
LastTerm(n) == log[n][Len(log[n])].term
NoCand == [round |-> 0, votes |-> {}]
NoLead == [term |-> 0, start |-> 0, match |-> [p \in Node |-> 0], commit |-> 0,
           commitCh |-> FALSE, stepDown |-> FALSE]
NoReq == [type |-> "None"]
Of(t) == {m \in msgs : m.type = t}

Init == /\ term = [n \in Node |-> 1]
        /\ state = [n \in Node |-> "Follower"]
        /\ leader = [n \in Node |-> 0]
        /\ vote = [n \in Node |-> [term |-> 0, for |-> 0]]
        /\ log = [n \in Node |-> <<[term |-> 1, data |-> 0]>>]
        /\ commit = [n \in Node |-> 0]
        /\ applied = [n \in Node |-> 0]
        /\ pc = [n \in Node |-> "follow"]
        /\ cand = [n \in Node |-> NoCand]
        /\ lead = [n \in Node |-> NoLead]
        /\ repl = {}
        /\ msgs = {}
        /\ taint = {}

\* The main goroutine waits in the select of one of its three loops.
Selecting(n) == pc[n] \in {"follow", "pre", "vote", "lead"}
Goto(n, where, c, l) == /\ pc' = [pc EXCEPT ![n] = where]
                        /\ cand' = [cand EXCEPT ![n] = c]
                        /\ lead' = [lead EXCEPT ![n] = l]
ToFollow(n) == Goto(n, "follow", NoCand, NoLead)
\* The loops test the state only after they have handled something.
Loop(n, where, c, l) == IF state'[n] = "Follower" THEN Goto(n, "follow", NoCand, NoLead) ELSE Goto(n, where, c, l)
Stay(n) == Loop(n, pc[n], cand[n], lead[n])
\* raft.go:2175-2182
SetState(n, s) == state' = [state EXCEPT ![n] = s] /\ leader' = [leader EXCEPT ![n] = 0]
\* History: the main goroutine acts in a role that a fast-path heartbeat has taken away.
Acting(n, role) == taint' = taint \cup {x \in {"usurp"} : state[n] # role}

----
\* raft.go:214-246. silent: no contact for a whole HeartbeatTimeout.
HeartbeatTimeout(n, silent) ==
  /\ pc[n] = "follow"
  /\ silent
  /\ SetState(n, "Candidate")
  /\ Goto(n, "fresh", NoCand, NoLead)
  /\ UNCHANGED <<term, vote, log, commit, applied, repl, msgs, taint>>

Answer(kind, from, to, round, t, g) ==
  [type |-> kind, from |-> from, to |-> to, round |-> round, term |-> t, granted |-> g]
\* A node's own vote reaches it through the same channel as the others.
Ask(n, kind, answer) ==
  msgs' = msgs \cup {[type |-> kind, from |-> n, to |-> p, term |-> term[n] + 1,
                      lastIdx |-> Len(log[n]), lastTerm |-> LastTerm(n)] : p \in Node \ {n}}
               \cup {Answer(answer, n, n, term[n] + 1, term[n] + 1, TRUE)}
NewRound(n) == [round |-> term[n] + 1, votes |-> {}]
\* raft.go:1999-2066
ElectSelf(n) == /\ term' = [term EXCEPT ![n] = @ + 1]
                /\ vote' = [vote EXCEPT ![n] = [term |-> term[n] + 1, for |-> n]]
                /\ Ask(n, "Vote", "VoteResp")

\* raft.go:286-318, 2073-2150
Campaign(n) ==
  /\ pc[n] = "fresh"
  /\ IF n \in PreVoters
       THEN Ask(n, "PreVote", "PreVoteResp") /\ Goto(n, "pre", NewRound(n), NoLead) /\ UNCHANGED <<term, vote>>
       ELSE ElectSelf(n) /\ Goto(n, "vote", NewRound(n), NoLead)
  /\ UNCHANGED <<state, leader, log, commit, applied, repl, taint>>

\* raft.go:430-435
ElectionTimeout(n) ==
  /\ pc[n] \in {"pre", "vote"}
  /\ UNCHANGED <<term, state, leader, vote, log, commit, applied, repl, msgs, taint>>
  /\ Loop(n, "fresh", NoCand, NoLead)

Awaited(m, where) == pc[m.to] = where /\ m.round = cand[m.to].round /\ m.from \notin cand[m.to].votes
Counted(m) == [cand[m.to] EXCEPT !.votes = @ \cup {m.from}]
FallBack(m) == /\ SetState(m.to, "Follower")
               /\ term' = [term EXCEPT ![m.to] = m.term]
               /\ ToFollow(m.to)

\* raft.go:332-337
PreVoteNewerTerm(m) ==
  /\ Awaited(m, "pre")
  /\ m.term > cand[m.to].round
  /\ FallBack(m)
  /\ taint' = taint \cup {x \in {"rewind"} : m.term < term[m.to]}
  /\ UNCHANGED <<vote, log, commit, applied, repl, msgs>>

\* raft.go:339-357
CountPreVote(m) == LET n == m.to IN
  /\ Awaited(m, "pre")
  /\ m.term <= cand[n].round
  /\ m.granted
  /\ UNCHANGED <<state, leader, log, commit, applied, repl, taint>>
  /\ IF Cardinality(Counted(m).votes) >= Quorum
       THEN ElectSelf(n) /\ Loop(n, "vote", NewRound(n), NoLead)
       ELSE Loop(n, "pre", Counted(m), NoLead) /\ UNCHANGED <<term, vote, msgs>>

\* raft.go:367-372
VoteNewerTerm(m) ==
  /\ Awaited(m, "vote")
  /\ m.term > term[m.to]
  /\ FallBack(m)
  /\ UNCHANGED <<vote, log, commit, applied, repl, msgs, taint>>

\* raft.go:374-386
CountVote(m) == LET n == m.to IN
  /\ Awaited(m, "vote")
  /\ m.term <= term[n]
  /\ m.granted
  /\ IF Cardinality(Counted(m).votes) >= Quorum
       THEN /\ state' = [state EXCEPT ![n] = "Leader"]
            /\ leader' = [leader EXCEPT ![n] = n]
            /\ Goto(n, "won", NoCand, NoLead)
            /\ Acting(n, "Candidate")
       ELSE UNCHANGED <<state, leader, taint>> /\ Loop(n, "vote", Counted(m), NoLead)
  /\ UNCHANGED <<term, vote, log, commit, applied, repl, msgs>>

\* raft.go:320, 680: woken by anything else, the loop sees that the fast path has demoted the node.
LeaveLoop(n) ==
  /\ pc[n] \in {"pre", "vote", "lead"}
  /\ state[n] = "Follower"
  /\ ToFollow(n)
  /\ UNCHANGED <<term, state, leader, vote, log, commit, applied, repl, msgs, taint>>

OtherLeader(m) == leader[m.to] \notin {0, m.from}
UpToDate(m) == /\ LastTerm(m.to) <= m.lastTerm
               /\ ~(LastTerm(m.to) = m.lastTerm /\ Len(log[m.to]) > m.lastIdx)
Respond(m, kind, t, g) == msgs' = msgs \cup {Answer(kind, m.to, m.from, m.term, t, g)}

\* raft.go:1759-1831
RequestPreVote(m) == LET n == m.to IN
  /\ Selecting(n)
  /\ IF OtherLeader(m) \/ m.term < term[n]
       THEN Respond(m, "PreVoteResp", term[n], FALSE)
       ELSE Respond(m, "PreVoteResp", m.term, UpToDate(m))
  /\ UNCHANGED <<term, state, leader, vote, log, commit, applied, repl, taint>>
  /\ Stay(n)

\* raft.go:1626-1756
RequestVote(m) == LET n == m.to IN
  /\ Selecting(n)
  /\ IF OtherLeader(m) \/ m.term < term[n]
       THEN Respond(m, "VoteResp", term[n], FALSE) /\ UNCHANGED <<term, state, leader, vote>>
       ELSE /\ term' = [term EXCEPT ![n] = m.term]
            /\ IF m.term > term[n] THEN SetState(n, "Follower") ELSE UNCHANGED <<state, leader>>
            /\ IF vote[n].term = m.term
                 THEN Respond(m, "VoteResp", m.term, vote[n].for = m.from) /\ UNCHANGED vote
                 ELSE IF UpToDate(m)
                   THEN /\ vote' = [vote EXCEPT ![n] = [term |-> m.term, for |-> m.from]]
                        /\ Respond(m, "VoteResp", m.term, TRUE)
                   ELSE Respond(m, "VoteResp", m.term, FALSE) /\ UNCHANGED vote
  /\ Stay(n)
  /\ UNCHANGED <<log, commit, applied, repl, taint>>

----
\* raft.go:496-564, 583-615. The term is read here, after the wait on NotifyCh.
StartLeading(n) ==
  /\ pc[n] = "won"
  /\ Goto(n, "noop", NoCand, [NoLead EXCEPT !.term = term[n], !.start = Len(log[n]) + 1])
  /\ repl' = repl \cup {[n |-> n, term |-> term[n], peer |-> p, next |-> Len(log[n]) + 1,
                         last |-> 0, pc |-> "idle", req |-> NoReq] : p \in Node \ {n}}
  /\ Acting(n, "Leader")
  /\ UNCHANGED <<term, state, leader, vote, log, commit, applied, msgs>>

\* commitment.go:77-104
Match(l, p, i) ==
  LET match == [l.match EXCEPT ![p] = Max(@, i)]
      held == {x \in {match[v] : v \in Node} : Cardinality({v \in Node : match[v] >= x}) >= Quorum}
      q == CHOOSE x \in held : \A y \in held : y <= x
  IN IF q > l.commit /\ q >= l.start
       THEN [l EXCEPT !.match = match, !.commit = q, !.commitCh = TRUE]
       ELSE [l EXCEPT !.match = match]

\* raft.go:1245-1287
Dispatch(n, k, data) ==
  /\ log' = [log EXCEPT ![n] = @ \o [i \in 1..k |-> [term |-> term[n], data |-> data]]]
  /\ UNCHANGED <<term, state, leader, vote, commit, applied, repl, msgs>>
  /\ Loop(n, "lead", NoCand, Match(lead[n], n, Len(log[n]) + k))
  /\ Acting(n, "Leader")

\* raft.go:572-573
AppendNoop(n) == pc[n] = "noop" /\ Dispatch(n, 1, 0)

\* raft.go:906-933. A command's payload is the id of the node that it was given to.
ClientAppend(n, k) == pc[n] = "lead" /\ Dispatch(n, k, n)

\* raft.go:786-831
AdvanceCommit(n) ==
  /\ pc[n] = "lead"
  /\ lead[n].commitCh
  /\ commit' = [commit EXCEPT ![n] = lead[n].commit]
  /\ applied' = [applied EXCEPT ![n] = Max(@, lead[n].commit)]
  /\ UNCHANGED <<term, state, leader, vote, log, repl, msgs, taint>>
  /\ Loop(n, "lead", NoCand, [lead[n] EXCEPT !.commitCh = FALSE])

Resign(n) == /\ SetState(n, "Follower")
             /\ ToFollow(n)
             /\ UNCHANGED <<term, vote, log, commit, applied, repl, msgs, taint>>

\* raft.go:688-690
StepDown(n) == pc[n] = "lead" /\ lead[n].stepDown /\ Resign(n)

\* raft.go:1037-1082. fresh: the peers that answered within the lease.
LeaseExpires(n, fresh) == pc[n] = "lead" /\ Cardinality(fresh \cup {n}) < Quorum /\ Resign(n)

----
Active(r) == lead[r.n].term = r.term
Put(r, new) == repl' = (repl \ {r}) \cup {new}
OnlyRepl == UNCHANGED <<term, state, leader, vote, log, commit, applied, pc, cand, taint>>
AppendMsg(r, prev, prevTerm, entries, c) ==
  [type |-> "Append", from |-> r.n, to |-> r.peer, term |-> r.term,
   prev |-> prev, prevTerm |-> prevTerm, entries |-> entries, commit |-> c]

\* replication.go:161-171: the last index is read once for the whole of replicateTo.
Wake(r) ==
  /\ r.pc = "idle"
  /\ Put(r, [r EXCEPT !.pc = "send", !.last = Len(log[r.n])])
  /\ OnlyRepl /\ UNCHANGED <<lead, msgs>>

Upto(r) == Min(r.next + MaxAppend - 1, r.last)
Readable(r) == Max(r.next - 1, Upto(r)) <= Len(log[r.n])
Idle(r) == [r EXCEPT !.pc = "idle", !.last = 0, !.req = NoReq]
Done(r) == [Idle(r) EXCEPT !.pc = "done"]

\* replication.go:223-231, 570-630
SendAppend(r) ==
  /\ r.pc = "send"
  /\ Readable(r)
  /\ LET m == AppendMsg(r, r.next - 1, log[r.n][r.next - 1].term,
                        SubSeq(log[r.n], r.next, Upto(r)), commit[r.n])
     IN msgs' = msgs \cup {m} /\ Put(r, [r EXCEPT !.pc = "wait", !.req = m])
  /\ OnlyRepl /\ UNCHANGED lead

\* replication.go:223-224, 285-291: a deposed leader's log was cut, and there is no snapshot.
LogMissing(r) ==
  /\ r.pc = "send"
  /\ ~Readable(r)
  /\ Put(r, Idle(r))
  /\ OnlyRepl /\ UNCHANGED <<lead, msgs>>

\* replication.go:231-235
AppendFails(r) ==
  /\ r.pc = "wait"
  /\ Put(r, Idle(r))
  /\ OnlyRepl /\ UNCHANGED <<lead, msgs>>

Replies(r, m) == r.pc = "wait" /\ m.req = r.req
Tell(r, l) == IF Active(r) THEN lead' = [lead EXCEPT ![r.n] = l] ELSE UNCHANGED lead
\* replication.go:277-281
More(r, next) == IF next <= r.last
                   THEN Put(r, [r EXCEPT !.pc = "send", !.next = next, !.req = NoReq])
                   ELSE Put(r, [Idle(r) EXCEPT !.next = next])

\* replication.go:239-242, 646-650
ReplyStale(r, m) ==
  /\ Replies(r, m)
  /\ m.term > r.term
  /\ Put(r, Done(r))
  /\ Tell(r, [lead[r.n] EXCEPT !.stepDown = TRUE])
  /\ OnlyRepl /\ UNCHANGED msgs

\* replication.go:248-254, 655-665
ReplyAccepted(r, m) ==
  /\ Replies(r, m)
  /\ m.term <= r.term
  /\ m.success
  /\ LET k == Len(r.req.entries) IN
       IF k > 0 THEN More(r, r.req.prev + k + 1) /\ Tell(r, Match(lead[r.n], r.peer, r.req.prev + k))
                ELSE More(r, r.next) /\ UNCHANGED lead
  /\ OnlyRepl /\ UNCHANGED msgs

\* replication.go:255-263
ReplyRejected(r, m) ==
  /\ Replies(r, m)
  /\ m.term <= r.term
  /\ ~m.success
  /\ More(r, Max(Min(r.next - 1, m.last + 1), 1))
  /\ OnlyRepl /\ UNCHANGED <<lead, msgs>>

Reply(r, m) == ReplyStale(r, m) \/ ReplyAccepted(r, m) \/ ReplyRejected(r, m)

\* replication.go:271-275. stopCh is closed some time after the leader's loop has ended.
StopReplicating(r) ==
  /\ r.pc \in {"idle", "send"}
  /\ ~Active(r)
  /\ Put(r, Done(r))
  /\ OnlyRepl /\ UNCHANGED <<lead, msgs>>

\* replication.go:388-412
SendHeartbeat(r) ==
  /\ msgs' = msgs \cup {AppendMsg(r, 0, 0, <<>>, 0)}
  /\ OnlyRepl /\ UNCHANGED <<lead, repl>>

----
AppendResp(m, t, last, ok) == [type |-> "AppendResp", req |-> m, term |-> t, last |-> last, success |-> ok]
PrevMatches(m) == m.prev > 0 => (m.prev <= Len(log[m.to]) /\ log[m.to][m.prev].term = m.prevTerm)
\* raft.go:1523-1583
Merged(l, m) ==
  LET have == {i \in DOMAIN m.entries : m.prev + i <= Len(l) /\ l[m.prev + i].term = m.entries[i].term}
      new == DOMAIN m.entries \ have
      i == CHOOSE x \in new : \A y \in new : x <= y
  IN IF new = {} THEN l ELSE SubSeq(l, 1, m.prev + i - 1) \o SubSeq(m.entries, i, Len(m.entries))

\* raft.go:1458-1603
HandleAppend(m) ==
  LET n == m.to
      Say(t, ok) == msgs' = msgs \cup {AppendResp(m, t, Len(log[n]), ok)}
      new == Merged(log[n], m)
      idx == Min(m.commit, Len(new))
  IN IF m.term < term[n]
       THEN Say(term[n], FALSE) /\ UNCHANGED <<term, state, leader, log, commit, applied, taint>>
       ELSE /\ term' = [term EXCEPT ![n] = m.term]
            /\ state' = [state EXCEPT ![n] = "Follower"]
            /\ leader' = [leader EXCEPT ![n] = m.from]
            /\ IF PrevMatches(m)
                 THEN /\ log' = [log EXCEPT ![n] = new]
                      /\ Say(m.term, TRUE)
                      /\ IF m.commit > commit[n]
                           THEN /\ commit' = [commit EXCEPT ![n] = idx]
                                /\ applied' = [applied EXCEPT ![n] = Max(@, idx)]
                                /\ taint' = taint \cup {x \in {"overrun"} : idx > m.prev + Len(m.entries)}
                           ELSE UNCHANGED <<commit, applied, taint>>
                 ELSE Say(m.term, FALSE) /\ UNCHANGED <<log, commit, applied, taint>>

\* raft.go:1408-1416: on the main goroutine.
AppendEntries(m) == Selecting(m.to) /\ HandleAppend(m) /\ Stay(m.to) /\ UNCHANGED <<vote, repl>>

\* raft.go:1436-1449: on the transport's goroutine, while the main goroutine waits and is not woken.
FastHeartbeat(m) ==
  /\ m.prev = 0
  /\ pc[m.to] \notin {"fresh", "noop"}
  /\ HandleAppend(m)
  /\ UNCHANGED <<vote, repl, pc, cand, lead>>

\* api.go:508-640
Restart(n) ==
  /\ SetState(n, "Follower")
  /\ commit' = [commit EXCEPT ![n] = 0]
  /\ applied' = [applied EXCEPT ![n] = 0]
  /\ ToFollow(n)
  /\ repl' = {r \in repl : r.n # n}
  /\ UNCHANGED <<term, vote, log, msgs, taint>>

Next ==
  \/ \E n \in Node : \/ Campaign(n) \/ ElectionTimeout(n) \/ LeaveLoop(n) \/ StartLeading(n)
                     \/ AppendNoop(n) \/ AdvanceCommit(n) \/ StepDown(n) \/ Restart(n)
  \/ \E n \in Node, silent \in BOOLEAN : HeartbeatTimeout(n, silent)
  \/ \E n \in Node, k \in 1..MaxBatch : ClientAppend(n, k)
  \/ \E n \in Node, fresh \in SUBSET Node : LeaseExpires(n, fresh)
  \/ \E m \in Of("PreVote") : RequestPreVote(m)
  \/ \E m \in Of("Vote") : RequestVote(m)
  \/ \E m \in Of("PreVoteResp") : PreVoteNewerTerm(m) \/ CountPreVote(m)
  \/ \E m \in Of("VoteResp") : VoteNewerTerm(m) \/ CountVote(m)
  \/ \E m \in Of("Append") : AppendEntries(m) \/ FastHeartbeat(m)
  \/ \E r \in repl : \/ Wake(r) \/ SendAppend(r) \/ LogMissing(r) \/ AppendFails(r)
                     \/ StopReplicating(r) \/ SendHeartbeat(r)
  \/ \E r \in repl, m \in Of("AppendResp") : Reply(r, m)
Spec == Init /\ [][Next]_vars

Bound == /\ \A n \in Node : term[n] <= MaxTerm /\ Len(log[n]) <= MaxLog
         /\ Cardinality(msgs) <= MaxMsgs

----
TypeOK == \A n \in Node : /\ state[n] \in {"Follower", "Candidate", "Leader"}
                          /\ leader[n] \in Node \cup {0}
                          /\ pc[n] \in {"follow", "fresh", "pre", "vote", "won", "noop", "lead"}
Clean == taint = {}
NoFastPathFault == taint \subseteq {"overrun"}
Holds(n, o, k) == k <= Len(log[n]) /\ k <= Len(log[o]) /\ SubSeq(log[n], 1, k) = SubSeq(log[o], 1, k)

\* No two nodes are leader in the same term.
OneLeaderPerTerm == \A a, b \in Node : (state[a] = "Leader" /\ state[b] = "Leader" /\ term[a] = term[b]) => a = b
\* No two nodes lead or replicate in the same term, unless one carried on after a fast-path heartbeat.
OneLeaderPerTermOtherwise ==
  NoFastPathFault => OneLeaderPerTerm /\ \A a, b \in repl : a.term = b.term => a.n = b.n

\* Two logs that have an entry of the same index and term are identical up to it.
LogMatching == \A a, b \in Node : \A i \in 1..Min(Len(log[a]), Len(log[b])) :
                 log[a][i].term = log[b][i].term => (log[a][i] = log[b][i] /\ (i > 1 => log[a][i-1] = log[b][i-1]))
\* Logs match, unless a node carried on after a fast-path heartbeat.
LogMatchingOtherwise == NoFastPathFault => LogMatching

Agree == \A a, b \in Node : Holds(a, b, Min(commit[a], commit[b]))
\* No two nodes commit different entries at one index, the faults of the fast path aside.
CommittedAgree == NoFastPathFault => Agree
\* Committed entries agree, unless also a follower committed beyond what a request vouched for.
CommittedAgreeOtherwise == Clean => Agree

\* A leader holds all that was committed up to its term, the known faults aside.
LeaderComplete == Clean => \A a, b \in Node : (state[a] = "Leader" /\ term[b] <= term[a]) => Holds(a, b, commit[b])
\* What is committed is stored on a quorum, the known faults aside.
CommittedOnQuorum == Clean => \A a \in Node : Cardinality({b \in Node : Holds(a, b, commit[a])}) >= Quorum
\* A node applies exactly what it has committed, the known faults aside.
AppliesCommitted == Clean => applied = commit
\* A leader counts replicas only for an entry of its own term, the known faults aside.
CommitsOwnTerm == Clean => \A n \in Node : lead[n].commit > 0 => log[n][lead[n].commit].term = lead[n].term
\* A leader has the votes of a quorum for its term, the faults of the fast path aside.
LeaderWasElected == NoFastPathFault => \A n \in Node : state[n] = "Leader" =>
  Cardinality({p \in Node : Answer("VoteResp", p, n, term[n], term[n], TRUE) \in msgs}) >= Quorum

\* A node's term never falls.
TermsOnlyRise == [][\A n \in Node : term'[n] >= term[n]]_vars
\* A term never falls, unless a late pre-vote answer overwrites what a fast-path heartbeat set.
TermsOnlyRiseOtherwise == [][\A n \in Node : term'[n] < term[n] => "rewind" \in taint']_vars
\* A node votes once in a term, and never goes back to an earlier term to vote, unless its term fell.
VotesOnce == [][\A n \in Node : ("rewind" \notin taint /\ vote'[n] # vote[n]) => vote'[n].term > vote[n].term]_vars
\* A committed entry is never rewritten, the known faults aside.
CommittedStays == [][Clean => \A n \in Node : commit[n] <= Len(log'[n]) /\ SubSeq(log'[n], 1, commit[n]) = SubSeq(log[n], 1, commit[n])]_vars
\* The commit index falls only to zero, at a restart, the known faults aside.
CommitOnlyRises == [][Clean => \A n \in Node : commit'[n] < commit[n] => commit'[n] = 0]_vars
\* Within one leadership, match indexes never fall.
MatchOnlyRises == [][\A n, p \in Node : lead'[n].term = lead[n].term => lead'[n].match[p] >= lead[n].match[p]]_vars

GoalSecondLeaderCommits == \E a, b \in repl : a.n # b.n /\ a.term < b.term /\ Active(b) /\ lead[b.n].commit > 0
GoalLogsConflict == \E a, b \in Node : ~Holds(a, b, Min(Len(log[a]), Len(log[b])))
====