import { mkdir, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { systemClock } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { readSettings } from "../../core/settings.ts";
import { FALLBACK_IDENTITY, Git } from "../../workspace/git/git.ts";
import type { Connection } from "../client/connection.ts";
import { CHECK, STARTING_FILES } from "./project.ts";
import { BRIEF, GRAPH, LANDED, QUESTION, TOPIC } from "./script.ts";

// The operator's part in the demo, up to the question that is left for the user.

export const TEAM = "shop";
const project_id = TEAM;

export async function makeRepository(path: string, env: Environment): Promise<void> {
  await mkdir(path);
  for (const [name, text] of Object.entries(STARTING_FILES)) await writeFile(join(path, name), text);
  const workTree = await realpath(path);
  const place = { gitDir: join(workTree, ".git"), workTree, writable: [workTree], borrows: [], env: FALLBACK_IDENTITY };
  const git = new Git({ settings: readSettings(env), clock: systemClock }, place);
  await git.run(["init", "--initial-branch=main"]);
  await git.run(["add", "--force", "."]);
  await git.run(["commit", "--no-gpg-sign", "--message=Start the shop"]);
}

/** Returns the names of the two members. */
export async function castTeam(connection: Connection, workspace: string): Promise<[front: string, back: string]> {
  await connection.call("price_set", { model_id: "compatible/scripted", input: 0, output: 0 });
  await connection.call("team_create", { name: TEAM, workspace, permission: "edits", check: CHECK, ask_timeout: "1h" });
  await connection.call("team_cast", {
    project_id,
    role_ids: ["frontend-engineer", "backend-engineer"],
    universe: "birds",
    confirm: true,
  });
  const { members } = await connection.call("team_get", { project_id });
  const named = (role: string) => members.find(({ roleId }) => roleId === role)?.name ?? role;
  return [named("frontend-engineer"), named("backend-engineer")];
}

export async function direct(connection: Connection, front: string, narrate: (text: string) => void): Promise<void> {
  /** Each step ends with the team at rest, and with at most one thing that it means the operator to see. */
  async function rest(expected?: string): Promise<void> {
    const wait = () => connection.call("team_wait", { project_id }, { needsHost: true });
    // A new approval ends the first wait early, and the second lasts until the rest of the work is done.
    await wait();
    const { reasons } = await wait();
    const surprise = reasons.find((reason) => !expected || !reason.includes(expected));
    if (surprise) throw new Refusal("conflict", `The demo has left its script. ${surprise}`);
  }

  await connection.call("team_post", { project_id, to: front, topic: TOPIC, text: BRIEF });
  await rest("has drafted the graph");

  narrate("Only you can start a graph. The demo does it for you.");
  const graph = { project_id, graph_id: GRAPH };
  if ((await connection.call("graph_get", graph)).status === "draft") await connection.call("graph_start", graph);
  await rest();

  narrate(`Both worktrees passed ${CHECK}, alone and merged. Only you can land them. The demo does it for you.`);
  if (!(await connection.call("graph_get", graph)).landedCommit) await connection.call("graph_land", graph);
  await connection.call("team_post", { project_id, to: front, topic: TOPIC, text: LANDED });
  await rest(QUESTION);
}
