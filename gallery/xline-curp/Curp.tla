-------------------------------- MODULE Curp --------------------------------
(* CURP as crates/curp implements it. notes.md has the scope and the findings. *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Node,            \* server ids; node 1 starts with is_leader = true
          Cmd,             \* a command is one propose id; 0 is the no-op, or "none"
          NumKeys,         \* command c writes the key c % NumKeys
          MaxTerm, MaxMsgs, MaxBatches,
          MinCampaignTerm  \* 0 as in the code; 1 makes nodes hear of term 1 before they campaign

VARIABLES term, role, votedFor,          \* State
          votes, sps,                    \* CandidateState
          nextIndex, matchIndex,         \* LeaderState
          log, commitIndex, lastAs,      \* Log
          specPools, uncommittedCmds,    \* spec_pool, uncommitted_pool
          respTxs,                       \* resp_txs, as pairs <<index, command whose client listens>>
          proposeQueue,                  \* propose_tx
          commitMsgs,                    \* as_tx: batches of committed entries
          syncTask,                      \* where each sync_follower_task is
          msgs, waiting, replies,        \* peer requests ever sent, those awaited, answers on their way
          proposal, clientMsgs,          \* what each client asked for; its undelivered requests
          conflict, er, asr,             \* each ResponseSender: its flag, and whose results it has sent
          recorded, outcome,             \* who recorded a command without conflict; what the client returned
          committedCmds                  \* history: commands in the order that leaders committed them

stVars     == <<term, role, votedFor>>
cstVars    == <<votes, sps>>
lstVars    == <<nextIndex, matchIndex>>
applyVars  == <<commitIndex, lastAs, respTxs, commitMsgs>>
netVars    == <<msgs, waiting, replies>>
streamVars == <<conflict, er, asr>>
clientVars == <<proposal, clientMsgs, recorded, outcome, proposeQueue>>
vars == <<stVars, cstVars, lstVars, applyVars, netVars, streamVars, clientVars,
          log, specPools, uncommittedCmds, syncTask, committedCmds>>

Range(s) == {s[i] : i \in DOMAIN s}
Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
Peers(n) == Node \ {n}
Key(c) == c % NumKeys
Clashes(c, S) == \E d \in S : Key(d) = Key(c)
TermAt(lg, i) == IF i = 0 THEN 0 ELSE lg[i].term
CmdsOf(entries) == SelectSeq([i \in 1..Len(entries) |-> entries[i].cmd], LAMBDA c : c # 0)
proposedCmds == {c \in Cmd : outcome[c] # "none"}

\* crates/curp/src/lib.rs:209-232
Quorum == Cardinality(Node) \div 2 + 1
RecoverQuorum == Quorum \div 2 + 1
SuperQuorum == Cardinality(Node) - Quorum + RecoverQuorum

\* crates/curp/src/server/raw_curp/mod.rs:162-231
Init ==
  /\ term = [n \in Node |-> IF n = 1 THEN 1 ELSE 0]
  /\ role = [n \in Node |-> IF n = 1 THEN "Leader" ELSE "Follower"]
  /\ votedFor = [n \in Node |-> 0]
  /\ votes = [n \in Node |-> {}]
  /\ sps = [n \in Node |-> {}]
  /\ nextIndex = [n \in Node |-> [f \in Node |-> 1]]
  /\ matchIndex = [n \in Node |-> [f \in Node |-> 0]]
  /\ log = [n \in Node |-> <<>>]
  /\ commitIndex = [n \in Node |-> 0]
  /\ lastAs = [n \in Node |-> 0]
  /\ specPools = [n \in Node |-> {}]
  /\ uncommittedCmds = [n \in Node |-> <<>>]
  /\ respTxs = [n \in Node |-> {}]
  /\ proposeQueue = [n \in Node |-> <<>>]
  /\ commitMsgs = [n \in Node |-> <<>>]
  /\ syncTask = [n \in Node |-> [f \in Node |-> IF n = 1 THEN "run" ELSE "wait"]]
  /\ msgs = {} /\ waiting = {} /\ replies = {}
  /\ proposal = [c \in Cmd |-> [leader |-> 0, term |-> 0, slow |-> FALSE]]
  /\ clientMsgs = {}
  /\ conflict = [c \in Cmd |-> FALSE]
  /\ er = [c \in Cmd |-> 0]
  /\ asr = [c \in Cmd |-> 0]
  /\ recorded = [c \in Cmd |-> {}]
  /\ outcome = [c \in Cmd |-> "none"]
  /\ committedCmds = <<>>

-----------------------------------------------------------------------------
\* crates/curp/src/server/conflict/spec_pool_new.rs:33-43
SpInsert(sp, c) == IF Clashes(c, sp) THEN sp ELSE sp \cup {c}

\* crates/curp/src/server/raw_curp/mod.rs:1748-1773, 1912-1918. resp_txs is not cleared.
StepDown(n, t, vote) ==
  /\ term' = [term EXCEPT ![n] = t]
  /\ role' = [role EXCEPT ![n] = "Follower"]
  /\ votedFor' = [votedFor EXCEPT ![n] = vote]
  /\ uncommittedCmds' = IF role[n] = "Leader" THEN [uncommittedCmds EXCEPT ![n] = <<>>] ELSE uncommittedCmds

\* crates/curp/src/server/raw_curp/mod.rs:1883-1909. A sender is matched to an entry by index alone.
TxAt(txs, i) == IF \E p \in txs : p[1] = i THEN (CHOOSE p \in txs : p[1] = i)[2] ELSE 0
Apply(n, lg, txs, ci) ==
  /\ commitIndex' = [commitIndex EXCEPT ![n] = ci]
  /\ lastAs' = [lastAs EXCEPT ![n] = Max(@, ci)]
  /\ respTxs' = [respTxs EXCEPT ![n] = {p \in txs : p[1] \notin (lastAs[n] + 1)..ci}]
  /\ commitMsgs' = [commitMsgs EXCEPT ![n] = Append(@,
        [k \in 1..(ci - lastAs[n]) |-> [cmd |-> lg[lastAs[n] + k].cmd, tx |-> TxAt(txs, lastAs[n] + k)]])]

\* crates/curp/src/server/raw_curp/mod.rs:1781-1797
CanCommit(n, lg, match, i, t) ==
  /\ commitIndex[n] < i
  /\ i <= Len(lg)
  /\ lg[i].term = t
  /\ Cardinality({f \in Peers(n) : match[f] >= i}) + 1 >= Quorum
NoteCommitted(lg, i) ==
  committedCmds' = committedCmds \o SelectSeq(CmdsOf(SubSeq(lg, 1, i)), LAMBDA c : c \notin Range(committedCmds))

\* An answer reaches only a caller that still waits for that request.
Answer(m, t, ok, hint, last, pool) ==
  [kind |-> m.kind, from |-> m.from, to |-> m.to, term |-> t, ok |-> ok, hint |-> hint, last |-> last, pool |-> pool]
Reply(m, r) ==
  /\ IF m \in waiting THEN waiting' = waiting \ {m} /\ replies' = replies \cup {r}
                      ELSE UNCHANGED <<waiting, replies>>
  /\ UNCHANGED msgs
Without(S, kind, n, F) == {x \in S : <<x.kind, x.from, x.to>> \notin {kind} \X {n} \X F}

-----------------------------------------------------------------------------
\* The client has learnt the leader and its term, and holds a lease there.
\* crates/curp/src/client/unary/propose_impl.rs:123-170, 199-228
Propose(c, l, slow) ==
  /\ outcome[c] = "none"
  /\ role[l] = "Leader"
  /\ proposal' = [proposal EXCEPT ![c] = [leader |-> l, term |-> term[l], slow |-> slow]]
  /\ outcome' = [outcome EXCEPT ![c] = "waiting"]
  /\ clientMsgs' = clientMsgs \cup {<<c, n>> : n \in Node}
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, netVars, streamVars, recorded, proposeQueue,
                 log, specPools, uncommittedCmds, syncTask, committedCmds>>

\* crates/curp/src/server/curp_node.rs:157-205
ProposeStream(n, c) ==
  /\ <<c, n>> \in clientMsgs
  /\ proposal[c].leader = n
  /\ clientMsgs' = clientMsgs \ {<<c, n>>}
  /\ IF term[n] = proposal[c].term
       THEN /\ proposeQueue' = [proposeQueue EXCEPT ![n] = Append(@, c)]
            /\ conflict' = [conflict EXCEPT ![c] = proposal[c].slow]
       ELSE UNCHANGED <<proposeQueue, conflict>>
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, netVars, er, asr, proposal, recorded, outcome,
                 log, specPools, uncommittedCmds, syncTask, committedCmds>>

\* crates/curp/src/server/raw_curp/mod.rs:525-539
RECURSIVE LeaderRecord(_, _, _, _)
LeaderRecord(batch, sp, ucp, clash) ==
  IF batch = <<>> THEN [sp |-> sp, clash |-> clash]
  ELSE LET c == Head(batch) IN
       LeaderRecord(Tail(batch), SpInsert(sp, c), ucp \cup {c},
                    IF Clashes(c, sp \cup ucp) THEN clash \cup {c} ELSE clash)

\* The first proposal of a batch goes last. Neither the role nor the term is looked at again.
\* crates/curp/src/server/curp_node.rs:230-255, 284-329; crates/curp/src/server/raw_curp/mod.rs:542-576
Batch(n) == Append(Tail(proposeQueue[n]), Head(proposeQueue[n]))
ProcessProposeLeader(n) ==
  /\ proposeQueue[n] # <<>>
  /\ LET batch == Batch(n)
         t     == proposal[batch[1]].term
         rec   == LeaderRecord(batch, specPools[n], Range(uncommittedCmds[n]), {})
         fast  == {c \in Range(batch) \ rec.clash : ~conflict[c]}
         lg    == log[n] \o [k \in 1..Len(batch) |-> [term |-> t, cmd |-> batch[k]]]
         txs   == {p \in respTxs[n] : p[1] \notin (Len(log[n]) + 1)..Len(lg)}
                    \cup {<<Len(log[n]) + k, batch[k]>> : k \in 1..Len(batch)}
     IN /\ specPools' = [specPools EXCEPT ![n] = rec.sp]
        /\ uncommittedCmds' = [uncommittedCmds EXCEPT ![n] = @ \o batch]
        /\ conflict' = [c \in Cmd |-> IF c \in rec.clash THEN TRUE ELSE conflict[c]]
        /\ er' = [c \in Cmd |-> IF c \in fast THEN c ELSE er[c]]
        /\ log' = [log EXCEPT ![n] = lg]
        /\ IF CanCommit(n, lg, matchIndex[n], Len(lg), t)
             THEN Apply(n, lg, txs, Len(lg)) /\ NoteCommitted(lg, Len(lg))
             ELSE /\ respTxs' = [respTxs EXCEPT ![n] = txs]
                  /\ UNCHANGED <<commitIndex, lastAs, commitMsgs, committedCmds>>
  /\ proposeQueue' = [proposeQueue EXCEPT ![n] = <<>>]
  /\ UNCHANGED <<stVars, cstVars, lstVars, netVars, asr, proposal, clientMsgs, recorded, outcome, syncTask>>

\* A record carries no term, and is taken whatever the node's role and log.
\* crates/curp/src/server/curp_node.rs:208-217; crates/curp/src/server/raw_curp/mod.rs:509-522
ProcessProposeNonLeader(n, c) ==
  /\ <<c, n>> \in clientMsgs
  /\ proposal[c].leader # n
  /\ clientMsgs' = clientMsgs \ {<<c, n>>}
  /\ IF Clashes(c, specPools[n])
       THEN UNCHANGED <<specPools, recorded>>
       ELSE /\ specPools' = [specPools EXCEPT ![n] = @ \cup {c}]
            /\ recorded' = [recorded EXCEPT ![c] = @ \cup {n}]
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, netVars, streamVars, proposal, outcome, proposeQueue,
                 log, uncommittedCmds, syncTask, committedCmds>>

Return(c, how) ==
  /\ outcome[c] = "waiting"
  /\ outcome' = [outcome EXCEPT ![c] = how]
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, netVars, streamVars, proposal, clientMsgs, recorded,
                 proposeQueue, log, specPools, uncommittedCmds, syncTask, committedCmds>>

\* crates/curp/src/client/unary/propose_impl.rs:62-66, 199-228, 260-274
ClientFast(c) ==
  /\ er[c] # 0
  /\ ~conflict[c]
  /\ Cardinality(recorded[c]) >= SuperQuorum - 1
  /\ Return(c, "fast")

\* crates/curp/src/client/unary/propose_impl.rs:57-66, 260-274
ClientSlow(c) == asr[c] # 0 /\ Return(c, "slow")

\* A refusal, a closed stream or a timeout. A retry has a new propose id, so it is another command.
\* crates/curp/src/client/unary/propose_impl.rs:234-249, 289-297
ClientFail(c) == Return(c, "failed")

-----------------------------------------------------------------------------
\* Any earlier call to f has been answered or has timed out.
\* crates/curp/src/server/curp_node.rs:765-799, 1045-1071; crates/curp/src/server/raw_curp/mod.rs:1267-1318
AppendRequest(n, f) ==
  LET prev == nextIndex[n][f] - 1 IN
  [kind |-> "Append", from |-> n, to |-> f, term |-> term[n], index |-> prev, logTerm |-> TermAt(log[n], prev),
   entries |-> SubSeq(log[n], prev + 1, Len(log[n])), commit |-> commitIndex[n]]
Sync(n, f) ==
  /\ n # f
  /\ syncTask[n][f] = "run"
  /\ role[n] = "Leader"
  /\ nextIndex[n][f] <= Len(log[n]) + 1
  /\ msgs' = msgs \cup {AppendRequest(n, f)}
  /\ waiting' = Without(waiting, "Append", n, {f}) \cup {AppendRequest(n, f)}
  /\ replies' = Without(replies, "Append", n, {f})
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, streamVars, clientVars,
                 log, specPools, uncommittedCmds, syncTask, committedCmds>>

\* The task ends for good once it finds that its node no longer leads.
\* crates/curp/src/server/curp_node.rs:784-800
SyncExit(n, f) ==
  /\ n # f
  /\ \/ syncTask[n][f] = "leaving"
     \/ syncTask[n][f] = "run" /\ role[n] # "Leader"
  /\ syncTask' = [syncTask EXCEPT ![n][f] = "exited"]
  /\ waiting' = Without(waiting, "Append", n, {f})
  /\ replies' = Without(replies, "Append", n, {f})
  /\ UNCHANGED <<stVars, cstVars, lstVars, applyVars, streamVars, clientVars, msgs,
                 log, specPools, uncommittedCmds, committedCmds>>

\* crates/curp/src/server/raw_curp/log.rs:376-432. Whatever follows the request's entries is cut off, conflict or not.
Accepts(m) ==
  /\ m.term >= term[m.to]
  /\ m.index <= Len(log[m.to])
  /\ TermAt(log[m.to], m.index) = m.logTerm
Merged(lg, m) ==
  LET same == Cardinality({k \in 1..Min(Len(m.entries), Len(lg) - m.index) :
                             \A j \in 1..k : lg[m.index + j].term = m.entries[j].term})
  IN SubSeq(lg, 1, m.index + same) \o SubSeq(m.entries, same + 1, Len(m.entries))
AppendReply(m) ==
  Answer(m, Max(m.term, term[m.to]), Accepts(m), IF Accepts(m) THEN 0 ELSE commitIndex[m.to] + 1,
         IF m.entries = <<>> THEN 0 ELSE m.index + Len(m.entries), {})

\* A candidate of the same term stays a candidate, and commit_index may fall.
\* crates/curp/src/server/curp_node.rs:411-435; crates/curp/src/server/raw_curp/mod.rs:745-824
HandleAppend(m) ==
  LET n == m.to IN
  /\ m.kind = "Append"
  /\ Len(commitMsgs[n]) < MaxBatches
  /\ IF m.term > term[n] THEN StepDown(n, m.term, 0) ELSE UNCHANGED <<stVars, uncommittedCmds>>
  /\ IF Accepts(m)
       THEN LET lg == Merged(log[n], m)
                ci == Min(m.commit, Len(lg))
            IN /\ log' = [log EXCEPT ![n] = lg]
               /\ IF ci > commitIndex[n] THEN Apply(n, lg, respTxs[n], ci)
                  ELSE /\ commitIndex' = [commitIndex EXCEPT ![n] = ci]
                       /\ UNCHANGED <<lastAs, respTxs, commitMsgs>>
       ELSE UNCHANGED <<log, applyVars>>
  /\ Reply(m, AppendReply(m))
  /\ UNCHANGED <<cstVars, lstVars, streamVars, clientVars, specPools, syncTask, committedCmds>>

\* crates/curp/src/server/raw_curp/state.rs:222-233
Matched(r) == [matchIndex[r.from] EXCEPT ![r.to] = Max(@, r.last)]
UpdateMatch(r) ==
  IF r.last > matchIndex[r.from][r.to]
    THEN /\ matchIndex' = [matchIndex EXCEPT ![r.from][r.to] = r.last]
         /\ nextIndex' = [nextIndex EXCEPT ![r.from][r.to] = r.last + 1]
    ELSE UNCHANGED lstVars
Commits(r) ==
  /\ r.term <= term[r.from]
  /\ role[r.from] = "Leader"
  /\ r.ok
  /\ CanCommit(r.from, log[r.from], Matched(r), r.last, term[r.from])

\* An answer that completes a quorum.
\* crates/curp/src/server/raw_curp/mod.rs:863-874
Commit(r) ==
  /\ r.kind = "Append"
  /\ Commits(r)
  /\ UpdateMatch(r)
  /\ Apply(r.from, log[r.from], respTxs[r.from], r.last)
  /\ NoteCommitted(log[r.from], r.last)
  /\ replies' = replies \ {r}
  /\ UNCHANGED <<stVars, cstVars, streamVars, clientVars, msgs, waiting, log, specPools, uncommittedCmds, syncTask>>

\* Any other answer.
\* crates/curp/src/server/raw_curp/mod.rs:829-877
HandleAppendResp(r) ==
  LET n == r.from
      leave == syncTask' = [syncTask EXCEPT ![n][r.to] = "leaving"] IN
  /\ r.kind = "Append"
  /\ ~Commits(r)
  /\ IF r.term > term[n] THEN StepDown(n, r.term, 0) /\ leave /\ UNCHANGED lstVars
     ELSE /\ UNCHANGED <<stVars, uncommittedCmds>>
          /\ IF role[n] # "Leader" THEN leave /\ UNCHANGED lstVars
             ELSE IF r.ok THEN UpdateMatch(r) /\ UNCHANGED syncTask
             ELSE nextIndex' = [nextIndex EXCEPT ![n][r.to] = r.hint] /\ UNCHANGED <<matchIndex, syncTask>>
  /\ replies' = replies \ {r}
  /\ UNCHANGED <<cstVars, applyVars, streamVars, clientVars, msgs, waiting, log, specPools, committedCmds>>

RECURSIVE RemoveEach(_, _)
RemoveEach(ucp, cs) ==
  IF cs = <<>> THEN ucp
  ELSE LET before == Cardinality({k \in 1..Len(ucp) : \A j \in 1..k : ucp[j] # Head(cs)})
       IN RemoveEach(SubSeq(ucp, 1, before) \o SubSeq(ucp, before + 2, Len(ucp)), Tail(cs))

\* The after-sync task takes one batch: it answers the clients and empties the pools.
\* crates/curp/src/server/curp_node.rs:804-821; crates/curp/src/server/cmd_worker/mod.rs:21-145
ProcessCommitMsg(n) ==
  /\ commitMsgs[n] # <<>>
  /\ LET batch == Head(commitMsgs[n])
         told  == {x \in Range(batch) : x.cmd # 0 /\ x.tx # 0}
         txs   == {x.tx : x \in told}
         ResultFor(c) == (CHOOSE x \in told : x.tx = c).cmd
     IN /\ specPools' = [specPools EXCEPT ![n] = @ \ Range(CmdsOf(batch))]
        /\ uncommittedCmds' = [uncommittedCmds EXCEPT ![n] = RemoveEach(@, CmdsOf(batch))]
        /\ asr' = [c \in Cmd |-> IF c \in txs THEN ResultFor(c) ELSE asr[c]]
        /\ er' = [c \in Cmd |-> IF c \in txs /\ conflict[c] THEN ResultFor(c) ELSE er[c]]
  /\ commitMsgs' = [commitMsgs EXCEPT ![n] = Tail(@)]
  /\ UNCHANGED <<stVars, cstVars, lstVars, netVars, clientVars, conflict, commitIndex, lastAs, respTxs,
                 log, syncTask, committedCmds>>

-----------------------------------------------------------------------------
\* The calls of any earlier campaign have ended, as in election_task.
\* crates/curp/src/server/raw_curp/mod.rs:1216-1228, 1687-1734; crates/curp/src/server/curp_node.rs:971-1003
VoteRequest(n, f) ==
  [kind |-> "Vote", from |-> n, to |-> f, term |-> term[n] + 1, index |-> Len(log[n]),
   logTerm |-> TermAt(log[n], Len(log[n])), entries |-> <<>>, commit |-> 0]
Campaign(n) ==
  /\ role[n] # "Leader"
  /\ term[n] \in MinCampaignTerm..(MaxTerm - 1)
  /\ term' = [term EXCEPT ![n] = @ + 1]
  /\ role' = [role EXCEPT ![n] = "Candidate"]
  /\ votedFor' = [votedFor EXCEPT ![n] = n]
  /\ votes' = [votes EXCEPT ![n] = {n}]
  /\ sps' = [sps EXCEPT ![n] = {<<n, specPools[n]>>}]
  /\ msgs' = msgs \cup {VoteRequest(n, f) : f \in Peers(n)}
  /\ waiting' = Without(waiting, "Vote", n, Node) \cup {VoteRequest(n, f) : f \in Peers(n)}
  /\ replies' = Without(replies, "Vote", n, Node)
  /\ UNCHANGED <<lstVars, applyVars, streamVars, clientVars, log, specPools, uncommittedCmds, syncTask, committedCmds>>

\* crates/curp/src/server/curp_node.rs:438-467; crates/curp/src/server/raw_curp/mod.rs:883-935
Grants(m) ==
  LET n == m.to
      mine == TermAt(log[n], Len(log[n])) IN
  /\ \/ m.term > term[n]
     \/ m.term = term[n] /\ role[n] = "Follower" /\ votedFor[n] \in {0, m.from}
  /\ IF m.logTerm = mine THEN m.index >= Len(log[n]) ELSE m.logTerm > mine
VoteReply(m) == Answer(m, Max(m.term, term[m.to]), Grants(m), 0, 0, IF Grants(m) THEN specPools[m.to] ELSE {})
HandleVote(m) ==
  LET n == m.to IN
  /\ m.kind = "Vote"
  /\ IF m.term > term[n] THEN StepDown(n, m.term, IF Grants(m) THEN m.from ELSE 0)
     ELSE /\ votedFor' = IF Grants(m) THEN [votedFor EXCEPT ![n] = m.from] ELSE votedFor
          /\ UNCHANGED <<term, role, uncommittedCmds>>
  /\ Reply(m, VoteReply(m))
  /\ UNCHANGED <<cstVars, lstVars, applyVars, streamVars, clientVars, log, specPools, syncTask, committedCmds>>

Wins(r) ==
  /\ r.term <= term[r.from]
  /\ role[r.from] = "Candidate"
  /\ r.ok
  /\ Cardinality(votes[r.from] \cup {r.to}) >= Quorum
EndCampaign(n) == waiting' = Without(waiting, "Vote", n, Node) /\ replies' = Without(replies, "Vote", n, Node)

\* An answer that does not win the election.
\* crates/curp/src/server/raw_curp/mod.rs:1010-1042; crates/curp/src/server/curp_node.rs:1016-1031
HandleVoteResp(r) ==
  LET n == r.from IN
  /\ r.kind = "Vote"
  /\ ~Wins(r)
  /\ IF r.term > term[n] THEN StepDown(n, r.term, 0) /\ EndCampaign(n) /\ UNCHANGED cstVars
     ELSE /\ UNCHANGED <<stVars, uncommittedCmds>>
          /\ IF role[n] # "Candidate" THEN EndCampaign(n) /\ UNCHANGED cstVars
             ELSE /\ replies' = replies \ {r}
                  /\ UNCHANGED waiting
                  /\ IF r.ok THEN /\ votes' = [votes EXCEPT ![n] = @ \cup {r.to}]
                                  /\ sps' = [sps EXCEPT ![n] = @ \cup {<<r.to, r.pool>>}]
                             ELSE UNCHANGED cstVars
  /\ UNCHANGED <<lstVars, applyVars, streamVars, clientVars, msgs, log, specPools, syncTask, committedCmds>>

\* crates/curp/src/server/raw_curp/mod.rs:1800-1859. The order is a HashMap's.
Recovered(r) ==
  LET pools == sps[r.from] \cup {<<r.to, r.pool>>} IN
  {c \in UNION {p[2] : p \in pools} : Cardinality({p \in pools : c \in p[2]}) >= RecoverQuorum}
    \ Range(CmdsOf(log[r.from]))
Orders(S) == {s \in [1..Cardinality(S) -> S] : Range(s) = S}

\* The winner appends a no-op and the recovered commands. match_index is not reset.
\* crates/curp/src/server/raw_curp/mod.rs:1044-1072, 1737-1745, 1862-1880
LeaderChange(r, order) ==
  LET n  == r.from
      lg == Append(log[n], [term |-> term[n], cmd |-> 0])
              \o [k \in 1..Len(order) |-> [term |-> term[n], cmd |-> order[k]]] IN
  /\ r.kind = "Vote"
  /\ Wins(r)
  /\ role' = [role EXCEPT ![n] = "Leader"]
  /\ votes' = [votes EXCEPT ![n] = @ \cup {r.to}]
  /\ sps' = [sps EXCEPT ![n] = {}]
  /\ log' = [log EXCEPT ![n] = lg]
  /\ specPools' = [specPools EXCEPT ![n] = LeaderRecord(order, @, {}, {}).sp]
  /\ uncommittedCmds' = [uncommittedCmds EXCEPT ![n] = @ \o CmdsOf(SubSeq(lg, commitIndex[n] + 1, Len(lg)))]
  /\ nextIndex' = [nextIndex EXCEPT ![n] = [f \in Node |-> IF f = n THEN 1 ELSE Len(lg) + 1]]
  /\ syncTask' = [syncTask EXCEPT ![n] = [f \in Node |-> IF syncTask[n][f] = "wait" THEN "run" ELSE syncTask[n][f]]]
  /\ EndCampaign(n)
  /\ UNCHANGED <<term, votedFor, matchIndex, applyVars, streamVars, clientVars, msgs, committedCmds>>

Next ==
  \/ \E c \in Cmd, l \in Node, slow \in BOOLEAN : Propose(c, l, slow)
  \/ \E n \in Node, c \in Cmd : ProposeStream(n, c) \/ ProcessProposeNonLeader(n, c)
  \/ \E n \in Node : ProcessProposeLeader(n) \/ ProcessCommitMsg(n) \/ Campaign(n)
  \/ \E c \in Cmd : ClientFast(c) \/ ClientSlow(c) \/ ClientFail(c)
  \/ \E n \in Node, f \in Node : Sync(n, f) \/ SyncExit(n, f)
  \/ \E m \in msgs : HandleAppend(m) \/ HandleVote(m)
  \/ \E r \in replies : Commit(r) \/ HandleAppendResp(r) \/ HandleVoteResp(r)
  \/ \E r \in replies : \E order \in Orders(Recovered(r)) : LeaderChange(r, order)

Spec == Init /\ [][Next]_vars

\* Tasks run, a proposal reaches its leader, and a call that is repeated for ever gets through.
FairSpec ==
  /\ Spec
  /\ \A n \in Node : /\ WF_vars(ProcessProposeLeader(n))
                     /\ WF_vars(ProcessCommitMsg(n))
                     /\ WF_vars(\E c \in Cmd : ProposeStream(n, c))
  /\ \A n \in Node : \A f \in Peers(n) :
       /\ WF_vars(Sync(n, f))
       /\ SF_vars(\E m \in waiting : m.from = n /\ m.to = f /\ HandleAppend(m))
       /\ SF_vars(\E r \in replies : r.from = n /\ r.to = f /\ (Commit(r) \/ HandleAppendResp(r)))

Bound == Cardinality(msgs) <= MaxMsgs

-----------------------------------------------------------------------------
InCommitMsgs(n) == UNION {Range(CmdsOf(b)) : b \in Range(commitMsgs[n])}

\* No speculative pool holds two commands on the same key.
SpeculativeConflictInv == \A n \in Node : \A c, d \in specPools[n] : Key(c) = Key(d) => c = d

\* Each node's uncommitted pool holds only commands that a client proposed.
UncommittedValidityInv == \A n \in Node : Range(uncommittedCmds[n]) \subseteq proposedCmds

\* Each speculative pool holds only commands that a client proposed.
SpeculativeValidityInv == \A n \in Node : specPools[n] \subseteq proposedCmds

\* Only commands that a client proposed are committed.
CommittedValidityInv == Range(committedCmds) \subseteq proposedCmds

\* A node hands to its after-sync task (the code's commit message) only commands that a leader committed.
CommitMessageValidityInv == \A n \in Node : InCommitMsgs(n) \subseteq Range(committedCmds)

\* A proposed command is eventually committed, unless a later term begins first: no version of this code can promise
\* more, since a deposed leader's proposal may be refused or overwritten, and the client retries under a new id.
EventualCommitLiveness ==
  \A c \in Cmd : (c \in proposedCmds) ~> (c \in Range(committedCmds) \/ \E n \in Node : term[n] > proposal[c].term)

\* A command that a node learns to be committed eventually leaves its speculative pool (that it stays out is
\* AppliedStaysOutOfSpecPool).
SpeculativeEmptyLiveness == \A c \in Cmd : \A n \in Node : (c \in InCommitMsgs(n)) ~> (c \notin specPools[n])

\* A command that a node has applied is not in its speculative pool, from which nothing would remove it again.
AppliedStaysOutOfSpecPool ==
  \A n \in Node : specPools[n] \cap Range(CmdsOf(SubSeq(log[n], 1, commitIndex[n]))) \subseteq InCommitMsgs(n)

\* No two nodes lead in the same term.
OneLeaderPerTerm == \A a, b \in Node : role[a] = "Leader" /\ role[b] = "Leader" /\ term[a] = term[b] => a = b

\* No two nodes lead in the same term, after the first term, whose leader is configured.
OneLeaderPerLaterTerm ==
  \A a, b \in Node : role[a] = "Leader" /\ role[b] = "Leader" /\ term[a] = term[b] /\ term[a] > 1 => a = b

\* A command that succeeded on the fast path is in the log of every leader of a later term.
FastAckSurvives ==
  \A c \in Cmd, n \in Node :
    outcome[c] = "fast" /\ role[n] = "Leader" /\ term[n] > proposal[c].term => c \in Range(CmdsOf(log[n]))

\* A command succeeds on the fast path only if a super quorum, the leader included, found no conflict.
FastAckHasSuperQuorum ==
  \A c \in Cmd : outcome[c] = "fast" =>
    er[c] = c /\ ~conflict[c] /\ Cardinality(recorded[c] \cup {proposal[c].leader}) >= SuperQuorum

\* A client that waited for the sync is given the results of its own command.
SlowAckIsOwn == \A c \in Cmd : outcome[c] = "slow" => er[c] = c /\ asr[c] = c

\* A leader has a running task to replicate to each follower.
LeaderHasSyncTasks == \A n \in Node : role[n] = "Leader" => \A f \in Peers(n) : syncTask[n][f] # "exited"

\* A node keeps every entry that it knows to be committed.
CommittedEntriesStay ==
  [][\A n \in Node : Len(log'[n]) >= commitIndex[n]
                       /\ SubSeq(log'[n], 1, commitIndex[n]) = SubSeq(log[n], 1, commitIndex[n])]_vars

\* Only a leader puts a client's proposal in its log.
OnlyLeadersAppend ==
  [][\A n \in Node : proposeQueue'[n] # proposeQueue[n] /\ log'[n] # log[n] => role[n] = "Leader"]_vars

\* A node's term, and the index up to which it has applied entries, never fall.
TermsAndAppliedOnlyRise == [][\A n \in Node : term'[n] >= term[n] /\ lastAs'[n] >= lastAs[n]]_vars

\* A node does not change its vote within a term.
OneVotePerTerm == [][\A n \in Node : term'[n] = term[n] /\ votedFor[n] # 0 => votedFor'[n] = votedFor[n]]_vars

GoalFastAck == \E c \in Cmd : outcome[c] = "fast"
GoalSecondLeaderCommits == \E n \in Node : role[n] = "Leader" /\ commitIndex[n] > 0 /\ log[n][commitIndex[n]].term > 1
GoalFirstLeaderReturns == role[1] = "Leader" /\ term[1] > 1
GoalStaleSender == \E n \in Node : \E p \in respTxs[n] : p[1] <= Len(log[n]) /\ log[n][p[1]].cmd \notin {0, p[2]}
=============================================================================