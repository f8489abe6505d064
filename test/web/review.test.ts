import { expect } from "vitest";
import { browserTest, openApp, seriousFindings } from "../support/browser.ts";
import { builds, plans } from "../support/goals.ts";
import { change, workshop } from "../support/graphs.ts";
import { git, read, repository } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

browserTest("the whole job is done in the browser, and a line comment comes back as a checked change", async () => {
  const workspace = repository({ "package.json": '{"scripts":{"test":"node --check price.js"}}', "price.js": "" });
  const world = await startWorld({ team: null });
  const edit = (from, to) => [
    use("read_file", { path: "price.js" }),
    use("edit_file", { path: "price.js", old_text: from, new_text: to }),
    use("task_submit", { summary: "Changed." }),
  ];
  world.model.always("dev", "");
  world.model.script({
    Coordinator: plans("Prices", [change("price", "dev")]),
    dev: [
      use("read_file", { path: "price.js" }),
      ...builds({ "price.js": "const tax = 0.2;\nconst net = 10;\n", "docs/price.md": "<b>Prices</b>\n" }),
      ...edit("net = 10", "net price = 10"),
      ...edit("net price", "netPrice"),
    ],
  });
  const page = await openApp(world, "/new");

  await page.write("Repository", workspace);
  await page.hit("Look at it");
  const file = await page.field("troupe.yaml").inputValue();
  await page.write("troupe.yaml", file.replace(/^name: .*/m, "name: web-app"));
  await page.hit("Make the team");
  await page.sees(/npm test/);
  await page.hit("Go to the team");
  await page.hit("Give a goal");
  await page.dialog.write("Goal", "Add prices");
  await page.dialog.hit("Run");
  await page.sees("Ready for review");
  await page.go("/");
  await page.getByRole("link", { name: "It has passed" }).click();

  const code = page.region("price.js");
  await code.hit("Comment on line 2");
  await code.write("Your comment on line 2", "Call it netPrice.");
  await page.region("docs/price.md").sees("<b>Prices</b>");
  await page.region("docs/price.md").tick("Seen");
  await page.choose("Layout", "split");
  await page.reload();
  await page.sees("1 of 2 files seen");
  expect(await page.locator(".hljs-keyword").first().textContent()).toBe("const");
  expect(await seriousFindings(page)).toEqual([]);
  await page.hit("Request changes (1)");
  await page.dialog.hit("Send");

  await page.sees("Make the requested changes");
  await page.sees("Ready for review");
  await page.hit("Review changes");
  await page.sees("after being sent back 1 time");
  await page.tick("Only what changed since your last look");
  await page.sees("0 of 1 file seen");
  await code.sees("netPrice");
  await page.hit("Land");
  await page.dialog.tick("Squash into one commit");
  await page.dialog.write("Commit message", "Price things");
  await page.dialog.hit("Land");
  await page.sees("Landed on main");

  expect(world.model.requestsOf("dev").some(({ latest }) => /line 2.*Call it netPrice/s.test(latest))).toBe(true);
  expect(read(workspace, "price.js")).toBe("const tax = 0.2;\nconst netPrice = 10;\n");
  expect(git(workspace, "log", "--format=%s")).toBe("Price things\nStart");
});

browserTest("of 500 files, only those near the screen are drawn", async () => {
  const world = await workshop();
  const files = Array.from({ length: 500 }, (_, index) => [`src/f${1000 + index}.js`, `f(${index});\n`.repeat(20)]);
  const { graph_id } = await world.finished(Object.fromEntries(files));
  const page = await openApp(world, `graphs/${graph_id}/review`);

  await page.region("src/f1000.js").sees("f(0);");
  await page.getByRole("navigation", { name: "Files" }).getByText("f1499.js").click();
  await page.region("src/f1499.js").sees("f(499);");

  expect(await page.locator("table.diff").count()).toBeLessThan(20);
});

browserTest("a window that is not being looked at says when work is ready, and the home page reports it", async () => {
  const world = await workshop();
  const page = await openApp(world, "/");
  // A headless browser shows no notifications and never loses focus, so those two are stood in for.
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    window.shown = [];
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body }) {
        window.shown.push(`${title}: ${body}`);
      }
    };
  });
  await page.reload();
  await page.sees("nothing has finished");

  await world.finished({ "a.txt": "A\n" });

  await expect
    .poll(() => page.evaluate(() => window.shown))
    .toEqual([expect.stringMatching(/^Ready for review: Orders/)]);
  await page.getByRole("list", { name: "Finished" }).getByText("Orders").waitFor();
  await page.hit("Mark as read");
  await page.sees("nothing has finished");
});
