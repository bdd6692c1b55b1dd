import { join } from 'node:path';
import { InputError } from '../../tools/base/errors.ts';
import { indent, inLines, inParagraphs } from '../../tools/base/text.ts';
import { loadSetting } from '../../tools/conform/binding/setting.ts';
import { conformTo } from '../../tools/conform/conform.ts';
import { missedInWords } from '../../tools/conform/render/fit.ts';
import { renderConform } from '../../tools/conform/render/render.ts';
import { pathsOf } from '../../tools/gate/evidence/fresh-traces.ts';
import { keepersOf } from '../../tools/gate/evidence/keepers.ts';
import { steerToMissed } from '../../tools/gate/evidence/steering.ts';
import { attemptInWords } from '../../tools/gate/rows/reach.ts';
import { bindingIn } from '../../tools/gate/spec-folder.ts';
import { loadProbes, PROBES_FILE } from '../../tools/probe/probes-schema.ts';
import { renderTrace } from '../../tools/probe/render.ts';
import { rigOf } from '../../tools/probe/trace.ts';
import { keep, readKept } from '../../tools/steer/kept.ts';
import { noteConformance } from '../past.ts';
import { defineTool, measured } from './tool.ts';
import { measuresOf, newSeeds, noteTraces, placesOf, unrunInWords } from './traces.ts';

const SEEDS = 5;
const SHOWN_OUTPUTS = 6;

export const steerTool = defineTool({
  name: 'steer',
  description:
    'Traces the code, finds a behaviour of the spec for each branch and condition that the traces leave out, and runs the code along it with the `steer` command. Checks all those traces, and keeps the scripts that added coverage. The gate does the same.',
  input: {},
  async run(_, bench) {
    const { store, options } = bench;
    const places = placesOf(store);
    const { specFolder, outFolder } = places;
    if (!(await loadProbes(join(specFolder, PROBES_FILE))).steer)
      throw new InputError(`${PROBES_FILE} has no \`steer\` command`);
    const setting = await loadSetting((await bindingIn(specFolder)).path, undefined, options);
    const rig = await rigOf({ ...places, switches: true }, options);
    const kept = await readKept(specFolder);
    const first = await rig.drive({ outFolder, seeds: newSeeds(store, SEEDS), scripts: kept.scripts });
    if (pathsOf(first).length === 0) return renderTrace(first);

    const { tracing, attempts } = await steerToMissed({ rig, setting, outFolder }, first, options);
    const conformance = await conformTo(
      setting,
      { traces: pathsOf(tracing), invariants: true, branches: true },
      options,
    );
    await keep(specFolder, { ...kept, scripts: keepersOf({ tracing, conformance })?.scripts ?? [] });
    await noteTraces(store, tracing);
    await noteConformance(bench, setting.binding.spec, conformance);
    const missed = [conformance.branches, conformance.conditions].flatMap((coverage) => coverage?.missed ?? []);
    const failed = missed.flatMap((each) => {
      const attempt = attempts.find(({ outcome }) => outcome === each.id);
      return attempt
        ? {
            text: `${missedInWords(each)}.${attemptInWords(attempt)}`,
            run: tracing.runs.find(({ script }) => script && script === attempt.script),
          }
        : [];
    });
    const shown = failed.filter(({ run }) => run?.output).slice(0, SHOWN_OUTPUTS);
    const lines = failed.map((each) =>
      inLines(each.text, shown.includes(each) && indent(`The driver printed: ${each.run?.output}`)),
    );
    const text = inParagraphs(
      renderConform(conformance, { sites: tracing.sites }),
      lines.length > 0 && `Steering did not get to these:\n${indent(lines.join('\n'))}`,
    );
    return inParagraphs(
      renderTrace(tracing),
      await measured(bench, measuresOf(conformance), text),
      unrunInWords(store, setting.binding),
    );
  },
});
