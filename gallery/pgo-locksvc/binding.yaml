version: 1
spec: LockSvc.tla
constants:
  NumClients: '30'
define: |
  WithSent(net, sent) == IF sent = <<>> THEN net ELSE Put(net, sent[1].to, sent[1].body)
events:
  Loop:
    action: ServerLoop
    after: &server
      pc[0]: e.pc
      q: e.q
      msg: e.msg
    expect: &sends
      - Len(e.sent) <= 1
      - |
        network' = WithSent(network, e.sent)
  Receive:
    - when: e.ok
      action: ServerReceive(e.msg)
      after: *server
      expect:
        - e.sent = <<>>
        - |
          network' = Take(network, 0, e.msg)
    - when: ~e.ok
      refuses: ServerReceiveAny
      after: *server
      expect: ['e.sent = <<>>']
  Respond:
    action: ServerRespond
    after: *server
    expect: *sends
  Acquire:
    action: ClientLockRequest(e.self)
    after: &client
      pc[e.self]: e.pc
      hasLock[e.self]: e.held
    expect: *sends
  Enter:
    - when: e.ok
      action: ClientCriticalSection(e.self)
      after: *client
      expect:
        - e.sent = <<>>
        - |
          network' = Take(network, e.self, GrantMsg)
    - when: ~e.ok
      refuses: ClientCriticalSection(e.self)
      after: *client
      expect: ['e.sent = <<>>']
  Unlock:
    action: ClientUnlockRequest(e.self)
    after: *client
    expect: *sends
