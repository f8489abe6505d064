import { EventStreamCodec } from "@smithy/eventstream-codec";

// Amazon Bedrock's ConverseStream, whose events come in a binary framing.

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

const textOf = (blocks) =>
  blocks.map(({ text, toolResult }) => text ?? (toolResult ? textOf(toolResult.content) : "")).join("\n");

export const bedrock = {
  path: /\/converse-stream$/,
  key: ({ authorization }) => /^Bearer (.*)|Credential=([^/]*)/.exec(authorization).slice(1).join(""),
  read: (body) => ({
    system: textOf(body.system),
    tools: (body.toolConfig?.tools ?? []).map((tool) => tool.toolSpec.name),
    turns: body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  }),
  error: (message) => ({ message }),
  encode: ({ event, data }) =>
    codec.encode({
      headers: { ":message-type": { type: "string", value: "event" }, ":event-type": { type: "string", value: event } },
      body: Buffer.from(JSON.stringify(data)),
    }),
  stream({ text, calls, usage }) {
    const pieces = [text?.slice(0, text.length >> 1), text?.slice(text.length >> 1)];
    const blocks = [
      ...(text ? [[undefined, pieces.map((piece) => ({ text: piece }))]] : []),
      ...calls.map(({ id, tool, input }) => [
        { toolUse: { toolUseId: id, name: tool } },
        [{ toolUse: { input: JSON.stringify(input) } }],
      ]),
    ];
    const counts = {
      inputTokens: usage.input - usage.cached,
      cacheReadInputTokens: usage.cached,
      outputTokens: usage.output,
    };
    return [
      { event: "messageStart", data: { role: "assistant" } },
      ...blocks.flatMap(([start, deltas], contentBlockIndex) => [
        ...(start ? [{ event: "contentBlockStart", data: { contentBlockIndex, start } }] : []),
        ...deltas.map((delta) => ({ event: "contentBlockDelta", data: { contentBlockIndex, delta } })),
        { event: "contentBlockStop", data: { contentBlockIndex } },
      ]),
      { event: "messageStop", data: { stopReason: calls.length ? "tool_use" : "end_turn" } },
      { event: "metadata", data: { usage: { ...counts, totalTokens: usage.input + usage.output } } },
    ];
  },
};
