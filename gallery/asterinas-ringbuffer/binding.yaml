version: 1
spec: Ring.tla
constants:
  Capacities: '{1, 2, 4}'
  Val: '{1, 2, 3}'
  MaxN: '5'
  Mod: '1048576'
define: |
  Zeros(n) == [i \in 1..n |-> 0]
events:
  Reset:
    action: Reset
    after: { capacity: e.capacity, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  Split:
    action: Split
    after: { handles: e.handles, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  Push:
    action: Push(e.v)
    after: { ptail: e.from, pitems: '<<e.v>>', head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  PushSlice:
    action: PushSlice(e.items)
    after: { ptail: e.from, pitems: e.items, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  WriteItem:
    action: WriteSlots
    after: &s { head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  WriteFirst: { action: WriteSlots, after: *s }
  WriteAll: { action: WriteSlots, after: *s }
  WriteSecond: { action: WriteWrapped, after: *s }
  PushEnd:
    - { when: e.ok, action: AdvanceTail, before: { pitems: '<<e.v>>' }, after: *s }
    - when: ~e.ok
      refuses: Push(e.v)
      expect: [ ProducerReady ]
      after: *s
  PushSliceEnd:
    - { when: e.ok, action: AdvanceTail, before: { pitems: e.items }, after: *s }
    - when: ~e.ok
      refuses: PushSlice(e.items)
      expect: [ ProducerReady ]
      after: *s
  # An excessive count panics, so that no End event follows; an accepted one must be followed by it.
  CommitWrite:
    - { action: CommitWrite(e.n), after: *s }
    - { refuses: CommitWrite(e.n), expect: [ ProducerReady ], after: *s }
  CommitWriteEnd: { action: AdvanceTail, after: *s }
  Pop:
    action: Pop
    after: { chead: e.from, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  PopSlice:
    action: PopSlice(e.n)
    after: { chead: e.from, cn: e.n, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  ReadItem:
    action: ReadSlots
    after: &read { citems: e.items, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  ReadAll: { action: ReadSlots, after: *read }
  ReadFirst:
    action: ReadSlots
    after: { 'citems \o Zeros(cn - Len(citems))': e.items, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  ReadSecond: { action: ReadWrapped, after: *read }
  PopEnd:
    - { when: 'e.items # <<>>', action: AdvanceHead, before: { citems: e.items }, after: *s }
    - { when: 'e.items = <<>>', refuses: Pop, expect: [ ConsumerReady ], after: *s }
  PopSliceEnd:
    - { when: e.ok, action: AdvanceHead, before: { citems: e.items }, after: *s }
    - when: ~e.ok
      refuses: PopSlice(Len(e.items))
      expect: [ ConsumerReady, 'e.items = Zeros(Len(e.items))' ]
      after: *s
  Skip:
    - { action: Skip(e.n), after: *s }
    - { refuses: Skip(e.n), expect: [ ConsumerReady ], after: *s }
  SkipEnd: { action: AdvanceHead, after: *s }
  CommitRead: &commit
    - { action: CommitRead(e.n), after: *s }
    - { refuses: CommitRead(e.n), expect: [ ConsumerReady ], after: *s }
  CommitReadEnd: { action: AdvanceHead, after: *s }
  WholeCommitRead: *commit
  WholeCommitReadEnd: { action: AdvanceHead, after: *s }
  Clear:
    action: Clear
    after: { 'chead + cn': e.s.tail, head: e.s.head, tail: e.s.tail, mem: e.s.mem }
  ClearEnd: { action: AdvanceHead, after: *s }
waive:
  spontaneous:
    WriteSlots: the unconditional continuation of a push that passed its test; nothing offers it
    WriteWrapped: the unconditional second copy of a wrapping push_slice; nothing offers it
    AdvanceTail: the unconditional last step of an accepted producer call; nothing offers it
    ReadSlots: the unconditional continuation of a pop that passed its test; nothing offers it
    ReadWrapped: the unconditional second copy of a wrapping pop_slice; nothing offers it
    AdvanceHead: the unconditional last step of an accepted consumer call; nothing offers it
  hidden:
    handles: says whether split() was called, which in the code is a change of type; before it there is no Arc to read, so only the value 2 can be compared
    queue: a history variable that only properties read
    ppc: the producer's program counter, which the order of events shows
    cpc: the consumer's program counter, which the order of events shows
