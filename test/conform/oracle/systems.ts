// Small random systems. Every part exists twice: as TLA+ text for tlafit, and as a function for the oracle.
// The variables are named like those that a harness would want for itself.

export const VARIABLES = ['x', 'l', 'e'];
export const VALUES = [0, 1, 2];

const constant = (value) => ({ text: `${value}`, of: () => value });
const variable = (name) => ({ text: name, of: (state) => state[name] });
const ARGUMENT = { text: 'i', of: (_, i) => i };

function term(random) {
  const atom = () => random.pick([constant(random.pick(VALUES)), variable(random.pick(VARIABLES)), ARGUMENT]);
  const [a, b] = [atom(), atom()];
  return random.chance(0.5)
    ? a
    : { text: `((${a.text} + ${b.text}) % 3)`, of: (s, i) => (a.of(s, i) + b.of(s, i)) % 3 };
}

function guard(random) {
  const [a, b] = [variable(random.pick(VARIABLES)), term(random)];
  const [sign, holds] = random.pick([
    ['#', (p, q) => p !== q],
    ['<=', (p, q) => p <= q],
    ['>=', (p, q) => p >= q],
  ]);
  return { text: `${a.text} ${sign} ${b.text}`, of: (s, i) => holds(a.of(s, i), b.of(s, i)) };
}

/** `of` gives the values that the variable may take next. */
function update(random, name) {
  const [a, b] = [term(random), term(random)];
  if (random.chance(0.3)) return { text: `UNCHANGED ${name}`, of: (s) => [s[name]] };
  if (random.chance(0.6)) return { text: `${name}' = ${a.text}`, of: (s, i) => [a.of(s, i)] };
  return { text: `${name}' \\in {${a.text}, ${b.text}}`, of: (s, i) => [a.of(s, i), b.of(s, i)] };
}

/** `of` gives the successors of a state. */
function branch(random) {
  const guards = Array.from({ length: random.below(2) }, () => guard(random));
  const updates = VARIABLES.map((name) => update(random, name));
  return {
    text: `(${[...guards, ...updates].map(({ text }) => text).join(' /\\ ')})`,
    of(s, i) {
      if (!guards.every((each) => each.of(s, i))) return [];
      const [xs, ls, es] = updates.map((each) => each.of(s, i));
      return xs.flatMap((x) => ls.flatMap((l) => es.map((e) => ({ x, l, e }))));
    },
  };
}

function body(random) {
  const [a, b, test] = [branch(random), branch(random), guard(random)];
  return random.pick([
    a,
    { text: `${a.text} \\/ ${b.text}`, of: (s, i) => [...a.of(s, i), ...b.of(s, i)] },
    { text: `IF ${test.text} THEN ${a.text} ELSE ${b.text}`, of: (s, i) => (test.of(s, i) ? a : b).of(s, i) },
    { text: `LET ok == ${test.text} IN ok /\\ ${a.text}`, of: (s, i) => (test.of(s, i) ? a.of(s, i) : []) },
  ]);
}

/** One way from Next to an operator: a set for its argument, and perhaps a guard above or below the quantifier. */
function route(random, call, name) {
  const bound = random.pick(VARIABLES);
  const set = random.pick([
    { text: '0..2', has: (_, i) => VALUES.includes(i) },
    { text: '{1, 2}', has: (_, i) => i === 1 || i === 2 },
    { text: `0..${bound}`, has: (s, i) => i >= 0 && i <= s[bound] },
  ]);
  const test = random.chance(0.5) ? guard(random) : { text: 'TRUE', of: () => true };
  const quantifier = `\\E i \\in ${set.text} :`;
  return {
    text: /\bi\b/.test(test.text) ? `${quantifier} ${test.text} /\\ ${call}` : `${test.text} /\\ ${quantifier} ${call}`,
    name,
    offers: set.has,
    allows: (s, i) => set.has(s, i) && test.of(s, i),
  };
}

/** In the module Inner the variables have other names, and `i` can be the constant `n`. */
const inInner = (text) => text.replace(/\b[xle]\b/g, 'inner_$&');
const SUBSTITUTIONS = VARIABLES.map((name) => `inner_${name} <- ${name}`).join(', ');

/** Where an action is defined, and how the root module calls it. */
function home(random, name, text) {
  return random.pick([
    { name, call: (i) => `${name}(${i})`, root: `${name}(i) == ${text}` },
    { name: `I!${name}`, call: (i) => `I!${name}(${i})`, inner: `${name}(i) == ${inInner(text)}` },
    { name: `P!${name}`, call: (i) => `P(${i})!${name}`, inner: `${name} == ${inInner(text).replace(/\bi\b/g, 'n')}` },
  ]);
}

function withRoutes(own, routes) {
  const known = new Map();
  const steps = (s, i) => {
    const key = `${s.x}${s.l}${s.e}${i}`;
    if (!known.has(key)) known.set(key, routes.some(({ allows }) => allows(s, i)) ? own.of(s, i) : []);
    return known.get(key);
  };
  return { routes, steps };
}

function action(random, letter) {
  const own = body(random);
  const place = home(random, letter, own.text);
  const routes = Array.from({ length: 1 + random.below(2) }, () =>
    random.chance(0.3)
      ? route(random, `Only${letter}(i)`, `Only${letter}`)
      : route(random, place.call('i'), place.name),
  );
  const root = `${place.root ?? ''}\nOnly${letter}(i) == ${place.call('i')}`;
  return { letter, ...place, root, ...withRoutes(own, routes) };
}

/** E and F lie below the dispatcher Handle, whose first argument picks one of them, there or inside the action. */
function dispatched(random) {
  const bodies = [body(random), body(random)];
  const [handle, tagged] = random.pick([
    ['IF k = "E" THEN E(k, i) ELSE F(k, i)', (_, text) => text],
    ['(k = "E" /\\ E(k, i)) \\/ (k = "F" /\\ F(k, i))', (_, text) => text],
    ['E(k, i) \\/ F(k, i)', (name, text) => `k = "${name}" /\\ (${text})`],
    ['E(k, i) \\/ F(k, i)', (name, text) => `(${text}) /\\ k = "${name}"`],
  ]);
  const routes = [route(random, '\\E k \\in {"E", "F"} : Handle(k, i)')];
  return ['E', 'F'].map((name, index) => ({
    letter: name,
    name,
    call: (i) => `Handle("${name}", ${i})`,
    root: `${name}(k, i) == ${tagged(name, bodies[index].text)}${index ? `\nHandle(k, i) == ${handle}` : ''}`,
    ...withRoutes(bodies[index], routes),
  }));
}

/** Each property says whether a start state, or else a step, breaks it. */
function propertiesOf(random) {
  const [x, e, l] = [random.pick(VALUES), random.pick(VALUES), random.pick(VALUES)];
  const banned = (_, to) => to.x === x && to.e === e;
  const jumps = (from, to) => from?.l === l && to.l === (l + 1) % 3;
  const jump = `~(l = ${l} /\\ l' = ${(l + 1) % 3})`;
  return {
    inner: inInner(`Steady == [][${jump}]_<<l>>`),
    root: `Inv == ~(x = ${x} /\\ e = ${e})
Safe == []Inv
Calm == [][${jump}]_l
All == Safe /\\ Calm /\\ <>(x = 7)
Each == \\A v \\in {${x}} : [](x = v => e # ${e})
Refines == e # 0 /\\ I!Steady`,
    breaks: {
      Inv: banned,
      Safe: banned,
      Each: banned,
      Calm: jumps,
      All: (from, to) => banned(from, to) || jumps(from, to),
      Refines: (from, to) => (from ? jumps(from, to) : to.e === 0),
    },
  };
}

/** With `hidden`, traces record only some variables, and the action Tau leaves no event. */
export function systemOf(random, hidden) {
  const actions = [...['A', 'B', 'C', 'D'].map((letter) => action(random, letter)), ...dispatched(random)];
  const silent = hidden && random.chance(0.7) ? action(random, 'Tau') : undefined;
  const all = [...actions, ...(silent ? [silent] : [])];
  const properties = propertiesOf(random);
  const definitions = (module) => [...all, properties].flatMap((part) => part[module] ?? []).join('\n');
  const files = {
    'Inner.tla': `---- MODULE Inner ----
EXTENDS Naturals
CONSTANT n
VARIABLES ${inInner(VARIABLES.join(', '))}
${definitions('inner')}
====
`,
    'Random.tla': `---- MODULE Random ----
EXTENDS Naturals
VARIABLES x, l, e
I == INSTANCE Inner WITH n <- 0, ${SUBSTITUTIONS}
P(j) == INSTANCE Inner WITH n <- j, ${SUBSTITUTIONS}
Init == x = 0 /\\ l = 1 /\\ e \\in ${hidden ? '0..2' : '{2}'}
${definitions('root')}
Next ==
${[...new Set(all.flatMap(({ routes }) => routes))].map(({ text }) => `    \\/ ${text}`).join('\n')}
TheE == e
====
`,
    'Random.cfg': 'INIT Init\nNEXT Next\nINVARIANT Inv\nPROPERTY Safe Each Calm All Refines\n',
  };
  return {
    files,
    actions,
    silent,
    maxSilent: 1 + random.below(2),
    observed: hidden ? random.pick([['x'], ['x', 'l']]) : VARIABLES,
    initial: (hidden ? VALUES : [2]).map((e) => ({ x: 0, l: 1, e })),
    breaks: properties.breaks,
  };
}

/** Each action has five events: with its argument, without it, with the state before it, repeated, and refused. */
export function bindingOf({ actions, silent, maxSilent, observed }) {
  const after = Object.fromEntries(observed.map((name) => [name === 'e' ? 'TheE' : name, `e.${name}`]));
  const events = actions.flatMap(({ letter, call }) => [
    [letter, { action: call('e.i'), after }],
    [`Some${letter}`, { choose: { k: '0..3' }, action: call('k'), after }],
    [`From${letter}`, { before: { x: 'e.was' }, action: call('e.i'), after }],
    [`Until${letter}`, { action: call('e.i'), until: "x' = e.x", after }],
    [`No${letter}`, { refuses: call('e.i'), after }],
  ]);
  const either = actions.slice(0, 2).map(({ call }) => ({ action: call('e.i'), after }));
  return {
    spec: 'Random.tla',
    events: {
      ...Object.fromEntries(events),
      Either: either,
      Look: { stutter: 'reads', after },
      Noise: { ignore: 'noise' },
    },
    ...(silent && { silent: [{ choose: { k: '0..2' }, action: silent.call('k') }], maxSilent }),
  };
}
