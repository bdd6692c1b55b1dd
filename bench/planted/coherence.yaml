spec: Coherence.tla
config: |
  SPECIFICATION Spec
  CONSTANTS Cache = {1, 2, 3, 4, 5, 6} Datum = {1, 2, 3}
  INVARIANTS OneWriter Current
  CHECK_DEADLOCK FALSE
bugs:
  grant-before-replies:
    old: "=> sharers = {}"
    new: "=> toRevoke = {}"
  write-back-lost-for-a-writer:
    old: 'IF reply[c].kind = "exclusive" THEN'
    new: 'IF reply[c].kind = "exclusive" /\ ask[c] # "exclusive" THEN'
