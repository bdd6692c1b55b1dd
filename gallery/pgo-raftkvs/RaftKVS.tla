------------------------------ MODULE RaftKVS ------------------------------
(* systems/raftkvs/raftkvs.go: one action for each critical section.       *)
EXTENDS Integers, Sequences, FiniteSets, TLC

CONSTANTS NumServers, NumClients, Keys, Values,
          Detector,  \* what a step may learn from the failure detector: "unasked", "alive", "suspected"
          Alarm,     \* what a waiting client's timer and failure detector may read
          MaxTerm, MaxCommitIndex, MaxNodeFail, MaxRequests, MaxInFlight  \* bounds of the model only

VARIABLES state, currentTerm, votedFor, leader, votesResponded, votesGranted,
          log, plog, commitIndex, sm, smDomain, nextIndex, matchIndex,
          becomeLeaderCh,  \* number of signals waiting in the channel
          netEnabled,
          m,               \* AServer.m between serverLoop and handleMsg, else NoMsg
          rvIdx,           \* AServerRequestVote.idx in requestVoteLoop, else 0
          aeIdx,           \* AServerAppendEntries.idx in appendEntriesLoop, else 0
          newCommitIndex,  \* AServerAdvanceCommitIndex.newCommitIndex in applyLoop, else Idle
          pc, clientLeader, req, reqIdx,  \* AClient
          net              \* a FIFO queue for each connection that is not empty

termVars   == <<state, currentTerm, votedFor, leader>>
voteVars   == <<votesResponded, votesGranted, becomeLeaderCh>>
logVars    == <<log, plog>>
smVars     == <<commitIndex, sm, smDomain>>
peerVars   == <<nextIndex, matchIndex>>
loopVars   == <<rvIdx, aeIdx, newCommitIndex>>
clientVars == <<pc, clientLeader, req, reqIdx>>
serverVars == <<termVars, voteVars, logVars, smVars, peerVars, loopVars, netEnabled, m>>
vars       == <<serverVars, clientVars, net>>

ServerSet == 1..NumServers
ClientSet == (6 * NumServers + 1)..(6 * NumServers + NumClients)
Nil == 0
Idle == -1
NoValue == "nil"
NoMsg == [mtype |-> "none"]
NoReq == [type |-> "none"]
Follower == "follower"
Candidate == "candidate"
Leader == "leader"
AllReqs == [type : {"put"}, key : Keys, value : Values] \cup [type : {"get"}, key : Keys]

Min(S) == CHOOSE x \in S : \A y \in S : x <= y
Max(S) == CHOOSE x \in S : \A y \in S : x >= y
IsQuorum(S) == Cardinality(S) * 2 > NumServers
LastTerm(l) == IF Len(l) = 0 THEN 0 ELSE l[Len(l)].term

\* systems/raftkvs/raftkvs.go:118-143
RECURSIVE ApplyLog(_, _, _, _)
ApplyLog(l, from, to, kv) ==
    IF from > to THEN kv
    ELSE ApplyLog(l, from + 1, to,
                  IF l[from].cmd.type = "put" THEN (l[from].cmd.key :> l[from].cmd.value) @@ kv ELSE kv)
KeysPut(l, from, to) == {l[k].cmd.key : k \in {n \in from..to : l[n].cmd.type = "put"}}

\* Each archetype has its own connection to each peer (bootstrap/server.go:86-87), so order holds
\* only among the messages of one archetype.
Sender(x) == CASE x.mtype = "rvq" -> "vote"
               [] x.mtype = "apq" -> "append"
               [] x.mtype \in {"cpp", "cgp"} /\ x.msuccess -> "commit"
               [] OTHER -> "main"
Link(x) == <<x.msource, x.mdest, Sender(x)>>
Push(x) == IF Link(x) \in DOMAIN net THEN [net EXCEPT ![Link(x)] = Append(@, x)]
           ELSE (Link(x) :> <<x>>) @@ net
Pop(x) == IF Len(net[Link(x)]) = 1 THEN [l \in DOMAIN net \ {Link(x)} |-> net[l]]
          ELSE [net EXCEPT ![Link(x)] = Tail(@)]
Inbox(n) == {Head(net[l]) : l \in {k \in DOMAIN net : k[2] = n}}

\* "either send, or await fd[dest]". A detector that says "alive" aborts the critical section.
Send(x, d) == \/ d = "unasked" /\ net' = Push(x)
              \/ d = "suspected" /\ net' = net
Silent(d) == d = "unasked" /\ net' = net

\* systems/raftkvs/bootstrap/server.go:45-82, 158-162
Init ==
    /\ state = [i \in ServerSet |-> Follower]
    /\ currentTerm = [i \in ServerSet |-> 1]
    /\ votedFor = [i \in ServerSet |-> Nil]
    /\ leader = [i \in ServerSet |-> Nil]
    /\ votesResponded = [i \in ServerSet |-> {}]
    /\ votesGranted = [i \in ServerSet |-> {}]
    /\ log = [i \in ServerSet |-> <<>>]
    /\ plog = [i \in ServerSet |-> <<>>]
    /\ commitIndex = [i \in ServerSet |-> 0]
    /\ sm = [i \in ServerSet |-> <<>>]
    /\ smDomain = [i \in ServerSet |-> {}]
    /\ nextIndex = [i \in ServerSet |-> [j \in ServerSet |-> 1]]
    /\ matchIndex = [i \in ServerSet |-> [j \in ServerSet |-> 0]]
    /\ becomeLeaderCh = [i \in ServerSet |-> IF NumServers = 1 THEN 1 ELSE 0]
    /\ netEnabled = [i \in ServerSet |-> TRUE]
    /\ m = [i \in ServerSet |-> NoMsg]
    /\ rvIdx = [i \in ServerSet |-> 0]
    /\ aeIdx = [i \in ServerSet |-> 0]
    /\ newCommitIndex = [i \in ServerSet |-> Idle]
    /\ pc = [c \in ClientSet |-> "clientLoop"]
    /\ clientLeader = [c \in ClientSet |-> Nil]
    /\ req = [c \in ClientSet |-> NoReq]
    /\ reqIdx = [c \in ClientSet |-> 0]
    /\ net = <<>>

-----------------------------------------------------------------------------
\* systems/raftkvs/raftkvs.go:231-285
ServerReceive(i, msg) ==
    /\ netEnabled[i]
    /\ m[i] = NoMsg
    /\ m' = [m EXCEPT ![i] = msg]
    /\ net' = Pop(msg)
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, loopVars, netEnabled, clientVars>>

Handling(i, types) ==
    /\ m[i].mtype \in types
    /\ netEnabled[i]
    /\ m' = [m EXCEPT ![i] = NoMsg]
    /\ UNCHANGED <<loopVars, netEnabled, clientVars>>

\* The server after it has looked at the term of the message in hand (raftkvs.go:403-428 and alike).
Updated(i) ==
    IF m[i].mterm > currentTerm[i]
    THEN [term |-> m[i].mterm, state |-> Follower, votedFor |-> Nil, leader |-> Nil]
    ELSE [term |-> currentTerm[i], state |-> state[i], votedFor |-> votedFor[i], leader |-> leader[i]]
Become(i, u) ==
    /\ currentTerm' = [currentTerm EXCEPT ![i] = u.term]
    /\ state' = [state EXCEPT ![i] = u.state]
    /\ votedFor' = [votedFor EXCEPT ![i] = u.votedFor]
    /\ leader' = [leader EXCEPT ![i] = u.leader]

\* systems/raftkvs/raftkvs.go:392-552
HandleRequestVoteRequest(i, d) ==
    /\ Handling(i, {"rvq"})
    /\ LET x == m[i]
           u == Updated(i)
           logOK == \/ x.mlastLogTerm > LastTerm(log[i])
                    \/ x.mlastLogTerm = LastTerm(log[i]) /\ x.mlastLogIndex >= Len(log[i])
           grant == x.mterm = u.term /\ logOK /\ u.votedFor \in {Nil, x.msource}
       IN /\ Become(i, IF grant THEN [u EXCEPT !.votedFor = x.msource] ELSE u)
          /\ Send([mtype |-> "rvp", mterm |-> u.term, mvoteGranted |-> grant,
                   msource |-> i, mdest |-> x.msource], d)
    /\ UNCHANGED <<voteVars, logVars, smVars, peerVars>>

\* systems/raftkvs/raftkvs.go:559-686
HandleRequestVoteResponse(i, d) ==
    /\ Handling(i, {"rvp"})
    /\ Silent(d)
    /\ LET x == m[i]
           u == Updated(i)
           granted == votesGranted[i] \cup {x.msource}
       IN /\ Become(i, u)
          /\ IF x.mterm < u.term THEN UNCHANGED voteVars
             ELSE /\ votesResponded' = [votesResponded EXCEPT ![i] = @ \cup {x.msource}]
                  /\ IF x.mvoteGranted
                     THEN /\ votesGranted' = [votesGranted EXCEPT ![i] = granted]
                          /\ becomeLeaderCh' = IF u.state = Candidate /\ IsQuorum(granted)
                                               THEN [becomeLeaderCh EXCEPT ![i] = @ + 1]
                                               ELSE becomeLeaderCh
                     ELSE UNCHANGED <<votesGranted, becomeLeaderCh>>
    /\ UNCHANGED <<logVars, smVars, peerVars>>

\* systems/raftkvs/raftkvs.go:693-1092. The log is cut at mprevLogIndex whether or not it conflicts.
HandleAppendEntriesRequest(i, d) ==
    /\ Handling(i, {"apq"})
    /\ LET x == m[i]
           u == Updated(i)
           logOK == \/ x.mprevLogIndex = 0
                    \/ /\ x.mprevLogIndex > 0
                       /\ x.mprevLogIndex <= Len(log[i])
                       /\ x.mprevLogTerm = log[i][x.mprevLogIndex].term
           newLog == SubSeq(log[i], 1, x.mprevLogIndex) \o x.mentries
           popped == Len(log[i]) - x.mprevLogIndex
           Reply(ok, match) == [mtype |-> "app", mterm |-> u.term, msuccess |-> ok,
                                mmatchIndex |-> match, msource |-> i, mdest |-> x.msource]
       IN /\ Become(i, IF x.mterm = u.term
                       THEN [u EXCEPT !.leader = x.msource,
                                      !.state = IF u.state = Candidate THEN Follower ELSE u.state]
                       ELSE u)
          /\ IF x.mterm < u.term \/ ~logOK
             THEN /\ Send(Reply(FALSE, 0), d)
                  /\ UNCHANGED <<logVars, smVars>>
             ELSE /\ log' = [log EXCEPT ![i] = newLog]
                  /\ plog' = [plog EXCEPT ![i] = SubSeq(@, 1, Len(@) - popped) \o x.mentries]
                  /\ sm' = [sm EXCEPT ![i] = ApplyLog(newLog, commitIndex[i] + 1, x.mcommitIndex, @)]
                  /\ smDomain' = [smDomain EXCEPT ![i] = @ \cup KeysPut(newLog, commitIndex[i] + 1, x.mcommitIndex)]
                  /\ commitIndex' = [commitIndex EXCEPT ![i] = Max({@, x.mcommitIndex})]
                  /\ Send(Reply(TRUE, x.mprevLogIndex + Len(x.mentries)), d)
    /\ UNCHANGED <<voteVars, peerVars>>

\* systems/raftkvs/raftkvs.go:1099-1243. It does not ask whether the server leads.
HandleAppendEntriesResponse(i, d) ==
    /\ Handling(i, {"app"})
    /\ Silent(d)
    /\ LET x == m[i]
           u == Updated(i)
       IN /\ Become(i, u)
          /\ IF x.mterm < u.term THEN UNCHANGED peerVars
             ELSE IF x.msuccess
             THEN /\ nextIndex' = [nextIndex EXCEPT ![i][x.msource] = x.mmatchIndex + 1]
                  /\ matchIndex' = [matchIndex EXCEPT ![i][x.msource] = x.mmatchIndex]
             ELSE /\ nextIndex' = [nextIndex EXCEPT ![i][x.msource] = Max({@ - 1, 1})]
                  /\ UNCHANGED matchIndex
    /\ UNCHANGED <<voteVars, logVars, smVars>>

RespType(cmd) == IF cmd.type = "put" THEN "cpp" ELSE "cgp"

\* systems/raftkvs/raftkvs.go:1255-1360. A leader appends a request even if it has seen it before.
ClientRequest(i, d) ==
    /\ Handling(i, {"cpq", "cgq"})
    /\ LET x == m[i]
           entry == [term |-> currentTerm[i], cmd |-> x.mcmd, client |-> x.msource]
       IN IF state[i] = Leader
          THEN /\ Len(log[i]) + 1 < MaxCommitIndex
               /\ log' = [log EXCEPT ![i] = Append(@, entry)]
               /\ plog' = [plog EXCEPT ![i] = Append(@, entry)]
               /\ Silent(d)
          ELSE /\ d = "unasked"
               /\ net' = Push([mtype |-> RespType(x.mcmd), msuccess |-> FALSE,
                               mresponse |-> [idx |-> x.mcmd.idx, key |-> x.mcmd.key],
                               mleaderHint |-> leader[i], msource |-> i, mdest |-> x.msource])
               /\ UNCHANGED logVars
    /\ UNCHANGED <<termVars, voteVars, smVars, peerVars>>

HandleMsg(i, d) ==
    \/ HandleRequestVoteRequest(i, d)
    \/ HandleRequestVoteResponse(i, d)
    \/ HandleAppendEntriesRequest(i, d)
    \/ HandleAppendEntriesResponse(i, d)
    \/ ClientRequest(i, d)

\* systems/raftkvs/raftkvs.go:1382-1539. expired and backlog are what leaderTimeout and netLen read.
ElectionTimeout(i, expired, backlog) ==
    /\ rvIdx[i] = 0
    /\ netEnabled[i]
    /\ expired
    /\ ~backlog
    /\ state[i] \in {Follower, Candidate}
    /\ currentTerm[i] + 1 < MaxTerm
    /\ Become(i, [term |-> currentTerm[i] + 1, state |-> Candidate, votedFor |-> i, leader |-> Nil])
    /\ votesResponded' = [votesResponded EXCEPT ![i] = {i}]
    /\ votesGranted' = [votesGranted EXCEPT ![i] = {i}]
    /\ rvIdx' = [rvIdx EXCEPT ![i] = 1]
    /\ UNCHANGED <<becomeLeaderCh, logVars, smVars, peerVars, aeIdx, newCommitIndex, netEnabled, m, clientVars, net>>

\* systems/raftkvs/raftkvs.go:1542-1703. It goes on asking, in the current term, after the candidacy has ended.
RequestVoteLoop(i, d) ==
    /\ rvIdx[i] > 0
    /\ IF rvIdx[i] <= NumServers
       THEN /\ netEnabled[i]
            /\ IF rvIdx[i] # i
               THEN Send([mtype |-> "rvq", mterm |-> currentTerm[i], mlastLogTerm |-> LastTerm(log[i]),
                          mlastLogIndex |-> Len(log[i]), msource |-> i, mdest |-> rvIdx[i]], d)
               ELSE Silent(d)
            /\ rvIdx' = [rvIdx EXCEPT ![i] = @ + 1]
       ELSE Silent(d) /\ rvIdx' = [rvIdx EXCEPT ![i] = 0]
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, aeIdx, newCommitIndex, netEnabled, m, clientVars>>

\* systems/raftkvs/raftkvs.go:1712-1786. appendEntriesCh reads TRUE on a signal and on a timeout alike.
StartAppendEntries(i) ==
    /\ aeIdx[i] = 0
    /\ netEnabled[i]
    /\ state[i] = Leader
    /\ aeIdx' = [aeIdx EXCEPT ![i] = 1]
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, rvIdx, newCommitIndex, netEnabled, m, clientVars, net>>

\* systems/raftkvs/raftkvs.go:1789-2037
AppendEntriesLoop(i, d) ==
    /\ aeIdx[i] > 0
    /\ IF state[i] = Leader /\ aeIdx[i] <= NumServers
       THEN /\ netEnabled[i]
            /\ IF aeIdx[i] # i
               THEN LET prev == nextIndex[i][aeIdx[i]] - 1
                    IN Send([mtype |-> "apq", mterm |-> currentTerm[i], mprevLogIndex |-> prev,
                             mprevLogTerm |-> IF prev > 0 THEN log[i][prev].term ELSE 0,
                             mentries |-> SubSeq(log[i], prev + 1, Len(log[i])),
                             mcommitIndex |-> commitIndex[i], msource |-> i, mdest |-> aeIdx[i]], d)
               ELSE Silent(d)
            /\ aeIdx' = [aeIdx EXCEPT ![i] = @ + 1]
       ELSE Silent(d) /\ aeIdx' = [aeIdx EXCEPT ![i] = 0]
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, rvIdx, newCommitIndex, netEnabled, m, clientVars>>

\* systems/raftkvs/raftkvs.go:90-111
MaxAgreeIndex(i) ==
    Max({Nil} \cup {n \in 1..Len(log[i]) : IsQuorum({i} \cup {k \in ServerSet : matchIndex[i][k] >= n})})

\* systems/raftkvs/raftkvs.go:2046-2178
AdvanceCommitIndex(i) ==
    /\ newCommitIndex[i] = Idle
    /\ netEnabled[i]
    /\ state[i] = Leader
    /\ LET n == MaxAgreeIndex(i)
       IN newCommitIndex' = [newCommitIndex EXCEPT ![i] =
                                IF n # Nil /\ log[i][n].term = currentTerm[i] THEN n ELSE commitIndex[i]]
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, rvIdx, aeIdx, netEnabled, m, clientVars, net>>

\* systems/raftkvs/raftkvs.go:2181-2364. It goes on after the server has stepped down.
ApplyLoop(i) ==
    /\ newCommitIndex[i] # Idle
    /\ IF commitIndex[i] < newCommitIndex[i]
       THEN LET k == commitIndex[i] + 1
                cmd == log[i][k].cmd
                kv == ApplyLog(log[i], k, k, sm[i])
                dom == smDomain[i] \cup KeysPut(log[i], k, k)
                ok == cmd.key \in dom
            IN /\ netEnabled[i]
               /\ commitIndex' = [commitIndex EXCEPT ![i] = k]
               /\ sm' = [sm EXCEPT ![i] = kv]
               /\ smDomain' = [smDomain EXCEPT ![i] = dom]
               /\ net' = Push([mtype |-> RespType(cmd), msuccess |-> TRUE,
                               mresponse |-> [idx |-> cmd.idx, key |-> cmd.key, ok |-> ok,
                                              value |-> IF ok THEN kv[cmd.key] ELSE NoValue],
                               mleaderHint |-> i, msource |-> i, mdest |-> log[i][k].client])
               /\ UNCHANGED newCommitIndex
       ELSE /\ newCommitIndex' = [newCommitIndex EXCEPT ![i] = Idle]
            /\ UNCHANGED <<smVars, net>>
    /\ UNCHANGED <<termVars, voteVars, logVars, peerVars, rvIdx, aeIdx, netEnabled, m, clientVars>>

\* systems/raftkvs/raftkvs.go:2373-2550. An abort puts the signal back.
BecomeLeader(i) ==
    /\ becomeLeaderCh[i] > 0
    /\ netEnabled[i]
    /\ state[i] = Candidate
    /\ IsQuorum(votesGranted[i])
    /\ becomeLeaderCh' = [becomeLeaderCh EXCEPT ![i] = @ - 1]
    /\ state' = [state EXCEPT ![i] = Leader]
    /\ leader' = [leader EXCEPT ![i] = i]
    /\ nextIndex' = [nextIndex EXCEPT ![i] = [j \in ServerSet |-> Len(log[i]) + 1]]
    /\ matchIndex' = [matchIndex EXCEPT ![i] = [j \in ServerSet |-> 0]]
    /\ UNCHANGED <<currentTerm, votedFor, votesResponded, votesGranted, logVars, smVars, loopVars, netEnabled, m, clientVars, net>>

Failed == {i \in ServerSet : ~netEnabled[i]}

\* systems/raftkvs/raftkvs.go:3028-3047, with the number of crashers from 208-216
ServerCrash(i) ==
    /\ netEnabled[i]
    /\ Cardinality(Failed) < MaxNodeFail
    /\ netEnabled' = [netEnabled EXCEPT ![i] = FALSE]
    /\ UNCHANGED <<termVars, voteVars, logVars, smVars, peerVars, loopVars, m, clientVars, net>>

\* systems/raftkvs/raftkvs.go:2559-2593
ClientBegin(c, r) ==
    /\ pc[c] = "clientLoop"
    /\ reqIdx[c] < MaxRequests
    /\ req' = [req EXCEPT ![c] = r]
    /\ reqIdx' = [reqIdx EXCEPT ![c] = @ + 1]
    /\ pc' = [pc EXCEPT ![c] = "sndReq"]
    /\ UNCHANGED <<serverVars, clientLeader, net>>

\* systems/raftkvs/raftkvs.go:2596-2788
ClientSend(c, srv, d) ==
    /\ pc[c] = "sndReq"
    /\ clientLeader[c] \in {Nil, srv}
    /\ clientLeader' = [clientLeader EXCEPT ![c] = srv]
    /\ Send(IF req[c].type = "put"
            THEN [mtype |-> "cpq", msource |-> c, mdest |-> srv,
                  mcmd |-> [idx |-> reqIdx[c], type |-> "put", key |-> req[c].key, value |-> req[c].value]]
            ELSE [mtype |-> "cgq", msource |-> c, mdest |-> srv,
                  mcmd |-> [idx |-> reqIdx[c], type |-> "get", key |-> req[c].key]], d)
    /\ pc' = [pc EXCEPT ![c] = "rcvResp"]
    /\ UNCHANGED <<serverVars, req, reqIdx>>

\* systems/raftkvs/raftkvs.go:2820-2969
ClientReceive(c, msg) ==
    /\ pc[c] = "rcvResp"
    /\ net' = Pop(msg)
    /\ IF msg.mresponse.idx # reqIdx[c] THEN UNCHANGED <<pc, clientLeader>>
       ELSE /\ clientLeader' = [clientLeader EXCEPT ![c] = msg.mleaderHint]
            /\ pc' = [pc EXCEPT ![c] = IF msg.msuccess THEN "clientLoop" ELSE "sndReq"]
    /\ UNCHANGED <<serverVars, req, reqIdx>>

\* systems/raftkvs/raftkvs.go:2970-3014. The arguments are what fd, netLen and timeout read.
ClientTimeout(c, suspected, backlog, expired) ==
    /\ pc[c] = "rcvResp"
    /\ (suspected /\ ~backlog) \/ expired
    /\ clientLeader' = [clientLeader EXCEPT ![c] = Nil]
    /\ pc' = [pc EXCEPT ![c] = "sndReq"]
    /\ UNCHANGED <<serverVars, req, reqIdx, net>>

Next ==
    \/ \E i \in ServerSet : \E msg \in Inbox(i) : ServerReceive(i, msg)
    \/ \E i \in ServerSet, d \in Detector : HandleMsg(i, d)
    \/ \E i \in ServerSet, expired \in BOOLEAN, backlog \in BOOLEAN : ElectionTimeout(i, expired, backlog)
    \/ \E i \in ServerSet, d \in Detector : RequestVoteLoop(i, d)
    \/ \E i \in ServerSet : StartAppendEntries(i)
    \/ \E i \in ServerSet, d \in Detector : AppendEntriesLoop(i, d)
    \/ \E i \in ServerSet : AdvanceCommitIndex(i)
    \/ \E i \in ServerSet : ApplyLoop(i)
    \/ \E i \in ServerSet : BecomeLeader(i)
    \/ \E i \in ServerSet : ServerCrash(i)
    \/ \E c \in ClientSet, r \in AllReqs : ClientBegin(c, r)
    \/ \E c \in ClientSet, srv \in ServerSet, d \in Detector : ClientSend(c, srv, d)
    \/ \E c \in ClientSet : \E msg \in Inbox(c) : ClientReceive(c, msg)
    \/ \E c \in ClientSet, suspected \in Alarm, backlog \in BOOLEAN, expired \in Alarm :
          ClientTimeout(c, suspected, backlog, expired)

Spec == Init /\ [][Next]_vars

\* Every archetype is a goroutine that keeps retrying its critical section.
FairSpec ==
    /\ Spec
    /\ \A i \in ServerSet :
          /\ WF_vars(HandleMsg(i, "unasked"))
          /\ WF_vars(ElectionTimeout(i, TRUE, FALSE))
          /\ WF_vars(RequestVoteLoop(i, "unasked"))
          /\ WF_vars(StartAppendEntries(i))
          /\ WF_vars(AppendEntriesLoop(i, "unasked"))
          /\ WF_vars(AdvanceCommitIndex(i))
          /\ WF_vars(ApplyLoop(i))
          /\ WF_vars(BecomeLeader(i))
          /\ WF_vars(\E msg \in Inbox(i) : ServerReceive(i, msg))
    /\ \A c \in ClientSet :
          /\ WF_vars(\E srv \in ServerSet : ClientSend(c, srv, "unasked"))
          /\ WF_vars(\E msg \in Inbox(c) : ClientReceive(c, msg))

FewInFlight == Cardinality(UNION {{<<l, k>> : k \in DOMAIN net[l]} : l \in DOMAIN net}) <= MaxInFlight

-----------------------------------------------------------------------------
TypeOK ==
    /\ state \in [ServerSet -> {Follower, Candidate, Leader}]
    /\ \A i \in ServerSet :
          /\ currentTerm[i] >= 1 /\ commitIndex[i] >= 0 /\ becomeLeaderCh[i] >= 0
          /\ {votedFor[i], leader[i]} \subseteq ServerSet \cup {Nil}
          /\ votesGranted[i] \subseteq ServerSet /\ votesResponded[i] \subseteq ServerSet
    /\ pc \in [ClientSet -> {"clientLoop", "sndReq", "rcvResp"}]

\* Terms stay below MaxTerm; this is a bound of the model (a guard of ElectionTimeout), and the code has no such limit.
LimitTerm == \A i \in ServerSet : currentTerm[i] < MaxTerm

\* Commit indexes stay below MaxCommitIndex; this is a bound of the model (a guard of ClientRequest), and the code has no such limit.
LimitCommitIndex == \A i \in ServerSet : commitIndex[i] < MaxCommitIndex

\* At most MaxNodeFail servers have crashed; this is an assumption on the environment (a guard of ServerCrash).
LimitNodeFailure == Cardinality(Failed) <= MaxNodeFail

\* Terms never exceed MaxTerm; this follows from the model's bound, and is no promise of the code.
TermBounded == \A i \in ServerSet : currentTerm[i] <= MaxTerm

\* Commit indexes never exceed MaxCommitIndex; this follows from the model's bound, and is no promise of the code.
CommitIndexBounded == \A i \in ServerSet : commitIndex[i] <= MaxCommitIndex

\* At most MaxNodeFail + 1 servers have crashed; this follows from the assumption on the environment.
NodeFailureBounded == Cardinality(Failed) <= MaxNodeFail + 1

\* No two servers lead in the same term.
ElectionSafety ==
    \A i, j \in ServerSet : (state[i] = Leader /\ state[j] = Leader /\ currentTerm[i] = currentTerm[j]) => i = j

\* Two logs with the same term at an index are identical up to that index.
LogMatching ==
    \A i, j \in ServerSet : i < j =>
        \A k \in 1..Min({Len(log[i]), Len(log[j])}) :
            log[i][k].term = log[j][k].term => SubSeq(log[i], 1, k) = SubSeq(log[j], 1, k)

\* What a server has committed is in the log of every leader of that server's term or a later one.
\* (The example compares with the entry's own term, which no Raft gives: an entry of term 2 can be
\* committed in term 4 while a cut-off leader of term 3 lacks it.)
LeaderCompleteness ==
    \A i, j \in ServerSet :
        (state[j] = Leader /\ currentTerm[j] >= currentTerm[i]) =>
            \A k \in 1..Min({commitIndex[i], Len(log[i])}) : k <= Len(log[j]) /\ log[j][k] = log[i][k]

\* Servers agree on every entry that both have committed.
StateMachineSafety ==
    \A i, j \in ServerSet : \A k \in 1..Min({commitIndex[i], commitIndex[j]}) :
        k <= Len(log[i]) /\ k <= Len(log[j]) /\ log[i][k] = log[j][k]

\* Servers with the same commit index hold the same keys and values.
ApplyLogConsistency ==
    \A i, j \in ServerSet : commitIndex[i] = commitIndex[j] => sm[i] = sm[j] /\ smDomain[i] = smDomain[j]

\* The persistent log equals the log in memory.
PersistentLogEquality == \A i \in ServerSet : log[i] = plog[i]

\* A server's store is exactly the result of its committed entries.
StoreReflectsLog ==
    \A i \in ServerSet : /\ commitIndex[i] <= Len(log[i])
                         /\ sm[i] = ApplyLog(log[i], 1, commitIndex[i], <<>>)
                         /\ smDomain[i] = DOMAIN sm[i]

\* A leader has the votes of a majority, all of whom have reached its term.
LeaderHasQuorum ==
    \A i \in ServerSet : state[i] = Leader =>
        IsQuorum({j \in votesGranted[i] : currentTerm[j] > currentTerm[i] \/ votedFor[j] = i})

\* Every committed entry is stored by a majority.
CommittedOnQuorum ==
    \A i \in ServerSet : commitIndex[i] \in DOMAIN log[i] =>
        IsQuorum({j \in ServerSet : Len(log[j]) >= commitIndex[i] /\ log[j][commitIndex[i]] = log[i][commitIndex[i]]})

\* The servers' assertions (raftkvs.go:916, 993, 2169) and log accesses (1906, 2288) never fail.
ServerAssertionsHold ==
    \A i \in ServerSet :
        /\ m[i].mtype = "apq" =>
              /\ ~(state[i] = Leader /\ m[i].mterm = currentTerm[i])
              /\ m[i].mcommitIndex <= m[i].mprevLogIndex + Len(m[i].mentries)
        /\ newCommitIndex[i] <= Len(log[i])
        /\ state[i] = Leader =>
              /\ \A j \in ServerSet : nextIndex[i][j] <= Len(log[i]) + 1
              /\ LET n == MaxAgreeIndex(i) IN (n # Nil /\ log[i][n].term = currentTerm[i]) => n >= commitIndex[i]

\* A client's request is reported done only after some server has committed it.
AckedIsCommitted ==
    \A c \in ClientSet : (pc[c] = "clientLoop" /\ reqIdx[c] > 0) =>
        \E i \in ServerSet : \E k \in 1..Min({commitIndex[i], Len(log[i])}) :
            log[i][k].client = c /\ log[i][k].cmd.idx = reqIdx[c]

\* A client's Put is never overwritten by an older Put of the same client, which had returned before it began.
\* (The README does not list this; it is the least that a user of a key-value store relies on.)
OlderPutNeverOverwritesNewer ==
    \A i \in ServerSet : \A b \in 1..Min({commitIndex[i], Len(log[i])}) : \A a \in 1..(b - 1) :
        LET x == log[i][a]
            y == log[i][b]
        IN (x.client = y.client /\ x.cmd.type = "put" /\ y.cmd.type = "put" /\ x.cmd.key = y.cmd.key
              /\ y.cmd.idx < x.cmd.idx) => x.cmd.value = y.cmd.value

\* A leader only appends to its log.
LeaderAppendOnly ==
    [][\A i \in ServerSet : (state[i] = Leader /\ state'[i] = Leader) =>
          Len(log'[i]) >= Len(log[i]) /\ log[i] = SubSeq(log'[i], 1, Len(log[i]))]_vars

\* Terms and commit indexes never fall.
CountersOnlyRise ==
    [][\A i \in ServerSet : currentTerm'[i] >= currentTerm[i] /\ commitIndex'[i] >= commitIndex[i]]_vars

\* A server does not change its vote within a term.
OneVotePerTerm ==
    [][\A i \in ServerSet : (currentTerm'[i] = currentTerm[i] /\ votedFor[i] # Nil) => votedFor'[i] = votedFor[i]]_vars

\* While a server leads, its view of what a follower stores never falls.
MatchIndexOnlyRises ==
    [][\A i, j \in ServerSet : (state[i] = Leader /\ state'[i] = Leader) => matchIndex'[i][j] >= matchIndex[i][j]]_vars

\* A crashed server's term, role, log and store never change again.
CrashStop ==
    [][\A i \in Failed : /\ state'[i] = state[i] /\ currentTerm'[i] = currentTerm[i]
                         /\ log'[i] = log[i] /\ commitIndex'[i] = commitIndex[i]]_vars

\* A client that waits for a response gets back to its loop. The README disclaims this under crashes, and it needs
\* a leader, so it is checked for one server with no crash and no client timeout (RaftKVS.live.cfg).
ClientsLiveness == \A c \in ClientSet : (pc[c] = "rcvResp") ~> (pc[c] = "clientLoop")

\* There is a leader again and again. The README promises this for one server only, since votes can split
\* for ever, so it is checked for one server that does not crash (RaftKVS.live.cfg).
ElectionLiveness == []<>(\E i \in ServerSet : state[i] = Leader)

GoalCommitted == \E i \in ServerSet : commitIndex[i] > 0
GoalSecondLeaderWrites == \E i \in ServerSet : \E k \in 1..commitIndex[i] : log[i][k].term > log[i][1].term
GoalLogsConflict ==
    \E i, j \in ServerSet : \E k \in DOMAIN log[i] \cap DOMAIN log[j] : log[i][k].term # log[j][k].term
=============================================================================