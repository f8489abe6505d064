import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { folder, test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

test("a team is empty until its first member, who brings the system agents", async () => {
  const world = await startWorld();
  expect((await world.call("team_get")).members).toEqual([]);
  await world.call("team_member_add", { name: "ann" });
  await world.call("team_member_add", { name: "bob" });
  const { members } = await world.call("team_get", { project_id: "WEB-APP" });
  expect(members.map(({ name, isSystem }) => [name, isSystem])).toEqual([
    ["ann", false],
    ["bob", false],
    ["Coordinator", true],
    ["Scribe", true],
  ]);
  expect(await refusal(world.call("team_member_retire", { member_name: "scribe" }))).toMatchObject({
    code: "forbidden",
  });
  expect(await refusal(world.call("team_member_update", { member_name: "Scribe", charter: "x" }))).toMatchObject({
    code: "forbidden",
  });
});

test("a member's settings are its own, else its profile's, else the team's", async () => {
  const world = await startWorld({ team: { model_id: "ollama/team" } });
  await world.call("profile_create", {
    name: "Pro",
    persona: "Persona.",
    permission: "edits",
    model_id: "ollama/profile",
  });
  const add = (name, more) => world.call("team_member_add", { name, ...more });
  expect(await add("a")).toMatchObject({ backend: "native", permission: "safe", model: "ollama/team" });
  expect(await add("b", { profile: "PRO", charter: "Own." })).toMatchObject({
    permission: "edits",
    model: "ollama/profile",
    roleTitle: "Pro",
  });
  expect(await add("c", { profile: "pro", permission: "safe", model_id: "ollama/own" })).toMatchObject({
    permission: "safe",
    model: "ollama/own",
  });
  expect((await world.call("team_member_get_charter", { member_name: "B" })).content).toBe("Persona.\n\nOwn.");

  await world.call("profile_update", { name: "pro", permission: null });
  expect(await world.call("team_member_update", { member_name: "b" })).toMatchObject({ permission: "safe" });
  expect((await refusal(world.call("profile_delete", { name: "pro" }))).message).toBe(
    "Pro is in use by b in web-app, c in web-app.",
  );
});

test("a retired member keeps its history and its name, and loses its token", async () => {
  const world = await startWorld();
  const [ann, bob] = [await world.seat("Ann"), await world.seat("bob")];
  await ann("message_teammate", { text: "Before" });
  expect(await world.call("team_member_retire", { member_name: "ann" })).toMatchObject({
    name: "Ann",
    status: "retired",
  });

  expect((await world.feed({ member: "ANN" }))[0].text).toBe("Before");
  expect(await refusal(ann("team_status"))).toMatchObject({ code: "unauthenticated" });
  expect((await refusal(world.call("team_member_add", { name: "ANN" }))).message).toContain("never used again");
  expect((await refusal(bob("message_teammate", { to: "ann", text: "Hi" }))).message).toBe(
    "Ann was removed from web-app. Members: bob, Coordinator, Scribe.",
  );
});

test("bad input names its cause and changes nothing", async () => {
  const world = await startWorld({ env: { TROUPE_MAX_MEMBERS: "1" } });
  await world.call("team_member_add", { name: "Zoë" });
  const files = folder({ file: "" });
  const snapshot = async () => [
    await world.call("team_list"),
    await world.call("team_get"),
    await world.feed(),
    await world.call("profile_list"),
  ];
  const before = await snapshot();

  for (const [name, input, code, message] of [
    ["team_create", { name: "Web-App" }, "conflict", "already a team web-app"],
    ["team_create", { name: "../x" }, "invalid", "name: must start and end"],
    ["team_create", {}, "invalid", "name: is required"],
    ["team_create", { name: "x", workspace: join(files, "gone") }, "invalid", "does not exist"],
    ["team_create", { name: "x", workspace: join(files, "file") }, "invalid", "is not a folder"],
    ["team_create", { name: "x", workspace: "relative" }, "invalid", "absolute path"],
    ["team_create", { name: "x", workspace: world.env.TROUPE_HOME }, "invalid", "state folder"],
    ["team_create", { name: "x", permission: "full" }, "invalid", "members run unattended"],
    ["team_create", { name: "x", ask_timeout: "soon" }, "invalid", '"15m"'],
    ["team_get", { project_id: "wep-app" }, "not-found", 'No team "wep-app". Teams: web-app.'],
    ["team_member_add", { name: "ZOE\u0308" }, "conflict", "already has a member Zoë"],
    ["team_member_add", { name: "Operator" }, "invalid", "reserved"],
    ["team_member_add", { name: "coordinator" }, "invalid", "reserved"],
    ["team_member_add", { name: "b", profile: "Bakend" }, "not-found", "Profiles: Backend, Docs"],
    ["team_member_add", { name: "b", model_id: "gpt" }, "invalid", "PROVIDER/ID"],
    [
      "team_member_add",
      { name: "b", charter: "x".repeat(65_537) },
      "too-large",
      "65,536 bytes (TROUPE_MAX_CHARTER_BYTES)",
    ],
    ["team_member_add", { name: "b" }, "too-large", "TROUPE_MAX_MEMBERS"],
    ["profile_create", { name: "backend" }, "conflict", "already a profile Backend"],
    ["team_post", { text: " " }, "invalid", "text: must not be empty"],
    ["team_post", { text: "a\0" }, "invalid", "NUL"],
    ["team_post", { text: "é".repeat(65_537) }, "too-large", "TROUPE_MAX_MESSAGE_BYTES"],
    ["team_post", { text: "x", too: "Zoë" }, "invalid", 'No argument "too"'],
    ["team_feed", { cursor: "x" }, "invalid", "cursor"],
    ["team_feed", { limit: 501 }, "invalid", "limit"],
    ["approval_decide", { id: "apr_x", verdict: "approve" }, "not-found", "No approval"],
  ]) {
    expect(await refusal(world.call(name, input))).toMatchObject({ code, message: expect.stringContaining(message) });
  }
  expect(await snapshot()).toEqual(before);
});

test("of racing requests for one name, one wins", async () => {
  const world = await startWorld();
  for (const operation of ["team_create", "team_member_add"]) {
    const results = await Promise.allSettled(Array.from({ length: 10 }, () => world.call(operation, { name: "same" })));
    expect(results.map((result) => result.reason?.code ?? "made").sort()).toEqual([
      ...Array(9).fill("conflict"),
      "made",
    ]);
  }
});

test("an archived team can be read but not changed, and leaves the lists", async () => {
  const world = await startWorld();
  const ann = await world.seat("ann");
  await ann("message_teammate", { kind: "escalation", text: "Help" });
  await world.call("team_archive");
  expect((await world.call("team_list")).items).toEqual([]);
  expect((await world.call("approval_list", { project_id: undefined })).items).toEqual([]);
  expect((await world.call("team_list", { archived: true })).items).toHaveLength(1);
  expect(await world.feed()).toHaveLength(1);
  expect(await refusal(ann("message_teammate", { text: "Hi" }))).toMatchObject({ code: "conflict" });
});

test("a reinstated member has its charter again, and its old mail waits for its next turn", async () => {
  const world = await startWorld({
    script: { ann: [({ latest }) => latest.match(/Old mail|New mail/g).join(" and ")] },
  });
  await world.call("team_member_update", { member_name: "ann", charter: "Mine." });
  await world.call("team_pause", { member_name: "ann" });
  await world.post("Old mail", { to: "ann" });
  await world.call("team_member_retire", { member_name: "ann" });
  expect(await world.call("team_member_reinstate", { member_name: "ANN" })).toMatchObject({ status: "active" });
  await world.quiet();
  expect(world.model.requests).toEqual([]);
  await world.post("New mail", { to: "ann" });
  await world.message("Old mail and New mail");
  expect((await world.call("team_member_get_charter", { member_name: "ann" })).content).toBe("Mine.");
  expect(await refusal(world.call("team_member_reinstate", { member_name: "ann" }))).toMatchObject({
    code: "conflict",
  });
});
