import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, expect } from "vitest";
import { write } from "../places.ts";
import { freePort } from "../ports.js";
import { giteaPath } from "../programs.ts";

const PASSWORD = "dummy-password-1";
const EVENTS = { approve: "APPROVED", reject: "REQUEST_CHANGES", comment: "COMMENT" };

const settings = (port) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

async function startServer() {
  const [home, port] = [mkdtempSync(join(tmpdir(), "troupe-gitea-")), await freePort()];
  write(home, { "app.ini": settings(port) });
  const gitea = (...args) =>
    execa(giteaPath, ["-w", home, "-c", join(home, "app.ini"), ...args], {
      env: { PATH: process.env.PATH, HOME: home },
      extendEnv: false,
      reject: false,
    });
  await gitea("migrate");
  await gitea(
    "admin",
    "user",
    "create",
    "--admin",
    "--username=owner",
    "--email=owner@example.invalid",
    `--password=${PASSWORD}`,
    "--must-change-password=false",
  );
  const [server, url] = [gitea("web"), `http://127.0.0.1:${port}`];
  await expect
    .poll(async () => (await fetch(`${url}/api/healthz`).catch(() => ({}))).ok, { timeout: 60_000 })
    .toBe(true);

  const tokens = {};
  async function api(by, method, path, body) {
    const authorization =
      path.endsWith("/tokens") || !tokens[by] ? `Basic ${btoa(`${by}:${PASSWORD}`)}` : `token ${tokens[by]}`;
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  let serial = 0;
  const mint = async (user, scopes = ["all"]) =>
    (await api(user, "POST", `/users/${user}/tokens`, { name: `token-${++serial}`, scopes })).sha1;
  for (const username of ["owner", "team", "helper", "stranger"]) {
    if (username !== "owner")
      await api("owner", "POST", "/admin/users", {
        username,
        email: `${username}@example.invalid`,
        password: PASSWORD,
        must_change_password: false,
      });
    tokens[username] = await mint(username);
  }
  async function stop() {
    server.kill("SIGKILL");
    await server;
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
  return { url, api, tokens, mint, stop, nextName: () => `shop-${++serial}` };
}

/** Call it at the top of a test file. It returns the function that makes a repository on that file's own real Gitea. */
export function useGitea() {
  let starting;
  afterAll(async () => (await starting)?.stop());
  return async (options) => {
    starting ??= startServer();
    return repositoryOn(await starting, options);
  };
}

async function repositoryOn({ url, api, tokens, mint, nextName }, { isPrivate = false, organisation } = {}) {
  if (organisation) {
    await api("owner", "POST", "/orgs", { username: organisation });
    const units_map = { "repo.code": "read", "repo.issues": "read", "repo.pulls": "read" };
    const readers = await api("owner", "POST", `/orgs/${organisation}/teams`, {
      name: "readers",
      permission: "read",
      includes_all_repositories: true,
      units_map,
    });
    await api("owner", "PUT", `/teams/${readers.id}/members/stranger`);
  }
  const { full_name: repository } = await api(
    "owner",
    "POST",
    organisation ? `/orgs/${organisation}/repos` : "/user/repos",
    {
      name: nextName(),
      default_branch: "main",
      private: isPrivate,
    },
  );
  const call = (method, path, body, by = "owner") => api(by, method, `/repos/${repository}${path}`, body);
  for (const name of ["team", "helper"]) await call("PUT", `/collaborators/${name}`, { permission: "write" });
  const labelId = async () => (await call("GET", "/labels"))[0].id;
  /** Gitea takes in a push a moment after it has answered. */
  const eventually = (act) =>
    expect.poll(() => act().then(() => "done", String), { timeout: 30_000, interval: 300 }).toBe("done");
  return {
    ...{ kind: "gitea", url, repository, call, token: tokens.team, personsToken: tokens.owner },
    hasTakenPush: () => eventually(() => call("GET", "/pulls")),
    openIssue: async (title, body, by) => (await call("POST", "/issues", { title, body }, by)).number,
    editIssue: (number, body, by = "stranger") => call("PATCH", `/issues/${number}`, { body }, by),
    label: async (number) => call("POST", `/issues/${number}/labels`, { labels: [await labelId()] }),
    async unlabel(number) {
      await call("DELETE", `/issues/${number}/labels/${await labelId()}`);
      // Gitea's times are in seconds, and what follows must be seen to be later.
      await setTimeout(1100);
    },
    close: (number) => call("PATCH", `/issues/${number}`, { state: "closed" }),
    isOpen: async (number) => (await call("GET", `/issues/${number}`)).state === "open",
    comment: (number, body, by) => call("POST", `/issues/${number}/comments`, { body }, by),
    comments: async (number) => (await call("GET", `/issues/${number}/comments`)).map(({ body }) => body),
    pulls: async () => (await call("GET", "/pulls?state=all")).reverse(),
    async review(number, verdict, { by, body = "", lines = [] } = {}) {
      const comments = lines.map(([path, new_position, text]) => ({ path, new_position, body: text }));
      await call("POST", `/pulls/${number}/reviews`, { event: EVENTS[verdict], body, comments }, by);
    },
    async lineComments(number) {
      const reviews = await call("GET", `/pulls/${number}/reviews`);
      const lists = await Promise.all(reviews.map(({ id }) => call("GET", `/pulls/${number}/reviews/${id}/comments`)));
      return lists.flat().map(({ body }) => body);
    },
    ci: (commit, state, description) =>
      call("POST", `/statuses/${commit}`, { state, description, context: nextName() }),
    merge: (number) => eventually(() => call("POST", `/pulls/${number}/merge`, { Do: "squash" })),
    deleteBranch: (branch) => call("DELETE", `/branches/${branch}`),
    protect: (isOn) =>
      isOn ? call("POST", "/branch_protections", { rule_name: "**" }) : call("DELETE", "/branch_protections/**"),
    readOnlyToken: () => mint("team", ["read:repository", "read:issue", "read:user"]),
  };
}

/** A stand-in for Gitea's CI runner, over its real protocol. The function that it returns runs each waiting job through `judge`. */
export async function ciRunner({ url, call }, judge) {
  let headers = { "content-type": "application/json" };
  const rpc = async (name, body) =>
    (
      await fetch(`${url}/api/actions/runner.v1.RunnerService/${name}`, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      })
    ).json();
  const { token } = await call("POST", "/actions/runners/registration-token");
  const { runner } = await rpc("Register", { name: "stand-in", token, labels: ["linux"] });
  headers = { ...headers, "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  return async () => {
    for (let task = (await rpc("FetchTask", {})).task; task; task = (await rpc("FetchTask", {})).task) {
      const [failure, time] = [await judge(task.context.sha), new Date().toISOString()];
      await rpc("UpdateLog", { taskId: task.id, rows: [{ time, content: failure || "Passed" }], noMore: true });
      await rpc("UpdateTask", {
        state: { id: task.id, result: failure ? "RESULT_FAILURE" : "RESULT_SUCCESS", stoppedAt: time },
      });
    }
  };
}
