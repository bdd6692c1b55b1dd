version: 1
spec: Desk.tla
events:
  Take:
    - { when: e.ok, action: Take(e.guest), after: &desk { holder: e.holder, loans: e.loans } }
    - { when: ~e.ok, refuses: Take(e.guest), after: *desk }
  GiveBack:
    - { when: e.ok, action: GiveBack(e.guest), after: *desk }
    - { when: ~e.ok, refuses: GiveBack(e.guest), after: *desk }
