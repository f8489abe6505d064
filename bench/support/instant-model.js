export const MESSAGE = "The orders list pages by cursor, fifty rows at a time. ".repeat(4).slice(0, 200);

const usage = { inputTokens: { total: 100 }, outputTokens: { total: 10 } };

/** A scripted model in this process, as the AI SDK's `doStream`. `decide` gives `{text}` or `{tool, input}`. */
export function instantModel(decide) {
  let serial = 0;
  return async (options) => {
    const { text, tool, input } = decide(options);
    const parts = tool
      ? [{ type: "tool-call", toolCallId: `call_${++serial}`, toolName: tool, input: JSON.stringify(input) }]
      : [
          { type: "text-start", id: "0" },
          { type: "text-delta", id: "0", delta: text },
          { type: "text-end", id: "0" },
        ];
    const finish = { type: "finish", usage, finishReason: { unified: tool ? "tool-calls" : "stop", raw: "stop" } };
    return { stream: ReadableStream.from([...parts, finish]) };
  };
}
