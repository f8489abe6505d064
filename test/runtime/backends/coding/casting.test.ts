import { expect } from "vitest";
import { agentTest, agentWorld } from "../../../support/coding-agents.ts";

agentTest.for(["claude-code", "codex", "acp"])("%s can choose a team's roles", async (backend) => {
  const world = await agentWorld(backend);
  world.model.script({ caster: [JSON.stringify({ roles: [{ id: "editor", reason: "Prose." }] })] });
  expect(await world.call("team_cast", { goal: "Anything" })).toMatchObject({
    members: [{ roleId: "editor", justification: "Prose." }],
    warnings: [],
  });
});
