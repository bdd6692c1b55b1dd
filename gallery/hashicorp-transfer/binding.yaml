version: 1
spec: Election.tla
constants:
  Node: '{1, 2, 3, 4}'
  Voter: '{1, 2, 3}'
  NoPreVote: '{3}'
  Legacy: '{3}'
  Faults: '{"none", "readTerm", "readCand", "writeTerm", "writeCand"}'
  Restartable: '{1, 2, 3, 4}'
  Targets: '{1, 2, 3, 4}'
  MaxTerm: '1000'
  MaxIndex: '100000'
  MaxBatch: '64'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  Fresh(list) == {p.id : p \in {q \in Items(list) : q.fresh}}
  Contact(b) == IF b THEN <<TRUE>> ELSE <<>>
  Answer(r) == <<[term |-> r.term, ok |-> r.granted]>>
waive:
  hidden:
    pc: the main goroutine's place in the code, which shows only in which probe fires next
    entries: a history of what leaders wrote, which stands in for the contents of AppendEntries
  spontaneous:
    Restart: a process starts whenever the environment starts it
    PreElectSelf: the main goroutine's own next step on entering runCandidate
    BecomeCandidate: a voter's own next step after a heartbeat timeout
    BeginElection: the main goroutine's own next step
    RequestVotes: the unconditional continuation of electSelf
    BecomeLeader: the main goroutine's own next step once the tally is reached
    ElectionTimeout: a timer that has no guard
    StepDown: a signal from the node's own replicator, obeyed without a guard
    FallBack: every result taken from the round's channel reaches one of two probes, and none is turned down
    Tally: every result taken from the round's channel reaches one of two probes, and none is turned down
    DispatchLogs: dispatchLogs turns nothing down; whether a client's command gets that far is not part of elections
    SendTimeoutNow: the transfer goroutine's own step; when a transfer may start is left open
events:
  Restart:
    action: Restart(e.n)
    after: &view
      state[e.n]: e.view.state
      term[e.n]: e.view.term
      leader[e.n]: e.view.leader
      vote[e.n]: e.view.vote
      last[e.n]: e.view.last
  Candidate: { action: BecomeCandidate(e.n), after: *view }
  PreAsked:
    stutter: the requests were sent by PreElectSelf; this only checks to whom
    after:
      'round[e.n].waiting \ {e.n}': Items(e.asked)
  Timeout: { action: 'HeartbeatTimeout(e.n, e.quiet)', after: *view }
  TimerRenewed: { refuses: 'HeartbeatTimeout(e.n, e.quiet[Len(e.quiet)])', after: *view }
  PreElect:
    action: PreElectSelf(e.n)
    after: *view
    expect: &sends
      - |
        msgs' = msgs \cup {e.msg}
      - e.msg.from = e.n
  BeginElection:
    action: BeginElection(e.n)
    after: *view
    expect:
      - |
        round'[e.n].term = e.newTerm
  RequestVotes: { action: RequestVotes(e.n), after: *view, expect: *sends }
  VoteForSelf:
    action: VoteForSelf(e.n, e.fault)
    after: *view
    expect: ['e.listening = (e.fault = "none")']
  PreVoteNewer: { action: 'CountPreVote(e.n, e.voter, e.term, e.granted, e.how)', after: *view }
  PreVoteCounted:
    action: CountPreVote(e.n, e.voter, e.term, e.granted, e.how)
    after: *view
    expect: &tally
      - e.tally = round[e.n].granted + (IF e.granted THEN 1 ELSE 0)
  VoteNewer: { action: 'CountVote(e.n, e.voter, e.term, e.granted, e.how)', after: *view }
  VoteCounted: { action: 'CountVote(e.n, e.voter, e.term, e.granted, e.how)', after: *view, expect: *tally }
  Won: { action: BecomeLeader(e.n), after: *view }
  ElectionTimeout: { action: ElectionTimeout(e.n), after: *view }
  StartReplication: { action: StartReplication(e.n), after: *view }
  Dispatch:
    action: DispatchLogs(e.n, e.count)
    after:
      last[e.n]: e.last
  StepDown: { action: StepDown(e.n), after: *view }
  Lease:
    - when: e.view.state /= "Leader"
      action: LeaseExpires(e.n, Fresh(e.peers))
      after: *view
      expect: &peers
        - '{p.id : p \in Items(e.peers)} = Voter \ {e.n}'
    - when: e.view.state = "Leader"
      refuses: LeaseExpires(e.n, Fresh(e.peers))
      after: *view
      expect: *peers
  SendTimeoutNow: { action: 'SendTimeoutNow(e.n, e.to)' }
  RPC:
    - when: e.msg.type = "PreVote"
      action: HandlePreVote(e.n, e.msg)
      before: &flag
        transfer[e.n]: e.transfer
      after: *view
      expect:
        - e.sent = Answer(PreVoteAnswer(e.n, e.msg))
        - e.contact = <<>> /\ e.fault = "none"
    - when: e.msg.type = "Vote"
      action: HandleVote(e.n, e.msg, e.fault)
      before: *flag
      after: *view
      expect:
        - |
          e.sent = <<[term |-> term'[e.n], ok |-> Ballot(e.n, e.msg, e.fault).granted]>>
        - |
          e.contact = Contact(e.sent[1].ok /\ vote' # vote)
    - when: e.msg.type = "Append"
      action: HandleAppend(e.n, e.msg, e.view.last)
      before: *flag
      after: *view
      expect:
        - |
          DOMAIN e.sent = {1} /\ e.sent[1].term = term'[e.n]
        - e.msg.term < term[e.n] => ~e.sent[1].ok
        - e.contact = Contact(e.sent[1].ok) /\ e.fault = "none"
    - when: e.msg.type = "TimeoutNow"
      action: HandleTimeoutNow(e.n)
      before: *flag
      after: *view
      expect:
        - e.sent = <<[ok |-> TRUE]>> /\ e.contact = <<>> /\ e.fault = "none"
  Heartbeat:
    action: FastHeartbeat(e.n, e.msg)
    after: *view
    expect:
      - |
        e.sent = <<[term |-> term'[e.n], ok |-> e.msg.term >= term[e.n]]>>
      - e.contact = Contact(e.sent[1].ok)
