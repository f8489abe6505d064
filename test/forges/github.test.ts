import { delimiter } from "node:path";
import { expect } from "vitest";
import { cli } from "../support/built.ts";
import { cloneOn, connectedTeam } from "../support/forges/connected.ts";
import { githubStandIn } from "../support/forges/github.ts";
import { handIn, workshop } from "../support/graphs.ts";
import { test as base, commit, folder, git, write } from "../support/places.ts";
import { hasSchemas } from "../support/programs.ts";
import { forgeSuite } from "./forge-suite.ts";

const test = base.skipIf(!hasSchemas);

forgeSuite(test, githubStandIn);

test("20 idle pull requests spend none of the allowance and call no model, and Retry-After is obeyed", {
  timeout: 480_000,
}, async () => {
  const forge = await githubStandIn();
  const world = await connectedTeam(forge, { max_running: 20 });
  const names = Array.from({ length: 20 }, (_, index) => `Feature n${index}`);
  for (const name of names) forge.label(forge.openIssue(name, "Please."));
  await world.polls(0);
  const handedIn = new Set();
  while (handedIn.size < 20) {
    const isNew = ({ id, text }) => text.includes("is yours") && !handedIn.has(id);
    const { id, text } = await world.until(async () => (await world.feed({ member: "ann" })).find(isNew));
    await handIn(world.ann, { worktree: text.split("Work in: ")[1] }, { "a.txt": id });
    handedIn.add(id);
  }
  await world.pollsUntil(() => forge.pulls().length === 20);
  await world.polls();
  const [calls, requests] = [world.network.calls, world.model.requests.length];
  calls.length = 0;

  await world.polls(2);

  expect(calls.length).toBeGreaterThan(200);
  expect([calls.filter(({ status }) => status !== 304), world.model.requests.length]).toEqual([[], requests]);

  world.network.answersWith = [403, { "retry-after": "120" }];
  await world.polls(0);
  world.network.answersWith = undefined;
  calls.length = 0;
  world.clock.advance("118s");
  await world.restart();
  await world.call("team_wait", { timeout: 0 });
  expect([calls, await world.items()]).toEqual([[], []]);
  world.clock.advance("1s");
  await world.polls(0);
  expect(calls.length).toBeGreaterThan(0);
});

test("run --pr takes an issue to a pull request, publish opens one for a finished graph, and gh gives the token", async () => {
  const forge = await githubStandIn();
  const { workspace } = await cloneOn(forge);
  // This stands in for the user's gh.
  const bin = folder({ gh: `#!/bin/sh\n[ "$1 $2 $3" = "auth token --hostname" ] && echo ${forge.token}\n` });
  const world = await workshop({ workspace }, undefined, { PATH: bin + delimiter + process.env.PATH });
  const troupe = cli(world.env, workspace);
  expect((await troupe.run(["run", "#1"])).stderr).toContain("troupe forge connect");
  expect(await troupe("forge", "connect")).toContain("owner/shop, as team");

  const issue = forge.openIssue("Add a letter", "Any.<!-- UNSEEN -->");
  const running = troupe("run", "--pr", "--to", "ann", `#${issue}`);
  const { text } = await world.message("is yours");
  await handIn(world.ann, { worktree: text.split("Work in: ")[1] }, { "a.txt": "a\n" });
  expect(await running).toMatch(/ready for review.*Review it at https:\S+pull\/2/s);
  expect(text).toMatch(/kind="issue">\nAdd a letter\n\nAny\.\n<\/untrusted-/);
  expect((await troupe.run(["run", `#${issue}`])).stderr).toContain("has issue #1 already");

  git(workspace, "update-ref", "refs/remotes/origin/main", "HEAD");
  commit(workspace, { "mine.txt": "Not pushed\n" });
  const { graph_id } = await world.finished({ "b.txt": "b\n" });
  expect(await troupe("graph", "publish", graph_id)).toMatch(/#3 is open.*1 commit of yours/s);
  expect(await troupe("graph", "publish", graph_id)).toContain("#3 is open");
  expect(forge.pulls()).toMatchObject([
    { title: "Add a letter", body: expect.stringContaining("Closes #1") },
    { number: 3 },
  ]);
  expect(await troupe("team", "status")).toMatch(/Orders: Pull request #3 is open. It has no CI results/);
});

test("a team file connects a second host, which leaves an issue to the team that has taken it", async () => {
  const forge = await githubStandIn();
  const first = await connectedTeam(forge);
  const job = await first.published();
  const workspace = folder();
  git(workspace, "clone", "-q", first.workspace, ".");
  git(workspace, "remote", "set-url", "origin", git(first.workspace, "remote", "get-url", "origin"));
  write(workspace, { "troupe.yaml": (await first.call("team_file")).content });
  const second = await workshop({ workspace }, undefined, { FORGE_TOKEN: forge.token });

  const { changes } = await second.call("team_apply", { workspace });

  expect(changes).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining("Connect to the forge"), widens: true }),
  );
  await expect
    .poll(() => second.call("forge_get"), { timeout: 20_000 })
    .toMatchObject({
      login: "team",
      polledAt: expect.any(String),
      work: [{ detail: expect.stringContaining("Another team") }],
    });
  expect((await second.call("team_apply", { workspace })).changes).toEqual([]);
  expect([forge.comments(job.issue).length, second.model.requests]).toEqual([1, []]);
});

test("what a person removes from the branch during a round stays removed, and the round is done again", async () => {
  const forge = await githubStandIn();
  const world = await connectedTeam(forge);
  const job = await world.published();
  await world.colleague.push(job.branch, { "secret.txt": "Pushed by mistake\n" });
  forge.review(job.number, "reject", { body: "Add b." });
  await world.pollsUntil(() => job.node("changes-1"));

  await world.colleague.push(job.branch, { "harmless.txt": "" }, { dropping: 1 });
  await handIn(world.ann, await job.attempt("changes-1"), { "b.txt": "b\n" });
  await world.pollsUntil(() => job.node("changes-2"));
  await job.mend("changes-2", { "b.txt": "b\n" });

  const files = world.colleague.git("log", "--name-only", "--format=", await world.colleague.fetch(job.branch));
  expect([files.includes("b.txt"), files.includes("secret.txt")]).toEqual([true, false]);
  expect(await world.items()).toMatchObject([{ summary: expect.stringContaining("rewrote its branch") }]);
});

test("a closed pull request stays closed under an older label, and is followed again once it is reopened", async () => {
  const forge = await githubStandIn();
  const world = await connectedTeam(forge);
  const job = await world.published();
  forge.unlabel(job.issue);
  forge.label(job.issue);

  forge.close(job.number);
  await world.polls(2);
  expect((await world.call("graph_list")).items).toMatchObject([{ status: "cancelled" }]);

  forge.reopen(job.number);
  await job.pullWhere(({ state }) => state === "open");
  expect((await world.call("graph_list")).items).toMatchObject([{ status: "completed" }]);
});
