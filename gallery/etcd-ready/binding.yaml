version: 1
spec: Raft.tla
constants:
  Node: '{1, 2, 3}'
  Value: '{1, 2}'
  ElectionTick: '3'
  HeartbeatTick: '2'
  MaxInflight: '2'
  Timeouts: '{3, 4, 5}'
  PreVotes: '{FALSE, TRUE}'
  CheckQuorums: '{FALSE, TRUE}'
  Forwards: '{FALSE, TRUE}'
  MsgSizes: '{0, 14, 1000}'
  Quotas: '{2, 1000}'
  MaxRestarts: '1000000'
  MaxTerm: '1000000'
  MaxLog: '1000000'
  MaxQueue: '1000000'
  MaxNet: '1000000'
events:
  Start:
    action: Start(e.st.id, e.st.conf, e.st.timeout)
    after: &st
      node[e.st.id]: e.st
  Tick: { action: 'Tick(e.st.id, e.st.timeout)', after: *st }
  Campaign:
    - { action: 'Campaign(e.st.id, e.st.timeout)', after: *st }
    - { refuses: 'Campaign(e.st.id, e.st.timeout)', after: *st }
  Propose:
    - { when: '~e.dropped', action: 'Propose(e.st.id, e.v)', after: *st }
    - { when: e.dropped, refuses: 'Propose(e.st.id, e.v)', after: *st }
  Transfer:
    - { action: 'TransferLeader(e.st.id, e.p)', after: *st }
    - { refuses: 'TransferLeader(e.st.id, e.p)', after: *st }
  Forget:
    - { action: 'ForgetLeader(e.st.id)', after: *st }
    - { refuses: 'ForgetLeader(e.st.id)', after: *st }
  Unreachable:
    - { action: 'ReportUnreachable(e.st.id, e.p)', after: *st }
    - { refuses: 'ReportUnreachable(e.st.id, e.p)', after: *st }
  Step:
    - { action: 'Receive(e.m, e.st.timeout)', after: *st }
    - { refuses: 'Receive(e.m, e.st.timeout)', after: *st, expect: ['e.m \in net'] }
  HasReady:
    stutter: a query that only reads
    after:
      HasReady(node[e.n]): e.has
  Ready:
    action: Ready(e.st.id)
    before:
      ReadyOf(node[e.st.id]): e.rd
    after: *st
  Advance: { action: 'Advance(e.st.id, e.st.timeout)', after: *st }
  SaveEntries:
    action: SaveEntries(e.n)
    before:
      rd[e.n].entries: e.entries
    after: &disk
      disk[e.n]: e.disk
  SaveHardState:
    action: SaveHardState(e.n)
    before:
      rd[e.n].hard: e.hard
    after: *disk
waive:
  hidden:
    restarts: a count of crashes, read only by a bound and a property
