import { expect } from "vitest";
import { atBothWidths, openApp } from "../support/browser.ts";
import { repository } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

atBothWidths("adding a member says what will apply and from where, and a removed one can come back", async (screen) => {
  const world = await startWorld({ team: { permission: "safe" } });
  await world.call("budget_set", { dollars: 5 });
  const page = await openApp(world, "team", screen);
  await page.hit("Add member");
  await page.write("Name", "ann");
  await page.choose("Profile", "Backend");
  for (const text of [
    "Edits: it changes files without asking from the profile Backend",
    "compatible/scripted from the host",
    "$5.00 shared by the whole team",
    "The team is set to Safe, but the profile Backend allows more.",
  ])
    await page.region("What will apply").sees(text);
  await page.hit("Cast member");
  await page.loses("Add team member");
  await world.call("team_member_retire", { member_name: "ann" });
  await page.go("team?agent=ann");
  await page.hit("Bring back");
  await page.dialog.hit("Bring back");
  await page.sees("Came back to the team.");
});

atBothWidths(
  "a step says that it awaits approval, was rejected, exited or never ran, and is decided on its page",
  async (screen) => {
    const run = (command) => use("run_command", { command });
    const world = await startWorld({
      team: { workspace: repository() },
      script: { ann: [run("echo refused"), run("exit 3"), run("echo late")] },
    });
    const page = await openApp(world, "members/ann", screen);
    const step = (command) => page.within(page.locator("summary", { hasText: command }));
    await world.post("Go", { to: "ann" });
    await step("echo refused").sees("Awaiting approval");
    await page.region("Waiting for you").hit("Reject");
    await step("echo refused").sees("Rejected");
    await page.region("Waiting for you").sees("exit 3");
    await page.hit("Approve");
    await step("exit 3").sees("Exit code 3");
    await step("echo late").sees("Awaiting approval");
    await world.call("team_interrupt", { member_name: "ann" });
    await step("echo late").sees("Not run");
  },
);

atBothWidths(
  "a contract's link opens its own version, and a revision names the party that it drops",
  async (screen) => {
    const world = await startWorld();
    const [ann, bob] = [await world.seat("ann"), await world.seat("bob"), await world.seat("cy")];
    const contract = { title: "API", body: { paging: "offset", limit: 20 } };
    const { id: contract_id } = await ann("propose_contract", { ...contract, parties: ["bob", "cy"] });
    await bob("decide_contract", { contract_id, verdict: "reject", comment: "Rows shift." });
    await ann("propose_contract", { ...contract, parties: ["cy"], contract_id });
    const page = await openApp(world, "", screen);
    const first = page.locator("article", { hasText: "version 1 needs a verdict" });
    expect(await first.locator("pre").innerText()).toContain('{\n  "paging": "offset",\n  "limit": 20\n}');
    await page.within(first).hit("API");
    await page.dialog.sees("Replaced");
    expect(await page.field("Version").inputValue()).toBe("1");
    await page.choose("Version", "2");
    await page.region("Changes").sees("bob, who rejected version 1, is no longer a party.");
  },
);

atBothWidths("the board names only unfinished blockers, and a proposal names who may merge it", async (screen) => {
  const world = await startWorld();
  const ann = await world.seat("ann");
  await world.call("team_pause");
  const [a, b] = [
    await world.call("task_create", { subject: "Alpha" }),
    await world.call("task_create", { subject: "Beta" }),
  ];
  await world.call("task_create", { subject: "Last", blocked_by: [a.id, b.id] });
  await world.call("task_update", { task_id: a.id, expected_revision: 1, action: "complete" });
  await world.call("graph_create", { name: "Orders", tasks: [{ key: "a", subject: "Schema" }] });
  for (const type of ["architectural", "technical"])
    await ann("decision_inbox_submit", { slug: type, type, title: `One ${type}`, content: type });
  const page = await openApp(world, "tasks", screen);
  await page.item("Last").sees(/^After Beta$/);
  await page.region("Blocked").item("Schema").sees("Its graph is not running");
  await page.go("memories");
  await page.region("Proposed — awaiting the owner").sees("One architectural");
  await page.region("Proposed — awaiting Coordinator").sees("One technical");
});

atBothWidths(
  "a memory says whose prompts it reaches, and nobody is offered a teammate's core context",
  async (screen) => {
    const world = await startWorld();
    await world.call("team_cast", { role_ids: ["tester", "editor"], universe: "plain", confirm: true });
    await world.call("memory_record", { agent_name: "tester", type: "learning", content: "Dates drift" });
    const page = await openApp(world, "memories?tab=memory", screen);
    await page.hit("Approve");
    await page.hasInView('Approved "Dates drift". In no prompt: at medium importance');
    await page.go("memories/context?agent=tester");
    await page.control("Raise importance").waitFor();
    const teammates = page.getByRole("listitem").filter({ hasText: "as its Editor" });
    await page.waitForLoadState("networkidle", { timeout: 500 }).catch(() => {});
    expect([await teammates.count(), await teammates.getByRole("button").count()]).toEqual([1, 0]);
  },
);

atBothWidths(
  "adding to a team by goal tells the model who is there, and asks again after a failure",
  async (screen) => {
    const world = await startWorld();
    await world.call("team_member_add", { name: "ann", role_id: "backend-engineer" });
    world.model.script({
      caster: ["No JSON here.", JSON.stringify({ roles: [{ id: "backend-engineer" }, { id: "tester" }] })],
    });
    const page = await openApp(world, "team/cast", screen);
    await page.write("Goal", "A tested API");
    await page.hit("Formulate →");
    await page.hit("Back to try again");
    await page.hit("Formulate →");
    await page.sees("The model also named Backend Engineer, which the team has already.");
    expect(world.model.requestsOf("caster")[1].latest).toContain(
      '"present":[{"name":"ann","role":"backend-engineer"}]',
    );
    await page.hit("Edit");
    await page.write("Name", "ann");
    await page.hit("Save");
    await page.hasInView('The name "ann" is taken.');
    await page.write("Name", "Tess");
    await page.write("Charter", "Break things.");
    await page.hit("Save");
    await page.item("Tess").sees("Tester");
    await page.hit("Add a role");
    await page.choose("Role", "editor");
    await page.hit("Add");
    await page.sees("Makes a draft clear");
    await page.hit("Continue");
    await page.hit("Cast team");
    await page.control("Active 5").waitFor();
    expect((await world.call("team_member_get_charter", { member_name: "Tess" })).content).toBe("Break things.");
  },
);
