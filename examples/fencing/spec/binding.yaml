version: 1
spec: Fence.tla
constants: { MaxToken: 130 }
events:
  Acquire:
    - { when: e.got > 0, action: Acquire, after: { token: e.got, held: e.held } }
    - { when: e.got = 0, refuses: Acquire, after: { held: e.held } }
  Expire: { action: Expire, after: { held: e.held } }
  Write:
    - { when: e.ok, action: Write(e.token), after: { newest: e.newest } }
    - { when: ~e.ok, refuses: Write(e.token), after: { newest: e.newest }, expect: [e.token /= newest] }
