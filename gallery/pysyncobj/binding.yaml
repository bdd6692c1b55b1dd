version: 1
spec: SyncObj.tla
constants:
  Clusters: '{{1}, {1, 2}, {1, 2, 3}, {1, 2, 3, 4}, {1, 2, 3, 4, 5}}'
  MaxTerm: '1000000'
  MaxCmds: '250'
  MaxChan: '1000000'
  Flaky: '{1, 2, 3, 4, 5}'
define: |
  Ghost(m, t) == IF m.type = "next_node_idx" THEN m @@ [ghostTerm |-> t] ELSE m
  Bare(m) == [f \in DOMAIN m \ {"ghostTerm"} |-> m[f]]
  OutOf(sent, t) == [p \in members |-> LET l == SelectSeq(sent, LAMBDA x : x.to = p) IN [k \in 1..Len(l) |-> Ghost(l[k].msg, t)]]
  Once(cond, n) == IF cond THEN <<n>> ELSE <<>>
  Cmds(l, k) == SelectSeq([i \in 1..(Len(l) - k) |-> l[k + i].cmd], LAMBDA c : c # NoOp)
events:
  Start:
    stutter: the constructor only shows the members
    after: { members: e.members }
  Tick:
    - when: ~e.wasLeader /\ e.expired
      action: ElectionTimeout(e.n)
      after: &node
        state[e.n]: e.s.state
        term[e.n]: e.s.term
        votedFor[e.n]: e.s.votedFor
        votesCount[e.n]: e.s.votesCount
        leader[e.n]: e.s.leader
        log[e.n]: e.s.log
        commitIndex[e.n]: e.s.commitIndex
        Len(applied[e.n]): e.s.lastApplied
        nextIndex[e.n]: e.s.nextIndex
        matchIndex[e.n]: e.s.matchIndex
        queue[e.n]: e.s.queue
        connected[e.n]: e.s.connected
      expect:
        - &sent |
          chan' = Post(chan, e.n, OutOf(e.sent, e.s.term))
        - &ran |
          e.ran = Cmds(applied'[e.n], Len(applied[e.n]))
        - e.rearmed = <<e.n>>
        - e.s.heardNow = {}
        - e.s.beatNow = (e.s.state = Leader)
      unused: &notLeader { alive: only a leader reads it, due: only a leader reads it }
    - when: ~e.wasLeader
      action: FollowerTick(e.n, e.expired)
      after: *node
      expect: [ *sent, *ran, 'e.rearmed = <<>>', 'e.s.heardNow = {}', '~e.s.beatNow' ]
      unused: *notLeader
    - when: e.wasLeader
      action: LeaderTick(e.n, e.alive, e.due)
      after: *node
      expect: [ *sent, *ran, 'e.rearmed = <<>>', 'e.s.heardNow = {}', 'e.s.beatNow = (e.due /\ e.s.state = Leader)' ]
      unused: { expired: a leader does not read its election deadline }
  Receive:
    action: Receive(e.n, e.p)
    after: *node
    expect:
      - Bare(Head(chan[e.p][e.n])) = e.msg
      - |
        chan' = Post(Taken(e.n, e.p), e.n, OutOf(e.sent, e.s.term))
      - |
        e.rearmed = Once(e.msg.type \in {"request_vote", "append_entries"} /\ e.sent # <<>>, e.n)
      - |
        e.s.beatNow = (state[e.n] # Leader /\ state'[e.n] = Leader)
      - |
        e.s.heardNow = IF state[e.n] # Leader /\ state'[e.n] = Leader THEN Others(e.n)
                       ELSE IF state[e.n] = Leader /\ e.msg.type = "next_node_idx" THEN {e.p} ELSE {}
  Submit:
    action: Submit(e.n)
    after:
      queue[e.n]: e.queue
      submitted: e.cmd
  Connect:
    action: Connect(e.n, e.p)
    after:
      e.p \in connected[e.n]: e.up
  Disconnect:
    action: Disconnect(e.n, e.p)
    after:
      connected[e.n]: e.connected
waive:
  hidden:
    oddities: a history variable that only properties read
  spontaneous:
    Submit: the user calls a replicated method at will, and the queue of 100000 never fills
