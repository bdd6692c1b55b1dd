version: 1
spec: RaftKVS.tla
constants:
  NumServers: '3'
  NumClients: '2'
  Keys: '{"k1", "k2", "k3"}'
  Values: '{"a", "b", "c"}'
  Detector: '{"unasked", "alive", "suspected"}'
  Alarm: 'BOOLEAN'
  MaxTerm: '1000000'
  MaxCommitIndex: '1000000'
  MaxNodeFail: '2'
  MaxRequests: '1000000'
  MaxInFlight: '1000000'
define: |
  NetAfter(sent) == IF sent = <<>> THEN net ELSE IF Len(sent) = 1 THEN Push(sent[1]) ELSE (<<0, 0, "twice">> :> sent)
  ResetsTimer(i) == /\ m[i].mtype \in {"rvp", "apq", "app"}
                    /\ m[i].mterm >= currentTerm[i]
                    /\ m[i].mtype = "rvp" => m[i].mvoteGranted
  Kicks(i) == m[i].mtype \in {"cpq", "cgq"} /\ state[i] = Leader
events:
  Receive:
    - when: e.ok
      action: ServerReceive(e.i, e.m)
      after: { 'm[e.i]': e.m, 'netEnabled[e.i]': e.enabled }
    - when: ~e.ok
      choose: { x: Inbox(e.i) }
      refuses: ServerReceive(e.i, x)
      after: { 'm[e.i]': e.m, 'netEnabled[e.i]': e.enabled }
  Handle:
    - when: e.ok
      action: HandleMsg(e.i, e.fd)
      after: &handle
        <<: &server
          state[e.i]: e.s.state
          currentTerm[e.i]: e.s.currentTerm
          votedFor[e.i]: e.s.votedFor
          leader[e.i]: e.s.leader
          votesResponded[e.i]: e.s.votesResponded
          votesGranted[e.i]: e.s.votesGranted
          log[e.i]: e.s.log
          plog[e.i]: e.s.plog
          commitIndex[e.i]: e.s.commitIndex
          sm[e.i]: e.s.sm
          smDomain[e.i]: e.s.smDomain
          nextIndex[e.i]: e.s.nextIndex
          matchIndex[e.i]: e.s.matchIndex
          becomeLeaderCh[e.i]: e.s.becomeLeaderCh
        m[e.i]: e.m
      expect:
        - net' = NetAfter(e.sent)
        - e.timerReset = ResetsTimer(e.i)
        - e.kicked = Kicks(e.i)
    - when: ~e.ok
      refuses: HandleMsg(e.i, e.fd)
      after: *handle
      expect: ['e.sent = <<>>', '~e.timerReset', '~e.kicked']
  Timeout:
    - when: e.ok
      action: ElectionTimeout(e.i, e.expired, e.backlog)
      after: &timeout
        <<: *server
        rvIdx[e.i]: e.idx
    - when: ~e.ok
      refuses: ElectionTimeout(e.i, e.expired, e.backlog)
      after: *timeout
  VoteLoop:
    - when: e.ok
      action: RequestVoteLoop(e.i, e.fd)
      after: { 'rvIdx[e.i]': e.idx }
      expect: ["net' = NetAfter(e.sent)"]
    - when: ~e.ok
      refuses: RequestVoteLoop(e.i, e.fd)
      after: { 'rvIdx[e.i]': e.idx }
      expect: ['e.sent = <<>>']
  StartAppend:
    - when: e.ok
      action: StartAppendEntries(e.i)
      after: { 'aeIdx[e.i]': e.idx }
    - when: ~e.ok
      refuses: StartAppendEntries(e.i)
      after: { 'aeIdx[e.i]': e.idx }
  AppendLoop:
    - when: e.ok
      action: AppendEntriesLoop(e.i, e.fd)
      after: { 'aeIdx[e.i]': e.idx }
      expect: ["net' = NetAfter(e.sent)"]
    - when: ~e.ok
      refuses: AppendEntriesLoop(e.i, e.fd)
      after: { 'aeIdx[e.i]': e.idx }
      expect: ['e.sent = <<>>']
  Advance:
    - when: e.ok
      action: AdvanceCommitIndex(e.i)
      after: { 'newCommitIndex[e.i]': e.target }
    - when: ~e.ok
      refuses: AdvanceCommitIndex(e.i)
      after: { 'newCommitIndex[e.i]': e.target }
  Apply:
    - when: e.ok
      action: ApplyLoop(e.i)
      after: &apply
        newCommitIndex[e.i]: e.target
        commitIndex[e.i]: e.s.commitIndex
        sm[e.i]: e.s.sm
        smDomain[e.i]: e.s.smDomain
      expect: ["net' = NetAfter(e.sent)"]
    - when: ~e.ok
      refuses: ApplyLoop(e.i)
      after: *apply
      expect: ['e.sent = <<>>']
  Lead:
    - when: e.ok
      action: BecomeLeader(e.i)
      after: *server
      expect: ['e.kicked']
    - when: ~e.ok
      refuses: BecomeLeader(e.i)
      after: *server
      expect: ['~e.kicked']
  Begin:
    action: ClientBegin(e.c, e.s.req)
    after: &client
      pc[e.c]: e.s.pc
      clientLeader[e.c]: e.s.leader
      req[e.c]: e.s.req
      reqIdx[e.c]: e.s.reqIdx
  SndReq:
    - when: e.ok
      action: ClientSend(e.c, e.s.leader, e.fd)
      after: *client
      expect: ["net' = NetAfter(e.sent)"]
    - when: ~e.ok
      refuses: 'ClientSend(e.c, Max({e.s.leader, 1}), e.fd)'
      after: *client
      expect: ['e.sent = <<>>']
  RcvResp:
    - when: e.ok /\ Len(e.got) = 1 /\ e.polled = <<>>
      action: ClientReceive(e.c, e.got[1])
      after: *client
      expect:
        - e.returned = IF pc'[e.c] = "clientLoop" THEN e.got ELSE <<>>
    - when: e.ok /\ e.got = <<>> /\ Len(e.polled) = 1
      action: ClientTimeout(e.c, e.polled[1].suspected, e.polled[1].backlog, e.polled[1].expired)
      after: *client
      expect: ['e.returned = <<>>']
    - when: ~e.ok /\ e.got = <<>> /\ Len(e.polled) = 1
      refuses: ClientTimeout(e.c, e.polled[1].suspected, e.polled[1].backlog, e.polled[1].expired)
      after: *client
      expect: ['e.returned = <<>>']
  Crash:
    action: ServerCrash(e.i)
    after: { 'netEnabled[e.i]': e.enabled }
