const { readFileSync } = require('node:fs');
const { setImmediate: settled } = require('node:timers/promises');
const { Cache } = require('./cache.js');

const cache = new Cache();
const loads = [];
const steps = {
  Begin: () => void cache.refresh(() => new Promise((resolve) => loads.push(resolve))),
  Finish: () => loads.shift()?.('value'),
  Invalidate: () => cache.invalidate(),
};

function randomSteps(state) {
  return Array.from({ length: 300 }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return ['Begin', 'Begin', 'Finish', 'Finish', 'Invalidate'][(state >>> 8) % 5];
  });
}

async function drive({ TLAFIT_SCRIPT: script, TLAFIT_SEED: seed }) {
  for (const step of script ? readFileSync(script, 'utf8').match(/^\w+/gm) : randomSteps(Number(seed))) {
    steps[step]?.();
    await settled();
  }
}

drive(process.env);
