import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { packageRoot } from '../../tools/base/paths.ts';
import { editYaml } from '../../tools/base/yaml/edit.ts';
import { withCode } from '../../tools/gate/code-copy.ts';
import { trace } from '../../tools/probe/trace.ts';
import { mend } from '../../tools/update/mend.ts';
import { fixture, folderWith, textsIn } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { deskFiles, deskRepo, replaced } from '../support/scripted.ts';
import { project } from './support.ts';

const example = (name, changes = {}) => {
  const files = textsIn(join(packageRoot, 'examples', name, 'spec'));
  for (const [file, pairs] of Object.entries(changes)) files[file] = replaced(files[file], ...pairs);
  return project(join(packageRoot, 'examples', name, 'repo'), files);
};

/** Mends a copy of the folder, and traces the code with that. */
function mended({ spec, repo }) {
  const staged = folderWith();
  cpSync(spec, staged, { recursive: true });
  return withCode({ specFolder: spec, repo }, {}, async (copy) => {
    const { followed, ambiguous } = await mend(copy, copy.source, staged);
    const { problems, runs } = await trace({ ...copy.places, specFolder: staged, seeds: [1] });
    const files = textsIn(staged);
    const renames = followed.map(({ from, to }) => `${from} ${to}`).sort();
    const events = runs[0] && readFileSync(runs[0].path, 'utf8');
    return { renames, ambiguous, problems, events, files, probes: parse(files['probes.yaml'], { merge: true }) };
  });
}

async function keepsItsTrace(team, change) {
  const before = await mended(team);
  expect([before.renames, before.files]).toEqual([[], textsIn(team.spec)]);
  change();
  const after = await mended(team);
  expect([after.problems, after.ambiguous]).toEqual([[], []]);
  expect(after.events.length).toBeGreaterThan(30);
  expect(after.events).toBe(before.events);
  return after;
}

describe('in Java', () => {
  const NODE = 'src/election/Node.java';
  const renamed = (team, file, pattern, to) => team.write(file, team.text(file).replace(pattern, to));

  it('follows a class, a method, a field, a local and a parameter at once, and no namesake', async () => {
    const waiver =
      "waive:\n  code:\n    'tick: clock.now() >= deadline': never equal\n    src/election/Node.java: all\nevents:";
    const team = example('election', { 'binding.yaml': [['events:', waiver]] });
    const { renames, probes, files } = await keepsItsTrace(team, () => {
      renamed(team, NODE, /(?<![.\w])term\b/g, 'epoch');
      renamed(team, NODE, /\bmessage\b/g, 'letter');
      team.edit(NODE, ['outgoing', 'replies'], ['tick()', 'poll()'], ['deadline', 'dueAt']);
      for (const file of [NODE, 'src/election/Runner.java', 'src/election/LocalNetwork.java'])
        renamed(team, file, /\bNode\b/g, 'Peer');
      renamed(team, 'src/election/Runner.java', /\btick\b/g, 'poll');
      team.move(NODE, 'src/election/Peer.java');
      team.commit();
    });
    expect(renames).toEqual(expect.arrayContaining(['Node Peer', 'message letter', 'term epoch', 'tick poll']));
    expect(probes.probes[0]).toMatchObject({
      in: 'Peer.poll',
      at: { after: 'replies = timedOut' },
      fields: { term: 'epoch' },
    });
    expect(probes.aliases).toBeUndefined();
    expect(Object.keys(parse(files['binding.yaml']).waive.code)).toEqual([
      'poll: clock.now() >= dueAt',
      'src/election/Peer.java',
    ]);
    expect(files['Election.tla']).toBe(team.text('spec/Election.tla'));
  });

  it('keeps the names that a recorded object and an enum have in the trace', async () => {
    const team = example('election');
    const { probes } = await keepsItsTrace(team, () => {
      team.edit('src/election/Message.java', ['term', 'ballot']);
      team.edit(NODE, ['.term', '.ballot'], ['Role.LEADER', 'Role.PRIMARY']);
      team.edit('src/election/Role.java', ['LEADER', 'PRIMARY']);
    });
    expect(probes.aliases).toEqual({ ballot: 'term', PRIMARY: 'LEADER' });
    expect(probes.probes[0].fields.term).toBe('term');
  });

  const DESK = 'src/desk/Desk.java';

  it('follows a package that has moved, in commands and imports too', async () => {
    const team = project(deskRepo, deskFiles());
    await keepsItsTrace(team, () => {
      team.edit(DESK, ['package desk', 'package hotel.front']);
      team.move(DESK, 'src/hotel/front/Desk.java');
    });
  });

  it('follows a statement into a new function', async () => {
    const probe =
      "  - { event: Lend, file: src/desk/Desk.java, in: take, at: { after: 'loans++' }, fields: { n: loans } }\n";
    const team = project(deskRepo, deskFiles({ 'probes.yaml': [['probes:\n', `probes:\n${probe}`]] }));
    const { probes } = await keepsItsTrace(team, () =>
      team.edit(
        DESK,
        ['    loans++;', '    count();'],
        ['  public synchronized void close', '  void count() { loans++; }\n  void close'],
      ),
    );
    expect(probes.probes[0].in).toBe('count');
  });

  it('reports a function that has two likely successors, and picks neither', async () => {
    const team = project(deskRepo, deskFiles());
    const [method] = / {2}public synchronized boolean giveBack.*?\n {2}}\n/s.exec(team.text(DESK));
    team.edit(DESK, [method, method.replace('giveBack', 'handIn') + method.replace('giveBack', 'drop')]);
    const { ambiguous, probes } = await mended(team);
    expect(ambiguous[0].candidates).toEqual([expect.stringContaining('handIn'), expect.stringContaining('drop')]);
    expect(probes.probes[1].in).toBe('Desk.giveBack');
  });

  it('takes no new field for one that was removed', async () => {
    const team = project(deskRepo, deskFiles());
    team.edit(DESK, ['int loans', 'int floor'], ['    loans++;\n', '']);
    expect(await mended(team)).toMatchObject({ renames: [], problems: [{}, {}] });
  });

  it('finds the earlier code in the history for a folder that records nothing', async () => {
    const team = project(deskRepo, {});
    team.edit(DESK, ['loans', 'count']);
    team.commit();
    team.edit(DESK, ['holder = -1', 'holder = -2']);
    team.commit();
    expect(await mended({ ...team, spec: fixture('gate/spec') })).toMatchObject({
      renames: ['loans count'],
      problems: [],
    });
  });

  it('with no history, follows a moved file and a function that holds the quoted statement', async () => {
    const team = example('election');
    rmSync(join(team.repo, '.git'), { recursive: true });
    team.edit(NODE, ['tick()', 'poll()']);
    expect((await mended(team)).renames).toEqual(['Node.tick Node.poll']);
    team.edit(NODE, ['poll()', 'tick()']);
    team.move(NODE, 'src/core/Node.java');
    expect(await mended(team)).toMatchObject({ renames: [`${NODE} src/core/Node.java`], problems: [] });
  });
});

describe('in Go', () => {
  needs('go');

  it('follows a split file, a receiver and fields, and keeps the anchors of the YAML', async () => {
    const team = example('lease');
    const { files, probes } = await keepsItsTrace(team, () => {
      const [valid] = /func \(s \*Server\) Valid.*?\n}\n/s.exec(team.text('server.go'));
      team.edit('server.go', [valid, '']);
      team.move('server.go', 'keeper.go');
      team.edit('keeper.go', ['s.token', 's.fence'], ['\ttoken   int', '\tfence   int'], ['NewServer', 'Open']);
      const moved = valid.replace('s.token', 's.fence').replace(/\bs\b/g, 'k').replace('Valid', 'Accepts');
      team.write('valid.go', `package lease\n\n${moved}`);
    });
    expect(probes.probes[1].fields).toMatchObject({ token: 'token', state: { token: 's.fence' } });
    expect(probes.probes[3]).toMatchObject({
      file: 'valid.go',
      in: 'Server.Accepts',
      fields: { state: { token: 'k.fence' } },
    });
    expect(files['probes.yaml']).toContain('reply: *reply, state: *state }');
    expect(files['drive.go']).toMatch(/lease\.Open\(.*server\.Accepts\(/s);
  });
});

describe.each([
  { name: 'rust', tool: 'rustc', build: 'rustc --edition 2021 door.rs -o door', file: 'door.rs', self: 'self.' },
  { name: 'c', tool: 'cc', build: 'cc -pthread *.c -o door', file: 'door.c', self: '' },
  { name: 'cpp', tool: 'c++', build: 'c++ -pthread door.cpp -o door', file: 'door.cpp', self: 'this->' },
])('in $name', ({ name, tool, build, file, self }) => {
  needs(tool);

  it('follows a function, its parameter, its state and a file', async () => {
    const at = { before: name === 'rust' ? 'if size < ' : 'if (size < ' };
    const probes = [{ event: 'Admit', file, in: 'admit', at, fields: { size: 'size', count: `${self}count` } }];
    const team = project(fixture('switches', name), {
      'probes.yaml': stringify({ build, run: './door', probes }),
      'binding.yaml': 'version: 1',
    });
    const moved = file.replace('door', 'gate');
    const { renames } = await keepsItsTrace(team, () => {
      team.write(
        file,
        team
          .text(file)
          .replace(/\badmit\b/g, 'let_in')
          .replace(/(?<!\.)\bsize\b/g, 'bulk')
          .replace(/\bcount\b(?![ (][%"{]|\(\))/g, 'inside'),
      );
      team.move(file, moved);
    });
    expect(renames).toEqual(['admit let_in', 'count inside', `${file} ${moved}`, 'size bulk']);
  });
});

it('an edit of YAML keeps comments and merges, and parts what two places shared', () => {
  const text = 'a: &shared { x: one, y: two } # why\nb: *shared\nc: *shared\nd:\n  <<: *shared\n  old: 1 # kept\n';
  const edited = editYaml(text, (data) => {
    data.a.x = data.b.x = data.d.x = 'new';
    data.d.fresh = data.d.old;
    delete data.d.old;
  });
  expect(edited).toBe(
    'a: &shared { x: new, y: two } # why\nb: *shared\nc:\n  x: one\n  y: two\nd:\n  <<: *shared\n  fresh: 1 # kept\n',
  );
});

it('in JavaScript, follows a method, a field and a file', async () => {
  const team = example('single-flight');
  const { renames } = await keepsItsTrace(team, () => {
    team.write('cache.js', team.text('cache.js').replaceAll('loading', 'busy').replace('invalidate', 'expire'));
    team.move('cache.js', 'store.js');
    team.commit();
  });
  expect(renames).toEqual(expect.arrayContaining(['invalidate expire', 'loading busy', 'cache.js store.js']));
});
