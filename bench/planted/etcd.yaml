spec: ../../gallery/etcd-replication/EtcdRaft.tla
config: |
  SPECIFICATION Spec
  CONSTANTS Nodes = {1, 2, 3} Values = {1} MaxTerm = 5 MaxLog = 4 MaxQueued = 2 MaxMsgs = 200
    electionTimeout = 2 heartbeatTimeout = 1 Timeouts = {2, 3} InflightOptions = {1}
    CheckQuorumOptions = {FALSE, TRUE} PreVoteOptions = {FALSE, TRUE} OneEntryOptions = {FALSE, TRUE}
    Calls = {"campaign", "forget", "propose", "restart", "transfer", "unreachable"}
  CONSTRAINT FewMessages
  INVARIANTS MoreThanOneLeaderInv LogMatchingInv LogInv LeaderCompleteness
  CHECK_DEADLOCK FALSE
bugs:
  commit-old-term:
    old: 'acked > s.commit /\ MatchTerm(s.log, acked, s.term)'
    new: "acked > s.commit"
  vote-by-length:
    old: "\\/ m.logTerm > LastTerm(s.log)\n                       \\/ m.logTerm = LastTerm(s.log) /\\ m.index"
    new: "m.index"
  commit-past-new:
    unproven: true
    old: "Min(m.commit, lastNew)"
    new: "Min(m.commit, IF conflict THEN lastNew ELSE Max(lastNew, Len(s.log)))"
  heartbeat-commit:
    old: "Min(s.pr[p].match, s.commit)"
    new: "Min(s.pr[p].next - 1, s.commit)"
  stale-vote:
    old: 'Polls(s, m) == /\ ~Stale(s, m)'
    new: 'Polls(s, m) == /\ TRUE'
  stale-ack:
    unproven: true
    old: 'Leads(s, m) /\ Update(m.to, AppendResponse(s, m))'
    new: 's.state = StateLeader /\ m.index <= Len(s.log) /\ Update(m.to, AppendResponse(s, m))'
  no-previous-term:
    old: "ELSE IF MatchTerm(s.log, m.index, m.logTerm)"
    new: "ELSE IF m.index <= Len(s.log)"
  restart-forgets-vote:
    heldOut: true
    old: "!.vote = disk[n].vote"
    new: "!.vote = None"
  stale-append:
    heldOut: true
    old: "m.type = \"MsgApp\"\n  /\\ \\E s \\in {Cur(m.to)} :\n       IF Stale(s, m)"
    new: "m.type = \"MsgApp\"\n  /\\ \\E s \\in {Cur(m.to)} :\n       IF Stale(s, m) /\\ s.state # StateFollower"
  step-down-forgets-vote:
    heldOut: true
    old: "!.vote = IF s.term = term THEN @ ELSE None"
    new: "!.vote = None"
