spec: Synod.tla
config: |
  SPECIFICATION Spec
  CONSTANTS Acceptor = {11, 12, 13, 14, 15} Proposer = {1, 2, 3} MaxRound = 4
  INVARIANT Agreement
  CHECK_DEADLOCK FALSE
bugs:
  stale-promise:
    old: 'phase[m.to] = "prepare" /\ m.ballot = ballot[m.to]'
    new: 'phase[m.to] = "prepare"'
  oldest-value:
    old: "x.ballot >= y.ballot"
    new: 'y = Nothing \/ (x # Nothing /\ x.ballot <= y.ballot)'
  accept-without-promising:
    old: "m.ballot >= promised[m.to]\n  /\\ promised' = [promised EXCEPT ![m.to] = m.ballot]"
    new: "m.ballot >= promised[m.to]\n  /\\ UNCHANGED promised"
  restart-forgets-promise:
    heldOut: true
    old: "Restart(a) == UNCHANGED vars"
    new: "Restart(a) == promised' = [promised EXCEPT ![a] = accepted[a].ballot] /\\ UNCHANGED <<accepted, ballot, answers, acks, phase, decided, net>>"
