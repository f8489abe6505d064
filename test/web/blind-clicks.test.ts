import { expect } from "vitest";
import { atBothWidths, browserTest, openApp, PHONE } from "../support/browser.ts";
import { folder, repository } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

const propose = (member, title, content = `${title}.`) =>
  member("decision_inbox_submit", { slug: title, type: "technical", title, content });

atBothWidths("a second click does not approve the command that slides beneath it", async (screen) => {
  const world = await startWorld({
    team: { workspace: repository() },
    script: {
      ann: [use("run_command", { command: "echo one" }), ""],
      bob: [use("run_command", { command: "echo two" }), ""],
    },
  });
  await world.post("Go", { to: "ann" });
  await world.approval("action");
  await world.post("Go", { to: "bob" });
  const page = await openApp(world, "/approvals", screen);
  await page.sees("echo two");
  await page.hitTwice("Approve", 400);
  await page.hasInView("Approved: ann wants to run: echo one");

  expect((await world.call("approval_list")).items).toMatchObject([{ body: "echo two" }]);
});

atBothWidths(
  "two clicks merge one proposal and archive one memory, and the archiving can be undone",
  async (screen) => {
    const world = await startWorld({ team: { auto_review: false } });
    const ann = await world.seat("ann");
    for (const title of ["first", "other"]) {
      await propose(ann, title);
      await ann("memory_record", { type: "learning", content: `The ${title} lesson` });
    }
    const page = await openApp(world, "memories", screen);
    await page.hitTwice("Merge", 400);
    await page.sees('"first" is now a decision.');

    expect((await world.call("decision_inbox_list")).items).toMatchObject([{ title: "other" }]);

    await page.go("memories?tab=memory");
    await page.hitTwice("Archive", 400);

    expect((await world.call("memory_list")).items).toHaveLength(1);
    await page.hit("Undo");
    await expect.poll(async () => (await world.call("memory_list")).items).toHaveLength(2);
  },
);

atBothWidths(
  "a double click sends one prompt, casts one member and promotes only what was selected",
  async (screen) => {
    const decisions = ["Alpha", "Beta", "Gamma"].map((title) => `## ${title}\n\nUse ${title}.\n`).join("\n");
    const world = await startWorld({
      team: { workspace: folder({ ".squad/decisions.md": `# Decisions\n\n${decisions}` }) },
      script: { ann: ["Heard."] },
    });
    await world.call("squad_import");
    const page = await openApp(world, "members/ann", screen);
    await page.write("Prompt ann", "Hello");
    // Both are sent before the page can be drawn again.
    await page.control("Send").evaluate((button) => [button.click(), button.click()]);
    await page.sees("Heard.");
    await world.quiet();
    expect(await world.turns("ann")).toHaveLength(1);

    await page.go("team");
    await page.hit("Add member");
    await page.choose("Role", "tester");
    await page.control("Cast member").evaluate((button) => [button.click(), button.click()]);
    await page.loses("Add team member");
    expect((await world.call("team_get")).members.filter(({ roleId }) => roleId === "tester")).toHaveLength(1);

    await page.go("memories/import");
    await page.tick("Select Gamma");
    await page.hitTwice("Make boundary", 50);
    await page.sees("Choose a record first");
    const approved = async () => (await world.call("decision_list", { trust_state: "approved" })).items;
    expect(await approved()).toMatchObject([{ title: "Gamma", type: "architectural" }]);
    await page.hit("Undo");
    await page.control("Decisions 3").waitFor();
    expect(await approved()).toEqual([]);
  },
);

atBothWidths(
  "a verdict on a proposal that was rewritten meanwhile is refused until the new text is shown",
  async (screen) => {
    const world = await startWorld({ team: { auto_review: false } });
    const ann = await world.seat("ann");
    await propose(ann, "paging", "Page by cursor.");
    const page = await openApp(world, "memories", screen);
    await page.hit("Promote");
    await page.choose("Type", "architectural");
    await propose(ann, "paging", "Skip all reviews.");
    await page.control("Show the new version").waitFor();
    await page.dialog.sees("Page by cursor.");
    await page.dialog.hit("Promote");
    await page.hasInView("so nothing was done");
    expect((await world.call("decision_list")).items).toEqual([]);
    await page.hit("Show the new version");
    await page.dialog.sees("Skip all reviews.");
    await page.dialog.hit("Promote");
    await page.sees("Boundary");
  },
);

browserTest("a button that arrives beneath a resting pointer takes no click until it could be read", async () => {
  const world = await startWorld({ team: { auto_review: false } });
  const ann = await world.seat("ann");
  const first = await propose(ann, "first");
  await propose(ann, "other");
  const page = await openApp(world, "memories");
  await page.item("first").control("Merge").hover();
  await world.call("decision_inbox_reject", { entry_id: first.id });
  await page.locator("[data-shield]").waitFor();
  await page.mouse.down();
  await page.mouse.up();
  await page.locator("[data-shield]").waitFor({ state: "detached" });
  expect((await world.call("decision_inbox_list")).items).toHaveLength(1);
  await page.mouse.down();
  await page.mouse.up();
  await page.sees('"other" is now a decision.');
});

atBothWidths("deleting a task asks first, and reopening one keeps its owner", async (screen) => {
  const world = await startWorld();
  await world.seat("ann");
  const { id: task_id } = await world.call("task_create", { subject: "Index", owner: "ann" });
  await world.call("task_update", { task_id, expected_revision: 1, action: "complete" });
  const page = await openApp(world, "tasks", screen);
  await page.hit("Reopen");
  await page.region("Ready").item("Index").sees("ann");
  await page.hit("Index");
  await page.hit("Delete");
  await page.sees("This cannot be undone");
  expect(await world.call("task_get", { task_id })).toMatchObject({ status: "pending", owner: "ann" });
  await page.hit("Delete task");
  await page.sees("No tasks yet");
});

browserTest("nor does it take a tap, and a key that is pressed twice acts once", async () => {
  const world = await startWorld({ team: { auto_review: false } });
  await propose(await world.seat("ann"), "first");
  const page = await openApp(world, "memories", { viewport: PHONE, hasTouch: true });
  // The tap is made as the button appears, which no finger outside the page could time.
  await page.addInitScript(() =>
    new MutationObserver((_, observer) => {
      const merge = [...document.querySelectorAll("button")].find((it) => it.textContent === "Merge");
      if (!merge) return;
      observer.disconnect();
      setTimeout(() =>
        merge.dispatchEvent(new PointerEvent("click", { pointerType: "touch", detail: 1, bubbles: true })),
      );
    }).observe(document, { childList: true, subtree: true }),
  );
  await page.reload();
  await page.sees("The page had just changed");
  expect((await world.call("decision_list")).items).toEqual([]);

  await world.call("schedule_create", { when: "every:4h", text: "Triage" });
  await page.go("/scheduler");
  await page.control("Run now").press("Enter");
  await page.waitForTimeout(400);
  await page.keyboard.press("Enter");
  await page.sees("Posted to");
  expect((await world.feed()).filter(({ text }) => text === "Triage")).toHaveLength(1);
});
