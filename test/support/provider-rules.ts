import { createHash } from "node:crypto";

// What each provider's API refuses with a 400. A rule gives the refusal's words, or nothing. Beside each is the maker's page
// that states it or, where there is none, a public report of the refusal itself.

const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const hasChoiceAtTop = (schema) => ["oneOf", "allOf", "anyOf"].some((word) => word in schema);
const everyPart = (value) => (value instanceof Object ? [value, ...Object.values(value).flatMap(everyPart)] : []);
const isDistinct = (names) => new Set(names).size === names.length;

/** The scripted signature of a thinking block that follows these messages. Cache marks are no part of it. */
export function signatureAfter({ system, tools }, messages) {
  const prefix = JSON.stringify([system, tools, messages], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  return `scripted-${createHash("sha256").update(prefix).digest("hex")}`;
}

const ownTools = ({ tools = [] }) => tools.filter((tool) => tool.input_schema);

const anthropic = [
  // https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/fix-bound-to-a-different-conversation
  (body) =>
    body.messages.some((message, index) =>
      blocksOf(message).some(
        ({ type, signature }) =>
          type === "thinking" && signature !== signatureAfter(body, body.messages.slice(0, index)),
      ),
    ) && "Invalid `signature` in `thinking` block. The block is bound to a different conversation",
  // https://github.com/anthropics/claude-code/issues/23440
  ({ messages }) =>
    messages.flatMap(blocksOf).some(({ type, text }) => type === "text" && !text.trim()) &&
    "messages: text content blocks must contain non-whitespace text",
  // https://github.com/aliasrobotics/cai/issues/182
  ({ messages }) =>
    messages.some((message, index) =>
      blocksOf(message).some(
        ({ type, id }) =>
          type === "tool_use" && !blocksOf(messages[index + 1] ?? {}).some((it) => it.tool_use_id === id),
      ),
    ) && "`tool_use` ids were found without `tool_result` blocks immediately after",
  // https://platform.claude.com/docs/en/api/messages, under `tools`
  (body) =>
    ownTools(body).some(({ name, input_schema }) => !/^[\w-]{1,128}$/.test(name) || input_schema.type !== "object") &&
    "tools: a name or an input_schema is invalid",
  // The same page. The API's own errors give the details of these three.
  (body) => !isDistinct(ownTools(body).map(({ name }) => name)) && "tools: Tool names must be unique",
  (body) =>
    ownTools(body).some(({ input_schema }) => hasChoiceAtTop(input_schema)) &&
    "input_schema does not support oneOf, allOf, or anyOf at the top level",
  (body) =>
    ownTools(body).some(({ input_schema }) =>
      Object.keys(input_schema.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key)),
    ) && "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
];

const functionsIn = ({ tools = [] }) =>
  tools.filter(({ type }) => type === "function").map((tool) => tool.function ?? tool);

const openAiFunctions = [
  // https://platform.openai.com/docs/api-reference/chat/create, under `tools`
  (body) => functionsIn(body).some(({ name }) => !/^[\w-]{1,64}$/.test(name)) && "Invalid function name",
  (body) =>
    functionsIn(body).some(({ parameters }) => parameters.type !== "object" || hasChoiceAtTop(parameters)) &&
    "Invalid schema for function: schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf' at the top level",
  // https://github.com/streamnative/streamnative-mcp-server/issues/26
  (body) =>
    everyPart(functionsIn(body)).some(({ type, items }) => type === "array" && !items) &&
    "Invalid schema for function: array schema missing items",
];

const chat = [
  ...openAiFunctions,
  // https://github.com/zed-industries/zed/issues/32946
  ({ tools = [] }) =>
    tools.length > 128 && "Invalid 'tools': array too long. Expected an array with maximum length 128",
  // https://platform.openai.com/docs/guides/function-calling
  ({ messages }) =>
    messages
      .flatMap(({ tool_calls }) => tool_calls ?? [])
      .some(({ id }) => !messages.some((it) => it.tool_call_id === id)) &&
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'",
  // https://ai.google.dev/gemini-api/docs/thought-signatures, for a Gemini 3 model behind this protocol
  ({ model, messages }) =>
    /gemini-3/.test(model) &&
    messages
      .slice(messages.findLastIndex(({ role }) => role === "user"))
      .some(({ tool_calls }) => tool_calls && !tool_calls[0].extra_content?.google?.thought_signature) &&
    "Function call is missing a thought_signature",
];

const declarationsIn = ({ tools = [] }) => tools.flatMap((tool) => tool.functionDeclarations ?? []);
const countOf = (kind, content) => content?.parts.filter((part) => part[kind]).length ?? 0;

const gemini = [
  // https://ai.google.dev/api/caching#FunctionDeclaration
  (body) => declarationsIn(body).some(({ name }) => !/^[a-zA-Z_][\w.:-]{0,63}$/.test(name)) && "Invalid function name",
  (body) =>
    everyPart(declarationsIn(body).map(({ parameters }) => parameters)).some(
      (part) => "$ref" in part || (Array.isArray(part.enum) && part.enum.some((it) => typeof it !== "string")),
    ) && "Invalid JSON payload received",
  // https://ai.google.dev/gemini-api/docs/function-calling
  ({ contents }) =>
    contents.some(
      (content, index) => countOf("functionCall", content) !== countOf("functionResponse", contents[index + 1]),
    ) && "Please ensure that the number of function response parts is equal to the number of function call parts",
];

const rules = { anthropic, responses: openAiFunctions, chat, gemini, bedrock: [] };

export const whyRefused = (protocol, body) => rules[protocol].map((rule) => rule(body)).find(Boolean);
