import { once } from "node:events";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { cli } from "../support/built.ts";
import { folder, test } from "../support/places.ts";
import { freePort } from "../support/ports.js";
import { scriptedModel } from "../support/scripted-model.ts";

/** A PATH with these programs of the machine's, and others that only say a version. */
function pathWith(real, versions = {}) {
  const path = folder();
  for (const name of real) symlinkSync(which.sync(name), join(path, name));
  for (const [name, version] of Object.entries(versions))
    writeFileSync(join(path, name), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
  return path;
}

/** A stand-in for Ollama's list of models, which fails the test if it is asked for anything else. */
async function ollamaWith(...names) {
  const paths = new Set();
  const server = createServer(
    ({ url }, response) => paths.add(url) && response.end(JSON.stringify({ models: names.map((name) => ({ name })) })),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect([...paths]).toEqual(["/api/tags"]);
  });
  return `127.0.0.1:${server.address().port}`;
}

async function doctor(env) {
  const { stdout, exitCode } = await cli({ HOME: folder(), ...env }).run(["doctor", "--json"]);
  return {
    exitCode,
    stdout,
    ...Object.fromEntries(JSON.parse(stdout).checks.map((finding) => [finding.check, finding])),
  };
}

test("each problem comes with its cure, and exits 1", async () => {
  const findings = await doctor({
    PATH: pathWith([], { claude: "1.0.0" }),
    TROUPE_HOME: folder({ "troupe.sqlite3": "This is no database. ".repeat(50) }),
    TROUPE_BACKEND: "claude-code",
    TROUPE_MODEL: "openai/any",
    TROUPE_EMBEDDING_MODEL: "ollama/absent",
    OLLAMA_HOST: await ollamaWith("present:latest"),
  });

  const problem = (cure) => ({ status: "problem", cure: expect.stringContaining(cure) });
  expect(findings).toMatchObject({
    exitCode: 1,
    node: { status: "ok" },
    git: problem("Install git"),
    sandbox: problem("bubblewrap"),
    database: problem("troupe restore"),
    keys: problem("Set OPENAI_API_KEY"),
    ollama: problem("ollama pull absent"),
    "claude-code": problem("npm install"),
    codex: { status: "note" },
  });
});

test("a state folder that is a file, and servers that do not answer, are problems", async () => {
  const closed = `http://127.0.0.1:${await freePort()}`;
  const findings = await doctor({
    PATH: pathWith([]),
    TROUPE_HOME: join(folder({ file: "" }), "file"),
    TROUPE_URL: closed,
    TROUPE_MODEL_URL: `${closed}/v1`,
  });

  for (const check of ["database", "host", "model server"]) expect(findings[check].status).toBe("problem");
});

test("what is in order is said so, with no key shown and no store made", async () => {
  const TROUPE_HOME = folder();
  const findings = await doctor({
    PATH: pathWith(["git"], { codex: "9.0.0" }),
    TROUPE_HOME,
    ANTHROPIC_API_KEY: "dummy-key",
  });

  const ok = { status: "ok", cure: null };
  expect(findings).toMatchObject({ git: ok, database: ok, keys: ok, codex: ok, ollama: { status: "note" } });
  expect(findings.stdout).not.toContain("dummy-key");
  expect(readdirSync(TROUPE_HOME)).toEqual([]);
});

test("a first run offers what it found, and calls no model", async () => {
  const env = {
    PATH: pathWith([], { codex: "9.0.0" }),
    HOME: folder(),
    GEMINI_API_KEY: "dummy-key",
    GEMINI_BASE_URL: (await scriptedModel()).url,
    OLLAMA_HOST: await ollamaWith("local:8b", "some-embedder"),
  };
  const troupe = cli(env);
  const host = await troupe.serve();

  await host.shows(/--backend codex.*--model google\/.*--model ollama\/local:8b/s);
  const { stderr } = await troupe.run(["team", "create", "shop"]);
  expect(stderr).toMatch(/troupe team set shop --backend codex +codex is installed/);
  expect(stderr).not.toContain("embedder");
});
