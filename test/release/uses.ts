/** Commands on what was stored, in order. The release's own answers to them are its promises. */
const words = (text) => text.split(' ');
const TRACES = 'interrupted/traces/1';

export const COMPARE = words('compare task.yaml --methods bare --model replay/{method}.jsonl --out comparison');

export const USES = {
  status: words('status finished interrupted batch'),
  report: words('report batch/breakable --out pages'),
  export: words('export finished comparison --out data'),
  verify: words('verify spec --seed 1 --runs 2'),
  finding: words('verify batch/breakable/spec --finding Few'),
  check: words('check spec/Desk.tla'),
  counterexample: words('check batch/breakable/spec/Desk.tla'),
  mismatch: words(`conform interrupted/spec/binding.yaml ${TRACES} --strictness --invariants`),
  inspect: words(`inspect spec/binding.yaml ${TRACES}/seed-1.ndjson 2 loans`),
  grade: words(`grade spec/Desk.tla --binding spec/binding.yaml --traces ${TRACES} --mutants 3`),
  trace: words('trace spec --repo repo --out traces --seeds 1'),
  merge: words(`merge ${TRACES}/seed-1.ndjson --clock e.loans --out merged.ndjson`),
  survey: words('survey repo'),
  dryRun: words('run repo --model manual --dry-run'),
  dryBatch: words('batch larger.yaml --out batch --dry-run'),
  badInput: words('resume repo'),
  recording: words('run repo --model replay/recording.jsonl --max-turns 1 --out replayed'),
  finished: words('resume finished'),
  interrupted: words('resume interrupted'),
  batch: words('batch larger.yaml --out batch'),
  comparison: COMPARE,
};

export async function use(tlafit, args, cwd) {
  const { exitCode, stdout, stderr } = await tlafit([...args, '--json'], { cwd });
  if (!stdout) throw new Error(stderr);
  return { exitCode, json: JSON.parse(stdout) };
}
