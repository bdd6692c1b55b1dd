import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { TOOLS } from '../agent/calls/toolbox.ts';
import { Handles, type Work } from '../agent/handles.ts';
import { modellingGuide, prompt } from '../agent/prompts.ts';
import { Session } from '../agent/session.ts';
import { subjectSchema } from '../report/task-schema.ts';
import type { ToolOptions } from '../tools/base/options.ts';
import { manifest } from '../tools/base/paths.ts';

/** Clients give up on a call that stays silent, and one TLC run can take minutes. */
const HEARTBEAT_MS = 10_000;

const openSchema = z.strictObject({
  ...subjectSchema.partial().shape,
  out: z.string().optional().describe('A new folder for the run'),
  run: z
    .string()
    .optional()
    .describe('The folder of an earlier run to continue or to hunt in, in place of all the rest'),
  guide: z
    .boolean()
    .default(true)
    .describe('End the answer with the modelling guide. Turn it off if you have read it.'),
});

const resultSchema = z.strictObject({
  handle: z.int(),
  page: z.int().positive().default(1),
  stop: z.boolean().optional().describe('Ends the call, if it is still running'),
});

async function respond({ mcpReq }: ServerContext, work: Work): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  let count = 0;
  let latest = 'working';
  const progress = (message = latest) => {
    latest = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++count, message };
    // A client that has gone away is noticed through the signal.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const heartbeat = setInterval(progress, HEARTBEAT_MS);
  const { text, isError } = await work({ signal: mcpReq.signal, progress }).finally(() => clearInterval(heartbeat));
  return { content: [{ type: 'text', text }], isError };
}

function serverFor(session: Session, handles: Handles): McpServer {
  const server = new McpServer({ name: 'tlafit', version: manifest.version }, { instructions: prompt('mcp') });
  const begin = (context: ServerContext, work: Work) => respond(context, (call) => handles.begin(work, call));
  server.registerPrompt(
    'model',
    { description: 'How to write a TLA+ spec that fits the code, with these tools' },
    () => ({
      messages: [{ role: 'user', content: { type: 'text', text: `${modellingGuide()}\n\n${prompt('mcp')}` } }],
    }),
  );
  server.registerTool(
    'open',
    {
      description: 'Opens a run on a repository, in a private copy, and gives the task and a survey.',
      inputSchema: openSchema,
    },
    ({ guide, ...opening }, context) =>
      begin(context, async (call) => ({
        text: `${await session.open(opening, call)}${guide ? `\n\n${modellingGuide()}` : ''}`,
      })),
  );
  for (const { name, description, input } of TOOLS) {
    server.registerTool(name, { description, inputSchema: input }, (given, context) =>
      begin(context, (call) => session.call(name, given, call)),
    );
  }
  server.registerTool(
    'result',
    {
      description: 'Waits for a call that gave a handle, or gives a further page of its answer.',
      inputSchema: resultSchema,
    },
    (asked, context) => respond(context, (call) => handles.result(asked, call)),
  );
  return server;
}

/** Serves until the client closes standard input. */
export async function serve(callSeconds: number, options: ToolOptions): Promise<void> {
  const session = new Session(options);
  const handles = new Handles(callSeconds * 1000);
  const connection = serveStdio(() => serverFor(session, handles));
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
  handles.stopAll();
  await connection.close();
  await session.close();
}
