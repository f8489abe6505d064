import { execa } from "execa";
import { expect } from "vitest";
import { plans } from "../goals.ts";
import { change, follow, handIn, workshop } from "../graphs.ts";
import { commit, folder, git, repository } from "../places.ts";
import { unreliableNetwork } from "./servers.ts";

/** A workspace whose origin is on the forge, behind a network that can fail, and a colleague with a clone of their own. */
export async function cloneOn(forge, files = { "shared.txt": "start\n" }) {
  const network = await unreliableNetwork(forge.url);
  const [workspace, clone] = [repository(files), folder()];
  git(workspace, "remote", "add", "origin", `${network.url}/${forge.repository}.git`);
  git(clone, "clone", "-q", workspace, ".");
  const header = `http.extraHeader=Authorization: Basic ${btoa(`person:${forge.personsToken}`)}`;
  // The stand-in is in this process, so git must not block it.
  const remotely = (verb, ...args) =>
    execa("git", ["-c", header, verb, "-q", `${forge.url}/${forge.repository}.git`, ...args], {
      cwd: clone,
      env: { PATH: process.env.PATH },
      extendEnv: false,
    });
  const fetch = (branch) => remotely("fetch", branch).then(() => git(clone, "rev-parse", "FETCH_HEAD"));
  await remotely("push", "main");
  await forge.hasTakenPush?.();
  const colleague = {
    fetch,
    git: (...args) => git(clone, ...args),
    read: async (branch, path) => git(clone, "show", `${await fetch(branch)}:${path}`),
    async push(branch, changes, { dropping = 0 } = {}) {
      git(clone, "checkout", "-q", "--detach", `${await fetch(branch)}~${dropping}`);
      commit(clone, changes, "A person's commit");
      await remotely("push", `${dropping ? "+" : ""}HEAD:refs/heads/${branch}`);
      return git(clone, "rev-parse", "HEAD");
    },
  };
  return { network, workspace, colleague };
}

/** A team that is connected to the forge. Its Coordinator, who is scripted, makes each goal one task for ann. */
export async function connectedTeam(forge, { team, files, ...settings } = {}) {
  const { network, workspace, colleague } = await cloneOn(forge, files);
  const world = await workshop({ workspace, ...team }, undefined, { FORGE_TOKEN: forge.token });
  const plan = (request) => plans(/Feature \w+/.exec(request.latest)[0], [change("a", "ann")])[0](request);
  world.model.always("Coordinator", (request) => (request.latest.includes("The goal:") ? plan(request) : ""));
  await world.call("forge_connect", { token_env: "FORGE_TOKEN", poll: "1s", ...settings });

  /** Moves the clock on, until that many whole polls have begun and ended. */
  async function polls(count = 1) {
    for (let done = 0; done <= count; done++) {
      world.clock.advance("1s");
      const now = new Date(world.clock.now()).toISOString();
      await expect
        .poll(async () => (await world.call("forge_get")).polledAt, { timeout: 45_000, interval: 10 })
        .toBe(now);
    }
  }

  async function pollsUntil(look) {
    for (const deadline = Date.now() + 45_000; Date.now() < deadline; await polls(0)) {
      const found = await look();
      if (found) return found;
    }
    throw new Error(
      `Never came true: ${look}\n${JSON.stringify([await world.call("forge_get"), await world.approvals()], null, 1)}`,
    );
  }

  const graphNamed = async (name) =>
    follow(
      world,
      await pollsUntil(async () => (await world.call("graph_list")).items.find((graph) => graph.name === name)),
    );

  /** Labels a new issue, and has ann build it. */
  async function build(name = "Feature one", changes = { "a.txt": "one\ntwo\n" }, more = {}) {
    const issue = await forge.openIssue(name, "Please.");
    await forge.label(issue);
    const graph = await graphNamed(name);
    await handIn(world.ann, await graph.attempt("a"), changes, more);
    const pullWhere = (isSo) => pollsUntil(async () => [(await graph.get()).pullRequest].filter(Boolean).find(isSo));
    /** Has ann do a round's task, and gives the pull request once that has been pushed. */
    async function mend(key, mended, summary = "Mended.") {
      const { head } = await pullWhere(Boolean);
      await pollsUntil(() => graph.node(key));
      await handIn(world.ann, await graph.attempt(key), mended, { summary });
      return pullWhere((pull) => pull.head !== head);
    }
    return { ...graph, issue, pullWhere, mend, keys: async () => (await graph.get()).tasks.map(({ key }) => key) };
  }

  async function published(...args) {
    const job = await build(...args);
    return { ...job, ...(await job.pullWhere(Boolean)) };
  }

  const items = async () => (await world.approvals()).filter(({ kind }) => kind !== "review");
  /** All that any member has been told. */
  const told = async () => JSON.stringify([await world.feed(), world.model.requests.map(({ history }) => history)]);
  return Object.assign(world, { network, colleague, polls, pollsUntil, graphNamed, build, published, items, told });
}
