import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { TEAM } from "../support/api.ts";
import { mortalHost } from "../support/built.ts";
import { folder, test } from "../support/places.ts";
import { isRunning } from "../support/processes.ts";
import { pause, use } from "../support/scripted-model.ts";

test("after SIGKILL mid-turn the mail is offered again with what finished and what is uncertain, and nothing is replayed", async () => {
  const workspace = folder();
  const sleep = `sleep ${randomInt(1e6, 1e7)}`;
  const steps = [
    use("message_teammate", { text: "Starting", quiet: true }),
    use("run_command", { command: `echo ran >> log; ${sleep}` }),
    "Recovered",
  ];
  const host = await mortalHost({ ann: steps }, { workspace });
  await host.post("Do the job");
  await host.call("approval_decide", { id: (await host.approval("action")).id, verdict: "approve" });
  await vi.waitUntil(() => existsSync(join(workspace, "log")), 20_000);
  await host.kill();
  await vi.waitUntil(async () => !(await isRunning(sleep)), 20_000);

  await host.start();
  await host.message("Recovered");
  expect((await host.turns("ann")).map((turn) => turn.status)).toEqual(["cut-off", "completed"]);
  expect(host.model.requests[2].latest).toMatch(
    /may or may not have taken effect.*"tool":"message_teammate".*"status":"done".*"tool":"run_command".*"status":"uncertain".*Do the job/s,
  );
  expect(readFileSync(join(workspace, "log"), "utf8")).toBe("ran\n");
  expect((await host.feed()).filter((message) => message.text === "Starting")).toHaveLength(1);
});

test("after SIGKILL mid-ask the ask is cancelled with a note, and both members go on", async () => {
  const never = pause();
  const host = await mortalHost({ ann: [use("ask_teammate", { to: "bob", question: "Which port?" })], bob: [never] });
  const watch = host.troupe.start("team", "watch", TEAM);
  await watch.shows(/Watching/);
  await host.post("Go", { to: "ann" });
  await never.reached;
  await host.kill();
  host.model.script({ ann: ["Carrying on"] });
  host.model.always("ann", "");
  host.model.always("bob", "");

  await host.start();
  await host.message("Carrying on");
  await host.quiet();
  expect(await host.message("was cancelled")).toMatchObject({ from: "host", kind: "escalation" });
  expect(host.model.requestsOf("bob")[1].latest).toMatch(/Which port\?.*was cancelled/s);
  await watch.shows(/Carrying on/);
  expect(watch.output().match(/Which port\?|was cancelled/g)).toEqual(["Which port?", "was cancelled"]);
});

test("no acknowledged post is lost or doubled by SIGKILL, and the member is given each one in order", async () => {
  const host = await mortalHost({ ann: [] });
  host.model.always("ann", "");
  const post = (text) => host.post(text, { idempotency_key: text });
  const acknowledged = new Map();
  const unanswered = [];

  for (let round = 1; round <= 3; round++) {
    const client = async (_, index) => {
      for (let count = 0; count < 1000; count++) {
        const text = `${round}.${index}.${count}`;
        const message = await post(text).catch(() => void unanswered.push(text));
        if (!message) return;
        if (acknowledged.set(text, message.id).size === round * 60) await host.kill();
      }
    };
    await Promise.all(Array.from({ length: 4 }, client));
    await host.start();
  }
  expect(unanswered).toHaveLength(12);
  const survivors = new Map((await host.feed()).map((message) => [message.text, message.id]));
  for (const [text, id] of acknowledged) expect(survivors.get(text)).toBe(id);

  for (const text of unanswered) await post(text);
  await host.quiet();
  const feed = await host.feed();
  expect(feed.map((message) => message.text).sort()).toEqual([...acknowledged.keys(), ...unanswered].sort());
  const handled = (await host.turns("ann"))
    .filter((turn) => turn.status === "completed")
    .flatMap((turn) => turn.receipt.mail);
  expect(handled).toEqual(feed.map((message) => message.id));
});
