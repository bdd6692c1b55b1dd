version: 1
setup: npm install --ignore-scripts
build: npx tsc
run: node --enable-source-maps drive.mjs
steer: node --enable-source-maps drive.mjs
driver: { drive.mjs: drive.mjs }
probes:
  - event: Receive
    file: src/receiver.ts
    in: Receiver.receive
    at: exit
    fields: { packet: packet, ok: $result, early: this.early }
  - { collect: Receive.delivered, file: src/receiver.ts, in: Receiver.pass, at: entry, value: packet }
