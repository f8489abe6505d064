import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { notify } from "../../src/domain/messaging/message-log.ts";
import { OWNER_TOKEN, TEAM } from "../support/api.ts";
import { atBothWidths, browserTest, openApp } from "../support/browser.ts";
import { inStore } from "../support/knowledge.ts";
import { PIXEL } from "../support/pixel.ts";
import { repository } from "../support/places.ts";
import { pause, use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

browserTest("the quick start can be done wholly in the browser, from a link that works once", async () => {
  const world = await startWorld({ team: null });
  const workspace = repository();
  const { path } = await world.call("sign_in_link_create");
  const page = await openApp(world, path, { signedOut: true });
  await page.sees("Welcome to Troupe");
  await (await openApp(world, path, { signedOut: true })).sees("That link has been used");

  await page.write("Name", TEAM);
  await page.write("Workspace", workspace);
  await page.hit("Create team");
  await page.sees("No team yet");
  for (const profile of ["Frontend", "Backend"]) {
    await page.hit("Add member");
    await page.write("Name", profile.toLowerCase());
    await page.choose("Profile", profile);
    await page.hit("Cast member");
    await page.loses("Add team member");
  }
  world.model.script({
    frontend: [use("ask_teammate", { to: "backend", question: "Which paging?" }), "The page is built."],
    backend: [
      use("write_file", { path: "api.txt", content: "orders" }),
      use("run_command", { command: "cat api.txt" }),
      "By cursor.",
    ],
  });
  await page.hit("Thread");
  await page.choose("Recipient", "frontend");
  await page.write(`Post to ${TEAM}`, "frontend needs an orders API");
  await page.hit("Post");
  await page.sees("Waits on backend");
  await page.hit("Approvals 1");
  await page.sees("cat api.txt");
  await page.hit("Approve");
  await page.sees("Nothing is waiting for you");
  await page.hit("Thread");
  await page.sees("The page is built.");
  await page.getByRole("img", { name: "Handled by frontend" }).first().waitFor();
  await page.within(page.locator("[data-index]", { hasText: "Which paging?" })).sees("By cursor.");
  expect(readFileSync(join(workspace, "api.txt"), "utf8")).toBe("orders");

  await page.write("Search", "CURSOR");
  await page.loses("The page is built.");
  await page.hit("Team settings");
  await page.hit("Budgets");
  await page.hit("Edit the budget of the whole team");
  await page.write("Dollars a day", "5");
  await page.dialog.hit("Save");
  await page.sees("$5.00");
});

browserTest("a host with no model offers those that it found, and calls none", async () => {
  const world = await startWorld({ team: null, env: { TROUPE_MODEL: undefined } });
  const page = await openApp(world, "/");
  await page.write("Name", TEAM);
  await page.hit("openai/gpt-6.1-sol");
  await page.write("Model", "a slip");
  await page.hit("openai/gpt-6.1-sol");
  await page.hit("Create team");
  await page.sees("No team yet");

  expect((await world.call("team_list")).items).toMatchObject([{ backend: "native", model: "openai/gpt-6.1-sol" }]);
  expect(world.model.requests).toEqual([]);
});

browserTest(
  "an agent's text runs no script and loads no image, and the session stays out of a script's reach",
  async () => {
    const world = await startWorld();
    const ann = await world.seat("ann");
    const image = `${world.model.url}/pixel.png`;
    await ann("message_teammate", {
      text: `<script>window.hit=1</script><img src="${image}" onerror="window.hit=1">\n\n![chart](${image}) [click](javascript:window.hit=1) **bold**`,
    });
    await ann("message_teammate", { text: `${">".repeat(20_000)} deep` });
    const page = await openApp(world);
    await page.sees("deep");
    await page.getByRole("region", { name: "Messages" }).press("Home");
    await page.sees("Image: chart");
    expect(
      await page.evaluate(() => [
        window.hit,
        document.cookie,
        document.querySelector("main img, main a[href^=javascript]"),
      ]),
    ).toEqual([undefined, "", null]);
    expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
    expect((await page.request.get("/")).headers()["content-security-policy"]).toContain("default-src 'self'");
    expect(
      (await page.request.post("/api/ops/team_list", { headers: { origin: "http://127.0.0.1:1" } })).status(),
    ).toBe(403);
  },
);

browserTest("it says that it is offline, catches up after a restart, and keeps a draft", async () => {
  const world = await startWorld();
  const page = await openApp(world);
  await page.write(`Post to ${TEAM}`, "Half a thought");
  await world.stop();
  await page.sees("Offline");
  await inStore(world, (scope) => notify(scope, { text: "While you were away" }));
  await world.restart({}, { samePort: true });
  await page.sees("While you were away");
  await page.loses("Offline");
  await page.reload();
  expect(await page.field(`Post to ${TEAM}`).inputValue()).toBe("Half a thought");
});

browserTest("eight tabs stay live, after the first is closed too, and a revoked token is signed out", async () => {
  const world = await startWorld();
  const { id, token } = await world.call("token_create", { role: "viewer" });
  const first = await openApp(world, "", { token });
  let last;
  for (let count = 1; count < 8; count++) {
    last = await first.context().newPage();
    await last.goto(first.url());
    await first.within(last).sees("Nobody is on this team yet");
  }
  await first.close();
  await world.post("Still here");
  await first.within(last).sees("Still here");
  await world.call("token_revoke", { id });
  await first.within(last).write("Token", OWNER_TOKEN);
  await first.within(last).hit("Sign in");
  await first.within(last).control("Pause").waitFor();
});

browserTest("a feed of 50,000 messages draws only a window of them, and keeps the reader's place", async () => {
  const world = await startWorld();
  await world.post("Note 1");
  await inStore(world, async ({ tx, team }) => {
    const first = await tx.selectFrom("messages").selectAll().executeTakeFirstOrThrow();
    const note = (seq) => ({ ...first, id: `msg_${seq}`, seq, text: `Note ${seq}${"\nand more".repeat(seq % 4)}` });
    for (let from = 2; from < 50_002; from += 1000)
      await tx
        .insertInto("messages")
        .values(Array.from({ length: 1000 }, (_, index) => note(from + index)))
        .execute();
    await tx.updateTable("teams").set({ last_seq: 50_001 }).where("id", "=", team.id).execute();
  });
  const page = await openApp(world);
  await page.sees("Note 50001");
  const feed = page.getByRole("region", { name: "Messages" });
  const inView = () =>
    page.evaluate(
      () =>
        document
          .elementFromPoint(700, 400)
          .closest("[data-index]")
          ?.textContent.match(/Note (\d+)/)[1],
    );
  const older = page.waitForRequest("**/team_feed");
  const held = pause();
  await page.route("**/team_feed", async (route) => route.continue(await held()));
  await expect
    .poll(() => feed.evaluate((element) => [element.scrollTo(0, 600), element.scrollTop][1]))
    .toBeLessThan(2000);
  await older;
  const [place, height] = [await inView(), await feed.evaluate((element) => element.scrollHeight)];
  held.release();
  await expect.poll(() => feed.evaluate((element) => element.scrollHeight)).toBeGreaterThan(height * 1.5);
  await Promise.all([page.waitForResponse("**/team_feed"), world.post("Newest")]);
  expect(await inView()).toBe(place);
  expect(await page.locator("article").count()).toBeLessThan(40);
  await page.hit("Latest 1 new");
  await page.sees("Newest");
});

browserTest(
  "a direct prompt is answered in the conversation and not on the thread, and a turn can be interrupted",
  async () => {
    const stuck = pause();
    const world = await startWorld({
      team: { workspace: repository({ "a.txt": "old\n" }), permission: "edits" },
      script: {
        ann: [
          use("edit_file", { path: "a.txt", old_text: "old", new_text: "new" }),
          { text: "Between us.", endsWhen: stuck.reply },
          () => new Promise(() => {}),
        ],
      },
    });
    const page = await openApp(world, "members/ann");
    await page.sees("No turns yet");
    await page.write("Prompt ann", "A word, please");
    await page.hit("Send");
    await page.sees("Between us.");
    expect((await world.turns("ann"))[0].status).toBe("running");
    stuck.release();
    await page.sees("Completed");
    await page.getByText("edit_file").click();
    await page.sees("+new");
    await page.sees("Context receipt");
    await page.write("Prompt ann", "And another");
    await page.hit("Send");
    await page.hit("Interrupt");
    await page.sees("Stopped: the operator interrupted it.");
    await world.quiet();
    expect(await world.feed()).toEqual([]);
  },
);

browserTest(
  "the keyboard alone reaches a page, posts, and answers an escalation, and new mail can be read aloud",
  async () => {
    const world = await startWorld();
    const ann = await world.seat("ann");
    const page = await openApp(world, "/");
    const { keyboard } = page;
    await page.sees("Live feed");
    await keyboard.press("Control+k");
    await keyboard.type("thread");
    await keyboard.press("Enter");
    await page.sees("No messages yet");
    await keyboard.type("cBy keyboard");
    await keyboard.press("Control+Enter");
    await world.message("By keyboard");

    await page.evaluate(() => {
      speechSynthesis.speak = ({ text }) => Object.assign(window, { spoken: text });
    });
    await page.control("Read new messages aloud").press("Enter");
    await ann("message_teammate", { kind: "escalation", text: "Ship **now**?" });
    await page.waitForFunction(() => window.spoken === "ann: Ship now?");
    await keyboard.type("ga");
    await page.field("Your answer").waitFor();
    for (
      let presses = 0;
      presses < 30 && !(await page.field("Your answer").evaluate((it) => it === document.activeElement));
      presses++
    )
      await keyboard.press("Tab");
    await keyboard.type("On Monday");
    for (const key of ["Tab", "Tab", "Enter"]) await keyboard.press(key);
    expect(await world.message("On Monday")).toMatchObject({ kind: "decision", to: "ann" });
  },
);

browserTest("a team's card pauses, posts, removes and archives, and a contract shows what changed", async () => {
  const world = await startWorld();
  const [ann] = [await world.seat("ann"), await world.seat("bob")];
  const { id } = await ann("propose_contract", { title: "API", body: { paging: "offset" }, parties: ["bob"] });
  await ann("propose_contract", { title: "API", body: { paging: "cursor" }, parties: ["bob"], contract_id: id });
  const page = await openApp(world, "/");
  await page.hit("Pause");
  await page.hit("Resume");
  await page.hit("Live feed");
  await page.write(`Post to ${TEAM}`, "From the card");
  await page.hit("Post");
  await page.region("Messages").sees("From the card");
  await page.within(page.locator("article", { hasText: "version 2" })).hit("API");
  await page.region("Changes").sees('-  "paging": "offset"');
  await page.go("/");
  await page.hit("Remove bob");
  await page.dialog.hit("Remove");
  await page.hit("Archive");
  await page.dialog.hit("Archive");
  await page.sees("No active teams");
  await page.go("");
  await page.hit("Restore");
  await page.region("Messages").sees("bob was removed");
});

atBothWidths(
  "a screenshot is pasted into a post and a log dropped on a goal, and neither can run as a page",
  async (screen) => {
    const world = await startWorld();
    await world.seat("ann");
    const page = await openApp(world, "", screen);
    const give = (field, how, name, bytes) =>
      field.evaluate(
        (box, [type, file, content]) => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(content)], file));
          const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
          box.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
        },
        [how, name, [...bytes]],
      );
    await page.write(`Post to ${TEAM}`, "It looks like this");
    await give(page.field(`Post to ${TEAM}`), "paste", "shot.png", PIXEL);
    await page.control("Remove shot.png").waitFor();
    await page.reload();
    await page.hit("Post");
    await expect.poll(() => page.locator("article img").evaluate((image) => image.naturalWidth)).toBe(1);

    await page.hit("Give a goal");
    await page.write("Goal", "Mend it");
    await give(page.field("Goal"), "drop", "log.html", Buffer.from("<script>alert(1)</script>"));
    await page.control("Remove log.html").waitFor();
    await page.hit("Run");
    const [{ id }] = (await world.message("Mend it")).attachments;
    expect((await page.request.get(`/api/attachments/${id}`)).headers()).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": "attachment; filename*=UTF-8''log.html",
    });
  },
);
