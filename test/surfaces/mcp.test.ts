import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../support/api.ts";
import { MAIN } from "../support/built.ts";
import { mcpClient, mcpOverHttp } from "../support/mcp.ts";
import { startWorld } from "../support/world.ts";

const overStdio = (env) => mcpClient(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp"], env }));

test.each(["legacy", "auto"])(
  "a result is the value, as structured content and as JSON text (%s negotiation)",
  async (mode) => {
    const world = await startWorld();
    const { client } = await mcpOverHttp(world.url, OWNER_TOKEN, { versionNegotiation: { mode } });
    const result = await client.callTool({ name: "team_post", arguments: { project_id: TEAM, text: "Hello" } });
    expect(result.structuredContent).toEqual((await world.feed())[0]);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    expect(await client.callTool({ name: "team_post", arguments: {} })).toMatchObject({ isError: true });
  },
);

test("external members ask and answer, one over HTTP and one over stdio", async () => {
  const world = await startWorld();
  const ann = await mcpOverHttp(world.url, (await world.seat("ann")).token);
  const bob = await overStdio({ ...world.env, TROUPE_TOKEN: (await world.seat("bob")).token });
  const asking = ann("ask_teammate", { to: "bob", question: "Ready?" });
  const [question] = (await bob("mail_read", { wait: 60 })).items;
  await bob("answer_teammate", { question_id: question.id, text: "Ready." });
  expect(await asking).toMatchObject({ outcome: "answered", text: "Ready." });
  expect(await bob.tools()).toEqual(await ann.tools());
});

test("troupe mcp keeps the same limits with a host and without one", async () => {
  const world = await startWorld();
  const { token } = await world.seat("ann");
  const [owner, ann] = [await overStdio(world.env), await overStdio({ ...world.env, TROUPE_TOKEN: token })];
  for (const text of ["With a host", "Without one"]) {
    expect(await owner("team_post", { project_id: TEAM, text })).toMatchObject({ text });
    expect(await refusal(owner("token_create", { role: "viewer" }))).toMatchObject({ code: "forbidden" });
    expect(await refusal(owner("team_update", { project_id: TEAM, permission: "edits" }))).toMatchObject({
      code: "forbidden",
    });
    expect(await refusal(ann("team_post", { text }))).toMatchObject({ code: "forbidden" });
    await world.stop();
  }
});
