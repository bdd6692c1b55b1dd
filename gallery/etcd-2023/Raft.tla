-------------------------------- MODULE Raft --------------------------------
(* Elections and log replication of etcd's RawNode: synchronous storage,    *)
(* fixed voters. node[n] is one RawNode. The operators that take a node `r` *)
(* and return one are the code's methods of the same name.                  *)
EXTENDS Integers, Sequences, FiniteSets, TLC

CONSTANTS Node, Values, ElectionTick, HeartbeatTick,
          PreVotes, CheckQuorums, NoForwards, OneEntries, Windows, \* what a Config may hold
          MaxTerm, MaxLog, MaxRestarts, MaxBusy, MaxNet, MaxQueue, \* bounds
          Campaigners, Tickers

VARIABLES node,     \* the RawNodes
          rd,       \* the Ready that each application is working on
          disk,     \* each node's Storage
          net,      \* every message ever sent
          restarts, \* how many restarts there have been
          leaders,  \* history: every <<term, leader>>
          chosen    \* history: each entry that was committed, and in which term
vars == <<node, rd, disk, net, restarts, leaders, chosen>>

None == 0
Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
SetMax(S) == CHOOSE x \in S : \A y \in S : y <= x
Quorum == Cardinality(Node) \div 2 + 1
Configs == [preVote : PreVotes, checkQuorum : CheckQuorums, noForward : NoForwards,
            oneEntry : OneEntries, window : Windows]
NoHard == [term |-> 0, vote |-> None, commit |-> 0]
NoReady == [open |-> FALSE, first |-> 0, entries |-> <<>>, hard |-> NoHard, msgs |-> {}]
Msg(type, from, to, term) ==
    [type |-> type, from |-> from, to |-> to, term |-> term, logTerm |-> 0, index |-> 0,
     entries |-> <<>>, commit |-> 0, reject |-> FALSE, hint |-> 0]

-----------------------------------------------------------------------------
\* log.go:381-445
TermAt(log, i) == IF i \in DOMAIN log THEN log[i].term ELSE 0
LastTerm(r) == TermAt(r.log, Len(r.log))
MatchTerm(r, i, t) == i <= Len(r.log) /\ TermAt(r.log, i) = t
IsUpToDate(r, i, t) == t > LastTerm(r) \/ (t = LastTerm(r) /\ i >= Len(r.log))
\* log.go:178-190
FindConflictByTerm(r, i, t) == SetMax({j \in 0..i : TermAt(r.log, j) <= t})
\* log_unstable.go:196-218
TruncateAndAppend(r, from, ents) ==
    [r EXCEPT !.log = SubSeq(@, 1, from - 1) \o ents,
              !.offset = Min(@, from), !.offsetInProgress = Min(@, from)]

HardState(r) == [term |-> r.term, vote |-> r.vote, commit |-> r.commit]
SoftState(r) == [lead |-> r.lead, state |-> r.state]

\* raft.go:470-555. Responses to oneself keep their order.
Send(r, m) == [r EXCEPT !.msgs = @ \cup {m}]
Respond(r, m) == [r EXCEPT !.msgsAfterAppend = @ \cup {m}]
RespondToSelf(r, m) == [r EXCEPT !.selfAfterAppend = Append(@, m)]

\* tracker/progress.go:86-127
Progress(match, next) == [match |-> match, next |-> next, state |-> "StateProbe",
                          paused |-> FALSE, active |-> FALSE, inflights |-> <<>>]
EnterState(pr, s) == [pr EXCEPT !.state = s, !.paused = FALSE, !.inflights = <<>>, !.next = pr.match + 1]

\* raft.go:728-757
Reset(r, t) ==
    [r EXCEPT !.term = t, !.vote = IF t = r.term THEN @ ELSE None, !.lead = None,
              !.electionElapsed = 0, !.heartbeatElapsed = 0, !.granted = {}, !.rejected = {},
              !.prs = [p \in Node |-> Progress(IF p = r.id THEN Len(r.log) ELSE 0, Len(r.log) + 1)]]
\* raft.go:832-839
BecomeFollower(r, t, lead) == [Reset(r, t) EXCEPT !.lead = lead, !.state = "StateFollower"]

\* raft.go:568-634, tracker/progress.go:139-161
Full(r, pr) == Len(pr.inflights) = r.cfg.window
EntriesFor(r, pr) ==
    IF pr.state = "StateReplicate" /\ Full(r, pr) THEN <<>>
    ELSE SubSeq(r.log, pr.next, IF r.cfg.oneEntry THEN Min(pr.next, Len(r.log)) ELSE Len(r.log))
UpdateOnEntriesSend(r, pr, k) ==
    IF pr.state = "StateReplicate"
    THEN LET q == IF k > 0 THEN [pr EXCEPT !.next = @ + k, !.inflights = Append(@, pr.next + k - 1)] ELSE pr
         IN [q EXCEPT !.paused = Full(r, q)]
    ELSE [pr EXCEPT !.paused = k > 0]
SendAppend(r, to) ==
    LET pr == r.prs[to]
        ents == EntriesFor(r, pr)
    IN IF pr.paused THEN r
       ELSE Send([r EXCEPT !.prs[to] = UpdateOnEntriesSend(r, pr, Len(ents))],
                 [Msg("MsgApp", r.id, to, r.term) EXCEPT !.index = pr.next - 1,
                     !.logTerm = TermAt(r.log, pr.next - 1), !.entries = ents, !.commit = r.commit])
\* raft.go:1445-1446
RECURSIVE SendRest(_, _)
SendRest(r, to) ==
    IF ~r.prs[to].paused /\ EntriesFor(r, r.prs[to]) # <<>> THEN SendRest(SendAppend(r, to), to) ELSE r
\* raft.go:657-664
RECURSIVE SendAppendTo(_, _)
SendAppendTo(r, S) == IF S = {} THEN r ELSE SendAppendTo(SendAppend(r, SetMax(S)), S \ {SetMax(S)})
BcastAppend(r) == SendAppendTo(r, Node \ {r.id})
\* raft.go:637-683
BcastHeartbeat(r) ==
    [r EXCEPT !.msgs = @ \cup {[Msg("MsgHeartbeat", r.id, p, r.term) EXCEPT
                                   !.commit = Min(r.prs[p].match, r.commit)] : p \in Node \ {r.id}}]

\* raft.go:759-788
AppendEntry(r, data) ==
    RespondToSelf(TruncateAndAppend(r, Len(r.log) + 1, <<[term |-> r.term, data |-> data]>>),
                  [Msg("MsgAppResp", r.id, r.id, r.term) EXCEPT !.index = Len(r.log) + 1])
\* raft.go:870-907
BecomeLeader(r) ==
    AppendEntry([Reset(r, r.term) EXCEPT !.lead = r.id, !.state = "StateLeader",
                    !.prs[r.id] = [EnterState(@, "StateReplicate") EXCEPT !.active = TRUE]], 0)

\* raft.go:841-868, 934-980
RequestVotes(r, type, respType, t) ==
    RespondToSelf([r EXCEPT !.msgs = @ \cup {[Msg(type, r.id, p, t) EXCEPT
                                !.index = Len(r.log), !.logTerm = LastTerm(r)] : p \in Node \ {r.id}}],
                  Msg(respType, r.id, r.id, t))
CampaignElection(r) ==
    RequestVotes([Reset(r, r.term + 1) EXCEPT !.vote = r.id, !.state = "StateCandidate"],
                 "MsgVote", "MsgVoteResp", r.term + 1)
CampaignPreElection(r) ==
    RequestVotes([r EXCEPT !.granted = {}, !.rejected = {}, !.lead = None, !.state = "StatePreCandidate"],
                 "MsgPreVote", "MsgPreVoteResp", r.term + 1)
Hup(r) == IF r.cfg.preVote THEN CampaignPreElection(r) ELSE CampaignElection(r)

\* raft.go:1551-1585. The first answer of each voter stands.
Awaits(r, m) == <<r.state, m.type>> \in {<<"StateCandidate", "MsgVoteResp">>, <<"StatePreCandidate", "MsgPreVoteResp">>}
RecordVote(r, m) ==
    IF m.from \in r.granted \cup r.rejected THEN r
    ELSE IF m.reject THEN [r EXCEPT !.rejected = @ \cup {m.from}]
    ELSE [r EXCEPT !.granted = @ \cup {m.from}]
Poll(r0, m) ==
    LET r == RecordVote(r0, m)
    IN IF Cardinality(r.granted) >= Quorum
       THEN IF r.state = "StatePreCandidate" THEN CampaignElection(r) ELSE BcastAppend(BecomeLeader(r))
       ELSE IF Cardinality(Node \ r.rejected) < Quorum THEN BecomeFollower(r, r.term, None)
       ELSE r

\* raft.go:1407-1453, 723-726, log.go:447-456
QuorumIndex(r) ==
    SetMax({i \in {r.prs[p].match : p \in Node} : Cardinality({p \in Node : r.prs[p].match >= i}) >= Quorum})
Acked(r0, m) ==
    LET old == r0.prs[m.from]
        pr == [old EXCEPT !.active = TRUE, !.next = Max(@, m.index + 1)]
        up == [pr EXCEPT !.match = m.index, !.paused = FALSE]
        r == [r0 EXCEPT !.prs[m.from] =
                 IF up.state = "StateProbe" THEN EnterState(up, "StateReplicate")
                 ELSE [up EXCEPT !.inflights = SelectSeq(@, LAMBDA i : i > m.index)]]
        mci == QuorumIndex(r)
        s == IF mci > r.commit /\ TermAt(r.log, mci) = r.term THEN BcastAppend([r EXCEPT !.commit = mci])
             ELSE IF old.paused THEN SendAppend(r, m.from) ELSE r
    IN IF m.index <= old.match THEN [r0 EXCEPT !.prs[m.from] = pr]
       ELSE IF m.from = r0.id THEN s ELSE SendRest(s, m.from)

\* raft.go:1278-1405, tracker/progress.go:192-215. A hint with term 0 has index 0.
Rejected(r0, m) ==
    LET r == [r0 EXCEPT !.prs[m.from].active = TRUE]
        pr == r.prs[m.from]
        hint == FindConflictByTerm(r, m.hint, m.logTerm)
    IN IF pr.state = "StateReplicate"
       THEN IF m.index <= pr.match THEN r
            ELSE SendAppend([r EXCEPT !.prs[m.from] = EnterState(pr, "StateProbe")], m.from)
       ELSE IF pr.next - 1 # m.index THEN r
            ELSE SendAppend([r EXCEPT !.prs[m.from].next = Max(Min(m.index, hint + 1), 1),
                                      !.prs[m.from].paused = FALSE], m.from)

\* raft.go:1646-1684, log.go:109-163
HandleAppendEntries(r, m) ==
    LET resp == Msg("MsgAppResp", r.id, m.from, r.term)
        last == m.index + Len(m.entries)
        new == {k \in DOMAIN m.entries : ~MatchTerm(r, m.index + k, m.entries[k].term)}
        ci == CHOOSE k \in new : \A j \in new : k <= j
        s == IF new = {} THEN r ELSE TruncateAndAppend(r, m.index + ci, SubSeq(m.entries, ci, Len(m.entries)))
        hint == FindConflictByTerm(r, Min(m.index, Len(r.log)), m.logTerm)
    IN IF m.index < r.commit THEN Respond(r, [resp EXCEPT !.index = r.commit])
       ELSE IF MatchTerm(r, m.index, m.logTerm)
       THEN Respond([s EXCEPT !.commit = Max(@, Min(m.commit, last))], [resp EXCEPT !.index = last])
       ELSE Respond(r, [resp EXCEPT !.index = m.index, !.reject = TRUE, !.hint = hint,
                                    !.logTerm = TermAt(r.log, hint)])

\* raft.go:1021-1022, 1561-1566, 1604-1611
Follow(r, m) ==
    IF m.term = r.term /\ r.state = "StateFollower" THEN [r EXCEPT !.electionElapsed = 0, !.lead = m.from]
    ELSE BecomeFollower(r, m.term, m.from)

\* raft.go:1009-1026
RaisesTerm(r, m) == m.term > r.term /\ m.type # "MsgPreVote" /\ ~(m.type = "MsgPreVoteResp" /\ ~m.reject)
\* raft.go:1000
InLease(r) == r.cfg.checkQuorum /\ r.lead # None /\ r.electionElapsed < ElectionTick

\* raft.go:1185-1243, 1558-1560, 1594-1603. Only leaders and their followers know a leader.
TakesProposal(r) == r.lead # None /\ (r.state = "StateLeader" \/ ~r.cfg.noForward)
Proposed(r, from, data) ==
    IF r.state = "StateLeader" THEN BcastAppend(AppendEntry(r, data))
    ELSE Send(r, [Msg("MsgProp", from, r.lead, 0) EXCEPT !.entries = <<[term |-> 0, data |-> data]>>])

\* raft.Step for the messages that Advance delivers. raft.go:1028-1103, log_unstable.go:134-160
StepLocal(r, m) ==
    IF m.type = "MsgStorageApplyResp" THEN [r EXCEPT !.applied = m.index]
    ELSE IF m.term < r.term THEN r
    ELSE IF m.type = "MsgStorageAppendResp" /\ m.index >= r.offset /\ MatchTerm(r, m.index, m.logTerm)
    THEN [r EXCEPT !.offset = m.index + 1, !.offsetInProgress = Max(@, m.index + 1)]
    ELSE IF m.type = "MsgAppResp" /\ r.state = "StateLeader" THEN Acked(r, m)
    ELSE IF Awaits(r, m) THEN Poll(r, m)
    ELSE r
RECURSIVE StepAll(_, _)
StepAll(r, ms) == IF ms = <<>> THEN r ELSE StepAll(StepLocal(r, Head(ms)), Tail(ms))

\* rawnode.go:448-470
HasReady(r) ==
    ~(/\ SoftState(r) = r.prevSoft /\ HardState(r) = r.prevHard
      /\ r.msgs = {} /\ r.msgsAfterAppend = {} /\ r.selfAfterAppend = <<>>
      /\ r.offsetInProgress > Len(r.log) /\ r.applying >= r.commit)

\* raft.go:402-454, rawnode.go:51-61
NewRawNode(n, c, d) ==
    [id |-> n, status |-> "up", cfg |-> c, term |-> d.hard.term, vote |-> d.hard.vote, lead |-> None,
     state |-> "StateFollower", log |-> d.log, offset |-> Len(d.log) + 1, offsetInProgress |-> Len(d.log) + 1,
     commit |-> d.hard.commit, applying |-> 0, applied |-> 0, granted |-> {}, rejected |-> {},
     prs |-> [p \in Node |-> Progress(IF p = n THEN Len(d.log) ELSE 0, Len(d.log) + 1)],
     electionElapsed |-> 0, heartbeatElapsed |-> 0,
     msgs |-> {}, msgsAfterAppend |-> {}, selfAfterAppend |-> <<>>, stepsOnAdvance |-> <<>>,
     prevHard |-> d.hard, prevSoft |-> [lead |-> None, state |-> "StateFollower"]]

-----------------------------------------------------------------------------
EmptyDisk == [log |-> <<>>, hard |-> NoHard]
Init ==
    /\ node = [n \in Node |-> [NewRawNode(n, [preVote |-> FALSE, checkQuorum |-> FALSE, noForward |-> FALSE,
                                              oneEntry |-> FALSE, window |-> 1], EmptyDisk)
                               EXCEPT !.status = "new"]]
    /\ rd = [n \in Node |-> NoReady]
    /\ disk = [n \in Node |-> EmptyDisk]
    /\ net = {}
    /\ restarts = 0
    /\ leaders = {}
    /\ chosen = <<>>

Up(n) == node[n].status = "up"
\* A bound: input is offered only while at most MaxBusy nodes have Ready work left.
Busy == {n \in Node : rd[n].open} \cup {n \in Node : HasReady(node[n])} \cup {n \in Node : node[n].status = "new"}
Offered(n) == Up(n) /\ Cardinality(Busy) <= MaxBusy

Become(n, new) ==
    \E r \in {new} :
        /\ node' = [node EXCEPT ![n] = r]
        /\ leaders' = IF r.state = "StateLeader" THEN leaders \cup {<<r.term, n>>} ELSE leaders
        /\ chosen' = chosen \o [k \in 1..(Min(r.commit, Len(r.log)) - Len(chosen)) |->
                                   [entry |-> r.log[Len(chosen) + k], term |-> r.term]]
Only(n, new) == Become(n, new) /\ UNCHANGED <<rd, disk, net, restarts>>

\* The first start, or a crash at any moment and a start from what Storage holds.
\* rawnode.go:51-61
Start(n, c) ==
    /\ restarts' = IF node[n].status = "new" THEN restarts ELSE restarts + 1
    /\ restarts' <= MaxRestarts
    /\ node' = [node EXCEPT ![n] = NewRawNode(n, c, disk[n])]
    /\ rd' = [rd EXCEPT ![n] = NoReady]
    /\ UNCHANGED <<disk, net, leaders, chosen>>

\* rawnode.go:81-85, raft.go:909-930
Campaign(n) ==
    /\ Offered(n) /\ n \in Campaigners /\ node[n].term < MaxTerm
    /\ node[n].state # "StateLeader"
    /\ Only(n, Hup(node[n]))

\* `due`: this tick reaches the randomized timeout, which is in ElectionTick..2*ElectionTick-1.
\* raft.go:791-800
TickElection(n, due) ==
    LET r == node[n] IN
    /\ Offered(n) /\ n \in Tickers
    /\ r.state # "StateLeader"
    /\ IF due THEN /\ r.electionElapsed + 1 >= ElectionTick
                   /\ n \in Campaigners /\ r.term < MaxTerm
                   /\ Only(n, Hup([r EXCEPT !.electionElapsed = 0]))
              ELSE /\ r.electionElapsed + 1 < 2 * ElectionTick - 1
                   /\ Only(n, [r EXCEPT !.electionElapsed = @ + 1])

\* raft.go:1172-1184
CheckQuorum(r) ==
    IF Cardinality({p \in Node : r.prs[p].active}) >= Quorum
    THEN [r EXCEPT !.prs = [p \in Node |-> [r.prs[p] EXCEPT !.active = (p = r.id)]]]
    ELSE BecomeFollower(r, r.term, None)
\* raft.go:803-830
TickHeartbeat(n) ==
    LET r == [node[n] EXCEPT !.heartbeatElapsed = @ + 1, !.electionElapsed = @ + 1]
        s == IF r.electionElapsed < ElectionTick THEN r
             ELSE IF r.cfg.checkQuorum THEN CheckQuorum([r EXCEPT !.electionElapsed = 0])
             ELSE [r EXCEPT !.electionElapsed = 0]
    IN /\ Offered(n) /\ n \in Tickers
       /\ node[n].state = "StateLeader"
       /\ Only(n, IF s.state = "StateLeader" /\ s.heartbeatElapsed >= HeartbeatTick
                  THEN BcastHeartbeat([s EXCEPT !.heartbeatElapsed = 0]) ELSE s)

\* rawnode.go:88-95
Propose(n, v) ==
    /\ Offered(n) /\ Len(node[n].log) < MaxLog
    /\ TakesProposal(node[n])
    /\ Only(n, Proposed(node[n], n, v))

\* raft.go:1503-1509
ReportUnreachable(n, p) ==
    /\ Offered(n) /\ p # n
    /\ node[n].state = "StateLeader"
    /\ node[n].prs[p].state = "StateReplicate"
    /\ Only(n, [node[n] EXCEPT !.prs[p] = EnterState(@, "StateProbe")])

\* raft.go:1185-1243, 1594-1603
HandleProp(m) ==
    /\ m.type = "MsgProp" /\ Offered(m.to) /\ Len(node[m.to].log) < MaxLog
    /\ TakesProposal(node[m.to])
    /\ Only(m.to, Proposed(node[m.to], m.from, m.entries[1].data))

\* raft.go:997-1026, 1105-1153. A rejection at term 0 panics in send, raft.go:475-488.
HandleVote(m) ==
    LET r0 == node[m.to]
        r == IF RaisesTerm(r0, m) THEN BecomeFollower(r0, m.term, None) ELSE r0
        resp == IF m.type = "MsgVote" THEN "MsgVoteResp" ELSE "MsgPreVoteResp"
        canVote == r.vote = m.from \/ (r.vote = None /\ r.lead = None) \/ (m.type = "MsgPreVote" /\ m.term > r.term)
    IN /\ m.type \in {"MsgVote", "MsgPreVote"} /\ Offered(m.to)
       /\ m.term >= r0.term
       /\ ~(m.term > r0.term /\ InLease(r0))
       /\ IF canVote /\ IsUpToDate(r, m.index, m.logTerm)
          THEN Only(m.to, Respond(IF m.type = "MsgVote" THEN [r EXCEPT !.vote = m.from, !.electionElapsed = 0] ELSE r,
                                  Msg(resp, m.to, m.from, m.term)))
          ELSE IF r.term = 0 THEN Only(m.to, [r EXCEPT !.status = "panicked"])
          ELSE Only(m.to, Respond(r, [Msg(resp, m.to, m.from, r.term) EXCEPT !.reject = TRUE]))

\* raft.go:1052-1058
RejectStalePreVote(m) ==
    /\ m.type = "MsgPreVote" /\ Offered(m.to)
    /\ m.term < node[m.to].term
    /\ Only(m.to, Respond(node[m.to], [Msg("MsgPreVoteResp", m.to, m.from, node[m.to].term) EXCEPT !.reject = TRUE]))

\* raft.go:1029-1051
AnswerStaleLeader(m) ==
    /\ m.type \in {"MsgApp", "MsgHeartbeat"} /\ Offered(m.to)
    /\ m.term < node[m.to].term
    /\ node[m.to].cfg.checkQuorum \/ node[m.to].cfg.preVote
    /\ Only(m.to, Respond(node[m.to], Msg("MsgAppResp", m.to, m.from, node[m.to].term)))

\* A response from a later term. raft.go:1018-1025
StepDown(m) ==
    /\ m.type \in {"MsgVoteResp", "MsgPreVoteResp", "MsgAppResp", "MsgHeartbeatResp"} /\ Offered(m.to)
    /\ RaisesTerm(node[m.to], m)
    /\ Only(m.to, BecomeFollower(node[m.to], m.term, None))

\* raft.go:1570-1585
HandleVoteResp(m) ==
    /\ m.type \in {"MsgVoteResp", "MsgPreVoteResp"} /\ Offered(m.to)
    /\ m.term >= node[m.to].term
    /\ ~RaisesTerm(node[m.to], m)
    /\ Awaits(node[m.to], m)
    /\ Only(m.to, Poll(node[m.to], m))

\* raft.go:1561-1563, 1604-1607
HandleApp(m) ==
    /\ m.type = "MsgApp" /\ Offered(m.to)
    /\ m.term >= node[m.to].term
    /\ ~(m.term = node[m.to].term /\ node[m.to].state = "StateLeader")
    /\ Only(m.to, HandleAppendEntries(Follow(node[m.to], m), m))

\* raft.go:1564-1566, 1608-1611, 1686-1689
HandleHeartbeat(m) ==
    /\ m.type = "MsgHeartbeat" /\ Offered(m.to)
    /\ m.term >= node[m.to].term
    /\ ~(m.term = node[m.to].term /\ node[m.to].state = "StateLeader")
    /\ Only(m.to, Send([Follow(node[m.to], m) EXCEPT !.commit = Max(@, m.commit)],
                       Msg("MsgHeartbeatResp", m.to, m.from, m.term)))

\* raft.go:1272-1454
HandleAppResp(m) ==
    /\ m.type = "MsgAppResp" /\ Offered(m.to)
    /\ m.term = node[m.to].term
    /\ node[m.to].state = "StateLeader"
    /\ Only(m.to, IF m.reject THEN Rejected(node[m.to], m) ELSE Acked(node[m.to], m))

\* raft.go:1455-1469
HandleHeartbeatResp(m) ==
    LET r == [node[m.to] EXCEPT !.prs[m.from].active = TRUE, !.prs[m.from].paused = FALSE] IN
    /\ m.type = "MsgHeartbeatResp" /\ Offered(m.to)
    /\ m.term = node[m.to].term
    /\ node[m.to].state = "StateLeader"
    /\ Only(m.to, IF r.prs[m.from].match < Len(r.log) THEN SendAppend(r, m.from) ELSE r)

Receive(m) ==
    \/ HandleProp(m) \/ HandleVote(m) \/ RejectStalePreVote(m) \/ AnswerStaleLeader(m) \/ StepDown(m)
    \/ HandleVoteResp(m) \/ HandleApp(m) \/ HandleHeartbeat(m) \/ HandleAppResp(m) \/ HandleHeartbeatResp(m)

\* The application sends a Ready's messages as soon as nothing of it is left to write.
Written(x) == x.entries = <<>> /\ x.hard = NoHard
Hold(n, x) ==
    /\ rd' = [rd EXCEPT ![n] = x]
    /\ net' = IF Written(x) THEN net \cup x.msgs ELSE net

\* rawnode.go:131-187, 402-438
Ready(n) ==
    LET r == node[n]
        ents == SubSeq(r.log, r.offsetInProgress, Len(r.log))
        stable == IF r.offset <= Len(r.log)
                  THEN <<[Msg("MsgStorageAppendResp", None, n, r.term) EXCEPT !.index = Len(r.log), !.logTerm = LastTerm(r)]>>
                  ELSE <<>>
        apply == IF r.applying < r.commit THEN <<[Msg("MsgStorageApplyResp", None, n, 0) EXCEPT !.index = r.commit]>> ELSE <<>>
    IN /\ Up(n)
       /\ ~rd[n].open
       /\ HasReady(r)
       /\ Hold(n, [open |-> TRUE, first |-> IF ents = <<>> THEN 0 ELSE r.offsetInProgress, entries |-> ents,
                   hard |-> IF HardState(r) = r.prevHard THEN NoHard ELSE HardState(r),
                   msgs |-> r.msgs \cup r.msgsAfterAppend])
       /\ node' = [node EXCEPT ![n] = [r EXCEPT !.prevHard = HardState(r), !.prevSoft = SoftState(r),
                       !.stepsOnAdvance = r.selfAfterAppend \o stable \o apply,
                       !.msgs = {}, !.msgsAfterAppend = {}, !.selfAfterAppend = <<>>,
                       !.offsetInProgress = Len(r.log) + 1, !.applying = r.commit]]
       /\ UNCHANGED <<disk, restarts, leaders, chosen>>

\* The README's order: entries first. storage.go:277-310
SaveEntries(n) ==
    /\ Up(n)
    /\ rd[n].entries # <<>>
    /\ disk' = [disk EXCEPT ![n].log = SubSeq(@, 1, rd[n].first - 1) \o rd[n].entries]
    /\ Hold(n, [rd[n] EXCEPT !.entries = <<>>, !.first = 0])
    /\ UNCHANGED <<node, restarts, leaders, chosen>>

\* storage.go:127-132
SaveHardState(n) ==
    /\ Up(n)
    /\ rd[n].entries = <<>>
    /\ rd[n].hard # NoHard
    /\ disk' = [disk EXCEPT ![n].hard = rd[n].hard]
    /\ Hold(n, [rd[n] EXCEPT !.hard = NoHard])
    /\ UNCHANGED <<node, restarts, leaders, chosen>>

\* rawnode.go:477-489
Advance(n) ==
    /\ Up(n)
    /\ rd[n].open
    /\ Written(rd[n])
    /\ Become(n, StepAll([node[n] EXCEPT !.stepsOnAdvance = <<>>], node[n].stepsOnAdvance))
    /\ rd' = [rd EXCEPT ![n] = NoReady]
    /\ UNCHANGED <<disk, net, restarts>>

Next ==
    \/ \E n \in Node, c \in Configs : Start(n, c)
    \/ \E n \in Node : Campaign(n)
    \/ \E n \in Node, due \in BOOLEAN : TickElection(n, due)
    \/ \E n \in Node : TickHeartbeat(n)
    \/ \E n \in Node, v \in Values : Propose(n, v)
    \/ \E n \in Node, p \in Node : ReportUnreachable(n, p)
    \/ \E m \in net : Receive(m)
    \/ \E n \in Node : Ready(n)
    \/ \E n \in Node : SaveEntries(n)
    \/ \E n \in Node : SaveHardState(n)
    \/ \E n \in Node : Advance(n)

Spec == Init /\ [][Next]_vars

Bounded == Cardinality(net) <= MaxNet /\ \A n \in Node : Len(node[n].selfAfterAppend) <= MaxQueue

-----------------------------------------------------------------------------
Holds(log, i, entry) == i <= Len(log) /\ log[i] = entry
IsLeader(n) == node[n].state = "StateLeader"

\* Every node has a known role, and its log positions are in order.
TypeOK == \A n \in Node : LET r == node[n] IN
    /\ r.state \in {"StateFollower", "StatePreCandidate", "StateCandidate", "StateLeader"}
    /\ r.vote \in Node \cup {None} /\ r.lead \in Node \cup {None}
    /\ r.offset <= r.offsetInProgress /\ r.offsetInProgress <= Len(r.log) + 1
    /\ r.applied <= r.applying /\ r.applying <= r.commit

\* No term ever has two leaders.
ElectionSafety == \A a, b \in leaders : a[1] = b[1] => a = b

\* The node that anyone takes for the leader did win that term.
LeadWasElected == \A n \in Node : node[n].lead # None => <<node[n].term, node[n].lead>> \in leaders

\* Two logs, in memory or stored, that have the same term at an index are equal up to it.
LogMatching ==
    \A a, b \in {node[n].log : n \in Node} \cup {disk[n].log : n \in Node} :
        \A i \in DOMAIN a \cap DOMAIN b : a[i].term = b[i].term => a[i] = b[i] /\ (i > 1 => a[i - 1] = b[i - 1])

\* All nodes, at all times, commit the same entry at an index.
StateMachineSafety ==
    \A n \in Node : \A i \in 1..node[n].commit : i <= Len(chosen) /\ Holds(node[n].log, i, chosen[i].entry)

\* A leader has every entry that was committed in its term or before.
LeaderCompleteness ==
    \A n \in Node : IsLeader(n) =>
        \A i \in DOMAIN chosen : chosen[i].term <= node[n].term => Holds(node[n].log, i, chosen[i].entry)

\* A committed entry is in the storage of a majority.
CommittedIsDurable ==
    \A i \in DOMAIN chosen : Cardinality({n \in Node : Holds(disk[n].log, i, chosen[i].entry)}) >= Quorum

\* What a node regards as stable is in its storage, and the stored commit index is within the stored log.
StableIsStored == \A n \in Node :
    /\ \A i \in 1..(node[n].offset - 1) : Holds(disk[n].log, i, node[n].log[i])
    /\ disk[n].hard.commit <= Len(disk[n].log)

\* A vote that has been sent is stored, until the voter stores a later term.
SentVotesAreStored ==
    \A m \in net : m.type = "MsgVoteResp" /\ ~m.reject =>
        LET h == disk[m.from].hard IN h.term >= m.term /\ (h.term = m.term => h.vote = m.to)

\* A leader counts no entry that it does not have itself.
MatchWithinLog == \A n \in Node : IsLeader(n) => \A p \in Node : node[n].prs[p].match <= Len(node[n].log)

\* No message that a peer really sent makes a node panic.
NoPanic == \A n \in Node : node[n].status # "panicked"

\* The stored term and commit index never fall, and a stored vote stands for its term.
HardStateOnlyAdvances ==
    [][\A n \in Node : LET a == disk[n].hard  b == disk'[n].hard IN
          b.term >= a.term /\ b.commit >= a.commit /\ (b.term = a.term /\ a.vote # None => b.vote = a.vote)]_vars

\* Short of a restart, a node's term and commit index never fall.
TermAndCommitOnlyRise ==
    [][restarts' = restarts => \A n \in Node : node'[n].term >= node[n].term /\ node'[n].commit >= node[n].commit]_vars

\* A leader only appends to its log, and keeps its term while it leads.
LeaderAppendOnly ==
    [][\A n \in Node : IsLeader(n) /\ node'[n].state = "StateLeader" =>
          node'[n].term = node[n].term /\ \A i \in DOMAIN node[n].log : Holds(node'[n].log, i, node[n].log[i])]_vars

GoalCommitInTwoTerms == \E i, j \in DOMAIN chosen : chosen[i].term # chosen[j].term
GoalLogsDiverge == \E a, b \in Node : \E i \in DOMAIN disk[a].log \cap DOMAIN disk[b].log : disk[a].log[i] # disk[b].log[i]
GoalOldEntryCommittedLater == \E i \in DOMAIN chosen : chosen[i].entry.term < chosen[i].term
GoalTornWrite == \E n \in Node : LastTerm(node[n]) > node[n].term
=============================================================================