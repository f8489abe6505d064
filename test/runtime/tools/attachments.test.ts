import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { cli } from "../../support/built.ts";
import { commandWorld } from "../../support/commands.ts";
import { builds } from "../../support/goals.ts";
import { framedTexts } from "../../support/knowledge.ts";
import { PIXEL } from "../../support/pixel.ts";
import { folder, freshEnvironment, read, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const upload = async (world, name, content) =>
  (await world.call("attachment_add", { name, content_base64: Buffer.from(content).toString("base64") })).id;

const showsPixel = ({ body }) => JSON.stringify(body).includes(PIXEL.toString("base64"));

test.each(["anthropic", "openai", "google", "compatible", "bedrock"])("%s is shown an image", async (provider) => {
  const world = await commandWorld({ model_id: `${provider}/scripted` });
  writeFileSync(join(world.workspace, "shot"), PIXEL);
  await world.does(use("read_file", { path: "shot" }));
  expect(world.model.requests.map(showsPixel)).toEqual([false, true]);
});

test("when a provider refuses an image, the member is told so and goes on", async () => {
  const world = await commandWorld();
  writeFileSync(join(world.workspace, "shot.png"), PIXEL);
  await world.does(use("read_file", { path: "shot.png" }), { status: 400, error: "This model does not take images" });
  expect((await world.turn("ann")).status).toBe("completed");
  expect(world.model.requests.map(showsPixel)).toEqual([false, true, false]);
  expect(world.model.requests[2].latest).toContain("could not be shown");
});

test("what is attached to a goal by flag reaches the member who builds it, and is in a backup", async () => {
  const files = folder({ "crash.log": "\ufeffline one\r\nline two\r\n", "data.bin": "\0\x01" });
  const readAll = ({ history }) => {
    const [log, data] = new Set(history.match(/file_\w{15}/g));
    return {
      calls: [{ id: log }, { id: data, save_as: "data.bin" }].map((input) => ({ tool: "read_attachment", input })),
    };
  };
  const world = await startWorld({
    team: { workspace: repository(), permission: "edits", auto_review: false },
    script: { ann: [readAll, ...builds({})] },
  });
  const flags = ["crash.log", "data.bin"].flatMap((name) => ["--attach", join(files, name)]);
  await cli(world.env)("run", "--team", TEAM, "--to", "ann", ...flags, "Mend the crash");
  const [, second] = world.model.requestsOf("ann");
  expect(framedTexts(second.latest, "attachment")).toEqual(["line one\nline two\n"]);
  expect(second.latest).toContain("Saved as data.bin");

  const [backup, env] = [join(files, "backup.gz"), await freshEnvironment()];
  await cli(world.env)("backup", backup);
  await cli(env)("restore", backup);
  const restored = await startWorld({ env, team: null });
  const { contentBase64 } = await restored.call("attachment_get", { attachment_id: second.id("file") });
  expect(Buffer.from(contentBase64, "base64").toString()).toBe(read(files, "data.bin"));
});

test("an attachment is never served as active content, nor without a token", async () => {
  const world = await startWorld();
  const get = (id, authorization = `Bearer ${OWNER_TOKEN}`) =>
    fetch(`${world.url}/api/attachments/${id}`, { headers: { authorization } });
  for (const name of ["page.html", "picture.svg", 'shot.png"; x=".png']) {
    const { headers } = await get(await upload(world, name, "<svg onload='alert(1)'></svg>"));
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": expect.stringMatching(/^attachment; filename\*=UTF-8''[\w.%]+$/),
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
    });
  }
  const picture = await upload(world, "page.html", PIXEL);
  expect((await get(picture)).headers.get("content-type")).toBe("image/png");
  expect((await get(picture, "")).status).toBe(401);
});

test("one that is too large or empty is refused, and one that is never posted is nobody else's, and is let go", async () => {
  const world = await startWorld({ env: { TROUPE_MAX_ATTACHMENT_BYTES: "1000" } });
  const ann = await world.seat("ann");
  expect((await refusal(upload(world, "big.log", "x".repeat(1001)))).message).toContain("TROUPE_MAX_ATTACHMENT_BYTES");
  expect((await refusal(upload(world, "none.log", ""))).message).toBe("none.log is empty.");

  const [posted, unposted] = [await upload(world, "a.log", "x".repeat(1000)), await upload(world, "b.log", "b")];
  await world.post("See this", { attachments: [posted] });
  expect((await refusal(ann("attachment_read", { attachment_id: unposted }))).code).toBe("not-found");
  world.clock.advance("25h");
  await upload(world, "c.log", "c");
  expect((await refusal(world.call("attachment_get", { attachment_id: unposted }))).code).toBe("not-found");
  expect((await ann("attachment_read", { attachment_id: posted })).text).toHaveLength(1000);
});

test.each([
  ["an overflow", { status: 400, error: "prompt is too long" }],
  ["a rate limit", { status: 429, error: "Too many images a minute", headers: { "retry-after": "0" } }],
  ["an outage", { status: 503, error: "No capacity is provisioned" }],
])("an image is still shown after %s", async (_, failure) => {
  const world = await commandWorld();
  writeFileSync(join(world.workspace, "shot.png"), PIXEL);
  world.model.script({ summariser: ["Short."], ann: [use("read_file", { path: "shot.png" }), failure, "Seen."] });
  await world.post("Look", { to: "ann" });
  await world.turn("ann");
  world.clock.advance("5m");
  await world.until(async () => (await world.call("team_feed")).items.find(({ text }) => text === "Seen."));
  expect(world.model.requestsOf("ann").map(showsPixel)).toEqual([false, true, true]);
});

test("a PDF that would fill the window is refused, with another way to read it", async () => {
  const world = await commandWorld();
  writeFileSync(join(world.workspace, "long.pdf"), `%PDF-1.7\n${"\0".repeat(3_000_000)}`);
  expect(await world.does(use("read_file", { path: "long.pdf" }))).toEqual([
    expect.stringMatching(/too large for your context window.*with a command/),
  ]);
});
