spec: Chain.tla
heldOut: true
config: |
  SPECIFICATION Spec
  CONSTANTS Server = {1, 2, 3, 4, 5} MaxWrites = 5 MaxViews = 6
  INVARIANT OneHistory
  CHECK_DEADLOCK FALSE
bugs:
  message-of-an-old-view:
    old: 'Serves(m.to) /\ m.view = known[m.to]'
    new: "Serves(m.to)"
  older-history-taken:
    old: "Len(m.history) >= Len(history[m.to])"
    new: "TRUE"
  ready-by-learning:
    old: "known' = [known EXCEPT ![s] = @ + 1]\n  /\\ UNCHANGED <<views, up, history, ready,"
    new: "known' = [known EXCEPT ![s] = @ + 1] /\\ ready' = [ready EXCEPT ![s] = @ \\/ s \\in Members(views[known[s] + 1])]\n  /\\ UNCHANGED <<views, up, history,"
