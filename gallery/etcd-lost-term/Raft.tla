---- MODULE Raft ----
\* etcd raft through RawNode: elections and log replication among fixed voters,
\* with Ready/Advance or with AsyncStorageWrites. See notes.md.
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Node, Values, ElectionTick, HeartbeatTick, Timeouts, MaxInflight, MaxUncommitted,
          PreVotes, CheckQuorums, Asyncs, OneEntrys, NoForwards, \* the options to choose from
          Tickers, Campaigners, Proposers, Crashers, Admins,     \* who is offered which call
          MaxTerm, MaxLog, MaxMsgs, MaxQueue                     \* read by Bound only

VARIABLES conf,    \* the Config, common to all nodes
          node,    \* each RawNode's memory
          disk,    \* each node's Storage
          app,     \* what the application has taken from Ready and not yet finished
          msgs,    \* every message put on the network
          amnesia  \* history: a node crashed after asking for votes in a term that it had not stored
vars == <<conf, node, disk, app, msgs, amnesia>>

Max(S) == CHOOSE x \in S : \A y \in S : x >= y
Min(S) == CHOOSE x \in S : \A y \in S : x <= y
IsQuorum(S) == 2 * Cardinality(S) > Cardinality(Node)
Follower == "StateFollower"
PreCandidate == "StatePreCandidate"
Candidate == "StateCandidate"
Leader == "StateLeader"

\* log.go:387-413; -1 stands for ErrUnavailable
TermAt(log, i) == Max({-1} \cup {0 : j \in {0} \cap {i}} \cup {log[j].term : j \in {k \in {i} : k \in DOMAIN log}})
LastTerm(log) == TermAt(log, Len(log))
\* log.go:182-194
FindConflictByTerm(log, i, t) == Max({j \in 0..i : TermAt(log, j) <= t})
\* An entry's data is also its payload size.
RECURSIVE Size(_)
Size(ents) == IF ents = <<>> THEN 0 ELSE Head(ents).data + Size(Tail(ents))

Msg(s, type, to) == [type |-> type, from |-> s.id, to |-> to, term |-> s.term, index |-> 0, logTerm |-> 0,
                     commit |-> 0, reject |-> FALSE, hint |-> 0, force |-> FALSE, ents |-> <<>>]
\* raft.go:514-601: r.msgs, and r.msgsAfterAppend split by addressee
Send(s, m) == [s EXCEPT !.out = @ \cup {m}]
Reply(s, m) == [s EXCEPT !.after = @ \cup {m}]
SelfAck(s, m) == [s EXCEPT !.self = Append(@, m)]

NoVotes == [p \in Node |-> "none"]
FreshProgress(id, last) ==
  [p \in Node |-> [match |-> IF p = id THEN last ELSE 0, next |-> last + 1, sentCommit |-> 0, state |-> "StateProbe",
                   active |-> FALSE, paused |-> FALSE, inflight |-> <<>>]]
Hard(s) == [term |-> s.term, vote |-> s.vote, commit |-> s.commit]
NoHard == [term |-> 0, vote |-> 0, commit |-> 0]
Soft(s) == [lead |-> s.lead, state |-> s.state]

\* raft.go:439-498, rawnode.go:51-61
Boot(n, d, applied) ==
  [id |-> n, term |-> d.term, vote |-> d.vote, lead |-> 0, state |-> Follower, log |-> d.log, commit |-> d.commit,
   offset |-> Len(d.log) + 1, inProgress |-> Len(d.log) + 1, applying |-> applied, applied |-> applied,
   electionElapsed |-> 0, heartbeatElapsed |-> 0, transferee |-> 0, uncommitted |-> 0,
   votes |-> NoVotes, pr |-> FreshProgress(n, Len(d.log)), out |-> {}, after |-> {}, self |-> <<>>,
   prevHard |-> Hard(d), prevSoft |-> [lead |-> 0, state |-> Follower], steps |-> <<>>]
Idle == [writes |-> <<>>, acks |-> <<>>, applies |-> <<>>, open |-> FALSE]

\* raft.go:781-810
Reset(s, t) ==
  [s EXCEPT !.term = t, !.vote = IF t = s.term THEN @ ELSE 0, !.lead = 0, !.electionElapsed = 0, !.heartbeatElapsed = 0,
            !.transferee = 0, !.votes = NoVotes, !.pr = FreshProgress(s.id, Len(s.log)), !.uncommitted = 0]
\* raft.go:891-900
BecomeFollower(s, t, lead) == [Reset(s, t) EXCEPT !.lead = lead, !.state = Follower]

\* tracker/progress.go:121-149
BecomeProbe(p) == [p EXCEPT !.state = "StateProbe", !.paused = FALSE, !.inflight = <<>>, !.next = p.match + 1,
                            !.sentCommit = Min({@, p.match})]
BecomeReplicate(p) == [p EXCEPT !.state = "StateReplicate", !.paused = FALSE, !.inflight = <<>>, !.next = p.match + 1]
\* tracker/progress.go:165-185
SentEntries(p, k) ==
  IF p.state = "StateReplicate"
  THEN LET fl == IF k > 0 THEN Append(p.inflight, p.next + k - 1) ELSE p.inflight
       IN [p EXCEPT !.next = @ + k, !.inflight = fl, !.paused = (Len(fl) = MaxInflight)]
  ELSE [p EXCEPT !.paused = (k > 0)]

\* raft.go:618-662
EntriesFor(s, to) ==
  LET p == s.pr[to] IN
  IF Len(p.inflight) = MaxInflight THEN <<>>
  ELSE SubSeq(s.log, p.next, IF conf.oneEntry THEN Min({p.next, Len(s.log)}) ELSE Len(s.log))
SendAppend(s, to) ==
  LET p == s.pr[to]
      ents == EntriesFor(s, to)
  IN IF p.paused THEN s
     ELSE Send([s EXCEPT !.pr[to] = [SentEntries(p, Len(ents)) EXCEPT !.sentCommit = s.commit]],
               [Msg(s, "MsgApp", to) EXCEPT !.index = p.next - 1, !.logTerm = TermAt(s.log, p.next - 1),
                                            !.ents = ents, !.commit = s.commit])
\* raft.go:1568-1571
RECURSIVE SendPending(_, _)
SendPending(s, to) == IF to # s.id /\ ~s.pr[to].paused /\ EntriesFor(s, to) # <<>> THEN SendPending(SendAppend(s, to), to) ELSE s
\* raft.go:714-721
RECURSIVE SendAppends(_, _)
SendAppends(s, S) == IF S = {} THEN s ELSE SendAppends(SendAppend(s, Min(S)), S \ {Min(S)})
BcastAppend(s) == SendAppends(s, Node \ {s.id})
\* raft.go:694-735
BcastHeartbeat(s) ==
  LET c(p) == Min({s.pr[p].match, s.commit}) IN
  [s EXCEPT !.out = @ \cup {[Msg(s, "MsgHeartbeat", p) EXCEPT !.commit = c(p)] : p \in Node \ {s.id}},
            !.pr = [p \in Node |-> IF p = s.id THEN s.pr[p] ELSE [s.pr[p] EXCEPT !.sentCommit = c(p)]]]

\* raft.go:812-847
AppendEntry(s, v) ==
  SelfAck([s EXCEPT !.log = Append(@, [term |-> s.term, data |-> v]), !.uncommitted = @ + v],
          [Msg(s, "MsgAppResp", s.id) EXCEPT !.index = Len(s.log) + 1])
\* raft.go:933-971
BecomeLeader(s) ==
  AppendEntry([Reset(s, s.term) EXCEPT !.lead = s.id, !.state = Leader,
                                       !.pr[s.id] = [BecomeReplicate(@) EXCEPT !.active = TRUE]], 0)

\* raft.go:902-931, 1025-1073
Solicit(s, type, resp, t, force) ==
  SelfAck([s EXCEPT !.out = @ \cup {[Msg(s, type, p) EXCEPT !.term = t, !.index = Len(s.log), !.logTerm = LastTerm(s.log),
                                                            !.force = force] : p \in Node \ {s.id}}],
          [Msg(s, resp, s.id) EXCEPT !.term = t])
Election(s, force) ==
  Solicit([Reset(s, s.term + 1) EXCEPT !.vote = s.id, !.state = Candidate], "MsgVote", "MsgVoteResp", s.term + 1, force)
PreElection(s) ==
  Solicit([s EXCEPT !.votes = NoVotes, !.lead = 0, !.state = PreCandidate], "MsgPreVote", "MsgPreVoteResp", s.term + 1, FALSE)
\* raft.go:1190-1195
Hup(s) == IF conf.preVote THEN PreElection(s) ELSE Election(s, FALSE)

\* raft.go:1114-1131
Bumps(s, m) == m.term > s.term /\ m.type # "MsgPreVote" /\ ~(m.type = "MsgPreVoteResp" /\ ~m.reject)
AtTerm(s, m) == IF Bumps(s, m) THEN BecomeFollower(s, m.term, 0) ELSE s

\* raft.go:1677-1711
Polls(s, m) == /\ <<s.state, m.type>> \in {<<Candidate, "MsgVoteResp">>, <<PreCandidate, "MsgPreVoteResp">>}
               /\ m.term >= s.term
               /\ s.votes[m.from] = "none"
Poll(s, m) ==
  LET t == [s EXCEPT !.votes[m.from] = IF m.reject THEN "no" ELSE "yes"] IN
  IF IsQuorum({p \in Node : t.votes[p] = "yes"})
  THEN IF s.state = PreCandidate THEN Election(t, FALSE) ELSE BcastAppend(BecomeLeader(t))
  ELSE IF IsQuorum({p \in Node : t.votes[p] # "no"}) THEN t ELSE BecomeFollower(t, t.term, 0)

\* raft.go:1527-1577
Acks(p, m) == m.index > p.match \/ (m.index = p.match /\ p.state = "StateProbe")
QuorumIndex(s) == Max({i \in {s.pr[p].match : p \in Node} : IsQuorum({p \in Node : s.pr[p].match >= i})})
Acked(s, m) ==
  LET f == m.from
      p1 == [s.pr[f] EXCEPT !.match = m.index, !.next = Max({@, m.index + 1}), !.paused = FALSE]
      p2 == IF p1.state = "StateProbe" THEN BecomeReplicate(p1)
            ELSE [p1 EXCEPT !.inflight = SelectSeq(@, LAMBDA i : i > m.index)]
      s1 == [s EXCEPT !.pr[f] = p2]
      q == QuorumIndex(s1)
      s2 == IF q > s.commit /\ TermAt(s.log, q) = s.term THEN BcastAppend([s1 EXCEPT !.commit = q])
            ELSE IF f # s.id /\ s.commit > p2.sentCommit /\ p2.sentCommit < p2.next - 1 THEN SendAppend(s1, f)
            ELSE s1
      s3 == SendPending(s2, f)
  IN IF f = s.transferee /\ m.index = Len(s.log) THEN Send(s3, Msg(s, "MsgTimeoutNow", f)) ELSE s3

\* raft.go:1390-1517, tracker/progress.go:226-254
Genuine(p, m) == IF p.state = "StateReplicate" THEN m.index > p.match ELSE m.index = p.next - 1
Rejected(s, m) ==
  LET p == s.pr[m.from]
      hint == IF m.logTerm > 0 THEN FindConflictByTerm(s.log, m.hint, m.logTerm) ELSE m.hint
      next == Max({Min({m.index, hint + 1}), p.match + 1})
  IN SendAppend([s EXCEPT !.pr[m.from] =
                   IF p.state = "StateReplicate" THEN BecomeProbe(p)
                   ELSE [p EXCEPT !.next = next, !.sentCommit = Min({@, next - 1}), !.paused = FALSE]], m.from)

\* What a node tells itself once its storage has done the work.
\* raft.go:1166-1174, 1197-1210, log_unstable.go:138-164
StepLocal(s, m) ==
  IF m.type = "MsgStorageApplyResp"
  THEN [s EXCEPT !.applied = Max({@, m.index}), !.uncommitted = Max({0, @ - Size(m.ents)})]
  ELSE IF m.type = "MsgStorageAppendResp"
  THEN IF m.term = s.term /\ m.index >= s.offset /\ TermAt(s.log, m.index) = m.logTerm
       THEN [s EXCEPT !.offset = m.index + 1, !.inProgress = Max({@, m.index + 1})] ELSE s
  ELSE IF m.type = "MsgAppResp"
  THEN IF m.term = s.term /\ s.state = Leader THEN Acked(s, m) ELSE s
  ELSE IF Polls(s, m) THEN Poll(s, m) ELSE s
RECURSIVE StepAll(_, _)
StepAll(s, q) == IF q = <<>> THEN s ELSE StepAll(StepLocal(s, Head(q)), Tail(q))

Become(n, s) == node' = [node EXCEPT ![n] = s] /\ UNCHANGED <<conf, disk, app, msgs, amnesia>>

\* raft.go:850-859
TickElection(n, timeout) ==
  LET s == node[n] IN
  /\ s.state # Leader
  /\ Become(n, IF s.electionElapsed + 1 >= timeout THEN Hup([s EXCEPT !.electionElapsed = 0])
               ELSE [s EXCEPT !.electionElapsed = @ + 1])

\* raft.go:1281-1293
CheckQuorum(s) ==
  IF IsQuorum({p \in Node : s.pr[p].active})
  THEN [s EXCEPT !.pr = [p \in Node |-> [s.pr[p] EXCEPT !.active = (p = s.id)]]]
  ELSE BecomeFollower(s, s.term, 0)
\* raft.go:862-889
TickHeartbeat(n) ==
  LET s == [node[n] EXCEPT !.heartbeatElapsed = @ + 1, !.electionElapsed = @ + 1]
      r == [s EXCEPT !.electionElapsed = 0, !.transferee = 0]
      t == IF s.electionElapsed < ElectionTick THEN s ELSE IF conf.checkQuorum THEN CheckQuorum(r) ELSE r
  IN /\ node[n].state = Leader
     /\ Become(n, IF t.heartbeatElapsed >= HeartbeatTick THEN BcastHeartbeat([t EXCEPT !.heartbeatElapsed = 0]) ELSE t)
Tick(n, timeout) == TickElection(n, timeout) \/ TickHeartbeat(n)

\* rawnode.go:83-87, raft.go:973-990
Campaign(n) == node[n].state # Leader /\ Become(n, Hup(node[n]))

\* raft.go:1294-1353, 1684-1686, 1720-1729, 2098-2112
TakeProposal(n, from, v) ==
  LET s == node[n] IN
  \/ /\ s.state = Leader
     /\ s.transferee = 0
     /\ ~(s.uncommitted > 0 /\ v > 0 /\ s.uncommitted + v > MaxUncommitted)
     /\ Become(n, BcastAppend(AppendEntry(s, v)))
  \/ /\ s.state = Follower
     /\ s.lead # 0
     /\ ~conf.noForward
     /\ Become(n, Send(s, [Msg(s, "MsgProp", s.lead) EXCEPT !.from = from, !.term = 0, !.ents = <<[term |-> 0, data |-> v]>>]))
\* rawnode.go:90-96
Propose(n, v) == TakeProposal(n, n, v)
\* raft.go:1294-1353, 1720-1729
HandleProp(m) == m.type = "MsgProp" /\ TakeProposal(m.to, m.from, m.ents[1].data)

\* raft.go:1636-1666
Transfers(s, x) == s.state = Leader /\ x # s.transferee /\ ~(x = s.id /\ s.transferee = 0)
Transfer(s, x) ==
  LET t == [s EXCEPT !.electionElapsed = 0, !.transferee = x] IN
  IF x = s.id THEN [s EXCEPT !.transferee = 0]
  ELSE IF s.pr[x].match = Len(s.log) THEN Send(t, Msg(s, "MsgTimeoutNow", x)) ELSE SendAppend(t, x)
\* rawnode.go:541-543, raft.go:1742-1748
TransferLeader(n, x) ==
  LET s == node[n] IN
  \/ Transfers(s, x) /\ Become(n, Transfer(s, x))
  \/ s.state = Follower /\ s.lead # 0 /\ Become(n, Send(s, [Msg(s, "MsgTransferLeader", s.lead) EXCEPT !.from = x]))
\* raft.go:1636-1666
HandleTransfer(m) ==
  LET s == node[m.to] IN
  m.type = "MsgTransferLeader" /\ m.term = s.term /\ Transfers(s, m.from) /\ Become(m.to, Transfer(s, m.from))
\* raft.go:1758-1763
HandleTimeoutNow(m) ==
  LET s == AtTerm(node[m.to], m) IN
  m.type = "MsgTimeoutNow" /\ m.term = s.term /\ s.state = Follower /\ Become(m.to, Election(s, TRUE))

\* raft.go:1749-1757
ForgetLeader(n) == node[n].state = Follower /\ node[n].lead # 0 /\ Become(n, [node[n] EXCEPT !.lead = 0])
\* raft.go:1629-1635
ReportUnreachable(n, p) ==
  /\ node[n].state = Leader
  /\ node[n].pr[p].state = "StateReplicate"
  /\ Become(n, [node[n] EXCEPT !.pr[p] = BecomeProbe(@)])

\* raft.go:1133-1156
AnswerStaleLeader(m) ==
  LET s == node[m.to] IN
  /\ m.type \in {"MsgApp", "MsgHeartbeat"}
  /\ m.term < s.term
  /\ TRUE \in {conf.checkQuorum, conf.preVote}
  /\ Become(m.to, Reply(s, Msg(s, "MsgAppResp", m.from)))
\* raft.go:1157-1165
RejectStalePreVote(m) ==
  LET s == node[m.to] IN
  /\ m.type = "MsgPreVote"
  /\ m.term < s.term
  /\ Become(m.to, Reply(s, [Msg(s, "MsgPreVoteResp", m.from) EXCEPT !.reject = TRUE]))
\* raft.go:1123-1131: messages of which only the higher term counts
StepDown(m) ==
  /\ m.type \in {"MsgVoteResp", "MsgPreVoteResp", "MsgAppResp", "MsgHeartbeatResp", "MsgTransferLeader"}
  /\ Bumps(node[m.to], m)
  /\ Become(m.to, BecomeFollower(node[m.to], m.term, 0))

\* raft.go:1100-1113, 1212-1262
HandleVote(m) ==
  LET r == node[m.to]
      s == AtTerm(r, m)
      inLease == conf.checkQuorum /\ r.lead # 0 /\ r.electionElapsed < ElectionTick
      canVote == s.vote = m.from \/ (s.vote = 0 /\ s.lead = 0) \/ (m.type = "MsgPreVote" /\ m.term > s.term)
      upToDate == m.logTerm > LastTerm(s.log) \/ (m.logTerm = LastTerm(s.log) /\ m.index >= Len(s.log))
      resp == Msg(s, IF m.type = "MsgVote" THEN "MsgVoteResp" ELSE "MsgPreVoteResp", m.from)
  IN /\ m.type \in {"MsgVote", "MsgPreVote"}
     /\ m.term >= r.term
     /\ ~(m.term > r.term /\ ~m.force /\ inLease)
     /\ Become(m.to, IF canVote /\ upToDate
                     THEN Reply(IF m.type = "MsgVote" THEN [s EXCEPT !.electionElapsed = 0, !.vote = m.from] ELSE s,
                                [resp EXCEPT !.term = m.term])
                     ELSE Reply(s, [resp EXCEPT !.reject = TRUE]))
\* raft.go:1696-1711
HandleVoteResp(m) ==
  /\ Polls(node[m.to], m)
  /\ ~Bumps(node[m.to], m)
  /\ Become(m.to, Poll(node[m.to], m))

\* raft.go:1126-1127, 1687-1692, 1730-1737
Follows(s, m) == m.term > s.term \/ (m.term = s.term /\ s.state # Leader)
Follow(s, m) == IF m.term = s.term /\ s.state = Follower THEN [s EXCEPT !.electionElapsed = 0, !.lead = m.from]
                ELSE BecomeFollower(s, m.term, m.from)
\* log.go:109-167, log_unstable.go:191-213
MaybeAppend(s, m) ==
  LET conflicts == {k \in DOMAIN m.ents : TermAt(s.log, m.index + k) # m.ents[k].term}
      k == Min(conflicts)
      ci == m.index + k
      t == IF conflicts = {} THEN s
           ELSE [s EXCEPT !.log = SubSeq(@, 1, ci - 1) \o SubSeq(m.ents, k, Len(m.ents)),
                          !.offset = Min({@, ci}), !.inProgress = Min({@, ci})]
  IN [t EXCEPT !.commit = Max({@, Min({m.commit, m.index + Len(m.ents)})})]
\* raft.go:1791-1833
HandleAppend(m) ==
  LET s == Follow(node[m.to], m)
      resp == Msg(s, "MsgAppResp", m.from)
      hint == FindConflictByTerm(s.log, Min({m.index, Len(s.log)}), m.logTerm)
  IN /\ m.type = "MsgApp"
     /\ Follows(node[m.to], m)
     /\ Become(m.to, IF m.index < s.commit THEN Reply(s, [resp EXCEPT !.index = s.commit])
                     ELSE IF TermAt(s.log, m.index) = m.logTerm
                     THEN Reply(MaybeAppend(s, m), [resp EXCEPT !.index = m.index + Len(m.ents)])
                     ELSE Reply(s, [resp EXCEPT !.index = m.index, !.reject = TRUE, !.hint = hint, !.logTerm = TermAt(s.log, hint)]))
\* raft.go:1835-1838
HandleHeartbeat(m) ==
  LET s == Follow(node[m.to], m) IN
  /\ m.type = "MsgHeartbeat"
  /\ Follows(node[m.to], m)
  /\ Become(m.to, Send([s EXCEPT !.commit = Max({@, m.commit})], Msg(s, "MsgHeartbeatResp", m.from)))

\* raft.go:1384-1578
HandleAppendResp(m) ==
  LET p == node[m.to].pr[m.from]
      s == [node[m.to] EXCEPT !.pr[m.from].active = TRUE]
  IN /\ m.type = "MsgAppResp"
     /\ m.term = node[m.to].term
     /\ node[m.to].state = Leader
     /\ IF m.reject /\ Genuine(p, m) THEN Become(m.to, Rejected(s, m))
        ELSE IF ~m.reject /\ Acks(p, m) THEN Become(m.to, Acked(s, m))
        ELSE ~p.active /\ Become(m.to, s)
\* raft.go:1579-1598
HandleHeartbeatResp(m) ==
  LET s == [node[m.to] EXCEPT !.pr[m.from].active = TRUE, !.pr[m.from].paused = FALSE]
      p == s.pr[m.from]
  IN /\ m.type = "MsgHeartbeatResp"
     /\ m.term = node[m.to].term
     /\ node[m.to].state = Leader
     /\ Become(m.to, IF p.match < Len(s.log) \/ p.state = "StateProbe" THEN SendAppend(s, m.from) ELSE s)

Receive(m) == \/ HandleProp(m) \/ HandleTransfer(m) \/ HandleTimeoutNow(m) \/ AnswerStaleLeader(m) \/ RejectStalePreVote(m)
              \/ StepDown(m) \/ HandleVote(m) \/ HandleVoteResp(m) \/ HandleAppend(m) \/ HandleHeartbeat(m)
              \/ HandleAppendResp(m) \/ HandleHeartbeatResp(m)

\* log.go:267-273
Appliable(s) == IF conf.async THEN Min({s.commit, s.offset - 1}) ELSE s.commit
\* rawnode.go:448-470
HasReady(s) == TRUE \in {Soft(s) # s.prevSoft, Hard(s) # s.prevHard, s.out # {}, s.after # {}, s.self # <<>>,
                         s.inProgress <= Len(s.log), s.applying < Appliable(s)}
\* rawnode.go:210-216, 266-363
AppendAcks(s) ==
  IF s.offset <= Len(s.log)
  THEN Append(s.self, [Msg(s, "MsgStorageAppendResp", s.id) EXCEPT !.from = 0, !.index = Len(s.log), !.logTerm = LastTerm(s.log)])
  ELSE s.self
\* rawnode.go:365-395
ToApply(s) == SubSeq(s.log, s.applying + 1, Appliable(s))
ApplyAcks(s) ==
  IF ToApply(s) = <<>> THEN <<>>
  ELSE <<[Msg(s, "MsgStorageApplyResp", s.id) EXCEPT !.from = 0, !.term = 0, !.index = Appliable(s), !.ents = ToApply(s)]>>
\* rawnode.go:139-187: what to store, and what to release once it is stored
Write(s, later, acks) ==
  [hard |-> IF Hard(s) = s.prevHard THEN NoHard ELSE Hard(s),
   first |-> IF s.inProgress <= Len(s.log) THEN s.inProgress ELSE 0,
   ents |-> SubSeq(s.log, s.inProgress, Len(s.log)), later |-> later, acks |-> acks]
\* rawnode.go:400-438
Accept(s) == [s EXCEPT !.prevSoft = Soft(s), !.prevHard = Hard(s), !.out = {}, !.after = {}, !.self = <<>>,
                       !.inProgress = Len(s.log) + 1, !.applying = Max({@, Appliable(s)})]

\* rawnode.go:131-187, 400-438
ReadySync(n) ==
  LET s == node[n] IN
  /\ ~conf.async
  /\ ~app[n].open
  /\ HasReady(s)
  /\ node' = [node EXCEPT ![n] = [Accept(s) EXCEPT !.steps = AppendAcks(s) \o ApplyAcks(s)]]
  /\ app' = [app EXCEPT ![n].open = TRUE, ![n].writes = <<Write(s, s.out \cup s.after, <<>>)>>]
  /\ UNCHANGED <<conf, disk, msgs, amnesia>>
\* rawnode.go:131-260, 400-438: r.msgs leave at once, whatever has been stored
ReadyAsync(n) ==
  LET s == node[n]
      needsWrite == TRUE \in {s.inProgress <= Len(s.log), Hard(s) # s.prevHard, s.after # {}, s.self # <<>>}
  IN /\ conf.async
     /\ HasReady(s)
     /\ node' = [node EXCEPT ![n] = Accept(s)]
     /\ app' = [app EXCEPT ![n].writes = IF needsWrite THEN Append(@, Write(s, s.after, AppendAcks(s))) ELSE @,
                           ![n].applies = @ \o ApplyAcks(s)]
     /\ msgs' = msgs \cup s.out
     /\ UNCHANGED <<conf, disk, amnesia>>
Ready(n) == ReadySync(n) \/ ReadyAsync(n)

\* storage.go MemoryStorage.Append and SetHardState, as one atomic write; README.md:117-119, raft.go:169-186
Persist(n) ==
  LET w == Head(app[n].writes)
      h == IF w.hard = NoHard THEN Hard(disk[n]) ELSE w.hard
  IN /\ app[n].writes # <<>>
     /\ disk' = [disk EXCEPT ![n] = [term |-> h.term, vote |-> h.vote, commit |-> h.commit,
                                     log |-> IF w.ents = <<>> THEN @.log ELSE SubSeq(@.log, 1, w.first - 1) \o w.ents]]
     /\ app' = [app EXCEPT ![n].writes = Tail(@), ![n].acks = @ \o w.acks]
     /\ msgs' = msgs \cup w.later
     /\ UNCHANGED <<conf, node, amnesia>>
\* rawnode.go:477-489
Advance(n) ==
  /\ app[n].open
  /\ app[n].writes = <<>>
  /\ node' = [node EXCEPT ![n] = StepAll([node[n] EXCEPT !.steps = <<>>], node[n].steps)]
  /\ app' = [app EXCEPT ![n].open = FALSE]
  /\ UNCHANGED <<conf, disk, msgs, amnesia>>
\* rawnode.go:116-125: the next response of the append thread
StepAppendAck(n) ==
  /\ app[n].acks # <<>>
  /\ node' = [node EXCEPT ![n] = StepLocal(node[n], Head(app[n].acks))]
  /\ app' = [app EXCEPT ![n].acks = Tail(@)]
  /\ UNCHANGED <<conf, disk, msgs, amnesia>>
\* rawnode.go:116-125, raft.go:1205-1210: the next response of the apply thread
StepApplyAck(n) ==
  /\ app[n].applies # <<>>
  /\ node' = [node EXCEPT ![n] = StepLocal(node[n], Head(app[n].applies))]
  /\ app' = [app EXCEPT ![n].applies = Tail(@)]
  /\ UNCHANGED <<conf, disk, msgs, amnesia>>

\* rawnode.go:51-61, raft.go:439-498: a crash, and a new RawNode on the same Storage
Restart(n, applied) ==
  /\ node' = [node EXCEPT ![n] = Boot(n, disk[n], applied)]
  /\ app' = [app EXCEPT ![n] = Idle]
  /\ amnesia' = (TRUE \in {amnesia} \cup {m.type = "MsgVote" /\ m.from = n /\ m.term > disk[n].term : m \in msgs})
  /\ UNCHANGED <<conf, disk, msgs>>

Init ==
  /\ conf \in [preVote : PreVotes, checkQuorum : CheckQuorums, async : Asyncs, oneEntry : OneEntrys, noForward : NoForwards]
  /\ disk = [n \in Node |-> [term |-> 0, vote |-> 0, commit |-> 0, log |-> <<>>]]
  /\ node = [n \in Node |-> Boot(n, disk[n], 0)]
  /\ app = [n \in Node |-> Idle]
  /\ msgs = {}
  /\ amnesia = FALSE

Next ==
  \/ \E n \in Tickers, timeout \in Timeouts : Tick(n, timeout)
  \/ \E n \in Campaigners : Campaign(n)
  \/ \E n \in Proposers, v \in Values : Propose(n, v)
  \/ \E n \in Admins, x \in Node : TransferLeader(n, x)
  \/ \E n \in Admins : ForgetLeader(n)
  \/ \E n \in Admins : \E p \in Node \ {n} : ReportUnreachable(n, p)
  \/ \E m \in msgs : Receive(m)
  \/ \E n \in Node : Ready(n) \/ Persist(n) \/ Advance(n) \/ StepAppendAck(n) \/ StepApplyAck(n)
  \/ \E n \in Crashers : \E applied \in 0..disk[n].commit : Restart(n, applied)
Spec == Init /\ [][Next]_vars

Bound == /\ Cardinality(msgs) <= MaxMsgs
         /\ \A n \in Node : /\ node[n].term <= MaxTerm
                            /\ Len(node[n].log) <= MaxLog
                            /\ Len(node[n].self) <= MaxQueue
                            /\ Len(app[n].writes) <= MaxQueue
                            /\ Len(app[n].acks) <= 2 * MaxQueue

----
SamePrefix(a, b, i) == i <= Len(a) /\ i <= Len(b) /\ SubSeq(a, 1, i) = SubSeq(b, 1, i)
Leaders == {n \in Node : node[n].state = Leader}
Restarted(n) == node'[n] = Boot(n, disk[n], node'[n].applied)
StaysLeader(n) == node[n].state = Leader /\ node'[n].state = Leader

\* At most one node ever acts as the leader of a term.
OneLeaderPerTerm ==
  LET claims == {<<node[n].term, n>> : n \in Leaders} \cup {<<m.term, m.from>> : m \in {x \in msgs : x.type \in {"MsgApp", "MsgHeartbeat"}}}
  IN \A a, b \in claims : a[1] = b[1] => a[2] = b[2]
\* Two logs that have the same term at an index are identical up to that index.
LogMatching ==
  \A a, b \in Node : a < b => \A i \in 1..Min({Len(node[a].log), Len(node[b].log)}) :
     node[a].log[i].term = node[b].log[i].term => SamePrefix(node[a].log, node[b].log, i)
\* A leader holds every entry that was committed in its term or an earlier one.
LeaderCompleteness ==
  \A l \in Leaders, n \in Node : node[n].term <= node[l].term => SamePrefix(node[n].log, node[l].log, node[n].commit)
\* No two nodes commit different entries at one index.
CommittedAgree == \A a, b \in Node : SamePrefix(node[a].log, node[b].log, Min({node[a].commit, node[b].commit}))
\* Logs match, leaders are complete and commits agree, unless a node crashed after asking for votes in a term that it had not stored.
SafeUnlessTermLost == ~amnesia => LogMatching /\ LeaderCompleteness /\ CommittedAgree
\* With Ready/Advance, no node asks for votes in a term that a crash can make it forget.
SyncNeverLosesTerm == ~conf.async => ~amnesia
\* Committed entries are in stable storage on a quorum (lost terms aside).
CommittedIsDurable ==
  ~amnesia => \A n \in Node : IsQuorum({p \in Node : SamePrefix(node[n].log, disk[p].log, node[n].commit)})
\* A vote is stored before it is published.
VotesAreDurable ==
  \A m \in msgs : m.type = "MsgVoteResp" /\ ~m.reject =>
     disk[m.from].term > m.term \/ (disk[m.from].term = m.term /\ disk[m.from].vote = m.to)
\* A leader counts a peer's entries only when that peer has stored them (lost terms aside).
MatchIsTrue ==
  ~amnesia => \A l \in Leaders : \A p \in Node \ {l} :
     node[p].term <= node[l].term => SamePrefix(node[l].log, disk[p].log, node[l].pr[p].match)
\* Applied never passes applying, nor that the commit index, nor that the log's end (lost terms aside).
IndexesInOrder ==
  ~amnesia => \A n \in Node : LET s == node[n] IN
     s.applied <= s.applying /\ s.applying <= s.commit /\ s.commit <= Len(s.log) /\ s.offset <= s.inProgress
\* Entries leave the unstable log only when Storage has them (lost terms aside).
StableIsStored == ~amnesia => \A n \in Node : SamePrefix(node[n].log, disk[n].log, node[n].offset - 1)
\* Match is below Next, and no more appends are in flight than the window allows.
ProgressSane == \A n, p \in Node : node[n].pr[p].match < node[n].pr[p].next /\ Len(node[n].pr[p].inflight) <= MaxInflight
\* A leader names itself as the leader, and a candidate names nobody.
LeadFitsRole == \A n \in Node : /\ (node[n].state = Leader) = (node[n].lead = n)
                                /\ node[n].state \in {Candidate, PreCandidate} => node[n].lead = 0

\* Term and commit index never fall, and a vote stands for its term, in Storage and (but for a crash) in memory.
HardStateOnlyRises ==
  [][LET Rises(a, b) == b.term >= a.term /\ b.commit >= a.commit /\ (b.term = a.term /\ a.vote # 0 => b.vote = a.vote)
     IN \A n \in Node : Rises(disk[n], disk'[n]) /\ (Rises(node[n], node'[n]) \/ Restarted(n))]_vars
\* A leader only appends to its log, and its Match for a peer never falls.
LeaderOnlyAdds ==
  [][\A n \in Node : StaysLeader(n) => /\ SamePrefix(node[n].log, node'[n].log, Len(node[n].log))
                                       /\ \A p \in Node : node'[n].pr[p].match >= node[n].pr[p].match]_vars
\* A leader moves its commit index only to an entry of its own term.
CommitsOwnTerm ==
  [][\A n \in Node : StaysLeader(n) /\ node'[n].commit > node[n].commit => TermAt(node'[n].log, node'[n].commit) = node[n].term]_vars
\* A leader takes no proposal while it hands over.
NoProposalInTransfer == [][\A n \in Node : StaysLeader(n) /\ node[n].transferee # 0 => node'[n].log = node[n].log]_vars

GoalCommit == \E n \in Node : node[n].commit >= 2
GoalSecondLeaderCommits == \E n \in Leaders : node[n].commit > 0 /\ node[n].log[1].term < node[n].term
GoalLeaderAfterLostTerm == amnesia /\ Leaders # {}
====