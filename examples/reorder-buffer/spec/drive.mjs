import { readFileSync } from 'node:fs';
import { Receiver } from './dist/receiver.js';

const { TLAFIT_SCRIPT: script, TLAFIT_SEED: seed } = process.env;
let expected = 0;
const receiver = new Receiver(3, (packet) => (expected = packet + 1));

if (script) {
  for (const [, packet] of readFileSync(script, 'utf8').matchAll(/^Receive\tp=(\d+)/gm)) receiver.receive(Number(packet));
} else {
  for (let [step, state] = [0, Number(seed)]; step < 300; step++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    receiver.receive(Math.max(0, expected - 2 + ((state >>> 8) % 7)));
  }
}
