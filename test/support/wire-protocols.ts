import { bedrock } from "./bedrock-protocol.ts";
import { signatureAfter } from "./provider-rules.ts";

// How each provider's API spells a request and a streamed reply. `read` gives the conversation as
// {role, text} turns; `stream` gives the server-sent events for a scripted reply.

const textOf = (content) => {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  if (!content) return "";
  if (content.type === "tool_use") return `${content.name}(${JSON.stringify(content.input)})`;
  return textOf(content.text ?? content.content ?? content.output ?? content.functionResponse?.response);
};

const pieces = (text) => (text ? [text.slice(0, text.length >> 1), text.slice(text.length >> 1)] : []);
const argumentsOf = (call) => call.raw ?? JSON.stringify(call.input);
const named = (events) => events.map((data) => ({ event: data.type, data }));

const anthropic = {
  path: /\/messages$/,
  key: (headers) => headers["x-api-key"],
  read: (body) => ({
    system: textOf(body.system),
    tools: (body.tools ?? []).map((tool) => tool.name),
    turns: body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  }),
  error: (message) => ({ type: "error", error: { type: "api_error", message } }),
  stream({ id, text, calls, usage, thinking, isCut, finishReason }, body) {
    const { model } = body;
    const thought = [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: thinking && signatureAfter(body, body.messages) },
    ];
    const blocks = [
      ...(thinking ? [[{ type: "thinking", thinking: "" }, thought]] : []),
      ...(text
        ? [[{ type: "text", text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]]
        : []),
      ...calls.map((call) => [
        { type: "tool_use", id: call.id, name: call.tool, input: {} },
        [{ type: "input_json_delta", partial_json: argumentsOf(call) }],
      ]),
    ];
    const input = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
    };
    return named([
      {
        type: "message_start",
        message: {
          id: `msg_${id}`,
          type: "message",
          role: "assistant",
          model,
          content: [],
          usage: { ...input, output_tokens: 0 },
        },
      },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: finishReason ?? (isCut ? "max_tokens" : calls.length ? "tool_use" : "end_turn") },
        usage: { output_tokens: usage.output },
      },
      { type: "message_stop" },
    ]);
  },
};

const bearer = (headers) => headers.authorization?.replace("Bearer ", "") ?? headers["api-key"];
const openAiError = (message) => ({ error: { message, type: "api_error", code: null } });
const isSystem = ({ role }) => role === "system" || role === "developer";

const responses = {
  path: /\/responses$/,
  key: bearer,
  read: (body) => ({
    system: [body.instructions ?? "", ...body.input.filter(isSystem).map((item) => textOf(item.content))].join("\n"),
    tools: [body, ...body.input]
      .flatMap((holder) => holder.tools ?? [])
      .flatMap((tool) => tool.tools?.map(({ name }) => `${tool.name}__${name}`) ?? tool.name ?? []),
    turns: body.input
      .filter((item) => !isSystem(item))
      .map((item) => ({
        role: item.role ?? (item.type.endsWith("_call") ? "assistant" : "user"),
        text: textOf(item.content ?? item.output ?? item.arguments ?? item.input),
      })),
  }),
  error: openAiError,
  stream({ id, text, calls, usage, isCut }, { model }) {
    const response = { id: `resp_${id}`, created_at: 1, model };
    const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
    const items = calls.map((call) => {
      const [, namespace, name = call.tool] = /^(mcp__\w+?|functions)__(.+)$/.exec(call.tool) ?? [];
      const common = {
        id: `fc_${call.id}`,
        call_id: call.id,
        namespace,
        name,
        status: isCut ? "incomplete" : "completed",
      };
      return typeof call.input === "string"
        ? { ...common, type: "custom_tool_call", input: call.input }
        : { ...common, type: "function_call", arguments: argumentsOf(call) };
    });
    return named([
      { type: "response.created", response },
      ...[...(text ? [message] : []), ...items].flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item: item === message ? { ...item, content: [] } : item },
        ...pieces(item === message && text).map((delta) => ({
          type: "response.output_text.delta",
          item_id: item.id,
          output_index,
          delta,
        })),
        { type: "response.output_item.done", output_index, item },
      ]),
      {
        type: isCut ? "response.incomplete" : "response.completed",
        response: {
          ...response,
          incomplete_details: isCut ? { reason: "max_output_tokens" } : undefined,
          usage: {
            input_tokens: usage.input,
            input_tokens_details: { cached_tokens: usage.cached },
            output_tokens: usage.output,
            total_tokens: usage.input + usage.output,
          },
        },
      },
    ]);
  },
};

const chat = {
  path: /\/chat\/completions$/,
  key: bearer,
  read: (body) => ({
    system: textOf(body.messages.filter(isSystem)),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    turns: body.messages
      .filter((message) => !isSystem(message))
      .map(({ role, content, tool_calls }) => ({
        role,
        text: textOf(content) + (tool_calls ? JSON.stringify(tool_calls) : ""),
      })),
  }),
  error: openAiError,
  stream({ id, text, calls, usage, isCut, streamError, reasoningDetails = [], words }, { model }) {
    if (streamError) return [{ data: openAiError(streamError) }];
    const chunk = (delta, finish_reason = null, more = {}) => ({
      data: {
        id,
        object: "chat.completion.chunk",
        created: 1,
        model,
        choices: [{ index: 0, delta, finish_reason }],
        ...more,
      },
    });
    const counts = {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    };
    return [
      chunk({ role: "assistant" }),
      ...reasoningDetails.map((fragment) => chunk({ reasoning_details: [fragment] })),
      ...(words ?? pieces(text)).map((content) => chunk({ content })),
      ...calls.map((call, index) =>
        chunk({
          tool_calls: [
            {
              index,
              id: call.id,
              type: "function",
              function: { name: call.tool, arguments: argumentsOf(call) },
              extra_content: call.signature && { google: { thought_signature: call.signature } },
            },
          ],
        }),
      ),
      chunk({}, isCut ? "length" : calls.length ? "tool_calls" : "stop", usage.unreported ? {} : { usage: counts }),
      { data: "[DONE]" },
    ];
  },
};

const gemini = {
  path: /:streamGenerateContent$/,
  key: (headers) => headers["x-goog-api-key"],
  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations.map(({ name }) => name)),
    turns: body.contents.map(({ role, parts }) => ({
      role: role === "model" ? "assistant" : role,
      text: textOf(parts),
    })),
  }),
  error: (message) => ({ error: { code: 400, message, status: "INVALID_ARGUMENT" } }),
  stream({ text, calls, usage, isCut, finishReason: ending = isCut ? "MAX_TOKENS" : "STOP" }) {
    const chunk = (parts, finishReason, usageMetadata) => ({
      data: { candidates: [{ content: { role: "model", parts }, finishReason }], usageMetadata },
    });
    return [
      ...pieces(text).map((piece) => chunk([{ text: piece }])),
      ...calls.map((call) => chunk([{ functionCall: { name: call.tool, args: call.input } }])),
      chunk([], ending, {
        promptTokenCount: usage.input,
        cachedContentTokenCount: usage.cached,
        candidatesTokenCount: usage.output,
      }),
    ];
  },
};

export const protocols = { anthropic, responses, chat, gemini, bedrock };
