import { mkdir, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { systemClock } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { readSettings } from "../../core/settings.ts";
import { FALLBACK_IDENTITY, Git } from "../../workspace/git/git.ts";
import type { Connection } from "../client/connection.ts";
import { CHECK, STARTING_FILES } from "./project.ts";
import { COMMENT, GOAL, GRAPH, LANDED, QUESTION, TOPIC } from "./script.ts";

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

export async function makeTeam(connection: Connection, workspace: string): Promise<void> {
  await connection.call("price_set", { model_id: "compatible/scripted", input: 0, output: 0 });
  await connection.call("team_apply", { workspace });
}

export async function direct(connection: Connection, narrate: (text: string) => Promise<void>): Promise<void> {
  /** Each step ends with the team at rest, and with at most one thing that it means the operator to see. */
  async function rest(expected?: string): Promise<void> {
    const wait = () => connection.call("team_wait", { project_id }, { needsHost: true });
    // A new approval ends the first wait early, and the second lasts until the rest of the work is done.
    await wait();
    const { reasons } = await wait();
    const surprise = reasons.find((reason) => !expected || !reason.includes(expected));
    if (surprise) throw new Refusal("conflict", `The demo has left its script. ${surprise}`);
  }
  const graph = { project_id, graph_id: GRAPH };
  /** The user may have been quicker, in the web app. */
  const hasLanded = async () => (await connection.call("graph_get", graph)).landedCommit !== null;

  await narrate(
    `The team comes from a troupe.yaml, as troupe init writes one. The demo plays you:\n  troupe run "${GOAL}"`,
  );
  await connection.call("graph_draft", { project_id, goal: GOAL, topic: TOPIC, start: true });
  await rest();

  await narrate(
    `Both tasks passed ${CHECK}, alone and merged, and are ready for review. You comment on a line:\n  troupe graph request-changes --line "${Object.values(COMMENT).join(":")}"`,
  );
  if (!(await hasLanded())) await connection.call("graph_request_changes", { ...graph, comments: [COMMENT] });
  await rest();

  await narrate(
    "The change went to the member who wrote that line, and has been checked and reviewed.\n  troupe graph land --squash",
  );
  if (!(await hasLanded())) await connection.call("graph_land", { ...graph, squash: true });
  await connection.call("team_post", { project_id, to: "frontend", topic: TOPIC, text: LANDED });
  await rest(QUESTION);
}
