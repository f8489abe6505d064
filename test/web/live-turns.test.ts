import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { browserTest, openApp } from "../support/browser.ts";
import { agentTest, agentWorld, dialects } from "../support/coding-agents.ts";
import { startWorld } from "../support/world.ts";

browserTest("a reply is shown word by word, as the model writes it", async () => {
  const text = "Alpha bravo charlie delta echo foxtrot";
  let [written, shown] = ["", []];
  // The scripted model writes its next piece only once the page shows the last.
  async function beforeEvent(data) {
    if (written.trim() !== (shown.at(-1) ?? "")) {
      await page.getByText(written.trim(), { exact: true }).waitFor();
      shown.push(written.trim());
    }
    written += data.choices?.[0]?.delta?.content ?? "";
  }
  const world = await startWorld({ script: { ann: [{ text, words: text.split(/(?= )/), beforeEvent }] } });
  const page = await openApp(world, "members/ann");
  await page.write("Prompt ann", "Count");
  await page.hit("Send");
  await page.sees("Completed");
  expect(shown).toHaveLength(6);
  expect([shown.at(-1), await page.getByText(text).count()]).toEqual([text, 1]);
});

const cliInBrowser = browserTest === test.skip ? browserTest : agentTest;

cliInBrowser.each(Object.keys(dialects))(
  "a turn on %s is followed, and its commands decided, on its member's page",
  async (backend) => {
    const { shell } = dialects[backend];
    const world = await agentWorld(backend, {
      permission: "edits",
      script: [shell("touch made; exit 3"), shell("touch refused"), "All done."],
    });
    const page = await openApp(world, "members/ann");
    page.setDefaultTimeout(60_000);
    const step = (command) => page.within(page.locator("summary", { hasText: command }));
    await world.post("Go");
    await step("touch made").sees("Awaiting approval");
    await page.region("Waiting for you").hit("Approve");
    await step("touch made").sees("Exit code 3");
    await page.region("Waiting for you").sees("touch refused");
    await page.hit("Reject");
    await step("touch refused").sees("Rejected");
    await page.sees("Completed");
    expect(["made", "refused"].map((name) => existsSync(join(world.workspace, name)))).toEqual([true, false]);
  },
);
