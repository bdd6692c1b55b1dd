version: 1
spec: DQueue.tla
constants:
  NUM_CONSUMERS: '3'
  BUFFER_SIZE: '2'
  NUM_ITEMS: '1000000'
waive:
events:
  ConsumerLoop:
    - when: e.ok
      action: ConsumerLoop(e.self)
      after: &consumer
        pc[e.self]: e.st.pc
        net: '[n \in 0 .. Len(e.st.net) - 1 |-> e.st.net[n + 1]]'
        proc: e.st.proc
        s: e.st.s
  Request:
    - { when: e.ok, action: 'Request(e.self, e.up)', after: *consumer }
    - { when: ~e.ok, refuses: 'Request(e.self, e.up)', after: *consumer }
  Consume:
    - { when: e.ok, action: 'Consume(e.self, e.ready)', after: *consumer }
    - { when: ~e.ok, refuses: 'Consume(e.self, e.ready)', after: *consumer }
  ProducerLoop:
    - when: e.ok
      action: ProducerLoop
      after: &producer
        pc[PRODUCER]: e.st.pc
        net: '[n \in 0 .. Len(e.st.net) - 1 |-> e.st.net[n + 1]]'
        proc: e.st.proc
        s: e.st.s
        requester: e.requester
  TakeRequest:
    - { when: e.ok, action: TakeRequest, after: *producer }
    - { when: ~e.ok, refuses: TakeRequest, after: *producer }
  Produce:
    - { when: e.ok, action: 'Produce(e.ready, e.up)', after: *producer }
    - { when: ~e.ok, refuses: 'Produce(e.ready, e.up)', after: *producer }
