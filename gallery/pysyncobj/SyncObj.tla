---- MODULE SyncObj ----
EXTENDS Integers, Sequences, FiniteSets, TLC

CONSTANTS Clusters,    \* the possible (fixed) sets of members
          MaxTerm, MaxCmds, MaxChan,
          Flaky,       \* nodes whose end of a connection may close
          BatchBytes,  \* conf.appendEntriesBatchSizeBytes
          CmdBytes     \* size of a user command; a no-op has 1 byte

VARIABLES members, state, term, votedFor, votesCount, leader, log, commitIndex,
          applied,     \* entries applied so far; its length is __raftLastApplied
          nextIndex, matchIndex, queue, connected,
          chan,        \* chan[from][to]: a FIFO connection
          submitted,   \* user commands are numbered 1, 2, ...
          oddities     \* history: which of the two suspect paths have been taken

nodeVars == <<state, term, votedFor, votesCount, leader, log, commitIndex, applied, nextIndex, matchIndex, queue>>
vars == <<members, nodeVars, connected, chan, submitted, oddities>>

Follower == 0
Candidate == 1
Leader == 2
NoOp == 0
Min(a, b) == IF a < b THEN a ELSE b
Others(n) == members \ {n}
Majority(count) == 2 * count > Cardinality(members)
Entry(i, t, c) == [idx |-> i, term |-> t, cmd |-> c]
LastTerm(l) == l[Len(l)].term
IsPrefix(a, b) == Len(a) <= Len(b) /\ SubSeq(b, 1, Len(a)) = a

Init ==
  /\ members \in Clusters
  /\ state = [n \in members |-> Follower]
  /\ term = [n \in members |-> 0]
  /\ votedFor = [n \in members |-> 0]
  /\ votesCount = [n \in members |-> 0]
  /\ leader = [n \in members |-> 0]
  /\ log = [n \in members |-> <<Entry(1, 0, NoOp)>>]
  /\ commitIndex = [n \in members |-> 1]
  /\ applied = [n \in members |-> <<Entry(1, 0, NoOp)>>]
  /\ nextIndex = [n \in members |-> [p \in members |-> 0]]
  /\ matchIndex = [n \in members |-> [p \in members |-> 0]]
  /\ queue = [n \in members |-> <<>>]
  /\ connected = [n \in members |-> Others(n)]
  /\ chan = [n \in members |-> [p \in members |-> <<>>]]
  /\ submitted = 0
  /\ oddities = {}

\* A step of node n works on a record of its fields and of what it has sent, then stores it.
Local(n) == [state |-> state[n], term |-> term[n], votedFor |-> votedFor[n], votesCount |-> votesCount[n],
             leader |-> leader[n], log |-> log[n], commitIndex |-> commitIndex[n], applied |-> applied[n],
             nextIndex |-> nextIndex[n], matchIndex |-> matchIndex[n], queue |-> queue[n],
             out |-> [p \in members |-> <<>>]]
Send(s, p, m) == [s EXCEPT !.out[p] = Append(@, m)]
LinkUp(n, p) == p \in connected[n] /\ n \in connected[p]
Post(net, n, out) == [net EXCEPT ![n] = [p \in members |-> IF LinkUp(n, p) THEN net[n][p] \o out[p] ELSE net[n][p]]]
Taken(n, p) == [chan EXCEPT ![p][n] = Tail(@)]
Store(n, s, net) ==
  /\ state' = [state EXCEPT ![n] = s.state]
  /\ term' = [term EXCEPT ![n] = s.term]
  /\ votedFor' = [votedFor EXCEPT ![n] = s.votedFor]
  /\ votesCount' = [votesCount EXCEPT ![n] = s.votesCount]
  /\ leader' = [leader EXCEPT ![n] = s.leader]
  /\ log' = [log EXCEPT ![n] = s.log]
  /\ commitIndex' = [commitIndex EXCEPT ![n] = s.commitIndex]
  /\ applied' = [applied EXCEPT ![n] = s.applied]
  /\ nextIndex' = [nextIndex EXCEPT ![n] = s.nextIndex]
  /\ matchIndex' = [matchIndex EXCEPT ![n] = s.matchIndex]
  /\ queue' = [queue EXCEPT ![n] = s.queue]
  /\ chan' = Post(net, n, s.out)
  /\ UNCHANGED <<members, connected, submitted>>

\* pysyncobj/syncobj.py:1062-1079
Size(en) == IF en.cmd = NoOp THEN 1 ELSE CmdBytes
RECURSIVE BatchEnd(_, _, _)
BatchEnd(l, i, total) == IF i = Len(l) \/ total + Size(l[i]) >= BatchBytes THEN i
                         ELSE BatchEnd(l, i + 1, total + Size(l[i]))

\* pysyncobj/syncobj.py:1055-1060, 1210-1217. None is written 0.
AppendMsg(s, next, entries) ==
  LET base == [type |-> "append_entries", term |-> s.term, commit |-> s.commitIndex, entries |-> entries,
               prevIdx |-> 0, prevTerm |-> 0]
  IN IF next - 1 <= Len(s.log) THEN [base EXCEPT !.prevIdx = next - 1, !.prevTerm = s.log[next - 1].term] ELSE base
RECURSIVE Batches(_, _)
Batches(s, next) ==
  IF next > Len(s.log) THEN <<>>
  ELSE LET last == BatchEnd(s.log, next, 0)
       IN <<AppendMsg(s, next, SubSeq(s.log, next, last))>> \o Batches(s, last + 1)

\* pysyncobj/syncobj.py:1163-1249
SendAppendEntries(n, s) ==
  LET behind == {p \in connected[n] : s.nextIndex[p] <= Len(s.log)}
  IN [s EXCEPT !.out = [p \in members |->
                          IF p \in behind THEN s.out[p] \o Batches(s, s.nextIndex[p])
                          ELSE IF p \in connected[n] THEN Append(s.out[p], AppendMsg(s, s.nextIndex[p], <<>>))
                          ELSE s.out[p]],
               !.nextIndex = [p \in members |-> IF p \in behind THEN Len(s.log) + 1 ELSE s.nextIndex[p]]]

\* pysyncobj/syncobj.py:1132-1149
BecomeLeader(n, s) ==
  SendAppendEntries(n, [s EXCEPT !.leader = n, !.state = Leader,
                                 !.nextIndex = [p \in members |-> IF p = n THEN 0 ELSE Len(s.log) + 1],
                                 !.matchIndex = [p \in members |-> 0],
                                 !.log = Append(@, Entry(Len(s.log) + 1, s.term, NoOp))])

\* pysyncobj/syncobj.py:600-621
AdvanceCommit(n, s) ==
  LET ok == {i \in (s.commitIndex + 1)..Len(s.log) :
               /\ Majority(1 + Cardinality({p \in Others(n) : s.matchIndex[p] >= i}))
               /\ s.log[i].term = s.term}
  IN IF ok = {} THEN s ELSE [s EXCEPT !.commitIndex = CHOOSE i \in ok : \A j \in ok : j <= i]

\* pysyncobj/syncobj.py:653-679
ApplyEntries(s) == [s EXCEPT !.applied = @ \o SubSeq(s.log, Len(s.applied) + 1, Min(s.commitIndex, Len(s.log)))]

\* pysyncobj/syncobj.py:448-519
CheckCommands(s) ==
  IF s.leader = 0 THEN s
  ELSE IF s.state = Leader
  THEN [s EXCEPT !.queue = <<>>, !.log = @ \o [k \in 1..Len(s.queue) |-> Entry(Len(s.log) + k, s.term, s.queue[k])]]
  ELSE [s EXCEPT !.queue = <<>>,
                 !.out[s.leader] = @ \o [k \in 1..Len(s.queue) |-> [type |-> "apply_command", cmd |-> s.queue[k]]]]

\* pysyncobj/syncobj.py:1251-1252
ConnectedToAnyone(n) == connected[n] # {} \/ Others(n) = {}

\* A tick that finds the election deadline passed. pysyncobj/syncobj.py:579-644
ElectionTimeout(n) ==
  /\ state[n] # Leader
  /\ ConnectedToAnyone(n)
  /\ term[n] < MaxTerm
  /\ LET ask == [type |-> "request_vote", term |-> term[n] + 1, lastIdx |-> Len(log[n]), lastTerm |-> LastTerm(log[n])]
         s == [Local(n) EXCEPT !.leader = 0, !.state = Candidate, !.term = @ + 1, !.votedFor = n, !.votesCount = 1,
                               !.out = [p \in members |-> IF p = n THEN <<>> ELSE <<ask>>]]
         t == IF Majority(1) THEN AdvanceCommit(n, BecomeLeader(n, s)) ELSE s
     IN Store(n, CheckCommands(ApplyEntries(t)), chan)
  /\ UNCHANGED oddities

\* Any other tick of a follower or candidate. pysyncobj/syncobj.py:579-580, 633-644
FollowerTick(n, expired) ==
  /\ state[n] # Leader
  /\ ~(expired /\ ConnectedToAnyone(n))
  /\ Store(n, CheckCommands(ApplyEntries(Local(n))), chan)
  /\ UNCHANGED oddities

\* alive: how many peers answered within leaderFallbackTimeout. due: the heartbeat timer has run out.
\* pysyncobj/syncobj.py:598-644
LeaderTick(n, alive, due) ==
  /\ state[n] = Leader
  /\ LET s == ApplyEntries(AdvanceCommit(n, Local(n)))
         t == IF ~Majority(1 + alive) THEN [s EXCEPT !.state = Follower, !.leader = 0]
              ELSE IF due THEN SendAppendEntries(n, s) ELSE s
     IN Store(n, CheckCommands(t), chan)
  /\ UNCHANGED oddities

Arrives(n, p, type) == chan[p][n] # <<>> /\ Head(chan[p][n]).type = type

\* pysyncobj/syncobj.py:856-882
HandleRequestVote(n, p) ==
  /\ Arrives(n, p, "request_vote")
  /\ LET m == Head(chan[p][n])
         s == IF m.term > term[n]
              THEN [Local(n) EXCEPT !.term = m.term, !.votedFor = 0, !.state = Follower, !.leader = 0]
              ELSE Local(n)
         t == IF s.state = Leader THEN s
              ELSE IF m.term < s.term THEN s
              ELSE IF m.lastTerm < LastTerm(s.log) THEN s
              ELSE IF m.lastTerm = LastTerm(s.log) /\ m.lastIdx < Len(s.log) THEN s
              ELSE IF s.votedFor # 0 THEN s
              ELSE Send([s EXCEPT !.votedFor = p], p, [type |-> "response_vote", term |-> m.term])
     IN Store(n, t, Taken(n, p))
  /\ UNCHANGED oddities

\* pysyncobj/syncobj.py:980-985
HandleResponseVote(n, p) ==
  /\ Arrives(n, p, "response_vote")
  /\ LET s == [Local(n) EXCEPT !.votesCount = @ + 1]
         t == IF state[n] = Candidate /\ Head(chan[p][n]).term = term[n]
              THEN IF Majority(s.votesCount) THEN BecomeLeader(n, s) ELSE s
              ELSE Local(n)
     IN Store(n, t, Taken(n, p))
  /\ UNCHANGED oddities

\* pysyncobj/syncobj.py:1015-1023. The real message has no term: ghostTerm feeds `oddities` only.
NextIdxMsg(s, next, reset, success) ==
  [type |-> "next_node_idx", next |-> next, reset |-> reset, success |-> success, ghostTerm |-> s.term]

\* Everything after prevIdx is deleted, whether or not it conflicts. pysyncobj/syncobj.py:884-959
HandleAppendEntries(n, p) ==
  /\ Arrives(n, p, "append_entries")
  /\ LET m == Head(chan[p][n])
         s == [Local(n) EXCEPT !.leader = p, !.state = Follower, !.term = m.term,
                               !.votedFor = IF m.term > term[n] THEN 0 ELSE @]
         new == SubSeq(s.log, 1, m.prevIdx) \o m.entries
         t == IF m.term < term[n] THEN Local(n)
              ELSE IF m.prevIdx \notin 1..Len(s.log) THEN Send(s, p, NextIdxMsg(s, Len(s.log) + 1, TRUE, FALSE))
              ELSE IF s.log[m.prevIdx].term # m.prevTerm THEN Send(s, p, NextIdxMsg(s, m.prevIdx, TRUE, FALSE))
              ELSE Send([s EXCEPT !.log = new, !.commitIndex = IF m.commit > @ THEN Min(m.commit, Len(new)) ELSE @],
                        p, NextIdxMsg(s, Len(new) + 1, FALSE, TRUE))
     IN /\ Store(n, t, Taken(n, p))
        /\ oddities' = oddities \cup {o \in {"cut"} : Len(t.log) < Len(log[n]) /\ IsPrefix(t.log, log[n])}

\* pysyncobj/syncobj.py:987-1000
HandleNextNodeIdx(n, p) ==
  /\ Arrives(n, p, "next_node_idx")
  /\ LET m == Head(chan[p][n])
         s == Local(n)
         t == IF s.state # Leader THEN s
              ELSE IF m.reset THEN [s EXCEPT !.nextIndex[p] = m.next]
              ELSE IF m.success /\ s.matchIndex[p] < m.next - 1
              THEN [s EXCEPT !.matchIndex[p] = m.next - 1, !.nextIndex[p] = m.next]
              ELSE s
     IN /\ Store(n, t, Taken(n, p))
        /\ oddities' = oddities \cup {o \in {"staleAck"} : t.matchIndex # s.matchIndex /\ m.ghostTerm # s.term}

\* pysyncobj/syncobj.py:961-965
HandleApplyCommand(n, p) ==
  /\ Arrives(n, p, "apply_command")
  /\ Store(n, [Local(n) EXCEPT !.queue = Append(@, Head(chan[p][n]).cmd)], Taken(n, p))
  /\ UNCHANGED oddities

Receive(n, p) == \/ HandleRequestVote(n, p) \/ HandleResponseVote(n, p) \/ HandleAppendEntries(n, p)
                 \/ HandleNextNodeIdx(n, p) \/ HandleApplyCommand(n, p)

\* A call of a @replicated method. pysyncobj/syncobj.py:1503, 437-442
Submit(n) ==
  /\ submitted < MaxCmds
  /\ submitted' = submitted + 1
  /\ queue' = [queue EXCEPT ![n] = Append(@, submitted + 1)]
  /\ UNCHANGED <<members, state, term, votedFor, votesCount, leader, log, commitIndex, applied, nextIndex,
                 matchIndex, connected, chan, oddities>>

\* pysyncobj/syncobj.py:1043-1044
Connect(n, p) ==
  /\ connected' = [connected EXCEPT ![n] = @ \cup {p}]
  /\ UNCHANGED <<members, nodeVars, chan, submitted, oddities>>

\* n closes its end, and what it had not read is lost. pysyncobj/syncobj.py:1046-1047
Disconnect(n, p) ==
  /\ n \in Flaky
  /\ connected' = [connected EXCEPT ![n] = @ \ {p}]
  /\ chan' = [chan EXCEPT ![p][n] = <<>>]
  /\ UNCHANGED <<members, nodeVars, submitted, oddities>>

Next == \E n \in members :
  \/ ElectionTimeout(n)
  \/ \E expired \in BOOLEAN : FollowerTick(n, expired)
  \/ \E alive \in 0..(Cardinality(members) - 1), due \in BOOLEAN : LeaderTick(n, alive, due)
  \/ Submit(n)
  \/ \E p \in Others(n) : Receive(n, p) \/ Connect(n, p) \/ Disconnect(n, p)

Spec == Init /\ [][Next]_vars

Bounded == \A n, p \in members : Len(chan[n][p]) <= MaxChan

TypeOK == \A n \in members :
  /\ state[n] \in {Follower, Candidate, Leader}
  /\ votedFor[n] \in members \cup {0}
  /\ leader[n] \in members \cup {0}
  /\ \A i \in DOMAIN log[n] : log[n][i].idx = i

\* No two nodes lead in the same term.
OneLeaderPerTerm == \A a, b \in members : (state[a] = Leader /\ state[b] = Leader /\ term[a] = term[b]) => a = b

\* A leader has the votes of a majority, counting those who have since moved on to later terms.
LeaderWasElected == \A n \in members : state[n] = Leader =>
  Majority(Cardinality({p \in members : term[p] > term[n] \/ (term[p] = term[n] /\ votedFor[p] = n)}))

\* Two logs with the same term at an index are equal up to that index.
LogMatching == \A a, b \in members : a < b => \A i \in 1..Min(Len(log[a]), Len(log[b])) :
  log[a][i].term = log[b][i].term => SubSeq(log[a], 1, i) = SubSeq(log[b], 1, i)

\* No command is in a log twice.
NoCommandTwice == \A n \in members : \A i, j \in DOMAIN log[n] : (i < j /\ log[n][i].cmd # NoOp) => log[n][i].cmd # log[n][j].cmd

Agree == \A a, b \in members : Len(applied[a]) <= Len(applied[b]) => IsPrefix(applied[a], applied[b])
Durable == \A n \in members : Majority(Cardinality({p \in members : IsPrefix(applied[n], log[p])}))

\* All nodes apply the same entries in the same order (judged on runs where no leader counted a reply from an earlier term).
ReplicasAgreeDespiteResend == "staleAck" \notin oddities => Agree

\* All nodes apply the same entries in the same order (judged on runs where no follower deleted entries without a conflict).
ReplicasAgreeDespiteLateAck == "cut" \notin oddities => Agree

\* Apart from those two causes, all nodes apply the same entries, and what was applied stays in a majority of logs.
ReplicasAgreeOtherwise == oddities = {} => Agree /\ Durable

\* A node's term never falls, and within a term it never changes its vote.
TermsRiseVotesStay == [][\A n \in members : /\ term'[n] >= term[n]
                                            /\ (term'[n] = term[n] /\ votedFor[n] # 0) => votedFor'[n] = votedFor[n]]_vars

\* A leader only appends to its log.
LeaderAppendOnly == [][\A n \in members : (state[n] = Leader /\ state'[n] = Leader) => IsPrefix(log[n], log'[n])]_vars

\* A node's commit index never falls (fix #166).
CommitIndexNeverFalls == [][\A n \in members : commitIndex'[n] >= commitIndex[n]]_vars

\* Within one leadership the match index never falls (fix #167).
MatchIndexNeverFalls == [][\A n, p \in members : (state[n] = Leader /\ state'[n] = Leader) => matchIndex'[n][p] >= matchIndex[n][p]]_vars

GoalCut == "cut" \in oddities
GoalStaleAck == "staleAck" \in oddities
GoalSecondLeaderCommits == \E n \in members : \E i, j \in DOMAIN applied[n] : 0 < applied[n][i].term /\ applied[n][i].term < applied[n][j].term
====