version: 1
spec: Curp.tla
constants:
  Node: '{1, 2, 3}'
  Cmd: '1..40'
  NumKeys: '4'
  MaxTerm: '1000'
  MaxBatches: '1000'
  MaxMsgs: '100000'
  MinCampaignTerm: '0'
define: |
  Entries(l) == [k \in 1..Len(l) |-> [term |-> l[k][1], cmd |-> IF Len(l[k]) = 2 THEN l[k][2] ELSE -1]]
  Req(kind, from, to, x, entries, commit) ==
    [kind |-> kind, from |-> from, to |-> to, term |-> x.term, index |-> x.index, logTerm |-> x.logTerm, entries |-> entries, commit |-> commit]
  AppendOf(x) == Req("Append", x.from, x.n, x, Entries(x.entries), x.commit)
  VoteOf(x) == Req("Vote", x.from, x.n, x, <<>>, 0)
  AppendRespOf(x) == [kind |-> "Append", from |-> x.n, to |-> x.f, term |-> x.term, ok |-> x.ok, hint |-> x.hint, last |-> x.last, pool |-> {}]
  VoteRespOf(x) == [kind |-> "Vote", from |-> x.n, to |-> x.f, term |-> x.term, ok |-> x.ok, hint |-> 0, last |-> 0, pool |-> Range(x.pool)]
events:
  Propose:
    action: Propose(e.c, e.leader, ~e.fast)
    after:
      proposal[e.c]: '[leader |-> e.leader, term |-> e.req[1].term, slow |-> e.req[1].slow]'
    expect: ['Len(e.req) = 1']
  Return:
    - when: e.er > 0 /\ e.asr = 0
      action: ClientFast(e.c)
      after: &result
        er[e.c]: e.er
        'IF outcome[e.c] = "slow" THEN asr[e.c] ELSE 0': e.asr
    - when: e.asr > 0
      action: ClientSlow(e.c)
      after: *result
    - when: e.er = 0 /\ e.asr = 0
      action: ClientFail(e.c)
  ProposeStream:
    action: ProposeStream(e.n, e.c)
    after:
      Len(proposeQueue[e.n]): e.queued
      e.c \in Range(proposeQueue[e.n]): e.ok
  Mutatives:
    action: ProcessProposeLeader(e.n)
    before:
      Batch(e.n): e.batch
    after: &node
      term[e.n]: e.s.term
      role[e.n]: e.s.role
      votedFor[e.n]: e.s.voted
      log[e.n]: Entries(e.s.log)
      commitIndex[e.n]: e.s.commit
      lastAs[e.n]: e.s.last_as
      specPools[e.n]: Range(e.s.sp)
      uncommittedCmds[e.n]: e.s.ucp
      '{<<p[1], conflict[p[2]]>> : p \in respTxs[e.n]}': Range(e.s.txs)
      '{<<f, nextIndex[e.n][f]>> : f \in Peers(e.n)}': Range(e.s.next)
      '{<<f, matchIndex[e.n][f]>> : f \in Peers(e.n)}': Range(e.s.matched)
      votes[e.n]: Range(e.s.votes)
      sps[e.n]: '{<<p[1], Range(p[2])>> : p \in Range(e.s.sps)}'
  Record:
    action: ProcessProposeNonLeader(e.n, e.c)
    after: *node
    expect: ['e.conflict = (e.n \notin recorded''[e.c])']
  Sync:
    action: Sync(e.n, e.f)
    before:
      AppendRequest(e.n, e.f): Req("Append", e.n, e.f, e, Entries(e.entries), e.commit)
  SyncExit:
    action: SyncExit(e.n, e.f)
  Append:
    action: HandleAppend(AppendOf(e))
    after: *node
    expect: ['LET r == AppendReply(AppendOf(e)) IN e.reply = <<r.term, r.ok, r.hint>>']
  AppendResp:
    - action: Commit(AppendRespOf(e))
      after: *node
      expect: ['~e.stop']
    - action: HandleAppendResp(AppendRespOf(e))
      after: *node
      expect: ['e.stop = (syncTask''[e.n][e.f] = "leaving")']
  AfterSyncDone:
    stutter: the end of the call whose step AfterSync took; it compares the state that the step left
    after: *node
  AfterSync:
    action: ProcessCommitMsg(e.n)
    expect: ['LET b == SelectSeq(Head(commitMsgs[e.n]), LAMBDA x : x.cmd # 0) IN e.batch = [k \in 1..Len(b) |-> <<b[k].cmd, b[k].tx # 0>>]']
  Campaign:
    - when: Len(e.vote) > 0
      action: Campaign(e.n)
      after: *node
      expect: ['LET m == VoteRequest(e.n, 0) IN e.vote = << <<m.term, m.index, m.logTerm>> >>']
    - when: Len(e.vote) = 0
      refuses: Campaign(e.n)
      after: *node
  Vote:
    action: HandleVote(VoteOf(e))
    after: *node
    expect: ['LET r == VoteReply(VoteOf(e)) IN e.reply[1] = r.term /\ e.reply[2] = r.ok /\ Range(e.reply[3]) = r.pool']
  VoteResp:
    - when: e.won
      choose: { order: Orders(Recovered(VoteRespOf(e))) }
      action: LeaderChange(VoteRespOf(e), order)
      after: *node
      expect: ['~e.over']
    - when: ~e.won
      action: HandleVoteResp(VoteRespOf(e))
      after: *node
      expect: ['e.over = (role''[e.n] # "Candidate")']
waive:
  hidden:
    committedCmds: a history variable that only properties read
    msgs: the network, which is no state of the code; each request is compared when it is sent and must be in this set when it is handled
    waiting: the open calls of the network; an answer is accepted only if its request was in this set
    replies: the network; each answer is compared when it is made and must be in this set when it is handled
    clientMsgs: the network; each client request must be in this set when it is handled
  branches:
    "HandleVoteResp: r.ok": a granted vote that does not yet win needs four or more nodes, and the traced cluster has three
    "ProcessProposeLeader: CanCommit": committing at once is for a single node (or a match_index left over from an earlier term, which no run has reached), and the traced cluster has three nodes
