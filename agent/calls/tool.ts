import { z } from 'zod';
import type { Measures } from '../../report/run-schema.ts';
import { forModel } from '../../tools/base/advice.ts';
import { InputError } from '../../tools/base/errors.ts';
import { clip } from '../../tools/base/text.ts';
import { snapshot } from '../store/revisions.ts';
import type { Tool, Workbench } from '../workbench.ts';

const REPORT_LENGTH = 6000;

export function defineTool<Shape extends z.ZodRawShape>(tool: {
  name: string;
  description: string;
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, bench: Workbench): Promise<string>;
}): Tool {
  const input = z.strictObject(tool.input);
  return {
    ...tool,
    input,
    async run(given, bench) {
      const parsed = input.safeParse(given ?? {});
      if (parsed.success) return tool.run(parsed.data, bench);
      const takes = Object.keys(tool.input).join(', ');
      throw new InputError(`${z.prettifyError(parsed.error)}\n${tool.name} takes: ${takes}`);
    },
  };
}

/** Files a tool's report under the revision that it is about, and passes it on. */
export async function measured({ store }: Workbench, measures: Measures, report: string): Promise<string> {
  const filed = clip(forModel(report), REPORT_LENGTH);
  store.append({ type: 'measured', revision: await snapshot(store), measures, report: filed });
  return report;
}
