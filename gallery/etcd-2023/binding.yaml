version: 1
spec: Raft.tla
constants:
  Node: '{1, 2, 3}'
  Values: '{1, 2, 3}'
  ElectionTick: '4'
  HeartbeatTick: '2'
  PreVotes: '{FALSE, TRUE}'
  CheckQuorums: '{FALSE, TRUE}'
  NoForwards: '{FALSE, TRUE}'
  OneEntries: '{FALSE, TRUE}'
  Windows: '{1, 2, 3}'
  MaxTerm: '1000000'
  MaxLog: '1000000'
  MaxRestarts: '1000000'
  MaxBusy: '1000000'
  MaxNet: '1000000'
  MaxQueue: '1000000'
  Campaigners: '{1, 2, 3}'
  Tickers: '{1, 2, 3}'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  View(s, status) ==
    [id |-> s.id, status |-> status, cfg |-> s.cfg, term |-> s.term, vote |-> s.vote, lead |-> s.lead,
     state |-> s.state, log |-> s.log, offset |-> s.offset, offsetInProgress |-> s.offsetInProgress,
     commit |-> s.commit, applying |-> s.applying, applied |-> s.applied,
     granted |-> Items(s.granted), rejected |-> Items(s.rejected), prs |-> s.prs,
     electionElapsed |-> s.electionElapsed, heartbeatElapsed |-> s.heartbeatElapsed,
     msgs |-> Items(s.msgs), msgsAfterAppend |-> Items(s.msgsAfterAppend),
     selfAfterAppend |-> s.selfAfterAppend, stepsOnAdvance |-> s.stepsOnAdvance,
     prevHard |-> s.prevHard, prevSoft |-> s.prevSoft]
events:
  Start:
    action: Start(e.s.id, e.s.cfg)
    after:
      node[e.s.id]: View(e.s, "up")
  Tick:
    - action: TickElection(e.s.id, e.due)
      after: &node
        node[e.s.id]: View(e.s, "up")
    - when: ~e.due
      action: TickHeartbeat(e.s.id)
      after: *node
  Campaign:
    - { action: Campaign(e.s.id), after: *node }
    - { refuses: Campaign(e.s.id), after: *node }
  Propose:
    - { when: ~e.dropped, action: 'Propose(e.s.id, e.v)', after: *node }
    - { when: e.dropped, refuses: 'Propose(e.s.id, e.v)', after: *node, unused: { v: the value of a dropped proposal decides nothing } }
  Unreachable:
    - { action: 'ReportUnreachable(e.s.id, e.peer)', after: *node }
    - { refuses: 'ReportUnreachable(e.s.id, e.peer)', after: *node }
  Step:
    - action: Receive(e.m)
      after: &stepped
        node[e.m.to]: 'View(e.s, IF e.panics = <<>> THEN "up" ELSE "panicked")'
    - refuses: Receive(e.m)
      after: *stepped
  HasReady:
    - when: e.has
      stutter: a query that only reads
      after:
        HasReady(node[e.n]): e.has
    - when: ~e.has
      refuses: Ready(e.n)
      after:
        HasReady(node[e.n]): e.has
  Ready:
    action: Ready(e.s.id)
    before:
      'SubSeq(node[e.s.id].log, node[e.s.id].applying + 1, node[e.s.id].commit)': e.committed
      'SelectSeq(<<SoftState(node[e.s.id])>>, LAMBDA x : x # node[e.s.id].prevSoft)': e.soft
      'LET r == node[e.s.id] IN r.offsetInProgress <= Len(r.log) \/ r.term # r.prevHard.term \/ r.vote # r.prevHard.vote': e.mustSync
    after:
      node[e.s.id]: View(e.s, "up")
      rd[e.s.id]: '[open |-> TRUE, first |-> e.first, entries |-> e.entries, hard |-> e.hard, msgs |-> Items(e.messages)]'
    expect:
      - |
        net' = IF e.entries = <<>> /\ e.hard = NoHard THEN net \cup Items(e.messages) ELSE net
  Advance: { action: Advance(e.s.id), after: *node }
  SaveEntries:
    choose: { n: Node } # a MemoryStorage does not know whose it is
    action: SaveEntries(n)
    after: &disk
      disk[n]: e.disk
  SaveHardState: { choose: { n: Node }, action: SaveHardState(n), after: *disk }
waive:
  hidden:
    restarts: a counter that only bounds the model; the code has none
    leaders: a history variable that only properties read
    chosen: a history variable that only properties read
