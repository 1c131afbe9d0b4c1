// Each provider's requests and replies, as far as a stand-in needs them.
//
// `read` gives a request's parts in order, as `{ role, kind, text }`, where `kind` is text, call, result or image.
// `write` takes `{ text, calls: [{ id, name, input }], isCutShort }` and the tokens to report.

const list = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const ofDataUrl = (url) => {
  const [, mediaType, text] = /^data:(.*?);base64,(.*)$/.exec(url);
  return { kind: 'image', mediaType, text };
};

const anthropic = {
  model: 'anthropic/claude-sonnet-4-5',
  path: /\/messages$/,
  key: (headers) => headers['x-api-key'],
  read({ system, tools = [], messages }) {
    const partsOf = (block, role) => {
      if (block.type === 'tool_result') return list(block.content).flatMap((inner) => partsOf(inner, 'tool'));
      if (block.type === 'tool_use') return { role, kind: 'call', text: JSON.stringify(block.input) };
      if (block.type !== 'image') return { role, kind: role === 'tool' ? 'result' : 'text', text: block.text };
      return { role, kind: 'image', mediaType: block.source.media_type, text: block.source.data };
    };
    const parts = messages.flatMap(({ role, content }) => list(content).flatMap((block) => partsOf(block, role)));
    return { system: system?.[0].text, tools, parts };
  },
  write: ({ text, calls, isCutShort }, tokens) => ({
    type: 'message',
    id: 'msg',
    content: [...(text ? [{ type: 'text', text }] : []), ...calls.map((call) => ({ type: 'tool_use', ...call }))],
    stop_reason: isCutShort ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: tokens.input, output_tokens: tokens.output },
  }),
};

const openai = {
  model: 'openai/gpt-5',
  path: /\/responses$/,
  key: (headers) => headers.authorization?.replace('Bearer ', ''),
  read({ tools = [], input }) {
    const isSystem = ({ role }) => role === 'system' || role === 'developer';
    const partOf = (role) => (part) =>
      part.type === 'input_image'
        ? { role, ...ofDataUrl(part.image_url) }
        : { role, kind: role === 'tool' ? 'result' : 'text', text: part.text };
    const parts = input
      .filter((item) => !isSystem(item))
      .flatMap((item) => {
        if (item.type === 'function_call') return { role: 'assistant', kind: 'call', text: item.arguments };
        return item.output ? list(item.output).map(partOf('tool')) : list(item.content).map(partOf(item.role));
      });
    return { system: input.find(isSystem)?.content, tools, parts };
  },
  write: ({ text, calls }, tokens) => ({
    id: 'resp',
    created_at: 1,
    model: 'gpt-5',
    output: [
      ...(text
        ? [{ type: 'message', role: 'assistant', id: 'msg', content: [{ type: 'output_text', text, annotations: [] }] }]
        : []),
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ],
    usage: { input_tokens: tokens.input, output_tokens: tokens.output },
  }),
};

const google = {
  model: 'google/gemini-3-flash-preview',
  path: /:generateContent$/,
  key: (headers) => headers['x-goog-api-key'],
  read({ systemInstruction, tools, contents }) {
    const partsOf = ({ text, functionCall, functionResponse, inlineData }, role) => {
      if (functionCall) return { role, kind: 'call', text: JSON.stringify(functionCall.args) };
      if (inlineData) return { role, kind: 'image', mediaType: inlineData.mimeType, text: inlineData.data };
      if (!functionResponse) return { role, kind: 'text', text };
      const attached = (functionResponse.parts ?? []).map((part) => partsOf(part, 'tool'));
      return [{ role: 'tool', kind: 'result', text: functionResponse.response.content }, ...attached];
    };
    const parts = contents.flatMap(({ role, parts }) =>
      parts.flatMap((part) => partsOf(part, role === 'model' ? 'assistant' : role)),
    );
    return { system: systemInstruction?.parts[0].text, tools: tools?.[0].functionDeclarations ?? [], parts };
  },
  write({ text, calls }, tokens) {
    const called = calls.map(({ id, name, input }) => ({
      functionCall: { name, args: input },
      thoughtSignature: `signed-${id}`,
    }));
    return {
      candidates: [
        { content: { role: 'model', parts: [...(text ? [{ text }] : []), ...called] }, finishReason: 'STOP' },
      ],
      usageMetadata: { promptTokenCount: tokens.input, candidatesTokenCount: tokens.output },
    };
  },
};

const compatible = {
  model: 'openai-compatible/qwen3-vl',
  path: /\/chat\/completions$/,
  key: openai.key,
  read({ tools = [], messages }) {
    const parts = messages
      .filter(({ role }) => role !== 'system')
      .flatMap(({ role, content, tool_calls: calls = [] }) => [
        ...list(content || []).map((part) =>
          part.image_url
            ? { role, ...ofDataUrl(part.image_url.url) }
            : { role, kind: role === 'tool' ? 'result' : 'text', text: part.text },
        ),
        ...calls.map((call) => ({ role, kind: 'call', text: call.function.arguments })),
      ]);
    const system = messages.find(({ role }) => role === 'system')?.content;
    return { system, tools: tools.map((tool) => tool.function), parts };
  },
  write({ text, calls }, tokens) {
    const called = calls.map(({ id, name, input }) => ({
      id,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }));
    return {
      choices: [
        {
          message: { role: 'assistant', content: text, tool_calls: called },
          finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
        },
      ],
      usage: { prompt_tokens: tokens.input, completion_tokens: tokens.output },
    };
  },
};

export const FORMATS = { anthropic, openai, google, compatible };
