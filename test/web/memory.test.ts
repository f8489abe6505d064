import { expect } from "vitest";
import { browserTest, openApp } from "../support/browser.ts";
import { messySquad } from "../support/messy-squad.ts";
import { folder } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

browserTest(
  "proposals are merged, promoted and rejected, and a decision links to where it came from and what it replaced",
  async () => {
    const world = await startWorld({ team: { auto_review: false } });
    const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
    const page = await openApp(world, "memories");
    await page.sees("No decisions recorded yet");
    const propose = (member, title) =>
      member("decision_inbox_submit", { slug: "paging", type: "learning", title, content: `${title}.` });
    await propose(ann, "A first try");
    await propose(ann, "Cursors");
    await propose(bob, "Offsets");
    const { id } = await ann("propose_contract", { title: "API", body: {}, parties: ["bob"], topic: "orders" });
    await bob("decide_contract", { contract_id: id, verdict: "approve" });

    await page.item("API").hit("Merge");
    await page.item("Cursors").hit("Promote");
    await page.choose("Type", "scope");
    await page.dialog.hit("Promote");
    await page.region("Finalized decisions").item("Cursors").sees("Boundary");
    await page.item("Offsets").hit("Reject");
    await page.write("Reason (optional)", "They drift");
    await page.dialog.hit("Reject");
    await page.loses("Proposed — awaiting");
    await page.choose("Status", "rejected");
    await page.item("Offsets").sees("Rejected by operator: They drift");

    await page.choose("Status", "");
    await page.hit("API");
    for (const text of ["#orders", "Open the contract", "The proposal that it came from"]) await page.dialog.sees(text);
    await page.hit("Supersede");
    await page.write("Title", "API, second");
    await page.dialog.hit("Supersede");
    await page.hit("A later decision");
    await page.dialog.sees("Replaces");
    await page.hit("Archive");
    await page.dialog.sees("Archived");
    expect((await world.call("decision_list", { status: "all" })).items.map((it) => it.status)).toEqual([
      "superseded",
      "active",
      "archived",
    ]);
  },
);

browserTest(
  "a memory is made, found, edited through a race, and let into another agent's context step by step",
  async () => {
    const world = await startWorld();
    await world.seat("ann");
    const page = await openApp(world, "memories?tab=memory");
    await page.sees("No agent memory recorded yet");
    await page.getByText("Create memory entry").click();
    await page.write("Content", "Deploys need a freeze");
    await page.hit("Create memory");
    await page.getByText("Create memory entry").click();
    await page.hit("Update");
    const content = page.getByRole("textbox", { name: "Content" });
    await content.fill("Deploys need a long freeze");
    const [memory] = (await world.call("memory_list")).items;
    expect(memory).toMatchObject({ agentName: "Coordinator", type: "learning" });
    await world.call("memory_update", { memory_id: memory.id, expected_revision: 1, content: "Deploys are free" });
    await page.sees("Your text is kept");
    await page.sees("Deploys are free");
    await page.hit("Keep mine");
    await page.hit("Save");
    await page.hit("Revisions");
    await page.sees("+Deploys need a long freeze");
    await page.hit("Close");
    await page.write("Search memory", "kittens");
    await page.sees("No memory matches");

    await page.hit("What will an agent know?");
    await page.write("Type a task", "deploy");
    for (const remedy of ["Raise importance", "Tag cross-team", "Approve"]) {
      await page.hit(remedy);
      await page.dialog.sees("Deploys need a long freeze");
      await page.dialog.hit(remedy);
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }
    await page.region("It will be told").sees("Deploys need a long freeze");

    await page.go("memories?tab=sessions");
    await page.hit("Start session");
    await page.write("Focus", "Orders");
    await page.dialog.hit("Start session");
    await page.hit("End session");
    await page.sees("Ended");
  },
);

browserTest(
  "a folder is previewed and adopted, hundreds of legacy records are settled by key and in bulk, and the mirror is exported",
  async () => {
    const history = `## Learnings\n${Array.from({ length: 230 }, (_, index) => `- Lesson ${index}\n`).join("")}`;
    const world = await startWorld({
      team: { workspace: folder({ ...messySquad, ".squad/agents/lyra/history.md": history }) },
    });
    const page = await openApp(world, "memories/import");
    await page.hit("Preview");
    await page.sees("Vega, Lyra, Orion");
    await page.sees("It is not UTF-8");
    expect((await world.call("team_get")).members).toEqual([]);
    await page.hit("Adopt");
    await page.sees("Use UTC everywhere");
    await page.keyboard.type("bje");
    await page.control("Decisions 2").waitFor();
    expect((await world.call("decision_list", { status: "all" })).items.slice(0, 3)).toMatchObject([
      { type: "architectural", trustState: "approved" },
      { trustState: "legacy", status: "active" },
      { status: "archived" },
    ]);

    await page.hit("Memories 100+");
    for (const left of [100, 100, 36]) {
      await page.tick(`Select all ${left}`);
      await page.keyboard.press("a");
    }
    await page.sees("No legacy memories to review");
    await page.hit("Export");
    await page.sees("Left alone");
    await page.hit("Import only the inbox");
    await page.sees("Imported 0 proposals.");
  },
);
