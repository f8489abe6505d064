import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { mortalHost } from "../support/built.ts";
import { cloneOn, connectedTeam } from "../support/forges/connected.ts";
import { ciRunner, useGitea } from "../support/forges/gitea.ts";
import { plans } from "../support/goals.ts";
import { change } from "../support/graphs.ts";
import { test as base, git } from "../support/places.ts";
import { hasGitea } from "../support/programs.ts";
import { lfsTest } from "../support/repositories.ts";
import { use } from "../support/scripted-model.ts";
import { forgeSuite } from "./forge-suite.ts";

const test = base.skipIf(!hasGitea);
const makeForge = useGitea();

forgeSuite(test, makeForge);

test("in a private repository too, an edit after the label is noticed, and a fresh label takes the issue", async () => {
  const forge = await makeForge({ isPrivate: true });
  const world = await connectedTeam(forge);
  const issue = await forge.openIssue("Feature one", "Before.");
  await forge.label(issue);
  // There the only sign of an edit is the issue's time, which is in seconds.
  await setTimeout(2100);
  await forge.editIssue(issue, "After.", "owner");
  await world.pollsUntil(async () => (await forge.comments(issue)).join().includes("edited after"));
  expect(world.model.requests).toEqual([]);

  await forge.unlabel(issue);
  await forge.label(issue);
  await world.graphNamed("Feature one");
  expect(await forge.comments(issue)).toEqual([expect.not.stringContaining("edited after")]);
});

const WORKFLOW = "on: push\njobs:\n  lint:\n    runs-on: linux\n    steps:\n      - run: ./lint\n";

/** The scripted member: what it writes when its task says each of these things. */
const WORK = [
  ["has conflicts in price.txt", "price: 12 EUR\n"],
  ["Say which currency", "price: 10 EUR\n"],
  ["lint: a space must follow the colon", "price: 10\n"],
  ["is yours: Do a", "price:10\n"],
];

test("a labelled issue goes through red CI, a comment, a person's commit, a conflict and a SIGKILL, and is merged once", {
  timeout: 300_000,
}, async () => {
  const forge = await makeForge();
  const { network, workspace, colleague } = await cloneOn(forge, {
    ".gitea/workflows/ci.yml": WORKFLOW,
    "price.txt": "price: none\n",
  });
  const runCi = await ciRunner(
    forge,
    async (commit) =>
      !(await colleague.read(commit, "price.txt")).includes(": ") && "lint: a space must follow the colon",
  );
  const team = { workspace, permission: "edits", check: "grep -q price price.txt", resume_tasks: true };
  const host = await mortalHost({ dev: [] }, team, () => ({ GITEA_TOKEN: forge.token }));
  host.model.script({ Coordinator: plans("Prices", [change("a", "dev")]) });
  host.model.always("dev", ({ latest, history }) => {
    const [, content] = WORK.find(([cue]) => history.includes(cue));
    if (latest.includes("is yours")) return use("read_file", { path: "price.txt" });
    if (latest.includes("Changed price.txt")) return use("task_submit", { summary: `It reads ${content}` });
    return latest.includes("price:") ? use("write_file", { path: "price.txt", content }) : "";
  });
  await host.troupe("forge", "connect", "web-app", "--merge", "approved", "--poll", "0.5");
  const until = (look) => expect.poll(() => runCi().then(look), { timeout: 90_000, interval: 300 }).toBeTruthy();
  const pull = async () => (await forge.pulls())[0];
  const reads = (text) =>
    until(async () => (await pull()) && (await colleague.read((await pull()).head.sha, "price.txt")) === text);

  const killed = network.losesAnswerTo(/POST .*\/pulls$/, () => host.kill());
  const issue = await forge.openIssue("Give it a price", "It has none.");
  await forge.label(issue);
  await killed;
  await host.start();
  await reads("price: 10");
  const { number, head } = await pull();
  await forge.review(number, "comment", { lines: [["price.txt", 1, "Say which currency."]] });
  await until(async () => (await forge.lineComments(number)).length === 2);
  await colleague.push(head.ref, { "notes.txt": "A person's\n" });
  await colleague.push("main", { "price.txt": "price: 12\n" });
  await reads("price: 12 EUR");
  await forge.review(number, "approve");
  await until(async () => (await forge.comments(issue)).join().includes("is merged"));

  expect([await colleague.read("main", "price.txt"), await colleague.read("main", "notes.txt")]).toEqual([
    "price: 12 EUR",
    "A person's",
  ]);
  expect(await forge.pulls()).toMatchObject([{ merged: true }]);
  expect([await forge.isOpen(issue), (await forge.comments(issue)).length, await host.approvals()]).toEqual([
    false,
    1,
    [],
  ]);
  expect((await host.call("graph_list")).items).toMatchObject([{ landedBranch: "main" }]);
  expect(host.output()).not.toContain(forge.token);
});

lfsTest.skipIf(!hasGitea)("a file in Git LFS reaches the forge with its pull request", async () => {
  const forge = await makeForge();
  const world = await connectedTeam(forge, {
    files: { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" },
  });
  git(world.workspace, "lfs", "install", "--local");

  const { head } = await world.published("Feature one", { "logo.bin": "The content\n" });

  expect(await world.colleague.read(head, "logo.bin")).toContain("git-lfs");
  expect(await (await fetch(`${forge.url}/${forge.repository}/media/commit/${head}/logo.bin`)).text()).toBe(
    "The content\n",
  );
});

test("an organisation's reader is not heard, a superseded review is, and a red status counts on any page", async () => {
  const forge = await makeForge({ organisation: "acme" });
  const setRight = (permission) => forge.call("PUT", "/collaborators/team", { permission });
  await setRight("admin");
  const world = await connectedTeam(forge);
  const job = await world.published();
  await world.call("forge_disconnect");

  await forge.review(job.number, "approve", { by: "stranger", lines: [["a.txt", 1, "UNHEARD"]] });
  for (const body of ["First wish", "Second wish"]) await forge.review(job.number, "reject", { body });
  await forge.ci(job.head, "failure", "The oldest status");
  for (let count = 0; count < 51; count++) await forge.ci(job.head, "success");
  await setRight("write");
  const connect = () => world.call("forge_connect", { token_env: "FORGE_TOKEN", poll: "1s" });
  await expect(connect()).rejects.toThrow("see who has write access");
  await setRight("admin");
  await connect();

  const { description } = await world.pollsUntil(() => job.node("changes-1"));
  expect(description).toMatch(/The oldest status.*First wish.*Second wish/s);
  expect(description).not.toContain("UNHEARD");
  expect(await job.pullWhere(Boolean)).toMatchObject({ ci: "failure", reviews: [{ author: "owner" }] });
});
