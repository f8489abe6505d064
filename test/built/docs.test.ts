import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { references } from "../../scripts/references.js";
import { OWNER_TOKEN } from "../support/api.ts";
import { pathWithTroupe } from "../support/built.ts";
import { approves, builds, plans } from "../support/goals.ts";
import { change, follow, handIn } from "../support/graphs.ts";
import { repository, test } from "../support/places.ts";
import { hasCurl } from "../support/programs.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

const pages = [
  "README.md",
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (path) => readFileSync(path, "utf8");

test.each(Object.keys(references))("%s is what npm run docs makes of the code", (path) => {
  expect(read(path)).toBe(references[path]);
});

test("every link leads to a file and a heading, and the README lists every page", () => {
  const anchorsOf = (path) =>
    (read(path).match(/^#+ .*/gm) ?? []).map((line) =>
      line
        .replace(/^#+ /, "")
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of pages) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)), `${page}: ${link}`).toBe(true);
    }
    if (page !== "README.md") expect(read("README.md")).toContain(`](${page})`);
  }
});

test("every message that the troubleshooting page quotes is one that the code gives", () => {
  const files = readdirSync("src", { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => read(join("src", name))).join();
  const headings = read("docs/troubleshooting.md").match(/^### .*/gm);
  const phrases = headings
    .flatMap((heading) => heading.match(/"[^"]+"/g))
    .flatMap((quoted) => quoted.slice(1, -1).split("…"));
  expect(phrases.filter((phrase) => !source.includes(phrase.trim()))).toEqual([]);
});

test("every setting that the code reads is in the docs", () => {
  const docs = pages.map(read).join();
  const settings = ["settings", "limits", "home"].flatMap((name) =>
    read(`src/core/${name}.ts`).match(/\b(TROUPE|OTEL)_[A-Z_]+/g),
  );
  expect(settings.filter((name) => !docs.includes(name))).toEqual([]);
});

const FILES = {
  "lib/option.js": "// A line.\n".repeat(50),
  "slug.js": read("examples/slug/slug.js"),
  "vega.md": "Own the secrets.",
  "researcher.md": "You look things up.",
  "mcp.json": '{"mcpServers": {}}',
  "token.txt": "dummy-token",
  "orders.graph.yaml": "name: Orders\ntasks: [{key: a, subject: Add a file, assignee: builder, mutates: true}]",
  "package.json": '{"name": "shop", "scripts": {"test": "true"}}',
  "package-lock.json": '{"name": "shop", "lockfileVersion": 3, "packages": {"": {"name": "shop"}}}',
  ".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: How to deploy.\n---\n\nPush.",
};

const add = (world, ...names) => Promise.all(names.map((name) => world.call("team_member_add", { name })));

/** Whatever goal a page gives, the Coordinator makes one task of it, which is built and approved. */
function scriptGoals({ model }) {
  const [plan] = plans("Goal", [change("a", "dev")]);
  model.always("Coordinator", (request) => (request.latest.includes("The goal:") ? plan(request) : ""));
  model.always("reviewer", ({ latest }) => (latest.includes("work on task") ? approves()[0] : ""));
  model.always("dev", ({ latest }) => {
    const [write, submit] = builds({ [`${model.requests.length}.txt`]: "" });
    return latest.includes("is yours") ? write : latest.includes("Created") ? submit : "";
  });
}

/** What a page takes for granted: by the command that needs it, what to do first. That may return the command to run. */
const stagehands = [
  [/^troupe init/, (world, line) => scriptGoals(world) ?? `${line} --yes --skip-check --setup none`],
  [/^troupe team (cast web-app --scenario)/, (_, line) => `${line} --augment`],
  [/^troupe team rerole/, (world) => add(world, "Vega")],
  [/^troupe budget web-app backend|^troupe memory context/, (world) => add(world, "backend")],
  [/^troupe task create/, (world) => add(world, "backend")],
  [
    /^troupe decision inbox/,
    (world) =>
      world.call("decision_inbox_submit", {
        agent_name: "operator",
        slug: "page-by-cursor",
        type: "technical",
        content: "Page by cursor.",
      }),
  ],
  [
    /^troupe graph create/,
    async (world) => Object.assign(world, { builder: await world.seat("builder", { permission: "edits" }) }),
  ],
  [
    /^troupe graph land web-app/,
    async (world) => {
      const graph = follow(world, { id: "Orders" });
      await handIn(world.builder, await graph.attempt("a"), { "a.txt": "" });
      await graph.reaches("completed");
    },
  ],
  [
    /^troupe approvals approve ID/,
    async (world, line) => {
      world.model.script({ backend: [use("run_command", { command: "true" })] });
      await world.post("Test it", { to: "backend" });
      return line.replace("ID", (await world.approval("action")).id);
    },
  ],
  [
    /^troupe peer invite/,
    async (world, line) => {
      world.office = await startWorld({ team: { name: "office" } });
      await world.office.call("team_member_add", { project_id: "office", name: "backend" });
      return `TROUPE_URL=${world.office.url} ${line}`;
    },
  ],
  [
    /^troupe peer join/,
    (world, line) => line.replace("INVITATION", world.printed.match(/\S{60,}/)[0].replaceAll("'", "")),
  ],
  [
    /agents\.example\.com/,
    (world, line) => line.replace(/https:\S+/, world.office.url).replace(/peer add translator/, "peer add another"),
  ],
  [/^curl/, (world, line) => line.replace("http://127.0.0.1:7411", world.url)],
];

/** These serve, follow, install or need a forge, and have tests of their own. */
const TESTED_ELSEWHERE =
  /^(npm|npx|docker|git clone|cd) |troupe (serve|service|open|demo|doctor|team watch|forge|graph publish|run --pr)\b/;

const commandsIn = (page) =>
  [...read(page).matchAll(/```sh\n(.*?)```/gs)]
    .flatMap(([, block]) => block.replaceAll("\\\n", "").split("\n"))
    .map((line) => line.replace(/\s+# .*/, ""))
    .filter((line) => line && !TESTED_ELSEWHERE.test(line));

async function stage(hasTeam) {
  const workspace = repository(FILES);
  const world = await startWorld({ team: hasTeam ? { workspace } : null });
  for (const name of ["frontend", "backend", "caster"]) world.model.always(name, "");
  const env = { ...world.env, PATH: pathWithTroupe(), TROUPE_TOKEN: OWNER_TOKEN };
  const shell = async (line) => (await execa("sh", ["-c", line], { cwd: workspace, env, extendEnv: false })).stdout;
  return { world, shell };
}

test.for(pages.filter((page) => !(page in references) && commandsIn(page).length > 0))(
  "the commands of %s run",
  async (page, { skip }) => {
    const commands = commandsIn(page);
    skip(!hasCurl && commands.some((line) => line.startsWith("curl")));
    const { world, shell } = await stage(!commands.some((line) => /^troupe (init|team create web-app)/.test(line)));
    for (const line of commands) {
      const [, prepare] = stagehands.find(([pattern]) => pattern.test(line)) ?? [];
      const instead = await prepare?.(world, line);
      world.printed = await shell(typeof instead === "string" ? instead : line);
      expect(world.printed, line).not.toContain('"ok":false');
    }
  },
);

test.each(["software", "research"])("examples/%s-team.sh makes its team", async (kind) => {
  const { shell } = await stage(false);
  expect(await shell(`"${resolve(`examples/${kind}-team.sh`)}"`)).toMatch(/(\w+ +idle.*){5}/s);
});
