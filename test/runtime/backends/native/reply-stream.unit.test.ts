import { expect, test } from "vitest";
import { readReply } from "../../../../src/runtime/backends/native/reply-stream.ts";
import { replayable } from "../../../../src/runtime/backends/native/signed-thoughts.ts";

const finish = { type: "finish", finishReason: { unified: "tool-calls", raw: "tool_use" } };
const call = (input, more) => ({ type: "tool-call", toolCallId: "call", toolName: "tool", input, ...more });

test("reasoning and calls keep the signatures that their provider wants back", async () => {
  const signed = { anthropic: { signature: "signed" } };
  const thought = { google: { thoughtSignature: "thought" } };
  const { message, text } = await readReply(
    ReadableStream.from([
      { type: "reasoning-start", id: "0" },
      { type: "reasoning-delta", id: "0", delta: "Hm." },
      { type: "reasoning-delta", id: "0", delta: "", providerMetadata: signed },
      { type: "reasoning-end", id: "0" },
      { type: "text-start", id: "0" },
      { type: "text-end", id: "0" },
      call('{"a":1}', { providerMetadata: thought }),
      finish,
    ]),
  );

  expect(text).toBe("");
  expect(replayable(message).content).toEqual([
    { type: "reasoning", text: "Hm.", providerOptions: signed },
    { type: "tool-call", toolCallId: "call", toolName: "tool", input: { a: 1 }, providerOptions: thought },
  ]);
});

test.each([
  ["", {}, false],
  ["[1]", {}, false],
  ["null", {}, false],
  ['{"a":', {}, true],
  ['{"constructor":1}', { constructor: 1 }, false],
])("the arguments %j go back to the provider as an object", async (input, kept, malformed) => {
  const { message, calls } = await readReply(ReadableStream.from([call(input), finish]));
  expect([message.content[0].input, calls[0].fault === "malformed"]).toEqual([kept, malformed]);
});
