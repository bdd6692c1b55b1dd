version: 1
spec: Election.tla
constants:
  Node: '{1, 2, 3}'
  PreVoters: '{2}'
  Timers: '{1, 2, 3}'
  Restarts: '{1, 2, 3}'
  Clients: '{1, 2, 3}'
  Transfers: '{1, 2, 3}'
  FastPath: '{1, 2, 3}'
  Lossy: '{1, 2, 3}'
  Faults: '{0, 1, 2}'
  MaxTerm: '1000000'
  MaxIndex: '1000000'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  FaultOf(x) == IF x.persist = <<>> THEN 0 ELSE x.persist[1]
  Result(type, x) == [type |-> type, from |-> x.from, to |-> x.n, reqTerm |-> camp[x.n].reqTerm, term |-> x.term, granted |-> x.granted]
  Answer(type, x) == [type |-> type, from |-> x.n, to |-> x.m.from, reqTerm |-> x.m.term, term |-> x.reply[1].term, granted |-> x.reply[1].granted]
events:
  Restart:
    action: Restart(e.n, e.preVote)
    after: &view
      term[e.n]: e.s.term
      (term[e.n]): e.s.disk
      state[e.n]: e.s.state
      leader[e.n]: e.s.leader
      (leader[e.n]): e.s.leaderID
      voteTerm[e.n]: e.s.voteTerm
      voteCand[e.n]: e.s.voteCand
      last[e.n]: e.s.last
      xfer[e.n]: e.s.xfer
    expect: ['preVote''[e.n] = e.preVote']
  LeaveLoop: { action: LeaveLoop(e.n), after: *view }
  HeartbeatTimeout: { action: 'HeartbeatTimeout(e.n, e.silent)', after: *view }
  RecentContact: { refuses: 'HeartbeatTimeout(e.n, e.silent)', after: *view }
  ElectionTimeout: { action: ElectionTimeout(e.n), after: *view }
  StartCandidate:
    action: StartCandidate(e.n, FaultOf(e))
    after: *view
    expect:
      - msgs' = msgs \cup Items(e.sent)
      - camp'[e.n].term = e.campTerm
      - e.needed = Quorum
      - 'FaultOf(e) = 0 => {x.to : x \in Items(e.sent)} = Peers(e.n)'
  PreVoteNewer:
    - when: e.from = e.n
      action: CountOwnPreVote(e.n)
      after: *view
      expect: &own ['camp''[e.n].tally = e.tally', 'e.term = camp[e.n].reqTerm', 'e.granted', '~e.failed']
    - when: 'e.from # e.n /\ ~e.failed'
      action: CountPreVote(Result("PreVoteResp", e), 0)
      after: *view
      expect: &peer ['camp''[e.n].tally = e.tally']
  PreVoteCounted:
    - when: e.from = e.n
      action: CountOwnPreVote(e.n)
      after: *view
      expect: ['camp''[e.n].tally = e.tally', 'e.term = camp[e.n].reqTerm', 'e.granted', '~e.failed', 'e.sent = <<>>', 'e.persist = <<>>']
    - when: 'e.from # e.n /\ ~e.failed'
      action: CountPreVote(Result("PreVoteResp", e), FaultOf(e))
      after: *view
      expect: ['camp''[e.n].tally = e.tally', 'msgs'' = msgs \cup Items(e.sent)']
    - when: 'e.from # e.n /\ e.failed'
      action: PreVoteError(e.n, e.from)
      after: *view
      expect: ['camp''[e.n].tally = e.tally', 'e.term = camp[e.n].reqTerm', '~e.granted', 'e.sent = <<>>', 'e.persist = <<>>']
  VoteNewer: &votes
    - when: e.from = e.n
      action: CountOwnVote(e.n)
      after: *view
      expect: *own
    - when: 'e.from # e.n /\ ~e.failed'
      action: CountVote(Result("VoteResp", e))
      after: *view
      expect: *peer
    - when: 'e.from # e.n /\ e.failed'
      action: VoteError(e.n, e.from)
      after: *view
      expect: ['camp''[e.n].tally = e.tally', 'e.term = camp[e.n].reqTerm', '~e.granted']
  VoteWon: *votes
  VoteCounted: *votes
  RequestVote:
    action: HandleRequestVote(e.m, FaultOf(e))
    after: *view
    expect: ['Len(e.reply) = 1', 'msgs'' = msgs \cup {Answer("VoteResp", e)}']
  RequestPreVote:
    action: HandleRequestPreVote(e.m)
    after: *view
    expect: ['Len(e.reply) = 1', 'msgs'' = msgs \cup {Answer("PreVoteResp", e)}']
  AppendEntries:
    - when: ~e.fast /\ e.m.type = "Append"
      action: 'HandleAppend(e.m, e.s.last # last[e.n])'
      after: *view
      expect: &replied ['e.reply = <<[term |-> term''[e.n]]>>']
    - when: ~e.fast /\ e.m.type = "Heartbeat" /\ e.reply[1].term <= e.m.term
      action: HandleHeartbeat(e.m)
      after: *view
      expect: *replied
    - when: ~e.fast /\ e.m.type = "Heartbeat" /\ e.reply[1].term > e.m.term
      refuses: HandleHeartbeat(e.m)
      after: *view
      expect: *replied
    - when: 'e.fast /\ hb[e.n] # NoHb'
      action: FastHeartbeatStore(e.n)
      after: *view
      expect:
        - e.m = [type |-> "Heartbeat", from |-> hb[e.n].from, to |-> e.n, term |-> hb[e.n].term]
        - e.reply = <<[term |-> term'[e.n]]>>
    - when: e.fast /\ hb[e.n] = NoHb /\ e.m.term >= e.s.term
      action: FastHeartbeat(e.m)
      refuses: FastHeartbeatBegin(e.m)
      after: *view
      expect: *replied
    - when: e.fast /\ hb[e.n] = NoHb /\ e.m.term < e.s.term
      refuses: [FastHeartbeat(e.m), FastHeartbeatBegin(e.m)]
      after: *view
      expect: *replied
  FastBegin: { action: FastHeartbeatBegin(e.m), after: *view }
  ApplyRefused: { refuses: Apply(e.n), after: *view }
  TransferRefused: { refuses: 'StartTransfer(e.n, e.to)', after: *view, unused: { to: a node that does not lead refuses whatever the target } }
  TimeoutNow:
    action: 'HandleTimeoutNow([type |-> "TimeoutNow", from |-> e.from, to |-> e.n])'
    after: *view
  StartLeader:
    action: StartLeader(e.n)
    after: *view
    expect: ['Items(e.repl) = {[to |-> p, term |-> replTerm''[e.n]] : p \in Peers(e.n)}']
  Apply: { action: Apply(e.n), after: *view }
  StartTransfer: { action: 'StartTransfer(e.n, e.to)', after: *view }
  StepDown: { action: StepDown(e.n), after: *view }
  CheckLease:
    - when: e.contacted < Quorum
      action: LeaseExpires(e.n, e.contacted)
      after: *view
    - when: e.contacted >= Quorum
      refuses: LeaseExpires(e.n, e.contacted)
      after: *view
waive:
  hidden:
    pc: a program counter, which no variable of the code holds; each event's probe site fixes it through its action's guard
    leaving: part of the program counter; the LeaveLoop event that must follow checks it
  spontaneous:
    Restart: a crash is not a request that the code can turn down
    LeaveLoop: the main goroutine does it by itself when a loop ends
    StartCandidate: the main goroutine does it by itself on entering runCandidate
    StartLeader: the main goroutine does it by itself on entering runLeader
    ElectionTimeout: a timer local to runCandidate, which always ends the loop
    CountOwnPreVote: read from the round's own channel; results of an ended round are never read, so no code refuses them
    CountPreVote: read from the round's own channel; results of an ended round are never read, so no code refuses them
    PreVoteError: read from the round's own channel; results of an ended round are never read, so no code refuses them
    CountOwnVote: read from the round's own channel; results of an ended round are never read, so no code refuses them
    CountVote: read from the round's own channel; results of an ended round are never read, so no code refuses them
    VoteError: read from the round's own channel; results of an ended round are never read, so no code refuses them
    StepDown: read from this leadership's own channel, and always obeyed
