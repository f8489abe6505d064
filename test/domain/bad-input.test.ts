import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import { expect } from "vitest";
import { z } from "zod";
import { Refusal } from "../../src/core/errors.ts";
import { operations } from "../../src/domain/all-operations.ts";
import { latestVersion, tablesAt } from "../../src/store/migrate.ts";
import { sqliteEngine } from "../../src/store/sqlite/engine.ts";
import { TEAM } from "../support/api.ts";
import { busyTeam } from "../support/busy-team.ts";
import { withStore } from "../support/direct.ts";
import { mangled, oddText } from "../support/mangling.ts";
import { messySquad } from "../support/messy-squad.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";

const RUNS = Number(process.env.RUNS ?? 8);
const engine = sqliteEngine(".");
const tables = tablesAt(engine, latestVersion(engine));

/** Every change logs an event, so it shows here even if it adds no other row. */
const census = sql`select ${sql.join(tables.map((table) => sql`(select count(*) from ${sql.table(table)}) as ${sql.ref(table)}`))}`;

const oddValue = fc.oneof(
  oddText,
  fc.constantFrom(
    null,
    true,
    -1,
    0,
    0.5,
    2 ** 31,
    2 ** 53,
    1e308,
    [],
    {},
    [[]],
    [null],
    { toString: 1 },
    JSON.parse('{"__proto__":{"a":1}}'),
  ),
  fc.array(oddText, { maxLength: 3 }),
  fc.dictionary(oddText, oddText, { maxKeys: 2, noNullPrototype: true }),
);

/** Mostly what the schema asks for, with the names and ids that exist, so that a bad value is met deep in a rule. */
function valueFor(schema, name, known) {
  const [, real = []] = known.find(([names]) => names.test(name)) ?? [];
  const fitting = () => {
    if (schema.anyOf) return fc.oneof(...schema.anyOf.map((option) => valueFor(option, name, known)));
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (schema.properties) {
      const fields = Object.entries(schema.properties).map(([key, inner]) => [key, valueFor(inner, key, known)]);
      const sometimes = ([key, value]) => [
        key,
        schema.required?.includes(key) || key === "project_id" ? value : fc.option(value, { nil: undefined, freq: 2 }),
      ];
      return fc.record(Object.fromEntries(fields.map(sometimes)));
    }
    if (schema.items) return fc.array(valueFor(schema.items, name, known), { maxLength: 3 });
    if (schema.type === "boolean") return fc.boolean();
    if (schema.type === "number" || schema.type === "integer")
      return fc.oneof(fc.integer({ min: 1, max: 3 }), fc.constantFrom(1e9, 2 ** 53 - 1));
    return real.length > 0 ? fc.constantFrom(...real) : fc.oneof(fc.stringMatching(/^[a-z]{3,8}$/), oddText);
  };
  return name === "" || name === "project_id" ? fitting() : fc.oneof({ weight: 9, arbitrary: fitting() }, oddValue);
}

async function knownValues(db) {
  const ids = async (table) => (await db.selectFrom(table).select("id").execute()).map(({ id }) => id);
  const tableFor = {
    task_id: "tasks",
    blocked_by: "tasks",
    graph_id: "graphs",
    memory_id: "memories",
    entry_id: "proposals",
    contract_id: "contracts",
    turn_id: "turns",
    schedule_id: "schedules",
    question_id: "messages",
    "decision_id|superseded_by_id": "decisions",
    id: "approvals",
  };
  return [
    ...(await Promise.all(
      Object.entries(tableFor).map(async ([names, table]) => [new RegExp(`^(${names})$`), await ids(table)]),
    )),
    [/^project_id$/, [TEAM]],
    [
      /^(to|member_name|agent_name|owner|assignee|reviewer|parties|member|agent)$/,
      ["Vega", "Mira", "Lyra", "Orion", "Scribe", "operator"],
    ],
    [/^role_ids?$/, ["tester", "tech-lead"]],
    [/^(when)$/, ["every:15m", "cron:0 0 30 2 *", "cron:* * * * *", "at:9999-12-31T00:00:00Z", "at:2031-02-30"]],
    [/^model_id$/, ["compatible/x"]],
    [/^(key|after|task)$/, ["a", "b", "c"]],
  ];
}

test("every operation answers generated bad input with a result or a refusal, and a refusal writes nothing", {
  timeout: RUNS * 30_000,
}, async () => {
  const world = await busyTeam();
  await world.stop();
  const tally = { done: 0, refused: 0 };
  // What the others work on is taken away last.
  const isFinal = ({ name }) => Number(/^team_(archive|member_retire|cast|update)$/.test(name));

  await withStore(world.env, async (call, { db }) => {
    const known = await knownValues(db);
    const member = { role: "member", teamId: (await call("team_get", { project_id: TEAM })).id, name: "Lyra" };
    for (const operation of operations.toSorted((a, b) => isFinal(a) - isFinal(b))) {
      const inputs = valueFor(z.toJSONSchema(operation.input, { io: "input" }), "", known);
      const actors = fc.constantFrom(
        ...[{ role: "owner" }, member].filter(({ role }) => operation.allow.includes(role)),
      );
      for (const [generated, actor] of fc.sample(fc.tuple(inputs, actors), RUNS)) {
        const input = JSON.parse(JSON.stringify(generated));
        const about = `${operation.name} ${JSON.stringify(input).slice(0, 600)}`;
        const leave = new AbortController();
        const whileWaiting = (wait) => [leave.abort("waited"), wait()][1];
        const before = (await census.execute(db)).rows;
        const [{ value, reason }] = await Promise.allSettled([
          call(operation.name, input, { actor, signal: leave.signal, whileWaiting }),
        ]);

        tally[reason ? "refused" : "done"]++;
        if (!reason) expect.soft(operation.output.safeParse(value).error?.message, about).toBeUndefined();
        else if (reason !== "waited") {
          expect.soft(reason instanceof Refusal && reason.code !== "unavailable" ? "" : reason.stack, about).toBe("");
          expect.soft((await census.execute(db)).rows, about).toEqual(before);
        }
      }
      await call("team_restore", { project_id: TEAM }).catch(() => {});
    }
  });

  expect(tally.done).toBeGreaterThan(tally.refused / 4);
});

const FILES = {
  ...messySquad,
  ".squad/decisions/inbox/vega-cache.md":
    "---\nagent: Vega\nslug: cache\ntype: process\ntitle: Cache\n---\n\nCache the list.\n",
  ".squad/skills/testing/SKILL.md": "---\nname: testing\ndescription: How to test.\n---\n\nRun them.\n",
  "package.json": '{"name":"shop","dependencies":{"react":"19"}}',
};

test("every file that Troupe reads from a workspace can be mangled without a fault", {
  timeout: RUNS * 30_000,
}, async () => {
  const workspace = folder();
  const workspaces = fc.record(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, mangled(text)])));

  await withStore(await freshEnvironment(), async (call) => {
    for (const [index, files] of fc.sample(workspaces, RUNS).entries()) {
      rmSync(workspace, { recursive: true });
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(workspace, path)), { recursive: true });
        writeFileSync(join(workspace, path), content);
      }
      const { id: project_id } = await call("team_create", { name: `team${index}`, workspace });
      for (const [name, input] of [
        ["squad_import"],
        ["memory_import"],
        ["skill_scan"],
        ["team_cast", { mode: "analysis" }],
        ["memory_export"],
        ["squad_import"],
      ]) {
        const [{ reason }] = await Promise.allSettled([call(name, { project_id, ...input })]);
        expect.soft(!reason || reason instanceof Refusal ? "" : reason.stack, `${name}, workspace ${index}`).toBe("");
      }
    }
  });
});
