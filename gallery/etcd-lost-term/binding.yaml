version: 1
spec: Raft.tla
constants:
  Node: '{1, 2, 3}'
  Values: '{0, 1, 2, 5}'
  ElectionTick: '4'
  HeartbeatTick: '2'
  Timeouts: '{4, 5, 6, 7}'
  MaxInflight: '2'
  MaxUncommitted: '4'
  PreVotes: '{FALSE, TRUE}'
  CheckQuorums: '{FALSE, TRUE}'
  Asyncs: '{FALSE, TRUE}'
  OneEntrys: '{FALSE, TRUE}'
  NoForwards: '{FALSE, TRUE}'
  Tickers: '{1, 2, 3}'
  Campaigners: '{1, 2, 3}'
  Proposers: '{1, 2, 3}'
  Crashers: '{1, 2, 3}'
  Admins: '{1, 2, 3}'
  MaxTerm: '1000000'
  MaxLog: '1000000'
  MaxMsgs: '1000000'
  MaxQueue: '1000000'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  View(s) == [s EXCEPT !.out = Items(@), !.after = Items(@)]
  Writes(list) == [k \in DOMAIN list |-> [list[k] EXCEPT !.later = Items(@)]]
  IsApplyAck(m) == m.type = "MsgStorageApplyResp"
  IsAppendAck(m) == m.type = "MsgStorageAppendResp" \/ (m.from = m.to /\ m.type \in {"MsgAppResp", "MsgVoteResp", "MsgPreVoteResp"})
  MustSync(s) == s.inProgress <= Len(s.log) \/ s.term # s.prevHard.term \/ s.vote # s.prevHard.vote
events:
  Start:
    action: Restart(e.n, e.applied)
    after:
      node[e.n]: View(e.s)
      conf: e.conf
  Tick:
    action: Tick(e.n, e.timeout)
    after: &node
      node[e.n]: View(e.s)
  Campaign:
    - { action: Campaign(e.n), after: *node }
    - { refuses: Campaign(e.n), after: *node }
  Propose:
    - { when: e.ok, action: 'Propose(e.n, e.v)', after: *node }
    - { when: ~e.ok, refuses: 'Propose(e.n, e.v)', after: *node }
  Transfer:
    - { action: 'TransferLeader(e.n, e.x)', after: *node }
    - { refuses: 'TransferLeader(e.n, e.x)', after: *node }
  Forget:
    - { action: ForgetLeader(e.n), after: *node }
    - { refuses: ForgetLeader(e.n), after: *node }
  Unreachable:
    - { action: 'ReportUnreachable(e.n, e.p)', after: *node }
    - { refuses: 'ReportUnreachable(e.n, e.p)', after: *node }
  Step:
    - when: IsApplyAck(e.m)
      action: StepApplyAck(e.m.to)
      before:
        Head(app[e.m.to].applies): e.m
      after: &to
        node[e.m.to]: View(e.s)
    - when: IsAppendAck(e.m)
      action: StepAppendAck(e.m.to)
      before:
        Head(app[e.m.to].acks): e.m
      after: *to
    - when: ~IsApplyAck(e.m) /\ ~IsAppendAck(e.m)
      action: Receive(e.m)
      after: *to
    - when: ~IsApplyAck(e.m) /\ ~IsAppendAck(e.m)
      refuses: Receive(e.m)
      after: *to
      expect: ['e.m \in msgs']
  HasReady:
    - when: e.has
      stutter: a query that only reads
      after:
        HasReady(node[e.n]): e.has
    - when: ~e.has
      refuses: Ready(e.n)
  Ready:
    action: Ready(e.n)
    before:
      ToApply(node[e.n]): e.rd.committed
      MustSync(node[e.n]): e.rd.mustSync
      'Soft(node[e.n]) # node[e.n].prevSoft': e.rd.soft
    after: *node
    expect:
      - msgs' = msgs \cup Items(e.rd.now)
      - Items(e.rd.now) = IF conf.async THEN node[e.n].out ELSE {}
      - app'[e.n].writes = app[e.n].writes \o Writes(e.rd.writes)
      - app'[e.n].applies = app[e.n].applies \o e.rd.applies
  Advance: { action: Advance(e.n), after: *node }
  Persist:
    action: Persist(e.n)
    after:
      disk[e.n]: e.d
waive:
  hidden: { amnesia: a history variable that only properties read }
