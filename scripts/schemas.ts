// Writes schemas/ from the zod schemas. A test fails when the two differ.
import { join } from 'node:path';
import { z } from 'zod';
import { manifestSchema } from '../agent/batch/manifest-schema.ts';
import { taskFileSchema } from '../agent/task/file-schema.ts';
import { resultSchema } from '../report/run-schema.ts';
import { writeJson } from '../tools/base/files.ts';
import { bindingSchema } from '../tools/conform/binding/binding.ts';
import { probesSchema } from '../tools/probe/probes-schema.ts';

const SCHEMAS = {
  binding: bindingSchema,
  probes: probesSchema,
  task: taskFileSchema,
  manifest: manifestSchema,
  result: resultSchema,
};

const folder = process.argv[2] ?? join(import.meta.dirname, '../schemas');
for (const [name, schema] of Object.entries(SCHEMAS)) {
  await writeJson(join(folder, `${name}.schema.json`), z.toJSONSchema(schema, { io: 'input' }));
}
