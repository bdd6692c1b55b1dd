spec: ../../gallery/zookeeper-election/FLE.tla
config: |
  SPECIFICATION Spec
  CONSTANTS Server = {1, 2, 3} MaxClock = 3 MaxReplies = 12 MaxQueue = 3
    Restartable = {1} Epochs = {1} Zxids = {1}
  INVARIANTS LeaderVotesForSelf FollowerHasLeader LeaderHasQuorum RecvsetIsOfThisRound ProposalAtLeastOwn
    DecisionHasQuorum
  PROPERTIES ProposalOnlyImproves
  CHECK_DEADLOCK FALSE
bugs:
  old-votes-kept:
    old: "Put(IF newRound THEN <<>> ELSE recvset[s], n)"
    new: "Put(recvset[s], n)"
  own-vote-ignored:
    old: "IF Better(n, base) THEN Proposal(n) ELSE base"
    new: 'IF newRound \/ Better(n, base) THEN Proposal(n) ELSE base'
  old-proposal-kept:
    old: "IF newRound THEN Own(s) ELSE proposal[s]"
    new: 'IF newRound /\ Better(proposal[s], Own(s)) THEN Proposal(n) ELSE proposal[s]'
  leader-taken-on-its-word:
    old: 'IF IsQuorum(AcksOutOfElection(out, n)) /\'
    new: 'IF IsQuorum(DOMAIN out) /\'
  established-of-any-round:
    heldOut: true
    old: "set == IF sameRound THEN Put(recvset[s], n)"
    new: "set == IF n.electionEpoch >= logicalclock[s] THEN Put(recvset[s], n)"
  better-vote-adopted-late:
    heldOut: true
    old: "Append(Tail(@), Head(@))]\n    /\\ pc' = [pc EXCEPT ![s] = \"poll\"]\n    /\\ UNCHANGED <<state, currentVote, disk, logicalclock, proposal,"
    new: "Tail(@)]\n    /\\ proposal' = [proposal EXCEPT ![s] = Proposal(Head(recvqueue[s]))]\n    /\\ UNCHANGED <<state, currentVote, disk, logicalclock, pc,"
