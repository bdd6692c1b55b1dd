---- MODULE Raft ----
\* Leader election and log replication of etcd-io/raft, as driven through RawNode.
\* node[n] is one RawNode. The operators on a record s follow the methods of raft.
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Node,           \* 1..N, the fixed voters
          Value,          \* payloads of one byte; 0 is the empty entry
          ElectionTick, HeartbeatTick, MaxInflight,
          Timeouts,       \* the random draws, within ElectionTick..2*ElectionTick-1
          PreVotes, CheckQuorums, Forwards, MsgSizes, Quotas,  \* choices of Config
          MaxRestarts, MaxTerm, MaxLog, MaxQueue, MaxNet

VARIABLES node,      \* volatile state
          disk,      \* Storage
          rd,        \* what the application has still to do for its open Ready
          net,       \* every message ever released
          restarts   \* how many crashes there have been
vars == <<node, disk, rd, net, restarts>>

N == Cardinality(Node)
Quorum == (N \div 2) + 1
Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
MaxOf(S) == CHOOSE x \in S : \A y \in S : y <= x
MinOf(S) == CHOOSE x \in S : \A y \in S : x <= y
Range(q) == {q[i] : i \in DOMAIN q}
Follower == "StateFollower"
Candidate == "StateCandidate"
PreCandidate == "StatePreCandidate"
Leader == "StateLeader"
Probe == "StateProbe"
Replicate == "StateReplicate"

Confs == [preVote : PreVotes, checkQuorum : CheckQuorums, forward : Forwards,
          maxMsgSize : MsgSizes, quota : Quotas]
NoHard == [term |-> 0, vote |-> 0, commit |-> 0]
NoReady == [open |-> FALSE, entries |-> <<>>, hard |-> NoHard, messages |-> <<>>]
NoVotes == [p \in Node |-> "none"]
Hard(s) == [term |-> s.term, vote |-> s.vote, commit |-> s.committed]
Soft(s) == [lead |-> s.lead, state |-> s.state]
Last(s) == Len(s.log)
TermAt(log, i) == IF i = 0 THEN 0 ELSE log[i].term
LastTerm(s) == TermAt(s.log, Last(s))
MatchTerm(s, i, term) == i <= Last(s) /\ TermAt(s.log, i) = term
Peers(s) == SelectSeq([i \in 1..N |-> i], LAMBDA p : p # s.id)
Payload(ents) == Cardinality({i \in DOMAIN ents : ents[i].data # 0})
EncodedSize(ents) == 4 * Len(ents) + 3 * Payload(ents)

\* raft.go:514-601
Msg(s, type, to) == [type |-> type, from |-> s.id, to |-> to, term |-> s.term, index |-> 0,
                     logTerm |-> 0, commit |-> 0, entries |-> <<>>, reject |-> FALSE,
                     hint |-> 0, force |-> FALSE]
Send(s, m) == [s EXCEPT !.msgs = Append(@, m)]
SendAfterAppend(s, m) == [s EXCEPT !.msgsAfterAppend = Append(@, m)]

\* raft.go:795-805
NewProgress(id, last) ==
  [p \in Node |-> [match |-> IF p = id THEN last ELSE 0, next |-> last + 1, sentCommit |-> 0,
                   state |-> Probe, active |-> FALSE, paused |-> FALSE, inflights |-> <<>>]]

\* raft.go:439-498, rawnode.go:51-61
Boot(n, d, c, t) ==
  [id |-> n, conf |-> c, term |-> d.hard.term, vote |-> d.hard.vote, state |-> Follower, lead |-> 0,
   log |-> d.log, offset |-> Len(d.log) + 1, inProgress |-> Len(d.log) + 1,
   committed |-> d.hard.commit, applying |-> 0, applied |-> 0, uncommitted |-> 0,
   electionElapsed |-> 0, heartbeatElapsed |-> 0, timeout |-> t, transferee |-> 0,
   votes |-> NoVotes, pr |-> NewProgress(n, Len(d.log)),
   msgs |-> <<>>, msgsAfterAppend |-> <<>>, stepsOnAdvance |-> <<>>,
   prevHard |-> d.hard, prevSoft |-> [lead |-> 0, state |-> Follower]]

\* raft.go:781-810
Reset(s, term, t) ==
  [s EXCEPT !.term = term, !.vote = IF term = s.term THEN @ ELSE 0, !.lead = 0,
            !.electionElapsed = 0, !.heartbeatElapsed = 0, !.timeout = t, !.transferee = 0,
            !.votes = NoVotes, !.pr = NewProgress(s.id, Last(s)), !.uncommitted = 0]

\* raft.go:891-900
BecomeFollower(s, term, t) == [Reset(s, term, t) EXCEPT !.state = Follower]

\* tracker/progress.go:121-149
BecomeProbe(p) == [p EXCEPT !.state = Probe, !.paused = FALSE, !.inflights = <<>>,
                            !.next = p.match + 1, !.sentCommit = Min(@, p.match)]
BecomeReplicate(p) == [p EXCEPT !.state = Replicate, !.paused = FALSE, !.inflights = <<>>,
                                !.next = p.match + 1]

\* tracker/progress.go:165-185
SentEntries(p, k) ==
  IF p.state = Replicate
  THEN LET q == IF k > 0 THEN Append(p.inflights, p.next + k - 1) ELSE p.inflights
       IN [p EXCEPT !.next = @ + k, !.inflights = q, !.paused = (Len(q) = MaxInflight)]
  ELSE [p EXCEPT !.paused = (k > 0)]

\* raft.go:639-641, log.go:415-420, 499-548
EntriesFor(s, to) ==
  LET p == s.pr[to] IN
  IF Len(p.inflights) = MaxInflight \/ p.next > Last(s) THEN <<>>
  ELSE SubSeq(s.log, p.next,
              MaxOf({p.next} \cup {i \in p.next..Last(s) :
                                     EncodedSize(SubSeq(s.log, p.next, i)) <= s.conf.maxMsgSize}))

\* raft.go:605-662
SendAppend(s, to) ==
  IF s.pr[to].paused THEN s
  ELSE LET p == s.pr[to]
           ents == EntriesFor(s, to)
           m == [Msg(s, "MsgApp", to) EXCEPT !.index = p.next - 1, !.logTerm = TermAt(s.log, p.next - 1),
                                             !.entries = ents, !.commit = s.committed]
       IN [Send(s, m) EXCEPT !.pr[to] = [SentEntries(p, Len(ents)) EXCEPT !.sentCommit = s.committed]]

\* raft.go:1569-1570
RECURSIVE SendRest(_, _)
SendRest(s, to) == IF ~s.pr[to].paused /\ EntriesFor(s, to) # <<>>
                   THEN SendRest(SendAppend(s, to), to) ELSE s

\* raft.go:714-721
RECURSIVE AppendToEach(_, _)
AppendToEach(s, q) == IF q = <<>> THEN s ELSE AppendToEach(SendAppend(s, Head(q)), Tail(q))
BcastAppend(s) == AppendToEach(s, Peers(s))

\* raft.go:694-735
RECURSIVE BeatToEach(_, _)
BeatToEach(s, q) ==
  IF q = <<>> THEN s
  ELSE LET to == Head(q)
           c == Min(s.pr[to].match, s.committed)
       IN BeatToEach([Send(s, [Msg(s, "MsgHeartbeat", to) EXCEPT !.commit = c])
                        EXCEPT !.pr[to].sentCommit = c], Tail(q))

\* raft.go:812-847
AppendEntry(s, v) ==
  LET ent == [term |-> s.term, index |-> Last(s) + 1, data |-> v]
  IN SendAfterAppend([s EXCEPT !.log = Append(@, ent), !.uncommitted = @ + Payload(<<ent>>)],
                     [Msg(s, "MsgAppResp", s.id) EXCEPT !.index = Last(s) + 1])

\* raft.go:933-971
BecomeLeader(s, t) ==
  AppendEntry([Reset(s, s.term, t) EXCEPT !.state = Leader, !.lead = s.id,
                 !.pr[s.id] = [BecomeReplicate(@) EXCEPT !.active = TRUE]], 0)

\* raft.go:1052-1072
AskVotes(s, type, resp, term, force) ==
  LET q == Peers(s)
      asks == [i \in 1..Len(q) |-> [Msg(s, type, q[i]) EXCEPT !.term = term, !.index = Last(s),
                                                              !.logTerm = LastTerm(s), !.force = force]]
  IN SendAfterAppend([s EXCEPT !.msgs = @ \o asks], [Msg(s, resp, s.id) EXCEPT !.term = term])

\* raft.go:902-931, 1025-1042
Election(s, force, t) ==
  AskVotes([Reset(s, s.term + 1, t) EXCEPT !.vote = s.id, !.state = Candidate],
           "MsgVote", "MsgVoteResp", s.term + 1, force)
PreElection(s) ==
  AskVotes([s EXCEPT !.votes = NoVotes, !.lead = 0, !.state = PreCandidate],
           "MsgPreVote", "MsgPreVoteResp", s.term + 1, FALSE)

\* raft.go:1190-1195
Hup(s, t) == IF s.conf.preVote THEN PreElection(s) ELSE Election(s, FALSE, t)

\* raft.go:1123-1130
Adopt(s, m, t) == IF m.term > s.term THEN BecomeFollower(s, m.term, t) ELSE s

\* raft.go:1101-1113
InLease(s, m) == /\ m.term > s.term /\ ~m.force
                 /\ s.conf.checkQuorum /\ s.lead # 0 /\ s.electionElapsed < ElectionTick

\* log.go:442-445
UpToDate(s, m) == m.logTerm > LastTerm(s) \/ (m.logTerm = LastTerm(s) /\ m.index >= Last(s))
\* raft.go:1214-1216
CanVote(s, m) == s.vote = m.from \/ (s.vote = 0 /\ s.lead = 0)
Refusal(s, type, m) == SendAfterAppend(s, [Msg(s, type, m.from) EXCEPT !.reject = TRUE])

\* raft.go:1212-1262
OnVote(s, m) ==
  IF CanVote(s, m) /\ UpToDate(s, m)
  THEN SendAfterAppend([s EXCEPT !.vote = m.from, !.electionElapsed = 0], Msg(s, "MsgVoteResp", m.from))
  ELSE Refusal(s, "MsgVoteResp", m)

\* raft.go:1157-1165, 1212-1262. A refusal in term 0 panics in the code (raft.go:519-533).
OnPreVote(s, m) ==
  IF m.term >= s.term /\ (m.term > s.term \/ CanVote(s, m)) /\ UpToDate(s, m)
  THEN SendAfterAppend(s, [Msg(s, "MsgPreVoteResp", m.from) EXCEPT !.term = m.term])
  ELSE Refusal(s, "MsgPreVoteResp", m)

\* raft.go:1075-1083, 1696-1711
Poll(s, m, t) ==
  LET r == IF s.votes[m.from] = "none"
           THEN [s EXCEPT !.votes[m.from] = IF m.reject THEN "no" ELSE "yes"] ELSE s
      Count(v) == Cardinality({p \in Node : r.votes[p] = v})
  IN IF Count("yes") >= Quorum
     THEN IF r.state = PreCandidate THEN Election(r, FALSE, t) ELSE BcastAppend(BecomeLeader(r, t))
     ELSE IF N - Count("no") < Quorum THEN BecomeFollower(r, r.term, t) ELSE r

OnVoteResp(s, m, t) ==
  IF m.term = s.term /\ s.state = Candidate THEN Poll(s, m, t) ELSE Adopt(s, m, t)

\* raft.go:1117-1122. A grant for the present term, from an earlier round, is counted too.
OnPreVoteResp(s, m, t) ==
  IF m.reject /\ m.term > s.term THEN BecomeFollower(s, m.term, t)
  ELSE IF m.term >= s.term /\ s.state = PreCandidate THEN Poll(s, m, t) ELSE s

\* raft.go:1687-1692, 1730-1737
Follow(s, m, t) ==
  LET r == IF m.term > s.term \/ s.state # Follower THEN BecomeFollower(s, m.term, t) ELSE s
  IN [r EXCEPT !.lead = m.from, !.electionElapsed = 0]

\* log.go:182-194
ConflictByTerm(s, index, term) == MaxOf({i \in 0..index : TermAt(s.log, i) <= term})

\* log.go:116-128, log_unstable.go:191-213
Splice(s, m) ==
  LET new == {k \in DOMAIN m.entries : ~MatchTerm(s, m.index + k, m.entries[k].term)} IN
  IF new = {} THEN s
  ELSE LET ci == m.index + MinOf(new) IN
       [s EXCEPT !.log = SubSeq(@, 1, ci - 1) \o SubSeq(m.entries, ci - m.index, Len(m.entries)),
                 !.offset = Min(@, ci), !.inProgress = Min(@, ci)]

\* raft.go:1791-1833
OnApp(s, m) ==
  LET resp == Msg(s, "MsgAppResp", m.from)
      lastNew == m.index + Len(m.entries)
  IN IF m.index < s.committed THEN SendAfterAppend(s, [resp EXCEPT !.index = s.committed])
     ELSE IF MatchTerm(s, m.index, m.logTerm)
     THEN SendAfterAppend([Splice(s, m) EXCEPT !.committed = Max(@, Min(m.commit, lastNew))],
                          [resp EXCEPT !.index = lastNew])
     ELSE LET h == ConflictByTerm(s, Min(m.index, Last(s)), m.logTerm) IN
          SendAfterAppend(s, [resp EXCEPT !.index = m.index, !.reject = TRUE, !.hint = h,
                                          !.logTerm = TermAt(s.log, h)])

\* raft.go:1835-1838
OnHeartbeat(s, m) == Send([s EXCEPT !.committed = Max(@, m.commit)], Msg(s, "MsgHeartbeatResp", m.from))

\* raft.go:1390-1517, tracker/progress.go:226-254
OnRejected(s, m) ==
  LET p == s.pr[m.from]
      hint == IF m.logTerm > 0 THEN ConflictByTerm(s, m.hint, m.logTerm) ELSE m.hint
      next == Max(Min(m.index, hint + 1), p.match + 1)
  IN IF p.state = Replicate
     THEN IF m.index <= p.match THEN s ELSE SendAppend([s EXCEPT !.pr[m.from] = BecomeProbe(p)], m.from)
     ELSE IF p.next - 1 # m.index THEN s
     ELSE SendAppend([s EXCEPT !.pr[m.from] = [p EXCEPT !.next = next, !.paused = FALSE,
                                                        !.sentCommit = Min(@, next - 1)]], m.from)

QuorumIndex(s) == MaxOf({i \in {s.pr[p].match : p \in Node} :
                           Cardinality({p \in Node : s.pr[p].match >= i}) >= Quorum})

\* raft.go:1550-1561, log.go:455-464
MaybeCommit(s, from) ==
  LET i == QuorumIndex(s)
      p == s.pr[from]
  IN IF i > s.committed /\ MatchTerm(s, i, s.term) THEN BcastAppend([s EXCEPT !.committed = i])
     ELSE IF from # s.id /\ s.committed > p.sentCommit /\ p.sentCommit < p.next - 1
     THEN SendAppend(s, from) ELSE s

\* raft.go:1527-1577, tracker/progress.go:205-213
OnAccepted(s, m) ==
  LET p == s.pr[m.from] IN
  IF m.index > p.match \/ (m.index = p.match /\ p.state = Probe)
  THEN LET u == [p EXCEPT !.match = m.index, !.next = Max(@, m.index + 1), !.paused = FALSE]
           w == IF p.state = Probe THEN BecomeReplicate(u)
                ELSE [u EXCEPT !.inflights = SelectSeq(@, LAMBDA i : i > m.index)]
           c == MaybeCommit([s EXCEPT !.pr[m.from] = w], m.from)
           r == IF m.from # s.id THEN SendRest(c, m.from) ELSE c
       IN IF m.from = s.transferee /\ m.index = Last(s) THEN Send(r, Msg(s, "MsgTimeoutNow", m.from)) ELSE r
  ELSE s

\* raft.go:1384-1578
OnAppResp(s, m, t) ==
  IF m.term = s.term /\ s.state = Leader
  THEN LET r == [s EXCEPT !.pr[m.from].active = TRUE] IN
       IF m.reject THEN OnRejected(r, m) ELSE OnAccepted(r, m)
  ELSE Adopt(s, m, t)

\* raft.go:1579-1598
OnHeartbeatResp(s, m) ==
  LET r == [s EXCEPT !.pr[m.from].active = TRUE, !.pr[m.from].paused = FALSE] IN
  IF r.pr[m.from].match < Last(r) \/ r.pr[m.from].state = Probe THEN SendAppend(r, m.from) ELSE r

\* raft.go:1649-1666
OnTransfer(s, to) ==
  IF to = s.id THEN [s EXCEPT !.transferee = 0]
  ELSE LET r == [s EXCEPT !.transferee = to, !.electionElapsed = 0] IN
       IF r.pr[to].match = Last(r) THEN Send(r, Msg(r, "MsgTimeoutNow", to)) ELSE SendAppend(r, to)

\* raft.go:866-877, 1281-1293
OnLeaderTimeout(s, t) ==
  LET r == [s EXCEPT !.electionElapsed = 0, !.transferee = 0] IN
  IF ~s.conf.checkQuorum THEN r
  ELSE IF Cardinality({p \in Node : s.pr[p].active}) < Quorum THEN BecomeFollower(s, s.term, t)
  ELSE [r EXCEPT !.pr = [p \in Node |-> [s.pr[p] EXCEPT !.active = (p = s.id)]]]

\* rawnode.go:448-470
HasReady(s) == ~(/\ Soft(s) = s.prevSoft /\ Hard(s) = s.prevHard
                 /\ s.msgs = <<>> /\ s.msgsAfterAppend = <<>>
                 /\ s.inProgress > Last(s) /\ s.applying >= s.committed)

\* rawnode.go:139-198
ReadyOf(s) ==
  LET ents == SubSeq(s.log, s.inProgress, Last(s)) IN
  [entries |-> ents,
   committed |-> SubSeq(s.log, s.applying + 1, s.committed),
   messages |-> s.msgs \o SelectSeq(s.msgsAfterAppend, LAMBDA m : m.to # s.id),
   hard |-> IF Hard(s) = s.prevHard THEN NoHard ELSE Hard(s),
   soft |-> IF Soft(s) = s.prevSoft THEN <<>> ELSE <<Soft(s)>>,
   mustSync |-> ~(ents = <<>> /\ s.term = s.prevHard.term /\ s.vote = s.prevHard.vote)]

\* rawnode.go:400-438
AcceptReady(s) ==
  LET stored == IF s.offset <= Last(s)
                THEN <<[Msg(s, "MsgStorageAppendResp", s.id) EXCEPT !.from = 0, !.index = Last(s),
                                                                    !.logTerm = LastTerm(s)]>>
                ELSE <<>>
      applied == IF s.applying < s.committed
                 THEN <<[Msg(s, "MsgStorageApplyResp", s.id) EXCEPT !.from = 0, !.term = 0,
                           !.entries = SubSeq(s.log, s.applying + 1, s.committed)]>>
                 ELSE <<>>
  IN [s EXCEPT !.prevSoft = Soft(s), !.prevHard = Hard(s), !.msgs = <<>>, !.msgsAfterAppend = <<>>,
               !.stepsOnAdvance = SelectSeq(s.msgsAfterAppend, LAMBDA m : m.to = s.id) \o stored \o applied,
               !.inProgress = Last(s) + 1, !.applying = s.committed]

\* raft.go:1166-1174, 1197-1210, log_unstable.go:138-164
StepLocal(s, m, t) ==
  CASE m.type = "MsgVoteResp" -> OnVoteResp(s, m, t)
    [] m.type = "MsgPreVoteResp" -> OnPreVoteResp(s, m, t)
    [] m.type = "MsgAppResp" -> OnAppResp(s, m, t)
    [] m.type = "MsgStorageAppendResp" ->
         IF m.term = s.term /\ m.index >= s.offset /\ MatchTerm(s, m.index, m.logTerm)
         THEN [s EXCEPT !.offset = m.index + 1, !.inProgress = Max(@, m.index + 1)] ELSE s
    [] m.type = "MsgStorageApplyResp" ->
         [s EXCEPT !.applied = m.entries[Len(m.entries)].index,
                   !.uncommitted = Max(0, @ - Payload(m.entries))]

RECURSIVE StepEach(_, _, _)
StepEach(s, q, t) == IF q = <<>> THEN s ELSE StepEach(StepLocal(s, Head(q), t), Tail(q), t)

----
Up(n) == node[n].timeout > 0

\* Node n moves to state s. A call that changes nothing is a refusal, and no step.
Becomes(n, s) == /\ Up(n)
                 /\ node' = [node EXCEPT ![n] = s]
                 /\ node'[n] # node[n]
                 /\ UNCHANGED <<disk, rd, net, restarts>>

\* raft.go:1294-1353, 1684-1686, 1720-1729, 2098-2112
StepProp(s, from, v) ==
  IF s.state = Leader
  THEN /\ s.transferee = 0
       /\ s.uncommitted < s.conf.quota
       /\ Becomes(s.id, BcastAppend(AppendEntry(s, v)))
  ELSE /\ s.lead # 0
       /\ s.conf.forward
       /\ Becomes(s.id, Send(s, [Msg(s, "MsgProp", s.lead) EXCEPT !.from = from, !.term = 0,
                                   !.entries = <<[term |-> 0, index |-> 0, data |-> v]>>]))

\* raft.go:1636-1666, 1742-1748
StepTransfer(s, to) ==
  IF s.state = Leader
  THEN s.transferee # to /\ Becomes(s.id, OnTransfer(s, to))
  ELSE s.lead # 0 /\ Becomes(s.id, Send(s, [Msg(s, "MsgTransferLeader", s.lead) EXCEPT !.from = to]))

Init == /\ disk = [n \in Node |-> [log |-> <<>>, hard |-> NoHard]]
        /\ node = [n \in Node |-> Boot(n, [log |-> <<>>, hard |-> NoHard],
                     [preVote |-> FALSE, checkQuorum |-> FALSE, forward |-> FALSE,
                      maxMsgSize |-> 0, quota |-> 0], 0)]
        /\ rd = [n \in Node |-> NoReady]
        /\ net = {}
        /\ restarts = 0

\* rawnode.go:51-61. The first start, or a crash and a restart from Storage.
Start(n, c, t) ==
  /\ restarts' = IF Up(n) THEN restarts + 1 ELSE restarts
  /\ restarts' <= MaxRestarts
  /\ node' = [node EXCEPT ![n] = Boot(n, disk[n], c, t)]
  /\ rd' = [rd EXCEPT ![n] = NoReady]
  /\ UNCHANGED <<disk, net>>

\* raft.go:850-859
TickElection(n, t) ==
  /\ Up(n) /\ node[n].state # Leader
  /\ LET s == node[n] IN
     Becomes(n, IF s.electionElapsed + 1 >= s.timeout THEN Hup([s EXCEPT !.electionElapsed = 0], t)
                ELSE [s EXCEPT !.electionElapsed = @ + 1])

\* raft.go:862-889
TickHeartbeat(n, t) ==
  /\ node[n].state = Leader
  /\ LET s == [node[n] EXCEPT !.electionElapsed = @ + 1, !.heartbeatElapsed = @ + 1]
         r == IF s.electionElapsed >= ElectionTick THEN OnLeaderTimeout(s, t) ELSE s
     IN Becomes(n, IF r.heartbeatElapsed >= HeartbeatTick
                   THEN BeatToEach([r EXCEPT !.heartbeatElapsed = 0], Peers(r)) ELSE r)

Tick(n, t) == TickElection(n, t) \/ TickHeartbeat(n, t)

\* rawnode.go:83-87, raft.go:973-990
Campaign(n, t) == node[n].state # Leader /\ Becomes(n, Hup(node[n], t))

\* rawnode.go:90-96
Propose(n, v) == StepProp(node[n], n, v)

\* rawnode.go:541-543
TransferLeader(n, p) == StepTransfer(node[n], p)

\* rawnode.go:547-549, raft.go:1749-1757
ForgetLeader(n) == node[n].state = Follower /\ Becomes(n, [node[n] EXCEPT !.lead = 0])

\* rawnode.go:529-531, raft.go:1629-1635
ReportUnreachable(n, p) ==
  /\ node[n].state = Leader /\ node[n].pr[p].state = Replicate
  /\ Becomes(n, [node[n] EXCEPT !.pr[p] = BecomeProbe(@)])

\* raft.go:1100-1131, 1212-1262
HandleVote(m, t) ==
  /\ m.type = "MsgVote"
  /\ m.term >= node[m.to].term
  /\ ~InLease(node[m.to], m)
  /\ Becomes(m.to, OnVote(Adopt(node[m.to], m, t), m))

\* raft.go:1100-1116, 1157-1165, 1212-1262
HandlePreVote(m, t) ==
  /\ m.type = "MsgPreVote"
  /\ ~InLease(node[m.to], m)
  /\ Becomes(m.to, OnPreVote(node[m.to], m))

\* raft.go:1696-1711
HandleVoteResp(m, t) == m.type = "MsgVoteResp" /\ Becomes(m.to, OnVoteResp(node[m.to], m, t))

\* raft.go:1117-1122, 1696-1711
HandlePreVoteResp(m, t) == m.type = "MsgPreVoteResp" /\ Becomes(m.to, OnPreVoteResp(node[m.to], m, t))

\* raft.go:1134-1156, 1791-1833
HandleApp(m, t) ==
  /\ m.type = "MsgApp"
  /\ m.term >= node[m.to].term
  /\ Becomes(m.to, OnApp(Follow(node[m.to], m, t), m))

\* raft.go:1134-1156, 1835-1838
HandleHeartbeat(m, t) ==
  /\ m.type = "MsgHeartbeat"
  /\ m.term >= node[m.to].term
  /\ Becomes(m.to, OnHeartbeat(Follow(node[m.to], m, t), m))

\* raft.go:1134-1156
HandleStaleLeader(m, t) ==
  /\ m.type \in {"MsgApp", "MsgHeartbeat"}
  /\ m.term < node[m.to].term
  /\ node[m.to].conf.checkQuorum \/ node[m.to].conf.preVote
  /\ Becomes(m.to, SendAfterAppend(node[m.to], Msg(node[m.to], "MsgAppResp", m.from)))

\* raft.go:1384-1578
HandleAppResp(m, t) == m.type = "MsgAppResp" /\ Becomes(m.to, OnAppResp(node[m.to], m, t))

\* raft.go:1579-1598. It answers a heartbeat of its own term, so that term is never higher.
HandleHeartbeatResp(m, t) ==
  /\ m.type = "MsgHeartbeatResp"
  /\ m.term = node[m.to].term
  /\ node[m.to].state = Leader
  /\ Becomes(m.to, OnHeartbeatResp(node[m.to], m))

\* raft.go:1294-1353, 1720-1729
HandleProp(m, t) == m.type = "MsgProp" /\ StepProp(node[m.to], m.from, m.entries[1].data)

\* raft.go:1636-1666. It goes to the leader of its term, so that term is never higher.
HandleTransferLeader(m, t) ==
  /\ m.type = "MsgTransferLeader"
  /\ m.term = node[m.to].term
  /\ StepTransfer(node[m.to], m.from)

\* raft.go:1758-1763. It goes to a node that has answered in its term.
HandleTimeoutNow(m, t) ==
  /\ m.type = "MsgTimeoutNow"
  /\ m.term = node[m.to].term
  /\ node[m.to].state = Follower
  /\ Becomes(m.to, Election(node[m.to], TRUE, t))

Receive(m, t) ==
  \/ HandleVote(m, t) \/ HandlePreVote(m, t) \/ HandleVoteResp(m, t) \/ HandlePreVoteResp(m, t)
  \/ HandleApp(m, t) \/ HandleHeartbeat(m, t) \/ HandleAppResp(m, t) \/ HandleHeartbeatResp(m, t)
  \/ HandleProp(m, t) \/ HandleTransferLeader(m, t) \/ HandleTimeoutNow(m, t) \/ HandleStaleLeader(m, t)

\* The application sends the messages of a Ready once its entries and HardState are stored.
Saved(r) == r.entries = <<>> /\ r.hard = NoHard
Pending(n, r) ==
  IF Saved(r) THEN /\ rd' = [rd EXCEPT ![n] = [r EXCEPT !.messages = <<>>]]
                   /\ net' = net \cup Range(r.messages)
  ELSE rd' = [rd EXCEPT ![n] = r] /\ net' = net

\* rawnode.go:131-135
Ready(n) ==
  /\ ~rd[n].open
  /\ HasReady(node[n])
  /\ node' = [node EXCEPT ![n] = AcceptReady(@)]
  /\ LET r == ReadyOf(node[n]) IN
     Pending(n, [open |-> TRUE, entries |-> r.entries, hard |-> r.hard, messages |-> r.messages])
  /\ UNCHANGED <<disk, restarts>>

\* README.md:117, MemoryStorage.Append in storage.go
SaveEntries(n) ==
  /\ rd[n].entries # <<>>
  /\ disk' = [disk EXCEPT ![n].log = SubSeq(@, 1, rd[n].entries[1].index - 1) \o rd[n].entries]
  /\ Pending(n, [rd[n] EXCEPT !.entries = <<>>])
  /\ UNCHANGED <<node, restarts>>

\* README.md:117 ("Entries first, then HardState"), MemoryStorage.SetHardState in storage.go
SaveHardState(n) ==
  /\ rd[n].entries = <<>>
  /\ rd[n].hard # NoHard
  /\ disk' = [disk EXCEPT ![n].hard = rd[n].hard]
  /\ Pending(n, [rd[n] EXCEPT !.hard = NoHard])
  /\ UNCHANGED <<node, restarts>>

\* rawnode.go:477-489
Advance(n, t) ==
  /\ rd[n].open
  /\ Saved(rd[n])
  /\ node' = [node EXCEPT ![n] = StepEach([@ EXCEPT !.stepsOnAdvance = <<>>], node[n].stepsOnAdvance, t)]
  /\ rd' = [rd EXCEPT ![n] = NoReady]
  /\ UNCHANGED <<disk, net, restarts>>

Next ==
  \/ \E n \in Node, c \in Confs, t \in Timeouts : Start(n, c, t)
  \/ \E n \in Node, t \in Timeouts : Tick(n, t) \/ Campaign(n, t) \/ Advance(n, t)
  \/ \E n \in Node, v \in Value : Propose(n, v)
  \/ \E n \in Node, p \in Node : TransferLeader(n, p) \/ ReportUnreachable(n, p)
  \/ \E n \in Node : ForgetLeader(n) \/ Ready(n) \/ SaveEntries(n) \/ SaveHardState(n)
  \/ \E m \in net, t \in Timeouts : Receive(m, t)

Spec == Init /\ [][Next]_vars

----
Queued(n) == Len(node[n].msgs) + Len(node[n].msgsAfterAppend)
Bound == /\ Cardinality(net) <= MaxNet
         /\ \A n \in Node : node[n].term <= MaxTerm /\ Last(node[n]) <= MaxLog /\ Queued(n) <= MaxQueue

\* For the smallest model: one node works at a time, and finishes a Ready before it sends more.
Serial == /\ Cardinality({n \in Node : rd[n].open \/ HasReady(node[n])}) <= 1
          /\ \A n \in Node : /\ ~Saved(rd[n]) => ~HasReady(node[n])
                             /\ rd[n].open => Queued(n) = 0
                             /\ node[n].state # Leader => node[n].electionElapsed = 0

IsPrefix(a, b) == Len(a) <= Len(b) /\ SubSeq(b, 1, Len(a)) = a
Committed(n) == SubSeq(node[n].log, 1, node[n].committed)
NoRestart == restarts' = restarts

\* A term has at most one leader, now or in the past.
OneLeaderPerTerm ==
  LET claims == {<<node[n].term, n>> : n \in {k \in Node : node[k].state = Leader}}
                \cup {<<m.term, m.from>> : m \in {x \in net : x.type \in {"MsgApp", "MsgHeartbeat"}}}
  IN \A a, b \in claims : a[1] = b[1] => a[2] = b[2]

\* Two logs that have the same term at an index are the same up to it.
LogMatching ==
  \A a, b \in Node : a < b =>
    LET i == MaxOf({k \in 0..Min(Last(node[a]), Last(node[b])) : TermAt(node[a].log, k) = TermAt(node[b].log, k)})
    IN SubSeq(node[a].log, 1, i) = SubSeq(node[b].log, 1, i)

\* No two nodes commit different entries at an index.
CommittedAgree == \A a, b \in Node : node[a].committed <= node[b].committed => IsPrefix(Committed(a), Committed(b))

\* Whatever is committed is in the stable storage of a quorum.
CommittedIsDurable == \A n \in Node : Cardinality({p \in Node : IsPrefix(Committed(n), disk[p].log)}) >= Quorum

\* A leader holds all that was committed up to its term.
LeaderCompleteness ==
  \A l, n \in Node : node[l].state = Leader /\ node[n].term <= node[l].term => IsPrefix(Committed(n), node[l].log)

\* A vote is stored before it is sent.
VotesAreDurable ==
  \A m \in net : m.type = "MsgVoteResp" /\ ~m.reject =>
    /\ disk[m.from].hard.term >= m.term
    /\ disk[m.from].hard.term = m.term => disk[m.from].hard.vote = m.to

\* The positions in a log keep their order, and what counts as stable is in Storage.
PositionsInOrder ==
  \A n \in Node : LET s == node[n] IN
    /\ s.applied <= s.applying /\ s.applying <= s.committed /\ s.committed <= Last(s)
    /\ s.offset <= s.inProgress /\ s.inProgress <= Last(s) + 1
    /\ IsPrefix(SubSeq(s.log, 1, s.offset - 1), disk[n].log)
    /\ disk[n].hard.commit <= Len(disk[n].log)

\* A leader keeps Match below Next and within its log, and obeys its limits on flow and log growth.
ProgressInRange ==
  \A n \in Node : node[n].state = Leader =>
    /\ node[n].uncommitted <= node[n].conf.quota
    /\ \A p \in Node : LET pr == node[n].pr[p] IN
         pr.match < pr.next /\ pr.next <= Last(node[n]) + 1 /\ Len(pr.inflights) <= MaxInflight

\* The stored term and commit index never fall, and a stored vote stands for its term.
HardStateOnlyRises ==
  [][\A n \in Node : LET a == disk[n].hard  b == disk'[n].hard IN
       /\ b.term >= a.term /\ b.commit >= a.commit
       /\ b.term = a.term /\ a.vote # 0 => b.vote = a.vote]_vars

\* Short of a crash, the term and the applied index never fall, and committed entries stay.
NodeOnlyAdvances ==
  [][NoRestart => \A n \in Node : /\ node'[n].term >= node[n].term
                                  /\ node'[n].applied >= node[n].applied
                                  /\ node'[n].committed >= node[n].committed
                                  /\ IsPrefix(Committed(n), node'[n].log)]_vars

\* A leader only appends, never lowers a Match, and commits only up to an entry of its own term.
LeaderOnlyAdvances ==
  [][\A n \in Node : node[n].state = Leader /\ node'[n].state = Leader =>
       /\ IsPrefix(node[n].log, node'[n].log)
       /\ \A p \in Node : node'[n].pr[p].match >= node[n].pr[p].match
       /\ node'[n].committed > node[n].committed => node'[n].log[node'[n].committed].term = node[n].term]_vars

WinsPreVote(n) == node[n].state = PreCandidate /\ node'[n].state = Candidate
Granted(n, terms) == {n} \cup {m.from : m \in {x \in net : /\ x.type = "MsgPreVoteResp" /\ ~x.reject
                                                          /\ x.to = n /\ x.term \in terms}}

\* A pre-candidate raises its term only when a quorum has granted it a pre-vote for that new term.
PreVoteIsForTheNewTerm ==
  [][\A n \in Node : WinsPreVote(n) => Cardinality(Granted(n, {node'[n].term})) >= Quorum]_vars

\* A pre-candidate raises its term only with a quorum of pre-votes for the new term or the one before.
PreVoteHasQuorum ==
  [][\A n \in Node : WinsPreVote(n) => Cardinality(Granted(n, {node[n].term, node'[n].term})) >= Quorum]_vars

GoalCommit == \E n \in Node : node[n].committed > 0
GoalSecondLeader == \E n \in Node : node[n].state = Leader /\ node[n].log[1].term < node[n].term
====