import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { folder, git, read, write } from "../places.ts";
import { described, faultsInQuery } from "./github-schemas.ts";
import { serve } from "./servers.ts";

const REPO = "/repos/{owner}/{repo}";
const WRITERS = ["owner", "team", "helper"];
const EVENTS = { approve: "APPROVED", reject: "CHANGES_REQUESTED", comment: "COMMENTED" };

/**
 * A local stand-in for GitHub Enterprise Server, over a real git repository. Each request and each answer is validated against
 * GitHub's published schemas. How it behaves beyond those is taken from GitHub's documentation, and not from GitHub itself.
 */
export async function githubStandIn() {
  const bare = folder();
  git(bare, "init", "-q", "--bare", "-b", "main");
  git(bare, "config", "http.receivepack", "true");
  const token = `dummy-${randomUUID()}`;
  const [issues, labels, runs, faults] = [[], [], [], []];
  let [serial, canWrite] = [0, true];
  // Each thing happens a second after the last, since GitHub's times are in seconds.
  const stamp = () => new Date(Date.parse("2030-01-01T00:00:00Z") + ++serial * 1000).toISOString();
  const user = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });
  const tipOf = (branch) =>
    existsSync(join(bare, "refs/heads", branch)) ? read(bare, "refs/heads", branch).trim() : "";
  const written = (by, body, more) => ({ created_at: stamp(), id: serial, user: user(by), body, ...more });
  const add = (list, item) => list[list.push(item) - 1];
  const addIssue = (by, title, body, pull) =>
    add(issues, {
      ...written(by, body),
      number: issues.length + 1,
      title,
      state: "open",
      labels: [],
      events: [],
      comments: [],
      pull,
    });
  const numbered = (number) => issues[number - 1];

  function viewIssue({ id, number, title, body, user, state, labels, pull }) {
    return { id, number, title, body, user, state, labels: labels.map((name) => ({ name })), pull_request: pull && {} };
  }

  function viewPull(issue) {
    const { number, title, body, pull } = issue;
    if (!tipOf(pull.head)) issue.state = "closed";
    if (issue.state === "open") pull.sha = tipOf(pull.head);
    const { head, base, sha, merged_at = null, merge_commit_sha = null } = pull;
    const html_url = `https://example.invalid/pull/${number}`;
    return {
      number,
      title,
      body,
      state: issue.state,
      html_url,
      merged_at,
      merge_commit_sha,
      head: { ref: head, sha },
      base: { ref: base },
    };
  }

  function merge(issue) {
    const { pull, title, body } = issue;
    const tree = git(bare, "merge-tree", "--write-tree", pull.base, pull.head);
    viewPull(issue);
    pull.merge_commit_sha = git(bare, "commit-tree", tree, "-p", pull.base, "-m", title);
    git(bare, "update-ref", `refs/heads/${pull.base}`, pull.merge_commit_sha);
    [pull.merged_at, issue.state] = [stamp(), "closed"];
    for (const [, number] of body.matchAll(/(?:closes|fixes) #(\d+)/gi)) numbered(number).state = "closed";
  }

  const found = (value) => (value ? [200, value] : [404, { message: "Not Found" }]);
  const runsAt = (sha) => runs.filter((run) => run.head_sha === sha);
  const routes = {
    "GET /user": () => [200, { login: "team" }],
    [`GET ${REPO}`]: () => [
      200,
      { default_branch: "main", permissions: { admin: false, push: true, pull: true }, allow_squash_merge: true },
    ],
    [`GET ${REPO}/labels`]: () => [200, labels],
    [`POST ${REPO}/labels`]: ({ name }) => [201, add(labels, { name })],
    [`GET ${REPO}/collaborators/{username}/permission`]: ({ username }) => [
      200,
      { permission: WRITERS.includes(username) ? "write" : "read" },
    ],
    [`GET ${REPO}/git/ref/{ref}`]: ({ ref }) => found(tipOf(ref.slice(6)) && { object: { sha: tipOf(ref.slice(6)) } }),
    [`GET ${REPO}/issues`]: ({ labels: label }) => [
      200,
      issues.filter((it) => it.state === "open" && (!label || it.labels.includes(label))).map(viewIssue),
    ],
    [`POST ${REPO}/issues`]: ({ title, body }) => [201, viewIssue(addIssue("team", title, body))],
    [`GET ${REPO}/issues/{issue_number}`]: ({ issue }) => found(issue && viewIssue(issue)),
    [`GET ${REPO}/issues/{issue_number}/events`]: ({ issue }) => [200, issue.events],
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ issue }) => [200, issue.comments],
    [`POST ${REPO}/issues/{issue_number}/comments`]: ({ issue, body }) => [
      201,
      add(issue.comments, written("team", body)),
    ],
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ({ comment_id, body }) => [
      200,
      Object.assign(
        issues.flatMap((it) => it.comments).find(({ id }) => id === Number(comment_id)),
        { body },
      ),
    ],
    [`GET ${REPO}/pulls`]: ({ head }) => [
      200,
      issues.filter(({ pull }) => pull && (!head || head === `owner:${pull.head}`)).map(viewPull),
    ],
    [`POST ${REPO}/pulls`]: ({ title, body, head, base }) =>
      issues.some(({ pull, state }) => pull?.head === head && state === "open")
        ? [422, { message: "A pull request already exists" }]
        : [201, viewPull(addIssue("team", title, body, { head, base, reviews: [], comments: [] }))],
    [`GET ${REPO}/pulls/{pull_number}`]: ({ issue }) => [200, viewPull(issue)],
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: ({ issue }) => [200, issue.pull.reviews],
    [`GET ${REPO}/pulls/{pull_number}/comments`]: ({ issue }) => [200, issue.pull.comments],
    [`POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`]({ issue: { pull }, comment_id, body }) {
      const first = pull.comments.find(({ id, in_reply_to_id }) => id === Number(comment_id) && !in_reply_to_id);
      const review = add(pull.reviews, {
        id: ++serial,
        user: user("team"),
        body: "",
        state: "COMMENTED",
        commit_id: pull.sha,
      });
      return [
        201,
        add(pull.comments, {
          ...first,
          ...written("team", body),
          in_reply_to_id: first.id,
          pull_request_review_id: review.id,
        }),
      ];
    },
    [`PUT ${REPO}/pulls/{pull_number}/merge`]({ issue, sha }) {
      if (issue.state !== "open") return [405, { message: "Pull Request is not mergeable" }];
      if (sha !== tipOf(issue.pull.head)) return [409, { message: "Head branch was modified" }];
      merge(issue);
      return [200, { merged: true }];
    },
    [`GET ${REPO}/commits/{ref}/status`]: () => [200, { state: "pending", total_count: 0, statuses: [] }],
    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ ref }) => [
      200,
      { check_runs: runsAt(ref).map(({ log: _, ...run }) => run) },
    ],
    [`GET ${REPO}/actions/runs`]: ({ head_sha }) => [
      200,
      { workflow_runs: runsAt(head_sha).map(({ id, name, conclusion }) => ({ id, name, conclusion, head_sha })) },
    ],
    [`GET ${REPO}/actions/runs/{run_id}/jobs`]: ({ run_id }) => [
      200,
      { jobs: runs.filter(({ id }) => id === Number(run_id)).map(({ log: _, ...job }) => job) },
    ],
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: ({ job_id }) => [302, undefined, { location: `${logs}/${job_id}` }],
  };

  // Logs are on another host, which must not be given the token.
  const logs = await serve(({ url, headers }, response) => {
    if (headers.authorization) faults.push("The token went to the host of the logs.");
    response.end(runs.find(({ id }) => `/${id}` === url).log);
  });

  async function answerGit({ method, headers }, { pathname, search }, input, response) {
    const credentials = Buffer.from(headers.authorization?.slice(6) ?? "", "base64").toString();
    if (
      /receive-pack/.test(pathname + search) &&
      !(canWrite && credentials.endsWith(`:${token}`)) &&
      !credentials.endsWith(":person")
    )
      return response.writeHead(403).end();
    const env = {
      ...{
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: bare,
        GIT_HTTP_EXPORT_ALL: "1",
        PATH_INFO: pathname.split(".git")[1],
      },
      ...{
        REQUEST_METHOD: method,
        QUERY_STRING: search.slice(1),
        CONTENT_TYPE: headers["content-type"],
        HTTP_CONTENT_ENCODING: headers["content-encoding"],
      },
    };
    const output = Buffer.from(
      (
        await execa("git", ["http-backend"], {
          env,
          extendEnv: false,
          input,
          encoding: "buffer",
          stripFinalNewline: false,
          reject: false,
        })
      ).stdout,
    );
    const end = output.indexOf("\r\n\r\n");
    const fields = output
      .subarray(0, end)
      .toString()
      .split("\r\n")
      .map((line) => line.split(": "));
    return response.writeHead(200, Object.fromEntries(fields)).end(output.subarray(end + 4));
  }

  async function answerApi({ method, headers }, { pathname, searchParams }, body) {
    if (pathname === "/api/v3/meta") return [200, {}];
    if (headers.authorization !== `token ${token}`) return [401, { message: "Bad credentials" }];
    if (pathname === "/api/graphql") {
      expect(await faultsInQuery(body.query)).toEqual([]);
      return [
        200,
        { data: { repository: { issue: { lastEditedAt: numbered(body.variables.number).editedAt ?? null } } } },
      ];
    }
    if (!canWrite && method !== "GET") return [403, { message: "Resource not accessible by personal access token" }];
    for (const [route, handle] of Object.entries(routes)) {
      const pattern = route
        .replace(" ", " /api/v3")
        .replace("ref/{ref}", "ref/(?<ref>.+)")
        .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
      const match = new RegExp(`^${pattern}$`).exec(`${method} ${decodeURIComponent(pathname)}`);
      if (!match) continue;
      const { takes, faultsInRequest, answer } = described(route);
      expect([...searchParams.keys()].filter((name) => !takes(name))).toEqual([]);
      if (faultsInRequest(body)) return [422, answer(422, { message: "Validation Failed" })];
      const issue = numbered(match.groups?.issue_number ?? match.groups?.pull_number);
      const [status, given, more] = handle({ ...match.groups, ...Object.fromEntries(searchParams), ...body, issue });
      return [status, answer(status, given), more];
    }
    throw new Error(`The stand-in has no route for ${method} ${pathname}`);
  }

  const url = await serve(async (incoming, response) => {
    const [address, input] = [new URL(incoming.url, "http://stand-in"), await buffer(incoming)];
    if (address.pathname.includes(".git/")) return answerGit(incoming, address, input, response);
    const [status, value, more] = await answerApi(
      incoming,
      address,
      input.length > 0 ? JSON.parse(input) : undefined,
    ).catch((error) => [faults.push(error.message) && 500]);
    const text = JSON.stringify(value ?? {});
    const etag = `"${createHash("sha1").update(text).digest("hex")}"`;
    if (status === 200 && incoming.headers["if-none-match"] === etag) return response.writeHead(304).end();
    return response.writeHead(status, { etag, ...more }).end(text);
  });
  onTestFinished(() => expect(faults).toEqual([]));

  const event = (number, name, more) =>
    numbered(number).events.push({ created_at: stamp(), id: serial, event: name, actor: user("owner"), ...more });
  return {
    ...{ kind: "github", url, token, repository: "owner/shop", personsToken: "person" },
    openIssue: (title, body, by = "owner") => addIssue(by, title, body).number,
    editIssue: (number, body) => Object.assign(numbered(number), { body, editedAt: stamp() }),
    label: (number) => event(number, "labeled", { label: { name: add(numbered(number).labels, "troupe") } }),
    unlabel: (number) => numbered(number).labels.pop(),
    close: (number) => Object.assign(numbered(number), { state: "closed" }),
    reopen: (number) => Object.assign(numbered(number), { state: "open" }),
    isOpen: (number) => numbered(number).state === "open",
    comment: (number, body, by = "owner") => numbered(number).comments.push(written(by, body)),
    comments: (number) => numbered(number).comments.map(({ body }) => body),
    pulls: () => issues.filter(({ pull }) => pull).map(viewPull),
    review(number, verdict, { by = "owner", body = "", lines = [] } = {}) {
      const { pull } = numbered(number);
      const commit_id = tipOf(pull.head);
      const { id } = add(pull.reviews, { id: ++serial, user: user(by), body, state: EVENTS[verdict], commit_id });
      for (const [path, line, text] of lines)
        pull.comments.push(
          written(by, text, {
            pull_request_review_id: id,
            path,
            original_line: line,
            side: "RIGHT",
            original_commit_id: commit_id,
          }),
        );
    },
    lineComments: (number) => numbered(number).pull.comments.map(({ body }) => body),
    ci: (head_sha, conclusion, log = "") =>
      runs.push({ id: ++serial, name: `job ${serial}`, head_sha, status: "completed", conclusion, log }),
    merge: (number) => merge(numbered(number)),
    deleteBranch: (branch) => git(bare, "update-ref", "-d", `refs/heads/${branch}`),
    protect: (isOn) =>
      write(bare, {
        "hooks/pre-receive": `#!/bin/sh\n${isOn ? "echo 'Protected branch update failed'; exit 1" : ""}\n`,
      }),
    readOnlyToken() {
      canWrite = false;
      return token;
    },
  };
}
