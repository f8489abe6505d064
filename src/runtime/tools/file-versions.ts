// Members share a workspace, so nobody may write over a change that they have not seen.

import { relative } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import type { Workspace } from "./workspace-paths.ts";

export async function noteVersion(
  { tx, team }: TeamContext,
  { turn }: Workspace,
  file: string,
  content: string,
  wrote: 0 | 1,
) {
  const hash = digest(content);
  await tx
    .insertInto("file_versions")
    .values({ team_id: team.id, path: file, member: turn.actor.name, hash, wrote })
    .onConflict((conflict) =>
      conflict.columns(["team_id", "path", "member"]).doUpdateSet(wrote ? { hash, wrote } : { hash }),
    )
    .execute();
}

export async function checkUnchanged(
  { tx, team }: TeamContext,
  { turn, root }: Workspace,
  file: string,
  content: string | undefined,
) {
  if (content === undefined) return;
  const versions = await tx
    .selectFrom("file_versions")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("path", "=", file)
    .execute();
  const own = versions.find((version) => version.member === turn.actor.name);
  const writer = versions.find((version) => version.wrote);
  if (own ? own.hash === digest(content) : !writer) return;
  const what = own ? "has changed since you read it" : `was written by ${writer?.member}`;
  throw new Refusal("conflict", `${relative(root, file)} ${what}. Read it, then make your change again.`);
}

/** The file is gone, so a new one of its name starts with no history. */
export const forgetVersions = ({ tx, team }: TeamContext, file: string) =>
  tx.deleteFrom("file_versions").where("team_id", "=", team.id).where("path", "=", file).execute();
