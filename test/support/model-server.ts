import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { WIRES } from './wires.ts';

/** Where Bedrock and Vertex serve the Messages API. */
const CLOUDS = /(invoke-with-response-stream|:streamRawPredict)$/;

/** Failures that pass, as `modelServer` takes them. */
export const PASSING_FAULTS = {
  'a rate limit': { status: 429, type: 'rate_limit_error', message: 'Slow down', headers: { 'retry-after-ms': '20' } },
  'an overload': { status: 529, type: 'overloaded_error', message: 'Overloaded' },
  'a server error': { status: 500, type: 'api_error', message: 'Internal error' },
  "a gateway's page": { status: 502, html: '<html><h1>Bad Gateway</h1></html>' },
  'a dropped connection': { fault: 'hang-up' },
  'an error in mid-stream': { fault: 'stream-error' },
  'a connection that breaks in mid-stream': { fault: 'break' },
  'a stream that ends early': { fault: 'early-end' },
  'a stream that turns to garbage': { fault: 'garbage' },
};

/**
 * A model service on loopback that speaks all three wire formats. `answer({body, headers, turn, count})` gives a
 * scripted turn (see wires.ts), an error `{status, type, message, headers}`, or a `{fault}`.
 */
export async function modelServer(answer, port = 0) {
  let count = 0;
  const server = createServer(async (request, response) => {
    const wire = Object.values(WIRES).find(
      ({ path }) => request.url.endsWith(path) || (path === WIRES.anthropic.path && CLOUDS.test(request.url)),
    );
    const body = await json(request).catch(() => undefined);
    if (!wire || !body) return response.writeHead(404).end('404 page not found');
    const id = ++count;
    const reply = await answer({
      url: request.url,
      body,
      headers: request.headers,
      turn: wire.turnOf(body),
      count: id,
    });
    if (reply.fault === 'hang-up') response.destroy();
    else if (reply.status) sendError(response, wire, reply);
    else await sendStream(response, wire, wire.events(reply, id, body), reply);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}

function sendError(response, wire, { status, type, message, headers, html, body }) {
  response.writeHead(status, { 'content-type': html ? 'text/html' : 'application/json', ...headers });
  response.end(html ?? JSON.stringify(body ?? wire.errorBody(type, message)));
}

async function sendStream(response, wire, events, { fault, keepAliveMs = 0 }) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const until = Date.now() + keepAliveMs; Date.now() < until; await setTimeout(10)) response.write(': alive\n\n');
  if (!fault) return response.end(events.join(''));
  await new Promise((written) => response.write(events.slice(0, 2).join(''), written));
  if (fault === 'stream-error') response.end(wire.streamError);
  if (fault === 'early-end') response.end();
  if (fault === 'garbage') response.end('event: message_delta\ndata: {"type": \n\n');
  if (fault === 'break') response.destroy();
}
