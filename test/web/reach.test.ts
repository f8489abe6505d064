import { TEAM } from "../support/api.ts";
import { botApi } from "../support/bot-api.ts";
import { browserTest, openApp } from "../support/browser.ts";
import { startWorld } from "../support/world.ts";

browserTest("a schedule is made and run, a chat is bound, and a paired host's member joins a team", async () => {
  const bot = await botApi();
  const [world, office] = [
    await startWorld({ env: bot.env }),
    await startWorld({ script: { dev: ["Hello from the office."] } }),
  ];
  const page = await openApp(world, "/settings?tab=messaging");
  await page.hit("Bind a chat");
  bot.say(await page.field("Send this to @scripted_bot").inputValue());
  await page.sees("User 7");

  const theirs = await openApp(office, "/settings?tab=peers");
  await theirs.hit("Invite a host");
  await theirs.write("Name", "home");
  await theirs.choose("Lend it a member", `${TEAM}/dev`);
  await theirs.hit("Create invitation");
  await page.hit("Peers");
  await page.hit("Join a host");
  await page.write("Name", "officepc");
  await page.write("Invitation", await theirs.field("The invitation").inputValue());
  await page.hit("Pair");
  await theirs.sees("Paired");

  await page.go("team");
  await page.hit("Add member");
  await page.write("Name", "remote");
  await page.getByText("Backend, permission and workspace").click();
  await page.choose("Runs on", "peer");
  await page.choose("Peer", "officepc");
  await page.hit("Cast member");
  await page.loses("Add team member");

  await page.hit("Scheduler");
  await page.hit("New schedule");
  await page.write("Text", "Kick off sprint planning");
  await page.choose("Repeats", "custom");
  await page.write("Cron expression", "0 99 * * 1");
  await page.dialog.sees("That is not a cron expression");
  await page.write("Cron expression", "0 9 * * 1");
  await page.hit("Create schedule");
  await page.sees("Next: Mon, Jan 21");
  await page.hit("Run now");
  await page.hit("Thread");
  await page.sees("Hello from the office.");
});
