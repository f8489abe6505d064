import { join } from "node:path";
import { expect } from "vitest";
import { browserTest, DESKTOP, openApp, PHONE, seriousFindings } from "../support/browser.ts";
import { busyTeam } from "../support/busy-team.ts";
import { repository } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

const pages = {
  teams: "/",
  "new-team": "/new",
  approvals: "/approvals",
  ...Object.fromEntries(
    ["models", "profiles", "budgets", "tokens", "messaging", "peers"].map((tab) => [tab, `/settings?tab=${tab}`]),
  ),
  scheduler: "/scheduler",
  thread: "",
  tasks: "tasks",
  graphs: "graphs",
  "graph-editor": "graphs/new",
  agents: "team",
  cast: "team/cast",
  decisions: "memories",
  memory: "memories?tab=memory",
  sessions: "memories?tab=sessions",
  context: "memories/context?agent=Coordinator",
  import: "memories/import",
  usage: "usage",
  "team-settings": "settings",
};

async function busyPages(world) {
  const graph = `graphs/${world.graph.graph_id}`;
  return {
    ...pages,
    context: "memories/context?agent=Vega",
    conversation: "members/Vega",
    contract: `?contract=${world.contractId}`,
    task: "tasks?task=new",
    graph,
    review: `${graph}/review`,
    forge: "settings?tab=forge",
    "team-file": "settings?tab=file",
    node: `${graph}?task=${(await world.graph.node("api")).id}`,
    ...Object.fromEntries(["overview", "charter", "capabilities"].map((tab) => [tab, `team?agent=Vega&tab=${tab}`])),
    sync: "team?sync=yes",
    decision: `memories?decision=${world.decision.id}`,
  };
}

const [wide, narrow] = [DESKTOP, PHONE];

/** It runs in the page. Code is what a member ran or was sent, and is shown exactly. */
function machineWords() {
  const page = document.body.cloneNode(true);
  for (const code of page.querySelectorAll("pre, textarea")) code.remove();
  return /\b[a-z]+_[0-9a-v]{15}\b|\d\d-\d\dT\d\d:\d\d|troupe (team|graph|approvals|price)|\btask_(get|submit|update)\b|^@@ /m.exec(
    page.textContent,
  )?.[0];
}

/** It runs in the page. A link in a sentence is left out, as are the boxes of a drawing and a diff's line numbers. */
function smallControl() {
  const controls = document.querySelectorAll(
    "button, select, textarea, summary, input:not([type=checkbox], [type=radio], [type=hidden]), label:has(input)",
  );
  const small = [...controls].find(
    (it) =>
      it.checkVisibility() && it.offsetHeight > 1 && it.offsetHeight < 44 && !it.closest(".diff, .not-focus\\:sr-only"),
  );
  return small && `${small.outerHTML.slice(0, 120)} is too small for a finger`;
}

/** With SCREENSHOTS naming a folder, each page is saved there, in all four looks. */
const { SCREENSHOTS } = process.env;
const looks = [
  ["light", wide],
  ["dark", narrow],
  ...(SCREENSHOTS
    ? [
        ["dark", wide],
        ["light", narrow],
      ]
    : []),
];

async function tour(world, paths, state) {
  const findings = [];
  const page = await openApp(world, "/");
  await page.clock.setFixedTime(world.clock.now());
  for (const [name, path] of Object.entries(paths)) {
    await page.go(path);
    // An empty page has little that could differ between looks.
    for (const [colorScheme, viewport] of state === "empty" && !SCREENSHOTS ? looks.slice(1) : looks) {
      await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
      await page.locator("h1").waitFor({ state: "attached" });
      await page.waitForFunction(
        () => new Promise((resolve) => setTimeout(() => resolve(!document.querySelector("[aria-label=Loading]")), 250)),
      );
      if (SCREENSHOTS)
        await page.screenshot({ path: join(SCREENSHOTS, `${state}-${colorScheme}-${viewport.width}-${name}.png`) });
      const faults = await page.evaluate(() => [
        document.querySelector("main").scrollWidth > document.querySelector("main").clientWidth &&
          "it scrolls sideways",
        document.querySelector("[role=alert]")?.textContent,
        /could not be|no such page/.exec(document.querySelector("h1").textContent)?.[0],
      ]);
      faults.push(await page.evaluate(machineWords), viewport === narrow && (await page.evaluate(smallControl)));
      findings.push(
        ...[...faults.filter(Boolean), ...(await seriousFindings(page))].map(
          (finding) => `${name}, ${colorScheme}: ${finding}`,
        ),
      );
    }
  }
  return findings;
}

browserTest(
  "every page of an empty team fits the window, and axe finds nothing serious",
  { timeout: 400_000 },
  async () => {
    expect(await tour(await startWorld({ team: { workspace: repository() } }), pages, "empty")).toEqual([]);
  },
);

browserTest("so does every page of a busy one", { timeout: 400_000 }, async () => {
  const world = await busyTeam();
  expect(await tour(world, await busyPages(world), "busy")).toEqual([]);
});

browserTest("a viewer is shown the team's pages with no control that changes anything", async () => {
  const world = await busyTeam();
  const { token } = await world.call("token_create", { role: "viewer" });
  const page = await openApp(world, "/", { token });
  const harmless =
    /^(Live feed|Read new|Details|Close|Latest|Show|Hide|Sync|Refresh|Revisions|Earlier|Skip to|Go to|Sign out|Menu|Task |Vega wants|Orion asks|Add the|List orders|Build the|Audit|Close the|Review$|Read |orders\.ts$)/;
  const owners = await openApp(world, "/");
  const headingOf = async (tab, path) => {
    await tab.go(path);
    await tab.locator("h1").waitFor({ state: "attached" });
    await tab.waitForFunction(
      () => new Promise((resolve) => setTimeout(() => resolve(!document.querySelector("[aria-label=Loading]")), 150)),
    );
    return tab.locator("h1").textContent();
  };
  for (const [name, path] of Object.entries(await busyPages(world))) {
    // An error page has no controls either.
    const [seen, ownersHeading] = await Promise.all([headingOf(page, path), headingOf(owners, path)]);
    const wanted = name === "new-team" ? "Only the owner makes teams" : ownersHeading;
    expect([name, seen, await page.locator("main [role=alert]").allTextContents()]).toEqual([name, wanted, []]);
    const labels = await page
      .locator("button:not([role=tab]), textarea")
      .evaluateAll((all) => all.map((it) => (it.ariaLabel ?? it.textContent).trim()));
    expect([name, labels.filter((label) => !harmless.test(label))]).toEqual([name, []]);
  }
});
