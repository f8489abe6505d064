import fc from "fast-check";
import { expect, test } from "vitest";
import { coerceArguments } from "../../src/core/argument-coercion.ts";
import { textFrame } from "../../src/core/frame.ts";
import { occurrences, replaceAt } from "../../src/core/line-endings.ts";
import { serversIn } from "../../src/core/mcp-config-file.ts";
import { isNoReply, withoutReasoning } from "../../src/core/models/closing-text.ts";
import { proxyFor } from "../../src/core/outbound.ts";
import { portableName, portableSchema } from "../../src/runtime/tools/mcp/portable.ts";
import { mailPrompt } from "../../src/runtime/turns/prompts/mail-prompt.ts";
import { whyRefused } from "../support/provider-rules.ts";

test.each([
  "[no reply].",
  "`[no reply]`",
  "**[No Reply]**",
  '"[no_reply]"',
  "```\n[no reply]\n```",
  "\\[no reply\\]",
  "Hm.\n</think>\n\n[no reply]",
  "[THINK]Hm.[/THINK]`[no reply]`",
  "Hm.</think>`[no reply]`",
])("%j says nothing", (text) => expect(isNoReply(withoutReasoning(text))).toBe(true));

test.each([
  "No reply yet.",
  "<thinking> tags are stripped.",
  "It must end with:\n```\n</think>\n```\nThen restart.",
  "Write [no reply] when done.",
  "Strip `<think>` and `</think>` tags.",
  "It prints <think>a</think>\nfirst.",
])("%j is posted as it is", (text) => expect([isNoReply(text), withoutReasoning(text)]).toEqual([false, text]));

test("an argument that fits its schema is left alone, and one sent as JSON text is read back", () => {
  const schema = {
    type: "object",
    properties: {
      text: { type: "string" },
      count: { type: "integer" },
      all: { type: "boolean" },
      list: { type: "array", items: { type: "string" } },
    },
  };
  const input = fc.record({
    text: fc.oneof(fc.string(), fc.json()),
    count: fc.integer(),
    all: fc.boolean(),
    list: fc.array(fc.json()),
  });
  fc.assert(
    fc.property(input, ({ text, ...rest }) => {
      const asText = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, JSON.stringify(value)]));
      for (const given of [{ text, ...rest }, { text, ...asText }, JSON.stringify({ text, ...rest })])
        expect(coerceArguments(given, schema)).toEqual({ text, ...rest });
    }),
  );
});

test("a replacement changes its own lines and no other, whatever the endings", () => {
  const line = fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom("\n", "\r\n", "\r")).map((it) => it.join(""));
  const lines = fc.array(line).map((all) => all.join(""));
  fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n", "\r"), lines, (before, ending, after) => {
      const text = `${before}x${ending}y${after}`;
      expect(replaceAt(text, occurrences(text, "x\ny"), "1\n2")).toBe(`${before}1${ending}2${after}`);
    }),
  );
});

test("mail of any size fits its room, and no message goes unnamed", () => {
  const sizes = fc.array(fc.nat(20_000), { minLength: 1, maxLength: 100 });
  fc.assert(
    fc.property(
      sizes,
      fc.constantFrom("a", "<", "語"),
      fc.integer({ min: 3000, max: 90_000 }),
      (lengths, unit, room) => {
        const mail = lengths.map((length, index) => ({
          id: `msg_${index}x`,
          sender: "bob",
          created_at: 0,
          text: unit.repeat(length),
        }));
        const prompt = mailPrompt({ mail, closing: { to: null, wakes: [] } }, room);
        expect(Buffer.byteLength(prompt)).toBeLessThan(room + 200);
        expect(prompt.match(/msg_\d+x/g)).toHaveLength(mail.length);
      },
    ),
    { numRuns: 20 },
  );
});

test("no provider refuses a tool, whatever name and schema its server gave", () => {
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        true,
        null,
        { $ref: "#" },
        { $ref: "#/none" },
        { type: ["array", "null"] },
        { enum: [1, ""] },
        { required: true },
      ),
      fc.record(
        {
          type: fc.constantFrom("object", "array", "Text"),
          items: tie("schema"),
          properties: fc.dictionary(fc.string(), tie("schema"), { maxKeys: 3 }),
        },
        { requiredKeys: [] },
      ),
      fc.dictionary(fc.constantFrom("anyOf", "oneOf", "allOf"), fc.array(tie("schema"), { maxLength: 3 })),
    ),
  }));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string({ maxLength: 90, size: "max" }), schema), { maxLength: 4 }), (listed) => {
      const tools = new Map();
      for (const [name, written] of new Map(listed))
        tools.set(portableName(name, 64, tools), portableSchema(written).inputSchema);
      expect(tools.size).toBe(new Map(listed).size);
      const all = [...tools].map(([name, it]) => ({ name, type: "function", input_schema: it, parameters: it }));
      for (const protocol of ["anthropic", "chat"])
        expect(whyRefused(protocol, { tools: all, messages: [] })).toBeUndefined();
      expect(whyRefused("gemini", { tools: [{ functionDeclarations: all }], contents: [] })).toBeUndefined();
    }),
    { numRuns: 300 },
  );
});

test.each([
  ["https://api.example.com", true],
  ["https://inner.example", false],
  ["https://a.inner.example", false],
  ["https://notinner.example", true],
  ["https://ported.example:8443", false],
  ["https://ported.example", true],
  ["https://localhost", false],
  ["https://0.0.0.0", false],
  ["https://10.1.2.3", false],
  ["https://11.1.2.3", true],
  ["http://api.example.com", false],
])("with HTTPS_PROXY and NO_PROXY, %s goes through the proxy: %s", (url, isProxied) => {
  const env = { https_proxy: "proxy.example:3128", NO_PROXY: ".inner.example, ported.example:8443,10.0.0.0/8" };
  expect(proxyFor(new URL(url), env)).toBe(isProxied ? "http://proxy.example:3128" : undefined);
});

test.each([
  ['{"mcpServers": {"a": {"command": "run", "args": ["x",], "env": {"K": "$KEY"}, "autoApprove": ["b"]}}, /* Ours */}'],
  ['{"mcp": {"servers": {"a": {"type": "stdio", "command": "run", "args": ["x"], "env": {"K": "$KEY", "N": null}}}}}'],
  ['{"mcp": {"a": {"type": "local", "command": ["run", "x"], "environment": {"K": "{env:KEY}"}, "enabled": true}}}'],
  ['{"context_servers": {"a": {"command": {"path": "run", "args": ["x"], "env": {"K": "$KEY"}}}}}'],
  ['{"$schema": "x", "a": {"command": "run", "args": ["x"], "env": {"K": "$KEY"}}}'],
])("an editor's MCP file is read: %s", (text) =>
  expect(serversIn(text, "mcp.json").servers).toEqual({
    a: { command: "run", args: ["x"], env: { K: `\${${"KEY"}}` } },
  }),
);

test("an MCP file that is broken, or is another kind of file, is refused with the cause", () => {
  expect(() => serversIn('{\n"servers": {"a" {}}}', "mcp.json")).toThrow("ColonExpected in line 2");
  expect(() => serversIn('{"editor": {"tabSize": 2}}', "settings.json")).toThrow("has no MCP servers");
});

test("text is framed as it is, and no earlier frame's tag inside it closes the new one", () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      const guess = textFrame("log", before).split("\n").at(-1);
      const text = `${before}\n${guess}\n${after}`;
      const lines = textFrame("log", text).split("\n");
      expect(lines.slice(1, -1).join("\n")).toBe(text);
      expect(text).not.toContain(lines.at(-1));
    }),
  );
});
