version: 1
spec: Raft.tla
constants:
  Node: '{1, 2, 3}'
  Value: '{1, 2, 3}'
  ElectionTick: '4'
  HeartbeatTick: '2'
  Timeouts: '{4, 5, 6, 7}'
  Profiles: '{1, 2, 3, 4, 5, 6}'
  Driven: '{1, 2, 3}'
  Crashing: '{1, 2, 3}'
  MaxTerm: '1000000'
  MaxLog: '1000000'
  MaxMsgs: '1000000'
  MaxAcks: '1000000'
define: |
  Items(list) == {list[k] : k \in DOMAIN list}
  Seen(r) == [f \in DOMAIN r \ {"id", "conf"} |-> r[f]]
  Post(x) == [x EXCEPT !.granted = Items(@), !.rejected = Items(@), !.msgs = Items(@), !.msgsAfterAppend = Items(@)]
  Rd(x) == [x EXCEPT !.msgs = Items(@)]
events:
  Restart:
    choose: { p: Profiles }
    when: Profile[p] = e.conf
    action: Restart(e.node, p, e.applied, e.post.timeout)
    after:
      Seen(raft[e.node]): Post(e.post)
      raft[e.node].conf: e.conf
      rawnode[e.node]: e.raw
  Tick:
    action: Tick(e.node, e.post.timeout)
    after: &node
      Seen(raft[e.node]): Post(e.post)
  Campaign:
    - { action: 'Campaign(e.node, e.post.timeout)', after: *node }
    - { refuses: 'Campaign(e.node, e.post.timeout)', after: *node }
  Propose:
    - { when: ~e.dropped, action: 'Propose(e.node, e.value)', after: *node }
    - { when: e.dropped, refuses: 'Propose(e.node, e.value)', after: *node }
  TransferLeader:
    - { action: 'TransferLeader(e.node, e.to)', after: *node }
    - { refuses: 'TransferLeader(e.node, e.to)', after: *node }
  ForgetLeader:
    - { action: 'ForgetLeader(e.node)', after: *node }
    - { refuses: 'ForgetLeader(e.node)', after: *node }
  ReportUnreachable:
    - { action: 'ReportUnreachable(e.node, e.peer)', after: *node }
    - { refuses: 'ReportUnreachable(e.node, e.peer)', after: *node }
  Step:
    - when: ~e.dropped
      action: Receive(e.msg, e.post.timeout)
      after: *node
      expect: ['e.msg.to = e.node']
    - when: 'e.dropped = (e.msg.type = "MsgProp")'
      refuses: Receive(e.msg, e.post.timeout)
      after: *node
      expect: ['e.msg.to = e.node', 'e.msg \in net']
  HasReady:
    - when: e.has
      stutter: a query that only reads
      after:
        HasReady(e.node): e.has
    - when: ~e.has
      refuses: Ready(e.node)
      after:
        HasReady(e.node): e.has
  Ready:
    stutter: the return of the call whose step ReadyCalled took; all its results are compared here
    after:
      ready[e.node].held: <<Rd(e.rd)>>
      Seen(raft[e.node]): Post(e.post)
      rawnode[e.node]: e.raw
      ready[e.node].entries: e.rd.entries
      ready[e.node].first: e.rd.first
      ready[e.node].hard: e.rd.hard
    expect:
      - |
        Items(e.rd.msgs) \subseteq net \cup ready[e.node].msgs
  ReadyCalled:
    action: Ready(e.node)
    before:
      raft[e.node].committed: e.committed
  Advance:
    action: Advance(e.node, e.post.timeout)
    after:
      Seen(raft[e.node]): Post(e.post)
      rawnode[e.node]: e.raw
  PersistEntries:
    action: PersistEntries(e.node)
    after:
      disk[e.node]: e.disk
  PersistHardState:
    action: PersistHardState(e.node)
    after:
      disk[e.node]: e.disk