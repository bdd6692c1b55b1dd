// Added by tlafit: logs the values that probes read, and switches small changes to the code on. It needs Node 20.16.
// biome-ignore lint/correctness/noUnusedVariables: a probed file evaluates this text and calls the function
function runtime() {
  const fs = process.getBuiltinModule('fs');
  const { AsyncLocalStorage } = process.getBuiltinModule('async_hooks');
  const { threadId } = process.getBuiltinModule('worker_threads');
  const { types } = process.getBuiltinModule('util');
  const { env, pid } = process;
  const clock = process.hrtime.bigint;
  const [MAX_DEPTH, MAX_BYTES] = [24, 256 * 1024];
  const TOO_LARGE = 'the value is cyclic, too deep or too large: record only the parts that the spec needs';
  const writer = process.getBuiltinModule('crypto').randomUUID();
  /** The innermost async call or generator on whose behalf the code now runs. */
  const current = new AsyncLocalStorage();
  const seen = new Set();
  let [busy, count, calls, running] = [false, 0, 0, []];

  const isMachinery = (value) =>
    typeof value === 'function' || types.isPromise(value) || types.isWeakMap(value) || types.isWeakSet(value);

  function joined(parts, show) {
    let size = 0;
    return Array.from(parts, (part) => {
      const text = show(part);
      size += text.length + 1;
      if (size > MAX_BYTES) throw new Error(TOO_LARGE);
      return text;
    }).join();
  }

  function json(value, depth) {
    if (depth > MAX_DEPTH) throw new Error(TOO_LARGE);
    const inner = (part) => json(part, depth + 1);
    if (value === undefined || value === null || isMachinery(value)) return 'null';
    if (typeof value === 'bigint') return String(value);
    if (typeof value === 'symbol') return inner(value.description);
    if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
    if (typeof value !== 'object') return JSON.stringify(value);
    if (types.isNativeError(value)) return inner(value.constructor.name);
    if (types.isDate(value)) return inner(value.getTime());
    if (types.isUint8Array(value)) {
      const isText = value.every((byte) => byte >= 32 && byte < 127);
      return inner(isText ? Buffer.from(value).toString() : `0x${Buffer.from(value).toString('hex')}`);
    }
    if (types.isMap(value)) return `{"$map":[${joined(value, inner)}]}`;
    if (types.isSet(value)) return `{"$set":[${joined(value, inner)}]}`;
    if (Array.isArray(value) || types.isTypedArray(value)) return `[${joined(value, inner)}]`;
    if (Symbol.iterator in value && 'next' in value) throw new Error('an iterator cannot be recorded');
    const fields = Object.entries(value).filter(([, part]) => !isMachinery(part));
    return `{${joined(fields, ([name, part]) => `${JSON.stringify(name)}:${inner(part)}`)}}`;
  }

  function payloadOf(read) {
    busy = true;
    try {
      const values = read();
      return values && json(values, 0);
    } catch (fault) {
      return JSON.stringify(String(fault));
    } finally {
      busy = false;
    }
  }

  function write(tag, read) {
    const payload = payloadOf(read);
    if (!payload) return;
    const record = `${pid} ${threadId} ${writer}:${count++} ${clock()} ${tag} \t${payload}`;
    const bytes = Buffer.from(env.TLAFIT_TRACER_KEY + record);
    const check = bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
    const name = env.TLAFIT_TRACER_LOCK_FREE ? `${pid}-${threadId}` : 'all';
    fs.appendFileSync(`${env.TLAFIT_TRACER_LOG}/${name}`, `${check} ${record}\n`);
  }

  /** Says which calls have given up the thread since the last record, and which have got it. */
  function noteTurns() {
    const chain = new Set();
    for (let call = current.getStore(); call && !chain.has(call); call = call.outer) chain.add(call);
    const [before, now] = [running, [...chain].filter(({ hasEnded }) => !hasEnded).reverse()];
    running = now;
    for (const call of before.reverse()) if (!now.includes(call) && !call.hasEnded) write(...call.suspend);
    for (const call of now) if (!before.includes(call)) write(...call.resume);
  }

  const isLogging = () => env.TLAFIT_TRACER_LOG && !busy;

  function log(tag, read) {
    if (!isLogging()) return;
    noteTurns();
    write(tag, read);
  }

  /** No method waits, so promises settle in the order that they would without a probe. */
  class Call {
    id = ++calls;
    thrown = null;

    takesTurns(suspend, resume) {
      if (!isLogging()) return;
      Object.assign(this, { suspend, resume });
      running.push(this);
      this.back();
    }

    away(value) {
      if (this.resume && current.getStore() === this) current.enterWith(this.outer);
      return value;
    }

    back(value) {
      if (!this.resume || current.getStore() === this) return value;
      for (this.outer = current.getStore(); this.outer?.hasEnded; ) this.outer = this.outer.outer;
      current.enterWith(this);
      return value;
    }

    gives(result) {
      this.result = result;
      return result;
    }

    fails(thrown) {
      Object.assign(this, { result: undefined, thrown });
      return thrown;
    }

    ends(leave) {
      this.back();
      leave();
      this.away();
      this.hasEnded = true;
    }
  }

  function on(id) {
    if (!seen.has(id) && env.TLAFIT_TRACER_HITS) fs.appendFileSync(env.TLAFIT_TRACER_HITS, `${id}\n`);
    seen.add(id);
    return id === mutant;
  }
  const mutant = Number(env.TLAFIT_TRACER_MUTANT);

  function test(site, value) {
    on(site);
    return on(site + (value ? 1 : 2)) ? !value : value;
  }

  function compare(site, left, operator, right) {
    on(site);
    const value = { '<': left < right, '<=': left <= right, '>': left > right, '>=': left >= right }[operator];
    return left <= right && left >= right && on(site + 1) ? !value : value;
  }

  function keeps(site) {
    on(site);
    return !on(site + 1);
  }

  const ids = new WeakMap();
  let known = 0;

  function id(object) {
    if (Object(object) !== object) return null;
    if (!ids.has(object)) ids.set(object, ++known);
    return ids.get(object);
  }

  return { log, id, call: () => new Call(), test, compare, keeps };
}
