version: 1
spec: Receiver.tla
constants: { MaxPacket: 310 }
events:
  Receive:
    - when: e.ok
      action: Receive(e.packet)
      after: { early: e.early }
      expect: ["e.delivered = [k \\in 1..next' - next |-> next + k - 1]"]
    - { when: ~e.ok, refuses: Receive(e.packet), after: { early: e.early }, expect: ['e.delivered = <<>>'] }
