import { expect } from "vitest";
import { TEAM } from "../support/api.ts";
import { cli, mortalHost } from "../support/built.ts";
import { freshEnvironment, test } from "../support/places.ts";
import { pause, use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

const postAndWait = (world, ...more) =>
  cli(world.env).run(["team", "post", TEAM, "Go", "--to", "ann", "--wait", ...more]);

test("post --wait exits 0 with the replies, once the work that the post set off is done", async () => {
  const world = await startWorld({
    script: { ann: [use("message_teammate", { to: "bob", text: "Over to you" }), "", ""], bob: ["All done"] },
  });
  await world.seat("absent");
  await world.post("Never read", { to: "absent" });

  const { exitCode, stdout } = await postAndWait(world, "--json");

  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "quiet",
    replies: [{ text: "Over to you" }, { text: "All done" }],
  });
});

test("it exits 3 when the team asks the operator, or cannot work", async () => {
  const world = await startWorld({
    script: { ann: [use("message_teammate", { kind: "escalation", text: "Red or blue?" }), ""] },
  });
  world.model.always("ann", "");
  expect(await postAndWait(world)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("Red or blue?") });

  await world.call("question_answer", { id: (await world.approval("escalation")).id, text: "Blue" });
  await world.quiet();
  await world.call("team_pause");
  expect(await postAndWait(world)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("paused") });
});

test("it exits 4 at its timeout, 1 with a bad timeout, and 3 with no host", async () => {
  const world = await startWorld({ script: { ann: [pause()] } });
  expect(await postAndWait(world, "--timeout", "soon")).toMatchObject({ exitCode: 1 });
  expect(await world.feed()).toEqual([]);
  expect(await postAndWait(world, "--timeout", "0")).toMatchObject({ exitCode: 4 });

  const env = await freshEnvironment();
  await cli(env)("team", "create", TEAM);
  await cli(env)("team", "add", TEAM, "ann");
  expect(await postAndWait({ env })).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining("no host is running"),
  });
});

test("its timeout holds when the host dies, and says that the post was made", async () => {
  const never = pause();
  const host = await mortalHost({ ann: [never] });
  const waiting = postAndWait(host, "--timeout", "5s");
  await never.reached;

  await host.kill();

  expect(await waiting).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("It is posted") });
});

test("at its timeout it says what a member is waiting for", async () => {
  const world = await startWorld({ script: { ann: [{ status: 500 }] } });
  await world.post("Go");
  await world.until(async () => (await world.member("ann")).waitingOn === "model");

  expect((await postAndWait(world, "--timeout", "0")).stderr).toMatch(/ann: .*It tries again at/);
});
