import { describe, expect, it } from 'vitest';
import { afterRun } from '../../report/next.ts';
import { sizeInWords } from '../../report/sizes.ts';
import { outcomeInWords } from '../../report/words.ts';
import { blameAtEnd } from '../../tools/conform/retell.ts';
import { check } from '../../tools/search/check.ts';
import { storyOf } from '../../tools/search/story.ts';
import { inEnglish } from '../../tools/spec/english.ts';
import { modelOf } from '../../tools/spec/model.ts';
import { parseSpec } from '../../tools/spec/sany.ts';
import { readConfig } from '../../tools/spec/sources.ts';
import { definitionOf } from '../../tools/spec/tree.ts';
import { folderWith } from '../support/folders.ts';

it.each([
  [['Node = {n1, n2, n3}', 'MaxTerm = 2', 'MAX_CRASHES = 1', 'Nil = Nil'], '3 nodes, 2 terms, 1 crash'],
  [['N = 3', 'PreVote = TRUE', 'TTL = 2', 'NumEntries = 0'], 'N = 3, pre vote on, TTL = 2, 0 entries'],
  [['Node = {1, 2}', 'Lossy = {2}', 'Restarts = {}'], '2 nodes, lossy {2}, no restarts'],
])('%j is a model of %s', (constants, words) => expect(sizeInWords(constants)).toBe(words));

describe('a broken property', () => {
  const spec = `${folderWith({
    'Vote.tla': String.raw`---- MODULE Vote ----
EXTENDS Naturals, FiniteSets
CONSTANT Node
VARIABLES role, term
Init == role = [n \in Node |-> "follower"] /\ term = [n \in Node |-> 1]
Win(n) == role' = [role EXCEPT ![n] = "leader"] /\ UNCHANGED term
Next == \E n \in Node : Win(n)
One == \A a, b \in Node : role[a] = "leader" /\ role[b] = "leader" /\ term[a] = term[b] => a = b
Some == \E n \in Node : role[n] = "leader"
None == ~Some
Still == [][\A n \in Node : role'[n] = role[n] \/ Cardinality(Node) <= 1]_role
====`,
    ...Object.fromEntries(
      ['INVARIANT One', 'INVARIANT None', 'PROPERTY Still'].map((line) => [
        `${line.split(' ')[1]}.cfg`,
        `INIT Init NEXT Next CONSTANT Node = {n1, n2} ${line}`,
      ]),
    ),
  })}/Vote.tla`;

  it.each([
    [
      'One',
      'At every moment, for every a and b in Node, if role[a] is "leader" and role[b] is "leader" and term[a] is term[b], then a is b.',
      { conjunct: 'a = b', values: { a: 'n1', b: 'n2', 'role[b]': '"leader"', 'term[a]': '1' } },
    ],
    [
      'None',
      'At every moment, it is false that (for some n in Node, role[n] is "leader").',
      { conjunct: '~(role[n] = "leader")', values: { n: 'n1' } },
    ],
    [
      'Still',
      "In every step that changes role, for every n in Node, role'[n] is role[n] or the size of Node is at most 1.",
      { values: { n: 'n1', "role'[n]": '"leader"', 'role[n]': '"follower"' } },
    ],
  ])('%s is read aloud, with the values that break it', async (name, words, blame) => {
    const config = spec.replace('Vote.tla', `${name}.cfg`);
    const model = modelOf({ spec: (await parseSpec(spec)).spec, config: await readConfig(config) });
    expect(inEnglish(definitionOf(model.spec, name).body, name !== 'Still')).toBe(words);
    const { counterexample } = await check({ spec, config, workers: 1 });
    expect(await blameAtEnd(model, name, counterexample, {})).toMatchObject(blame);
    expect(await blameAtEnd(model, name, counterexample.slice(0, 1), {})).toBeUndefined();
    expect(storyOf(counterexample)[0]).toMatchObject({ actor: 'n1', changes: ['role[n1]: "follower" → "leader"'] });
  });
});

it('a message that enters a bag is told alone, and the rest of the bag is not', () => {
  const [old, sent] = [1, 2].map((term) => ({ from: 2, to: 1, type: 'vote', term }));
  const bag = (...messages) => ({ net: { $map: messages.map((message) => [message, 1]) } });
  const [step] = storyOf([{ state: bag(old) }, { action: 'Ask', state: bag(old, sent) }]);
  expect(step).toEqual({
    actor: 'node 2',
    call: 'Ask',
    changes: ['net gains {from: 2, to: 1, type: "vote", term: 2}'],
    messages: [{ from: 'node 2', to: 'node 1', kind: 'vote' }],
  });
});

describe('a run without a verdict', () => {
  const stopped = {
    outcome: 'incomplete',
    stop: 'budget',
    reason: 'the budget of 0.07322999999999999 dollars cannot cover another turn',
    kept: 1,
    folder: '/night/a',
    findings: [],
    task: { model: 'openai/cheap', budget: { dollars: 5 } },
    usage: { dollars: 0.07 },
  };

  it('gives a round amount, and does not deny a confirmed finding', () => {
    expect(outcomeInWords(stopped).text).toContain('0.0732 dollars');
    expect(outcomeInWords({ ...stopped, findings: [{ invariant: 'Few', confirmed: true }] })).toMatchObject({
      tone: 'bad',
      text: expect.stringMatching(/^The real code was made to break Few\./),
    });
  });

  it("goes on within its batch's limit", () => {
    const night = (finished) => ({
      manifest: '/night.yaml',
      folder: '/night',
      budget: { dollars: 0.3 },
      flags: { dollars: 0.3 },
      usage: { dollars: 0.27 },
      tasks: [{ name: 'a', finished }],
    });
    expect(afterRun(stopped, night(false))[0].commands[0]).toMatch(/^tlafit batch .* --max-dollars 0.3$/);
    expect(afterRun({ ...stopped, stop: 'stall' }, night(true))[0].commands).toEqual([
      'tlafit resume /night/a --max-dollars 0.1 --model openai/cheap',
    ]);
  });
});
