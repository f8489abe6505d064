import { sql } from "kysely";
import { noteProposalsShown } from "../contracts/contracts.ts";
import { updateMember } from "../roster/members.ts";
import type { Scope } from "../scope.ts";
import type { Message } from "./log.ts";
import type { HandledMail } from "./waking.ts";

export type Mail = Message & { mode: "wake" | "quiet" | "inline" };

/** A member's mail after a place in the log. */
export const mailAfter = ({ tx, team }: Scope, member: string, seq: number) =>
  tx
    .selectFrom("deliveries as d")
    .innerJoin("messages as m", (join) => join.onRef("m.team_id", "=", "d.team_id").onRef("m.seq", "=", "d.seq"))
    .selectAll("m")
    .select("d.mode")
    .where("d.team_id", "=", team.id)
    .where("d.member", "=", member)
    .where("d.seq", ">", seq);

/** The active members who have waking mail, or a direct prompt, that they have not handled. */
export async function membersWithMail({ tx, team }: Scope): Promise<Set<string>> {
  const rows = await tx
    .selectFrom("members as m")
    .select("m.name")
    .where("m.team_id", "=", team.id)
    .where("m.retired_at", "is", null)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("deliveries as d")
          .select("d.seq")
          .whereRef("d.team_id", "=", "m.team_id")
          .whereRef("d.member", "=", "m.name")
          .where("d.mode", "=", sql.lit("wake" as const))
          .whereRef("d.seq", ">", "m.cursor"),
      ),
    )
    .execute();
  const prompted = await tx.selectFrom("prompts").select("member as name").where("team_id", "=", team.id).execute();
  return new Set([...rows, ...prompted].map((row) => row.name));
}

export const hasWakingMail = async (scope: Scope, member: string, cursor: number) =>
  (
    await mailAfter(scope, member, cursor)
      .where("d.mode", "=", sql.lit("wake" as const))
      .limit(1)
      .execute()
  ).length > 0;

export async function markShown(scope: Scope, member: string, mail: Mail[]): Promise<void> {
  const last = mail.at(-1);
  if (!last) return;
  await updateMember(scope, member).set({ shown: last.seq }).where("shown", "<", last.seq).execute();
  const proposals = mail.filter((item) => item.kind === "proposal").map((item) => item.id);
  await noteProposalsShown(scope, member, proposals);
}

export const asHandled = ({ sender, recipient, topic, chain, mode }: Mail): HandledMail => ({
  from: sender,
  to: recipient,
  topic,
  chain,
  woke: mode === "wake",
});
