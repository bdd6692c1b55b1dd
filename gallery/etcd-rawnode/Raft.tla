-------------------------------- MODULE Raft --------------------------------
(* etcd raft's RawNode with synchronous storage and fixed voters. See notes.md. *)
(* A call on a RawNode is one atomic step. The methods of `raft` are operators  *)
(* from a node's record r to its new record.                                    *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Node,          \* the voters, 1..n
          Value,         \* one-byte proposals; 0 is the empty entry
          ElectionTick, HeartbeatTick,
          Timeouts,      \* what resetRandomizedElectionTimeout may draw
          Profiles,      \* the Configs (indexes into Profile) that a node may start with
          Driven,        \* bound: nodes that get ticks and client calls
          Crashing,      \* bound: nodes that restart
          MaxTerm, MaxLog, MaxMsgs, MaxAcks

VARIABLES raft,          \* raft.go:343-437, with its raftLog and tracker
          rawnode,       \* rawnode.go:34-42
          ready,         \* what the application has yet to do for the accepted Ready
          disk,          \* MemoryStorage, which survives restarts
          net            \* every message ever released

vars == <<raft, rawnode, ready, disk, net>>

None == 0
Min(a, b) == CHOOSE x \in {a, b} : x <= a /\ x <= b
Max(a, b) == CHOOSE x \in {a, b} : x >= a /\ x >= b
MaxOf(S) == CHOOSE x \in S : \A y \in S : y <= x
MinOf(S) == CHOOSE x \in S : \A y \in S : x <= y
Quorum == Cardinality(Node) \div 2 + 1

Conf(pv, cq, msgs, bytes, msgSize, applySize, uncommitted, noFwd) ==
  [preVote |-> pv, checkQuorum |-> cq, maxInflight |-> msgs, maxInflightBytes |-> bytes,
   maxMsgSize |-> msgSize, maxApplySize |-> applySize, maxUncommitted |-> uncommitted,
   noForward |-> noFwd]

\* Configs as they are after Config.validate. 1000 stands for "no limit".
Profile == <<Conf(FALSE, FALSE, 256, 1000, 1000, 1000, 1000, FALSE),
             Conf(TRUE,  TRUE,  2,   1000, 14,   14,   3,    FALSE),
             Conf(TRUE,  FALSE, 1,   1000, 0,    7,    1000, TRUE),
             Conf(FALSE, TRUE,  3,   1000, 18,   11,   2,    FALSE),
             Conf(FALSE, FALSE, 4,   2,    0,    1000, 1000, FALSE),
             Conf(FALSE, FALSE, 256, 1000, 0,    0,    1000, FALSE)>>

-----------------------------------------------------------------------------
\* The log. r.log is storage below r.offset, followed by unstable.entries.

TermAt(log, i) == IF i = 0 THEN 0 ELSE log[i].term
LastTerm(log) == TermAt(log, Len(log))
\* log.go:447-453
MatchTerm(log, i, t) == i <= Len(log) /\ TermAt(log, i) = t
Payload(ents) == Cardinality({k \in DOMAIN ents : ents[k].data # 0})
\* Encoded size, while terms and indexes are below 128.
Size(ents) == 4 * Len(ents) + 3 * Payload(ents)
\* log.go:499-548: as many entries as fit, and at least one.
Slice(log, lo, hi, max) ==
  SubSeq(log, lo, MaxOf({Min(lo, hi)} \cup {k \in lo..hi : Size(SubSeq(log, lo, k)) <= max}))
\* log.go:182-194
FindConflictByTerm(log, i, t) == MaxOf({0} \cup {k \in 1..i : log[k].term <= t})
\* log.go:442-445
IsUpToDate(log, t, i) == t > LastTerm(log) \/ (t = LastTerm(log) /\ i >= Len(log))
\* log_unstable.go:191-213
TruncateAndAppend(r, from, ents) ==
  [r EXCEPT !.log = SubSeq(@, 1, from - 1) \o ents,
            !.offset = Min(@, from), !.offsetInProgress = Min(@, from)]
\* log.go:322-330. Its panic is the invariant CursorsInRange.
CommitTo(r, i) == [r EXCEPT !.committed = Max(@, i)]
\* log_unstable.go:138-164
StableTo(r, i, t) ==
  IF i >= r.offset /\ MatchTerm(r.log, i, t)
  THEN [r EXCEPT !.offset = i + 1, !.offsetInProgress = Max(@, i + 1)]
  ELSE r

-----------------------------------------------------------------------------
\* Messages.

Out(r, type, to) ==
  [type |-> type, from |-> r.id, to |-> to, term |-> r.term, logTerm |-> 0, index |-> 0,
   entries |-> <<>>, commit |-> 0, reject |-> FALSE, hint |-> 0, force |-> FALSE]

\* raft.go:514-601. The self-addressed part of msgsAfterAppend keeps its order, as selfAcks.
Send(r, m) == [r EXCEPT !.msgs = @ \cup {m}]
Reply(r, m) == [r EXCEPT !.msgsAfterAppend = @ \cup {m}]
SelfAck(r, m) == [r EXCEPT !.selfAcks = Append(@, m)]

RespType == [MsgVote |-> "MsgVoteResp", MsgPreVote |-> "MsgPreVoteResp"]

-----------------------------------------------------------------------------
\* tracker/progress.go

NewProgress(match, next) ==
  [match |-> match, next |-> next, sentCommit |-> 0, state |-> "StateProbe",
   paused |-> FALSE, active |-> FALSE, inflights |-> <<>>]

RECURSIVE Bytes(_)
Bytes(s) == IF s = <<>> THEN 0 ELSE Head(s).bytes + Bytes(Tail(s))
Full(c, s) == Len(s) = c.maxInflight \/ Bytes(s) >= c.maxInflightBytes

BecomeProbe(pr) ==
  [pr EXCEPT !.state = "StateProbe", !.paused = FALSE, !.inflights = <<>>,
             !.next = pr.match + 1, !.sentCommit = Min(@, pr.match)]
BecomeReplicate(pr) ==
  [pr EXCEPT !.state = "StateReplicate", !.paused = FALSE, !.inflights = <<>>, !.next = pr.match + 1]

\* tracker/progress.go:165-185
SentEntries(c, pr, ents) ==
  IF pr.state = "StateReplicate"
  THEN LET s == IF ents = <<>> THEN pr.inflights
                ELSE Append(pr.inflights, [index |-> pr.next + Len(ents) - 1, bytes |-> Payload(ents)])
       IN [pr EXCEPT !.next = @ + Len(ents), !.inflights = s, !.paused = Full(c, s)]
  ELSE [pr EXCEPT !.paused = ents # <<>>]

-----------------------------------------------------------------------------
\* Sending entries.

\* raft.go:639-641
NextEntries(r, to) ==
  IF Full(r.conf, r.prs[to].inflights) THEN <<>>
  ELSE Slice(r.log, r.prs[to].next, Len(r.log), r.conf.maxMsgSize)

\* raft.go:605-662
SendAppend(r, to) ==
  IF r.prs[to].paused THEN r
  ELSE LET pr == r.prs[to]
           ents == NextEntries(r, to)
       IN Send([r EXCEPT !.prs[to] = [SentEntries(r.conf, pr, ents) EXCEPT !.sentCommit = r.committed]],
               [Out(r, "MsgApp", to) EXCEPT !.index = pr.next - 1, !.logTerm = TermAt(r.log, pr.next - 1),
                                            !.entries = ents, !.commit = r.committed])

\* raft.go:1569-1570
RECURSIVE SendRest(_, _)
SendRest(r, to) ==
  IF ~r.prs[to].paused /\ NextEntries(r, to) # <<>> THEN SendRest(SendAppend(r, to), to) ELSE r

\* raft.go:714-721
RECURSIVE SendAppendAll(_, _)
SendAppendAll(r, S) == IF S = {} THEN r ELSE SendAppendAll(SendAppend(r, MinOf(S)), S \ {MinOf(S)})
BcastAppend(r) == SendAppendAll(r, Node \ {r.id})

\* raft.go:694-735
BcastHeartbeat(r) ==
  LET C(p) == Min(r.prs[p].match, r.committed) IN
  [r EXCEPT !.msgs = @ \cup {[Out(r, "MsgHeartbeat", p) EXCEPT !.commit = C(p)] : p \in Node \ {r.id}},
            !.prs = [p \in Node |-> IF p = r.id THEN r.prs[p] ELSE [r.prs[p] EXCEPT !.sentCommit = C(p)]]]

\* raft.go:812-847
AppendEntry(r, v) ==
  LET ents == <<[term |-> r.term, data |-> v]>> IN
  SelfAck([r EXCEPT !.log = @ \o ents, !.uncommittedSize = @ + Payload(ents)],
          [Out(r, "MsgAppResp", r.id) EXCEPT !.index = Len(r.log) + 1])

-----------------------------------------------------------------------------
\* Changes of role. d is the election timeout that reset draws.

FreshProgress(id, last) ==
  [p \in Node |-> IF p = id THEN NewProgress(last, last + 1) ELSE NewProgress(0, last + 1)]

\* raft.go:781-810
Reset(r, term, d) ==
  [r EXCEPT !.term = term, !.vote = IF term # r.term THEN None ELSE @, !.lead = None,
            !.electionElapsed = 0, !.heartbeatElapsed = 0, !.timeout = d, !.transferee = None,
            !.granted = {}, !.rejected = {}, !.prs = FreshProgress(r.id, Len(r.log)),
            !.uncommittedSize = 0]

\* raft.go:891-900
BecomeFollower(r, term, d) == [Reset(r, term, d) EXCEPT !.state = "StateFollower"]

\* raft.go:933-971
BecomeLeader(r, d) ==
  AppendEntry([Reset(r, r.term, d) EXCEPT !.state = "StateLeader", !.lead = r.id,
                 !.prs[r.id] = [BecomeReplicate(@) EXCEPT !.active = TRUE]], 0)

\* raft.go:1052-1072
Solicit(r, type, term, force) ==
  SelfAck([r EXCEPT !.msgs = @ \cup
             {[Out(r, type, p) EXCEPT !.term = term, !.index = Len(r.log), !.logTerm = LastTerm(r.log),
                                      !.force = force] : p \in Node \ {r.id}}],
          [Out(r, RespType[type], r.id) EXCEPT !.term = term])

\* raft.go:902-915, 1039-1041
Election(r, force, d) ==
  Solicit([Reset(r, r.term + 1, d) EXCEPT !.state = "StateCandidate", !.vote = r.id],
          "MsgVote", r.term + 1, force)

\* raft.go:917-931, 1033-1037
PreElection(r) ==
  Solicit([r EXCEPT !.state = "StatePreCandidate", !.lead = None, !.granted = {}, !.rejected = {}],
          "MsgPreVote", r.term + 1, FALSE)

\* raft.go:1190-1195
Hup(r, d) == IF r.conf.preVote THEN PreElection(r) ELSE Election(r, FALSE, d)

\* raft.go:1114-1131
Supersedes(r, m) ==
  m.term > r.term /\ m.type # "MsgPreVote" /\ ~(m.type = "MsgPreVoteResp" /\ ~m.reject)
AdoptTerm(r, m, d) == IF Supersedes(r, m) THEN BecomeFollower(r, m.term, d) ELSE r

\* raft.go:1677-1682
Awaits(r, m) ==
  <<r.state, m.type>> \in {<<"StateCandidate", "MsgVoteResp">>, <<"StatePreCandidate", "MsgPreVoteResp">>}

\* raft.go:1696-1711, tracker/tracker.go:251-281: only a voter's first answer counts.
Poll(r, m, d) ==
  LET s == IF m.from \in r.granted \cup r.rejected THEN r
           ELSE IF m.reject THEN [r EXCEPT !.rejected = @ \cup {m.from}]
           ELSE [r EXCEPT !.granted = @ \cup {m.from}]
  IN IF Cardinality(s.granted) >= Quorum
     THEN IF s.state = "StatePreCandidate" THEN Election(s, FALSE, d) ELSE BcastAppend(BecomeLeader(s, d))
     ELSE IF Cardinality(Node \ s.rejected) < Quorum THEN BecomeFollower(s, s.term, d)
     ELSE s

\* raft.go:1687-1692, 1730-1737
Follow(r, m, d) ==
  IF r.state = "StateFollower" THEN [r EXCEPT !.electionElapsed = 0, !.lead = m.from]
  ELSE [BecomeFollower(r, m.term, d) EXCEPT !.lead = m.from]

\* raft.go:1791-1833, log.go:109-131
AppendFromLeader(r, m) ==
  LET resp == Out(r, "MsgAppResp", m.from) IN
  IF m.index < r.committed THEN Reply(r, [resp EXCEPT !.index = r.committed])
  ELSE IF MatchTerm(r.log, m.index, m.logTerm)
  THEN LET last == m.index + Len(m.entries)
           new == {k \in DOMAIN m.entries : ~MatchTerm(r.log, m.index + k, m.entries[k].term)}
           s == IF new = {} THEN r
                ELSE TruncateAndAppend(r, m.index + MinOf(new), SubSeq(m.entries, MinOf(new), Len(m.entries)))
       IN Reply(CommitTo(s, Min(m.commit, last)), [resp EXCEPT !.index = last])
  ELSE LET hint == FindConflictByTerm(r.log, Min(m.index, Len(r.log)), m.logTerm)
       IN Reply(r, [resp EXCEPT !.index = m.index, !.reject = TRUE, !.hint = hint,
                                !.logTerm = TermAt(r.log, hint)])

\* raft.go:1390-1517, tracker/progress.go:226-254
AppendRejected(r, m) ==
  LET pr == r.prs[m.from]
      probe == IF m.logTerm > 0 THEN FindConflictByTerm(r.log, m.hint, m.logTerm) ELSE m.hint
      next == Max(Min(m.index, probe + 1), pr.match + 1)
  IN IF pr.state = "StateReplicate"
     THEN IF m.index <= pr.match THEN r
          ELSE SendAppend([r EXCEPT !.prs[m.from] = BecomeProbe(pr)], m.from)
     ELSE IF pr.next - 1 # m.index THEN r
          ELSE SendAppend([r EXCEPT !.prs[m.from] = [pr EXCEPT !.next = next, !.paused = FALSE,
                                                               !.sentCommit = Min(@, next - 1)]], m.from)

\* tracker/tracker.go:179-181
QuorumIndex(r) ==
  MaxOf({i \in {r.prs[p].match : p \in Node} : Cardinality({p \in Node : r.prs[p].match >= i}) >= Quorum})

\* raft.go:1518-1578, log.go:455-464
AppendAccepted(r, m) ==
  LET p == m.from
      old == r.prs[p]
      upd == IF m.index > old.match
             THEN [old EXCEPT !.match = m.index, !.next = Max(@, m.index + 1), !.paused = FALSE]
             ELSE old
      pr == IF upd.state = "StateProbe" THEN BecomeReplicate(upd)
            ELSE [upd EXCEPT !.inflights = SelectSeq(@, LAMBDA x : x.index > m.index)]
      a == [r EXCEPT !.prs[p] = pr]
      q == QuorumIndex(a)
      b == IF q > a.committed /\ MatchTerm(a.log, q, a.term) THEN BcastAppend(CommitTo(a, q))
           ELSE IF p # r.id /\ a.committed > pr.sentCommit /\ pr.sentCommit < pr.next - 1 THEN SendAppend(a, p)
           ELSE a
      c == IF p # r.id THEN SendRest(b, p) ELSE b
  IN IF m.index > old.match \/ (m.index = old.match /\ old.state = "StateProbe")
     THEN IF p = r.transferee /\ pr.match = Len(r.log) THEN Send(c, Out(r, "MsgTimeoutNow", p)) ELSE c
     ELSE r

\* raft.go:1384-1390
OnAppResp(r, m) ==
  LET s == [r EXCEPT !.prs[m.from].active = TRUE] IN
  IF m.reject THEN AppendRejected(s, m) ELSE AppendAccepted(s, m)

\* raft.go:1281-1293
CheckQuorum(r, d) ==
  IF Cardinality({p \in Node : r.prs[p].active}) >= Quorum
  THEN [r EXCEPT !.prs = [p \in Node |-> [r.prs[p] EXCEPT !.active = (p = r.id)]]]
  ELSE BecomeFollower(r, r.term, d)

\* raft.go:1217-1222, log.go:332-345
AppliedTo(r, m) ==
  [r EXCEPT !.applied = m.index, !.applyingSize = 0, !.applyingPaused = FALSE,
            !.uncommittedSize = Max(0, @ - Payload(m.entries))]

\* raft.Step, for the messages that Advance hands to the node itself.
StepLocal(r, m, d) ==
  IF m.type = "MsgStorageApplyResp" THEN AppliedTo(r, m)
  ELSE IF m.term < r.term THEN r
  ELSE IF m.type = "MsgStorageAppendResp" THEN StableTo(r, m.index, m.logTerm)
  ELSE IF m.type = "MsgAppResp" /\ r.state = "StateLeader" THEN OnAppResp(r, m)
  ELSE IF Awaits(r, m) THEN Poll(r, m, d)
  ELSE r

RECURSIVE StepAll(_, _, _)
StepAll(r, s, d) == IF s = <<>> THEN r ELSE StepAll(StepLocal(r, Head(s), d), Tail(s), d)

-----------------------------------------------------------------------------
NoHard == [term |-> 0, vote |-> None, commit |-> 0]
Hard(r) == [term |-> r.term, vote |-> r.vote, commit |-> r.committed]
Soft(r) == [lead |-> r.lead, state |-> r.state]
\* held is the Ready as the application got it; the other fields are what is left to do.
NoReady == [open |-> FALSE, held |-> <<>>, first |-> 0, entries |-> <<>>, hard |-> NoHard, msgs |-> {}]
EmptyDisk == [log |-> <<>>, hard |-> NoHard]

\* raft.go:439-498, 2037-2044
NewRaft(n, st, c, applied, d) ==
  [id |-> n, conf |-> c, term |-> st.hard.term, vote |-> st.hard.vote, state |-> "StateFollower",
   lead |-> None, transferee |-> None, granted |-> {}, rejected |-> {},
   log |-> st.log, offset |-> Len(st.log) + 1, offsetInProgress |-> Len(st.log) + 1,
   committed |-> st.hard.commit, applying |-> applied, applied |-> applied,
   applyingSize |-> 0, applyingPaused |-> FALSE, uncommittedSize |-> 0,
   prs |-> FreshProgress(n, Len(st.log)),
   electionElapsed |-> 0, heartbeatElapsed |-> 0, timeout |-> d,
   msgs |-> {}, msgsAfterAppend |-> {}, selfAcks |-> <<>>]

NewRawNode(st) ==
  [prevHard |-> st.hard, prevSoft |-> [lead |-> None, state |-> "StateFollower"], stepsOnAdvance |-> <<>>]

Init ==
  /\ raft = [n \in Node |-> NewRaft(n, EmptyDisk, Profile[MinOf(Profiles)], 0, ElectionTick)]
  /\ rawnode = [n \in Node |-> NewRawNode(EmptyDisk)]
  /\ ready = [n \in Node |-> NoReady]
  /\ disk = [n \in Node |-> EmptyDisk]
  /\ net = {}

Set(n, r) == raft' = [raft EXCEPT ![n] = r] /\ UNCHANGED <<rawnode, ready, disk, net>>

\* rawnode.go:51-61. A crash loses all but the disk; a node that is down just takes no steps.
Restart(n, p, applied, d) ==
  /\ raft' = [raft EXCEPT ![n] = NewRaft(n, disk[n], Profile[p], applied, d)]
  /\ rawnode' = [rawnode EXCEPT ![n] = NewRawNode(disk[n])]
  /\ ready' = [ready EXCEPT ![n] = NoReady]
  /\ UNCHANGED <<disk, net>>

\* raft.go:850-859
TickElection(n, d) ==
  LET r == raft[n] IN
  /\ r.state # "StateLeader"
  /\ Set(n, IF r.electionElapsed + 1 >= r.timeout THEN Hup([r EXCEPT !.electionElapsed = 0], d)
            ELSE [r EXCEPT !.electionElapsed = @ + 1])

\* raft.go:862-889
TickHeartbeat(n, d) ==
  LET a == [raft[n] EXCEPT !.electionElapsed = @ + 1, !.heartbeatElapsed = @ + 1]
      b == [a EXCEPT !.electionElapsed = 0, !.transferee = None]
      c == IF a.electionElapsed < ElectionTick THEN a
           ELSE IF a.conf.checkQuorum THEN CheckQuorum(b, d) ELSE b
  IN /\ raft[n].state = "StateLeader"
     /\ Set(n, IF c.state = "StateLeader" /\ c.heartbeatElapsed >= HeartbeatTick
               THEN BcastHeartbeat([c EXCEPT !.heartbeatElapsed = 0]) ELSE c)

Tick(n, d) == TickElection(n, d) \/ TickHeartbeat(n, d)

\* rawnode.go:83-87, raft.go:973-990
Campaign(n, d) ==
  /\ raft[n].state # "StateLeader"
  /\ Set(n, Hup(raft[n], d))

\* raft.go:1294-1353, 1684-1686, 1720-1729, 2098-2112
StepProp(n, from, v) ==
  LET r == raft[n] IN
  IF r.state = "StateLeader"
  THEN /\ r.transferee = None
       /\ r.uncommittedSize + 1 <= r.conf.maxUncommitted
       /\ Set(n, BcastAppend(AppendEntry(r, v)))
  ELSE /\ r.lead # None
       /\ ~r.conf.noForward
       /\ Set(n, Send(r, [Out(r, "MsgProp", r.lead) EXCEPT !.from = from, !.term = 0,
                                                           !.entries = <<[term |-> 0, data |-> v]>>]))

\* rawnode.go:90-96
Propose(n, v) == /\ v # 0
                 /\ StepProp(n, n, v)

\* raft.go:1636-1666
StartTransfer(r, to) ==
  LET s == [r EXCEPT !.electionElapsed = 0, !.transferee = to] IN
  IF to = r.id THEN [r EXCEPT !.transferee = None]
  ELSE IF r.prs[to].match = Len(r.log) THEN Send(s, Out(r, "MsgTimeoutNow", to))
  ELSE SendAppend(s, to)

\* rawnode.go:541-543, raft.go:1636-1666, 1742-1748
TransferLeader(n, to) ==
  LET r == raft[n] IN
  IF r.state = "StateLeader"
  THEN /\ r.transferee # to
       /\ Set(n, StartTransfer(r, to))
  ELSE /\ r.lead # None
       /\ Set(n, Send(r, [Out(r, "MsgTransferLeader", r.lead) EXCEPT !.from = to]))

\* rawnode.go:547-549, raft.go:1749-1757
ForgetLeader(n) ==
  /\ raft[n].state = "StateFollower"
  /\ raft[n].lead # None
  /\ Set(n, [raft[n] EXCEPT !.lead = None])

\* rawnode.go:529-531, raft.go:1629-1635
ReportUnreachable(n, p) ==
  /\ raft[n].state = "StateLeader"
  /\ raft[n].prs[p].state = "StateReplicate"
  /\ Set(n, [raft[n] EXCEPT !.prs[p] = BecomeProbe(@)])

\* raft.go:1133-1156
HandleStaleLeader(m) ==
  LET r == raft[m.to] IN
  /\ m.type \in {"MsgApp", "MsgHeartbeat"}
  /\ m.term < r.term
  /\ r.conf.checkQuorum \/ r.conf.preVote
  /\ Set(m.to, Reply(r, Out(r, "MsgAppResp", m.from)))

\* raft.go:1157-1165
HandleStalePreVote(m) ==
  LET r == raft[m.to] IN
  /\ m.type = "MsgPreVote"
  /\ m.term < r.term
  /\ Set(m.to, Reply(r, [Out(r, "MsgPreVoteResp", m.from) EXCEPT !.reject = TRUE]))

\* raft.go:1103
InLease(r) == r.conf.checkQuorum /\ r.lead # None /\ r.electionElapsed < ElectionTick

\* raft.go:1100-1131, 1212-1262
HandleVote(m, d) ==
  LET r == AdoptTerm(raft[m.to], m, d)
      canVote == \/ r.vote = m.from
                 \/ r.vote = None /\ r.lead = None
                 \/ m.type = "MsgPreVote" /\ m.term > r.term
      resp == Out(r, RespType[m.type], m.from)
  IN /\ m.type \in {"MsgVote", "MsgPreVote"}
     /\ m.term >= raft[m.to].term
     /\ ~(m.term > raft[m.to].term /\ ~m.force /\ InLease(raft[m.to]))
     /\ Set(m.to, IF canVote /\ IsUpToDate(r.log, m.logTerm, m.index)
                  THEN Reply(IF m.type = "MsgVote" THEN [r EXCEPT !.electionElapsed = 0, !.vote = m.from] ELSE r,
                             [resp EXCEPT !.term = m.term])
                  ELSE Reply(r, [resp EXCEPT !.reject = TRUE]))

\* raft.go:1100-1131, 1696-1711
HandleVoteResp(m, d) ==
  LET r == raft[m.to] IN
  /\ m.type \in {"MsgVoteResp", "MsgPreVoteResp"}
  /\ m.term >= r.term
  /\ IF Supersedes(r, m) THEN Set(m.to, BecomeFollower(r, m.term, d))
     ELSE Awaits(r, m) /\ Set(m.to, Poll(r, m, d))

\* raft.go:1687-1689, 1730-1733, 1791-1833
HandleAppend(m, d) ==
  LET r == AdoptTerm(raft[m.to], m, d) IN
  /\ m.type = "MsgApp"
  /\ m.term >= raft[m.to].term
  /\ r.state # "StateLeader"
  /\ Set(m.to, AppendFromLeader(Follow(r, m, d), m))

\* raft.go:1690-1692, 1734-1737, 1835-1838
HandleHeartbeat(m, d) ==
  LET r == AdoptTerm(raft[m.to], m, d) IN
  /\ m.type = "MsgHeartbeat"
  /\ m.term >= raft[m.to].term
  /\ r.state # "StateLeader"
  /\ Set(m.to, Send(CommitTo(Follow(r, m, d), m.commit), Out(r, "MsgHeartbeatResp", m.from)))

\* raft.go:1100-1131, 1384-1578
HandleAppendResp(m, d) ==
  LET r == raft[m.to] IN
  /\ m.type = "MsgAppResp"
  /\ m.term >= r.term
  /\ IF m.term > r.term THEN Set(m.to, BecomeFollower(r, m.term, d))
     ELSE r.state = "StateLeader" /\ Set(m.to, OnAppResp(r, m))

\* raft.go:1579-1598. This and the next two never bring a newer term: see NoFutureTerm.
HandleHeartbeatResp(m) ==
  LET r == [raft[m.to] EXCEPT !.prs[m.from].active = TRUE, !.prs[m.from].paused = FALSE]
      pr == r.prs[m.from]
  IN /\ m.type = "MsgHeartbeatResp"
     /\ m.term = r.term
     /\ r.state = "StateLeader"
     /\ Set(m.to, IF pr.match < Len(r.log) \/ pr.state = "StateProbe" THEN SendAppend(r, m.from) ELSE r)

\* raft.go:1636-1666. A former leader of the same term knows no leader, and drops it.
HandleTransfer(m) ==
  LET r == raft[m.to] IN
  /\ m.type = "MsgTransferLeader"
  /\ m.term = r.term
  /\ r.state = "StateLeader"
  /\ r.transferee # m.from
  /\ Set(m.to, StartTransfer(r, m.from))

\* raft.go:1758-1763
HandleTimeoutNow(m, d) ==
  /\ m.type = "MsgTimeoutNow"
  /\ m.term = raft[m.to].term
  /\ raft[m.to].state = "StateFollower"
  /\ Set(m.to, Election(raft[m.to], TRUE, d))

\* raft.go:1294-1353, 1720-1729
HandleProp(m) ==
  /\ m.type = "MsgProp"
  /\ StepProp(m.to, m.from, m.entries[1].data)

\* rawnode.go:116-125
Receive(m, d) ==
  \/ HandleStaleLeader(m) \/ HandleStalePreVote(m) \/ HandleVote(m, d) \/ HandleVoteResp(m, d)
  \/ HandleAppend(m, d) \/ HandleHeartbeat(m, d) \/ HandleAppendResp(m, d) \/ HandleHeartbeatResp(m)
  \/ HandleTransfer(m) \/ HandleTimeoutNow(m, d) \/ HandleProp(m)

\* rawnode.go:448-470
HasReady(n) ==
  LET r == raft[n] IN
  ~(/\ Soft(r) = rawnode[n].prevSoft /\ Hard(r) = rawnode[n].prevHard
    /\ r.msgs = {} /\ r.msgsAfterAppend = {} /\ r.selfAcks = <<>>
    /\ r.offsetInProgress > Len(r.log) /\ r.applying >= r.committed)

\* rawnode.go:139-198
ReadyOf(n) ==
  LET r == raft[n]
      prev == rawnode[n].prevHard
      ents == SubSeq(r.log, r.offsetInProgress, Len(r.log))
  IN [entries |-> ents,
      first |-> IF ents = <<>> THEN 0 ELSE r.offsetInProgress,
      hard |-> IF Hard(r) = prev THEN NoHard ELSE Hard(r),
      softChanged |-> Soft(r) # rawnode[n].prevSoft,
      committed |-> Slice(r.log, r.applying + 1, r.committed, r.conf.maxApplySize),
      msgs |-> r.msgs \cup r.msgsAfterAppend,
      mustSync |-> <<Len(ents), r.term, r.vote>> # <<0, prev.term, prev.vote>>]

\* The application releases a Ready's messages once it has stored all the rest.
Pending(n, rd) ==
  IF rd.entries = <<>> /\ rd.hard = NoHard
  THEN ready' = [ready EXCEPT ![n] = [rd EXCEPT !.msgs = {}]] /\ net' = net \cup rd.msgs
  ELSE ready' = [ready EXCEPT ![n] = rd] /\ net' = net

\* rawnode.go:131-135, 400-438
Ready(n) ==
  LET r == raft[n]
      rd == ReadyOf(n)
      upTo == r.applying + Len(rd.committed)
      stored == IF r.offset > Len(r.log) THEN <<>>
                ELSE <<[Out(r, "MsgStorageAppendResp", n) EXCEPT !.from = None, !.index = Len(r.log),
                                                                 !.logTerm = LastTerm(r.log)]>>
      applied == IF rd.committed = <<>> THEN <<>>
                 ELSE <<[Out(r, "MsgStorageApplyResp", n) EXCEPT !.from = None, !.term = 0, !.index = upTo,
                                                                 !.entries = rd.committed]>>
  IN /\ ~ready[n].open
     /\ HasReady(n)
     /\ raft' = [raft EXCEPT ![n] =
          [r EXCEPT !.msgs = {}, !.msgsAfterAppend = {}, !.selfAcks = <<>>,
                    !.offsetInProgress = Len(r.log) + 1, !.applying = upTo,
                    !.applyingSize = Size(rd.committed),
                    !.applyingPaused = /\ rd.committed # <<>>
                                       /\ ~(Size(rd.committed) < r.conf.maxApplySize /\ upTo = r.committed)]]
     /\ rawnode' = [rawnode EXCEPT ![n] =
          [prevHard |-> Hard(r), prevSoft |-> Soft(r), stepsOnAdvance |-> r.selfAcks \o stored \o applied]]
     /\ Pending(n, [open |-> TRUE, held |-> <<rd>>, first |-> rd.first, entries |-> rd.entries,
                    hard |-> rd.hard, msgs |-> rd.msgs])
     /\ UNCHANGED disk

\* storage.go:293-326
PersistEntries(n) ==
  /\ ready[n].entries # <<>>
  /\ disk' = [disk EXCEPT ![n].log = SubSeq(@, 1, ready[n].first - 1) \o ready[n].entries]
  /\ Pending(n, [ready[n] EXCEPT !.entries = <<>>, !.first = 0])
  /\ UNCHANGED <<raft, rawnode>>

\* storage.go:137-142. README.md:117: entries first, then the HardState.
PersistHardState(n) ==
  /\ ready[n].entries = <<>>
  /\ ready[n].hard # NoHard
  /\ disk' = [disk EXCEPT ![n].hard = ready[n].hard]
  /\ Pending(n, [ready[n] EXCEPT !.hard = NoHard])
  /\ UNCHANGED <<raft, rawnode>>

\* rawnode.go:477-489
Advance(n, d) ==
  /\ ready[n].open
  /\ ready[n].entries = <<>>
  /\ ready[n].hard = NoHard
  /\ raft' = [raft EXCEPT ![n] = StepAll(@, rawnode[n].stepsOnAdvance, d)]
  /\ rawnode' = [rawnode EXCEPT ![n].stepsOnAdvance = <<>>]
  /\ ready' = [ready EXCEPT ![n] = NoReady]
  /\ UNCHANGED <<disk, net>>

Next ==
  \/ \E n \in Crashing, p \in Profiles, d \in Timeouts :
       \E applied \in {0, disk[n].hard.commit} : Restart(n, p, applied, d)
  \/ \E n \in Driven, d \in Timeouts : Tick(n, d)
  \/ \E n \in Driven, d \in Timeouts : Campaign(n, d)
  \/ \E n \in Driven, v \in Value : Propose(n, v)
  \/ \E n \in Driven, to \in Node : TransferLeader(n, to)
  \/ \E n \in Driven : ForgetLeader(n)
  \/ \E n \in Driven : \E p \in Node \ {n} : ReportUnreachable(n, p)
  \/ \E m \in net, d \in Timeouts : Receive(m, d)
  \/ \E n \in Node : Ready(n)
  \/ \E n \in Node : PersistEntries(n)
  \/ \E n \in Node : PersistHardState(n)
  \/ \E n \in Node, d \in Timeouts : Advance(n, d)

Spec == Init /\ [][Next]_vars

Bound ==
  /\ \A n \in Node : /\ raft[n].term <= MaxTerm
                     /\ Len(raft[n].log) <= MaxLog
                     /\ Len(raft[n].selfAcks) <= MaxAcks
  /\ Cardinality(net \cup UNION {raft[n].msgs \cup raft[n].msgsAfterAppend \cup ready[n].msgs : n \in Node}) <= MaxMsgs

-----------------------------------------------------------------------------
\* Properties.

Leaders == {n \in Node : raft[n].state = "StateLeader"}
SameUpTo(a, b, i) == i <= Len(a) /\ i <= Len(b) /\ SubSeq(a, 1, i) = SubSeq(b, 1, i)

TypeOK ==
  \A n \in Node :
    /\ raft[n].state \in {"StateFollower", "StatePreCandidate", "StateCandidate", "StateLeader"}
    /\ raft[n].term \in Nat
    /\ {raft[n].vote, raft[n].lead, raft[n].transferee} \subseteq Node \cup {None}

\* No term ever has two leaders, not even one after the other.
ElectionSafety ==
  LET claims == {<<raft[n].term, raft[n].lead>> : n \in {x \in Node : raft[x].lead # None}}
                \cup {<<raft[n].term, n>> : n \in Leaders}
                \cup {<<m.term, m.from>> : m \in {x \in net : x.type \in {"MsgApp", "MsgHeartbeat"}}}
  IN \A a, b \in claims : a[1] = b[1] => a[2] = b[2]

\* A vote that left the node is on its disk, so it is the only one of its term.
VotesAreDurable ==
  \A m \in net :
    /\ (m.type = "MsgVoteResp" /\ ~m.reject) =>
         LET h == disk[m.from].hard IN h.term > m.term \/ (h.term = m.term /\ h.vote = m.to)
    /\ m.type = "MsgVote" =>
         LET h == disk[m.from].hard IN h.term > m.term \/ (h.term = m.term /\ h.vote = m.from)

LeaderHasQuorum ==
  \A n \in Leaders :
    Cardinality({n} \cup {m.from : m \in {x \in net :
       x.type = "MsgVoteResp" /\ ~x.reject /\ x.to = n /\ x.term = raft[n].term}}) >= Quorum

LogMatching ==
  \A a, b \in {raft[n].log : n \in Node} \cup {disk[n].log : n \in Node} :
    SameUpTo(a, b, MaxOf({0} \cup {i \in 1..Min(Len(a), Len(b)) : a[i].term = b[i].term}))

StateMachineSafety ==
  \A a, b \in Node : SameUpTo(raft[a].log, raft[b].log, Min(raft[a].committed, raft[b].committed))

LeaderCompleteness ==
  \A l \in Leaders, n \in Node :
    raft[l].term >= raft[n].term => SameUpTo(raft[l].log, raft[n].log, raft[n].committed)

CommittedOnQuorum ==
  \A n \in Node : Cardinality({p \in Node : SameUpTo(disk[p].log, raft[n].log, raft[n].committed)}) >= Quorum

\* What commitTo, appliedTo and loadState panic on.
CursorsInRange ==
  \A n \in Node : LET r == raft[n] IN
    /\ r.applied <= r.applying /\ r.applying <= r.committed /\ r.committed <= Len(r.log)
    /\ r.offset <= r.offsetInProgress /\ r.offsetInProgress <= Len(r.log) + 1
    /\ disk[n].hard.commit <= Len(disk[n].log)

\* What has left the unstable log is in storage.
StableIsStored == \A n \in Node : SameUpTo(raft[n].log, disk[n].log, raft[n].offset - 1)

\* While no later term has been stored anywhere, a follower's disk holds what Match says.
MatchIsStored ==
  \A l \in Leaders : \A p \in Node \ {l} :
    /\ raft[l].prs[p].match < raft[l].prs[p].next
    /\ raft[l].prs[p].next <= Len(raft[l].log) + 1
    /\ (\A x \in Node : disk[x].hard.term <= raft[l].term) =>
         SameUpTo(raft[l].log, disk[p].log, raft[l].prs[p].match)

NoFutureTerm ==
  \A m \in net : m.type \in {"MsgHeartbeatResp", "MsgTransferLeader", "MsgTimeoutNow"} =>
    m.term <= disk[m.to].hard.term

HardStateOnlyAdvances ==
  [][\A n \in Node : LET a == disk[n].hard  b == disk'[n].hard IN
       /\ b.term >= a.term /\ b.commit >= a.commit
       /\ (b.term = a.term /\ a.vote # None) => b.vote = a.vote]_vars

StoredCommitsStay ==
  [][\A n \in Node : SameUpTo(disk[n].log, disk'[n].log, disk[n].hard.commit)]_vars

LeaderAppendOnly ==
  [][\A n \in Leaders : raft'[n].state = "StateLeader" =>
       SameUpTo(raft[n].log, raft'[n].log, Len(raft[n].log))]_vars

LeaderCommitsOwnTerm ==
  [][\A n \in Leaders : (raft'[n].state = "StateLeader" /\ raft'[n].committed > raft[n].committed) =>
       raft'[n].log[raft'[n].committed].term = raft'[n].term]_vars

\* A node leads, and acts as a leader, only in a term in which it voted for itself.
RolesAreConsistent ==
  \A n \in Node : LET r == raft[n] IN
    /\ (r.state = "StateLeader") <=> (r.lead = n)
    /\ r.state \in {"StateLeader", "StateCandidate"} => r.vote = n
    /\ r.state = "StateLeader" => LastTerm(r.log) = r.term
    /\ \A m \in r.msgs : m.type \in {"MsgApp", "MsgHeartbeat", "MsgTimeoutNow"} =>
         m.term < r.term \/ r.vote = n

\* A leader never gives up its own term to start an election.
LeadersDoNotCampaign ==
  [][\A n \in Leaders : raft'[n].state \in {"StateLeader", "StateFollower"}]_vars

GoalTransfer == \E m \in net : m.type = "MsgTimeoutNow"
GoalForward == \E m \in net : m.type = "MsgProp"
GoalCommit == \E n \in Node : raft[n].committed > 0
GoalTwoLeaders == Cardinality(Leaders) > 1
GoalSecondLeaderCommits ==
  \E n \in Leaders : raft[n].committed > 1 /\ raft[n].log[1].term < raft[n].term
GoalOverwrite ==
  \E n \in Node : \E i \in 1..Min(Len(raft[n].log), Len(disk[n].log)) : raft[n].log[i] # disk[n].log[i]
=============================================================================