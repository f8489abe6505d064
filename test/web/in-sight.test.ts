import { TEAM } from "../support/api.ts";
import { atBothWidths, openApp } from "../support/browser.ts";
import { startWorld } from "../support/world.ts";

atBothWidths("a refusal is in view: under its field's label, or else beside the button", async (screen) => {
  const world = await startWorld();
  const page = await openApp(world, "settings", screen);
  await page.write("Model", "gpt");
  await page.write("Tokens in a turn's context", "5");
  await page.hit("Save");
  await page.hasInView(/^Must be PROVIDER\/ID/);
  await page.sees(/^Must be at least 200\.$/);
  await page.write("How long an ask waits", "15");
  await page.hit("Save");
  await page.hasInView("Needs a unit, as in 15m for minutes.");

  await page.go("team/cast");
  await page.write("Goal", "A book");
  await page.route("**/team_cast", (route) => route.abort());
  await page.hit("Formulate →");
  await page.hasInView("The host did not answer.");
});

atBothWidths(
  "the feed follows past a long draft, and shows a late answer and a post made during a search",
  async (screen) => {
    const world = await startWorld({ team: { topic_budget: 100 } });
    const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
    const asking = ann("ask_teammate", { to: "bob", question: "Which port?" });
    const question = await world.message("Which port?");
    for (let count = 0; count < 14; count++) await world.post(`Note ${count}`);
    const page = await openApp(world, "", screen);
    const feed = page.region("Messages");
    await feed.hasInView("Note 13");
    await page.write(`Post to ${TEAM}`, "one\ntwo\nthree\nfour\nfive\nsix");
    await feed.hasInView("Note 13");
    await bob("answer_teammate", { question_id: question.id, text: "Port 8080." });
    await asking;
    await feed.hasInView("Port 8080.");
    await feed.hasInView("In reply to ann: Which port?");

    await page.write("Search", "Note 7");
    await feed.loses("Note 13");
    await page.write(`Post to ${TEAM}`, "Said while searching");
    await page.hit("Post");
    await feed.hasInView("Said while searching");
  },
);

atBothWidths("a long name does not hide the member who waits on it", async (screen) => {
  const world = await startWorld();
  const long = "a-member-with-a-name-of-just-forty-eight-letters";
  const [ann, other] = [await world.seat("ann"), await world.seat(long)];
  const asking = ann("ask_teammate", { to: long, question: "Ready?" });
  const page = await openApp(world, "/", screen);
  const row = page.getByRole("listitem").filter({ hasText: "Waits on" }).last();
  await row.scrollIntoViewIfNeeded();
  await page.within(row).hasInView(/^ann$/);
  await page.within(row).hasInView(`Waiting for an answer from ${long}.`);
  await other("answer_teammate", { question_id: (await world.message("Ready?")).id, text: "Yes." });
  await asking;
});

atBothWidths("a page that a viewer or an archived team cannot use says why", async (screen) => {
  const world = await startWorld({ team: { check: "make test" } });
  const viewer = await openApp(world, "/settings", {
    ...screen,
    token: (await world.call("token_create", { role: "viewer" })).token,
  });
  await viewer.sees("Only the owner can see the host's settings");
  const visit = async (page, words) => {
    for (const path of ["team/cast", "graphs/new", "memories/import", "settings"]) {
      await page.go(path);
      await page.hasInView(words);
    }
    await page.sees("make test");
  };
  await visit(viewer, /^Only the owner can/);
  await world.call("team_archive");
  await visit(await openApp(world, "", screen), /restored/);
});
