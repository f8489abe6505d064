import { digest } from "../../core/id.ts";
import { storable } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";

/** A checkout on Windows changes line ends, and an editor the last one. Neither is an edit. */
export const hashOfFile = (text: string) => digest(storable(text).replace(/\r\n?/g, "\n").trim());

/** The files that exports have written, each with the hashes that it has if nobody has edited it. */
export type ExportedFiles = Map<string, (string | null)[]>;

export async function exportsOf({ tx, team }: TeamContext): Promise<ExportedFiles> {
  const rows = await tx.selectFrom("mirror_files").selectAll().where("team_id", "=", team.id).orderBy("path").execute();
  return new Map(rows.map(({ path, hash, earlier_hash }) => [path, [hash, earlier_hash]]));
}

export const noteExport = ({ tx, team }: TeamContext, path: string, hash: string, earlier_hash: string | null) =>
  tx
    .insertInto("mirror_files")
    .values({ team_id: team.id, path, hash, earlier_hash })
    .onConflict((conflict) => conflict.columns(["team_id", "path"]).doUpdateSet({ hash, earlier_hash }))
    .execute();

export const forgetExport = ({ tx, team }: TeamContext, path: string) =>
  tx.deleteFrom("mirror_files").where("team_id", "=", team.id).where("path", "=", path).execute();
