spec: ../../gallery/redis-raft/Raft.tla
config: |
  SPECIFICATION Spec
  CONSTANTS Server = {1, 2, 3} Values = {1} MaxTerm = 5 MaxLog = 4 MaxMsgId = 24
    electionTimeout = 2 requestTimeout = 2 Draws = {3} Deltas = {2, 5}
    Restartable = {1, 2, 3} Transferees = {1, 2, 3} Batching = {} BatchSize = 1
  INVARIANTS MoreThanOneLeaderInv LogMatchingInv LogInv LeaderLogCompletenessInv
  CHECK_DEADLOCK FALSE
bugs:
  vote-by-length:
    old: "\\/ m.lastLogTerm > LastTerm(log[n])\n                     \\/ m.lastLogTerm = LastTerm(log[n]) /\\ m.lastLogIndex"
    new: "m.lastLogIndex"
  stale-vote:
    old: 'state[m.dest] = CANDIDATE /\ m.requestTerm = currentTerm[m.dest]'
    new: "state[m.dest] = CANDIDATE"
  no-previous-term:
    old: "ELSE IF TermAt(log[n], prev) # m.prevLogTerm"
    new: "ELSE IF FALSE"
  always-truncate:
    old: "IF fresh = {} THEN log[n]"
    new: "IF fresh = {} THEN SubSeq(log[n], 1, Max(commitIndex[n], prev + count))"
  stale-ack:
    unproven: true
    old: "m.term = currentTerm[m.dest]\n  /\\ m.success"
    new: "m.term <= currentTerm[m.dest] /\\ m.currentIndex <= Len(log[m.dest])\n  /\\ m.success"
  match-survives-election:
    heldOut: true
    old: "IF p = n THEN idx ELSE 0]"
    new: "IF p = n THEN idx ELSE Min(idx, nextIndex[n][p] - 1)]"
  restart-forgets-vote:
    heldOut: true
    old: "EXCEPT !.commit = 0,"
    new: "EXCEPT !.votedFor = None, !.commit = 0,"
  vote-by-term:
    heldOut: true
    old: 'm.lastLogTerm = LastTerm(log[n]) /\ m.lastLogIndex >= Len(log[n])'
    new: "m.lastLogTerm = LastTerm(log[n])"
