// Pins a release: makes with it everything that users store, and records what it promises to scripts.
//   npx tsx test/release/pin.ts <a built checkout of the release>
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { withTempFolder, writeJson, writeText } from '../../tools/base/files.ts';
import { cacheFolder } from '../../tools/base/paths.ts';
import { ARCHIVE, filesBelow, PROMISES, ROOT, replaceBelow, unpack } from './stored.ts';
import { commandLineOf, keysOf, PARTS, surfaceOf } from './surface.ts';
import { COMPARE, USES, use } from './uses.ts';

const checkout = resolve(process.argv[2]);
const tlafit = commandLineOf(checkout);
const release = (await tlafit(['--version'])).stdout;
const out = join(import.meta.dirname, release);

const desk = join(import.meta.dirname, 'desk');
const right = Object.fromEntries(
  readdirSync(join(desk, 'spec')).map((file) => [file, readFileSync(join(desk, 'spec', file), 'utf8')]),
);
const GUARD = '    /\\ holder = 0\n';
const unguarded = { ...right, 'Desk.tla': right['Desk.tla'].replace(GUARD, '') };
const breakable = {
  ...right,
  'Desk.tla': right['Desk.tla'].replace('NoTheft ==', 'Few == loans < 2\nNoTheft =='),
  'Desk.cfg': right['Desk.cfg'].replace('TypeOK', 'TypeOK Few'),
  'probes.yaml': `${right['probes.yaml']}reproduce: { Few: ./drive }\n`,
};

const call = (name, input = {}) => ({ name, input });
const writes = (files) => Object.entries(files).map(([path, content]) => call('write', { path, content }));
const recording = (...turns) => turns.map((turn) => `${JSON.stringify(turn)}\n`).join('');
const reply = (calls) =>
  `${calls.map(({ name, input }) => `::: call ${name}\n${JSON.stringify(input)}\n`).join('')}::: end\n`;
const fenced = (language, text) => `\`\`\`${language}\n${text}\`\`\`\n`;
const manifest = (turns) =>
  JSON.stringify({
    budget: { dollars: 100 },
    defaults: { repository: 'repo', price: '3,15' },
    tasks: [
      { name: 'breakable', model: 'replay/breakable.jsonl' },
      { name: 'short', model: 'replay/notes.jsonl', budget: { turns } },
    ],
  });

const INPUTS = {
  'turns.jsonl': recording(
    { calls: [call('read', { path: 'desk.c' }), ...writes({ ...right, 'Desk.tla': `${right['Desk.tla']}\n` })] },
    { calls: [call('check'), ...writes({ 'Desk.tla': right['Desk.tla'] }), call('finish')] },
  ),
  'breakable.jsonl': recording({ calls: [...writes(breakable), call('finish', { findings: { Few: 'No limit.' } })] }),
  'notes.jsonl': recording(...['one', 'two'].map((content) => ({ calls: writes({ 'notes.md': content }) }))),
  'night.yaml': manifest(1),
  'larger.yaml': manifest(2),
  'task.yaml': 'name: desk\nrepository: repo\nprobes: spec\nactions: [Take, GiveBack]\n',
  'bare.jsonl': recording({ text: fenced('tla', right['Desk.tla']) + fenced('cfg', right['Desk.cfg']) }),
  'bare-mapping.jsonl': recording({ text: fenced('yaml', right['binding.yaml']) }),
};

async function expectExit(exitCode, args, cwd) {
  const result = await tlafit(args, { cwd });
  if (result.exitCode !== exitCode) throw new Error(`tlafit ${args.join(' ')}:\n${result.stdout}\n${result.stderr}`);
}

/** A run that is killed after a property and some traces have failed. The reply that mends them lies ready. */
async function interrupt(cwd) {
  const child = tlafit(['run', 'repo', '--model', 'manual', '--out', 'interrupted'], { cwd });
  const manual = (name) => join(cwd, 'interrupted/manual', name);
  const asked = async (turn) => {
    while (!existsSync(manual(`${turn}.request.md`)) && child.exitCode === null) await setTimeout(50);
  };
  await asked('0001');
  await writeText(manual('0001.reply.md'), reply([...writes(unguarded), call('check'), call('conform')]));
  await asked('0002');
  child.kill('SIGKILL');
  await child;
  await writeText(manual('0002.reply.md'), reply([...writes({ 'Desk.tla': right['Desk.tla'] }), call('finish')]));
}

async function store(cwd) {
  cpSync(join(desk, 'repo'), join(cwd, 'repo'), { recursive: true });
  for (const [file, text] of Object.entries(INPUTS)) await writeText(join(cwd, file), text);
  await expectExit(0, ['run', 'repo', '--model', 'replay/turns.jsonl', '--focus', 'keys', '--out', 'finished'], cwd);
  cpSync(join(cwd, 'finished/spec'), join(cwd, 'spec'), { recursive: true });
  const recorded = await execa('npx', ['tsx', 'scripts/record.ts', join(cwd, 'finished')], { cwd: checkout });
  await writeText(join(cwd, 'recording.jsonl'), `${recorded.stdout}\n`);
  await interrupt(cwd);
  await expectExit(1, ['batch', 'night.yaml', '--out', 'batch'], cwd);
  await expectExit(0, COMPARE, cwd);
}

/** Takes this machine out of what was stored: its paths, its git's sample hooks, and the programs compiled for it. */
function scrub(folder) {
  for (const file of filesBelow(folder)) if (/(\/drive|\.sample)$/.test(file)) rmSync(file);
  replaceBelow(folder, folder, ROOT);
  replaceBelow(folder, cacheFolder(), `${ROOT}/cache`);
  replaceBelow(folder, checkout, `${ROOT}/tlafit`);
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isSymbolicLink()) continue;
    const link = join(entry.parentPath, entry.name);
    const target = readlinkSync(link).replace(tmpdir(), ROOT);
    rmSync(link);
    symlinkSync(target, link);
  }
  const isTelling = (file) => [homedir(), tmpdir()].some((path) => readFileSync(file).includes(`${path}/`));
  const telling = filesBelow(folder).filter(isTelling);
  if (telling.length > 0) throw new Error(`These files name a path of this machine: ${telling.join(', ')}`);
}

mkdirSync(out, { recursive: true });
await withTempFolder(async (folder) => {
  await store(folder);
  scrub(folder);
  await execa('tar', ['-czf', join(out, ARCHIVE), '--sort=name', '--numeric-owner', '-C', folder, '.']);
});

const promises = { surface: {}, uses: {} };
for (const part of Object.keys(PARTS)) promises.surface[part] = await surfaceOf(checkout, part);
await withTempFolder(async (folder) => {
  await unpack(release, folder);
  for (const [name, args] of Object.entries(USES)) {
    const { exitCode, json } = await use(tlafit, args, folder);
    promises.uses[name] = { exitCode, keys: keysOf(json).filter(Boolean) };
  }
});
await writeJson(join(out, PROMISES), promises);
