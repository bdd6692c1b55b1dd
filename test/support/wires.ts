/**
 * One scripted turn as the server-sent events of each wire format. A turn is
 * `{text, calls: [{name, input | json}], usage, stop}`, where `stop` is `cut` or `refusal`, or a format's own reason.
 */

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const jsonOf = (call) => call.json ?? JSON.stringify(call.input ?? {});
const named = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const unnamed = (data) => `data: ${JSON.stringify(data)}\n\n`;
const wholeInput = ({ input, cacheRead = 0, cacheWrite = 0 }) => input + cacheRead + cacheWrite;
const cacheDetails = ({ cacheRead = 0, cacheWrite = 0 }) => ({
  cached_tokens: cacheRead,
  cache_write_tokens: cacheWrite,
});

const anthropic = {
  path: '/v1/messages',
  turnOf: (body) => body.messages.filter(({ role }) => role === 'assistant').length + 1,
  errorBody: (type, message) => ({ type: 'error', error: { type, message } }),
  streamError: named({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }),
  events({ text = '', calls = [], usage, stop }, id) {
    const blocks = [
      [
        { type: 'thinking', thinking: '', signature: '' },
        ...halves('Let me think.').map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature: `signature-${id}` },
      ],
      [{ type: 'text', text: '' }, ...halves(text).map((text) => ({ type: 'text_delta', text }))],
      ...calls.map((call, index) => [
        { type: 'tool_use', id: `call_${id}_${index}`, name: call.name, input: {} },
        ...halves(jsonOf(call)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const counts = usage && {
      input_tokens: usage.input,
      output_tokens: 1,
      cache_read_input_tokens: usage.cacheRead ?? 0,
      cache_creation_input_tokens: usage.cacheWrite ?? 0,
    };
    const stop_reason = stop === 'cut' ? 'max_tokens' : (stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn'));
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', content: [], usage: counts },
      },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage: usage && { output_tokens: usage.output } },
      { type: 'message_stop' },
    ].map(named);
  },
};

const openaiErrorBody = (code, message) => ({ error: { type: code, code, message } });

const responses = {
  path: '/v1/responses',
  turnOf: (body) => body.input.filter(({ type }) => type === 'reasoning').length + 1,
  errorBody: openaiErrorBody,
  streamError: named({
    type: 'response.failed',
    response: { status: 'failed', error: { code: 'server_error', message: 'Overloaded' } },
  }),
  events({ text = '', calls = [], usage, stop }, id) {
    const part =
      stop === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] };
    const output = [
      { type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: `signature-${id}` },
      {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        phase: 'commentary',
        status: 'completed',
        content: [part],
      },
      ...calls.map((call, index) => ({
        type: 'function_call',
        id: `fc_${id}_${index}`,
        call_id: `call_${id}_${index}`,
        name: call.name,
        arguments: jsonOf(call),
      })),
    ];
    const status = stop === 'cut' ? 'incomplete' : 'completed';
    const response = {
      status,
      output,
      incomplete_details: stop === 'cut' ? { reason: 'max_output_tokens' } : null,
      usage: usage && {
        input_tokens: wholeInput(usage),
        output_tokens: usage.output,
        input_tokens_details: cacheDetails(usage),
      },
    };
    return [
      { type: 'response.created', response: { status: 'in_progress', output: [] } },
      ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
      { type: `response.${status}`, response },
    ].map(named);
  },
};

const chat = {
  path: '/v1/chat/completions',
  turnOf: anthropic.turnOf,
  errorBody: openaiErrorBody,
  streamError: unnamed(openaiErrorBody('server_error', 'Overloaded')),
  events({ text = '', calls = [], usage, stop, sameIndex, details = [] }, id, body) {
    const deltas = [
      { role: 'assistant', reasoning_content: `signature-${id}` },
      ...details.map((detail) => ({ reasoning_details: [detail] })),
      ...halves(text).map((content) => ({ content })),
      ...calls.flatMap((call, position) => {
        const index = sameIndex ? 0 : position;
        return [
          { index, id: `call_${id}_${position}`, type: 'function', function: { name: call.name, arguments: '' } },
          ...halves(jsonOf(call)).map((piece) => ({ index, function: { arguments: piece } })),
        ].map((piece) => ({ tool_calls: [piece] }));
      }),
    ];
    const finish_reason =
      { cut: 'length', refusal: 'content_filter' }[stop] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    const counts = usage && {
      prompt_tokens: wholeInput(usage),
      completion_tokens: usage.output,
      prompt_tokens_details: cacheDetails(usage),
    };
    const chunks = [
      ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      ...(counts && body.stream_options?.include_usage ? [{ choices: [], usage: counts }] : []),
    ];
    return [...chunks.map(unnamed), 'data: [DONE]\n\n'];
  },
};

export const WIRES = { anthropic, responses, chat };
