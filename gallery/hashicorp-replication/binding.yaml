version: 1
spec: Raft.tla
constants:
  Node: '{1, 2, 3}'
  PreVoters: '{1, 2}'
  MaxAppend: '2'
  MaxBatch: '10'
  MaxTerm: '1000000'
  MaxLog: '1000000'
  MaxMsgs: '1000000'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  AskOf(kind, x) == [type |-> kind, from |-> x.from, to |-> x.to, term |-> x.term, lastIdx |-> x.lastIdx, lastTerm |-> x.lastTerm]
  AppOf(x) == [type |-> "Append", from |-> x.from, to |-> x.to, term |-> x.term, prev |-> x.prev, prevTerm |-> x.prevTerm, entries |-> x.entries, commit |-> x.commit]
  AnsOf(kind, n, x) == Answer(kind, x.from, n, x.round, x.term, x.granted)
  Asked(kind, answer, list) == {AskOf(kind, x) : x \in Items(list)} \cup {Answer(answer, x.from, x.from, x.term, x.term, TRUE) : x \in Items(list)}
  Is(r, x) == r.n = x.n /\ r.term = x.term /\ r.peer = x.peer
  The(x) == CHOOSE r \in repl : Is(r, x)
  Fresh(list) == {x.id : x \in {y \in Items(list) : y.fresh}}
events:
  Restart:
    action: Restart(e.node.id)
    after: &node
      term[e.node.id]: e.node.term
      '(term[e.node.id])': e.node.stored
      state[e.node.id]: e.node.state
      leader[e.node.id]: e.node.leader
      '(leader[e.node.id])': e.node.leaderID
      vote[e.node.id]: e.node.vote
      log[e.node.id]: e.node.log
      Len(log[e.node.id]): e.node.lastIdx
      LastTerm(e.node.id): e.node.lastTerm
      commit[e.node.id]: e.node.commit
      applied[e.node.id]: e.node.applied
  Follow:
    - { action: LeaveLoop(e.node.id), after: *node }
    - { refuses: LeaveLoop(e.node.id), after: *node, before: { 'pc[e.node.id]': '"follow"' } }
  TimerQuiet: { refuses: 'HeartbeatTimeout(e.node.id, e.silent)', after: *node }
  Timeout: { action: 'HeartbeatTimeout(e.node.id, e.silent)', after: *node }
  FollowerRefuses: { refuses: 'ClientAppend(e.node.id, 1)', after: *node }
  CandidateRefuses: { refuses: 'ClientAppend(e.node.id, 1)', after: *node }
  Campaign:
    action: Campaign(e.node.id)
    after: *node
    expect:
      - |
        cand'[e.node.id].round = e.round
      - |
        msgs' = msgs \cup Asked("PreVote", "PreVoteResp", e.pre) \cup Asked("Vote", "VoteResp", e.asked)
      - Len(e.pre) + Len(e.asked) = Cardinality(Node) - 1
  ElectionTimeout: { action: ElectionTimeout(e.node.id), after: *node }
  PreNewer:
    action: PreVoteNewerTerm(AnsOf("PreVoteResp", e.node.id, e.m))
    after: *node
  PreCounted:
    - when: e.m.granted
      action: CountPreVote(AnsOf("PreVoteResp", e.node.id, e.m))
      refuses: PreVoteNewerTerm(AnsOf("PreVoteResp", e.node.id, e.m))
      after: *node
      expect:
        - |
          msgs' = msgs \cup Asked("Vote", "VoteResp", e.asked)
        - |
          pc'[e.node.id] # "follow" => Cardinality(cand'[e.node.id].votes) = e.tally
    - when: ~e.m.granted
      refuses:
        - CountPreVote(AnsOf("PreVoteResp", e.node.id, e.m))
        - PreVoteNewerTerm(AnsOf("PreVoteResp", e.node.id, e.m))
      after: *node
      expect:
        - e.asked = <<>>
        - Awaited(AnsOf("PreVoteResp", e.node.id, e.m), "pre")
        - Cardinality(cand[e.node.id].votes) = e.tally
  VoteNewer:
    action: VoteNewerTerm(AnsOf("VoteResp", e.node.id, e.m))
    after: *node
  VoteWon:
    action: CountVote(AnsOf("VoteResp", e.node.id, e.m))
    refuses: VoteNewerTerm(AnsOf("VoteResp", e.node.id, e.m))
    after: *node
  VoteCounted:
    - when: e.m.granted
      action: CountVote(AnsOf("VoteResp", e.node.id, e.m))
      after: *node
      expect:
        - Cardinality(cand[e.node.id].votes) + 1 = e.tally
    - when: ~e.m.granted
      refuses:
        - CountVote(AnsOf("VoteResp", e.node.id, e.m))
        - VoteNewerTerm(AnsOf("VoteResp", e.node.id, e.m))
      after: *node
      expect:
        - Awaited(AnsOf("VoteResp", e.node.id, e.m), "vote")
        - Cardinality(cand[e.node.id].votes) = e.tally
  PreVote:
    action: RequestPreVote(AskOf("PreVote", e.m))
    after: *node
    expect:
      - |
        msgs' = msgs \cup {Answer("PreVoteResp", e.m.to, e.m.from, e.m.term, e.resp[1].term, e.resp[1].granted)}
      - |
        Len(e.resp) = 1
  Vote:
    action: RequestVote(AskOf("Vote", e.m))
    after: *node
    expect:
      - |
        msgs' = msgs \cup {Answer("VoteResp", e.m.to, e.m.from, e.m.term, e.resp[1].term, e.resp[1].granted)}
      - |
        Len(e.resp) = 1 /\ e.contact = IF vote' # vote THEN <<TRUE>> ELSE <<>>
  Append:
    - when: ~e.fast
      action: AppendEntries(AppOf(e.m))
      after: *node
      expect: &appended
        - |
          msgs' = msgs \cup {AppendResp(AppOf(e.m), e.resp[1].term, e.resp[1].last, e.resp[1].success)}
        - |
          Len(e.resp) = 1 /\ e.contact = IF e.resp[1].success THEN <<TRUE>> ELSE <<>>
    - when: e.fast
      action: FastHeartbeat(AppOf(e.m))
      after: *node
      expect: *appended
  Start:
    action: StartLeading(e.node.id)
    after: *node
    expect: &lead
      - |
        pc'[e.node.id] # "follow" => LET l == lead'[e.node.id] IN l.start = e.lead.start /\ l.commit = e.lead.commit /\ l.match = e.lead.match
  Dispatch:
    - when: e.noop
      action: AppendNoop(e.node.id)
      refuses: ClientAppend(e.node.id, e.k)
      after: *node
      expect: *lead
    - when: ~e.noop
      action: ClientAppend(e.node.id, e.k)
      refuses: AppendNoop(e.node.id)
      after: *node
      expect: *lead
  Commit: { action: AdvanceCommit(e.node.id), after: *node, expect: *lead }
  StepDown: { action: StepDown(e.node.id), after: *node }
  Lease:
    - { action: 'LeaseExpires(e.node.id, Fresh(e.peers))', after: *node }
    - { refuses: 'LeaseExpires(e.node.id, Fresh(e.peers))', after: *node }
  Wake:
    choose: { r: repl }
    when: Is(r, e.r)
    action: Wake(r)
    after: { The(e.r).next: e.next, The(e.r).last: e.last }
  Send:
    choose: { r: repl }
    when: Is(r, e.r)
    action: SendAppend(r)
    refuses: LogMissing(r)
    after: { The(e.r).req: AppOf(e.m) }
    expect:
      - Active(r) => (lead[r.n].commitCh = e.commitCh /\ lead[r.n].stepDown = e.stepDown)
      - |
        msgs' = msgs \cup {AppOf(e.m)}
  Missing:
    choose: { r: repl }
    when: Is(r, e.r)
    action: LogMissing(r)
    refuses: SendAppend(r)
  Fail:
    choose: { r: repl }
    when: Is(r, e.r)
    action: AppendFails(r)
  Reply:
    - choose: { r: repl }
      when: Is(r, e.r) /\ e.resp.term > e.r.term
      action: &stale ReplyStale(r, AppendResp(r.req, e.resp.term, e.resp.last, e.resp.success))
      refuses:
        - &accepted ReplyAccepted(r, AppendResp(r.req, e.resp.term, e.resp.last, e.resp.success))
        - &rejected ReplyRejected(r, AppendResp(r.req, e.resp.term, e.resp.last, e.resp.success))
    - choose: { r: repl }
      when: Is(r, e.r) /\ e.resp.term <= e.r.term /\ e.resp.success
      action: *accepted
      refuses: [*stale, *rejected]
    - choose: { r: repl }
      when: Is(r, e.r) /\ e.resp.term <= e.r.term /\ ~e.resp.success
      action: *rejected
      refuses: [*stale, *accepted]
  Rest:
    - choose: { r: repl }
      when: Is(r, e.r) /\ e.stop
      action: StopReplicating(r)
      after: { The(e.r).next: e.next }
    - choose: { r: repl }
      when: Is(r, e.r) /\ e.stop
      refuses: StopReplicating(r)
      after: { The(e.r).next: e.next, The(e.r).pc: '"done"' }
    - when: ~e.stop
      stutter: the return of replicateTo, which shows where the step before it left the goroutine
      after: { The(e.r).next: e.next, The(e.r).pc: '"idle"' }
  RPC:
    stutter: the return of processRPC, which shows that the request was passed to a handler
    after: { 'term[e.id]': e.term }
    expect: ['e.handled = <<e.id>>']
  Beat:
    choose: { r: repl }
    when: Is(r, e.r)
    action: SendHeartbeat(r)
    expect:
      - e.m.to = r.peer /\ e.m.from = r.n /\ e.m.term = r.term
      - |
        msgs' = msgs \cup {AppOf(e.m)}
waive:
  hidden:
    taint: a history variable that only properties read
  spontaneous:
    Campaign: the main goroutine does it unasked on entering runCandidate, with no test that could turn it down
    ElectionTimeout: a timer of the candidate's own loop, whose case has no test
    StartLeading: the main goroutine does it unasked on entering runLeader, with no test that could turn it down
    AdvanceCommit: taken whenever commitCh holds a token; the case has no test
    StepDown: taken whenever stepDown holds a token; the case has no test
    Restart: a fault of the environment, which the node cannot refuse
    AppendFails: a fault of the transport, which the node cannot refuse
    SendHeartbeat: a timer of the heartbeat goroutine, which always sends
