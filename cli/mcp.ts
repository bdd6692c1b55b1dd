import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { TOOLS } from '../agent/calls/toolbox.ts';
import { modellingGuide, prompt } from '../agent/prompts.ts';
import { type ClientCall, Session } from '../agent/session.ts';
import { subjectSchema } from '../report/task-schema.ts';
import { forModel } from '../tools/base/advice.ts';
import { messageOf } from '../tools/base/errors.ts';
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
    .describe('Begin the answer with the modelling guide. Turn it off if you have read it.'),
});

type Work = (call: ClientCall) => Promise<{ text: string; isError?: boolean }>;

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
  const { text, isError } = await work({ signal: mcpReq.signal, progress })
    .catch((error) => ({ text: forModel(messageOf(error)), isError: true }))
    .finally(() => clearInterval(heartbeat));
  return { content: [{ type: 'text', text }], isError };
}

function serverFor(session: Session): McpServer {
  const server = new McpServer({ name: 'tlafit', version: manifest.version }, { instructions: prompt('mcp') });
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
      respond(context, async (call) => ({
        text: `${guide ? `${modellingGuide()}\n\n` : ''}${await session.open(opening, call)}`,
      })),
  );
  for (const { name, description, input } of TOOLS) {
    server.registerTool(name, { description, inputSchema: input }, (given, context) =>
      respond(context, (call) => session.call(name, given, call)),
    );
  }
  return server;
}

/** Serves until the client closes standard input. */
export async function serve(options: ToolOptions): Promise<void> {
  const session = new Session(options);
  const connection = serveStdio(() => serverFor(session));
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
  await connection.close();
  await session.close();
}
