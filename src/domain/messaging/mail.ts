import { prepared } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Message } from "./message-log.ts";
import type { HandledMail } from "./wake-rules.ts";

export type Mail = Message & { mode: "wake" | "quiet" | "inline" };

/** A member's mail after a place in the log. */
export const mailAfter = (db: Database, teamId: string, member: string, seq: number) =>
  db
    .selectFrom("deliveries as d")
    .innerJoin("messages as m", (join) => join.onRef("m.team_id", "=", "d.team_id").onRef("m.seq", "=", "d.seq"))
    .selectAll("m")
    .select("d.mode")
    .where("d.team_id", "=", teamId)
    .where("d.member", "=", member)
    .where("d.seq", ">", seq);

export const namesWithMail = prepared((db, teamId: string) =>
  db
    .selectFrom("members as m")
    .select("m.name")
    .where("m.team_id", "=", teamId)
    .where("m.retired_at", "is", null)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("deliveries as d")
          .select("d.seq")
          .whereRef("d.team_id", "=", "m.team_id")
          .whereRef("d.member", "=", "m.name")
          .where("d.mode", "=", "wake")
          .whereRef("d.seq", ">", "m.cursor"),
      ),
    )
    .unionAll(db.selectFrom("prompts").select("member as name").where("team_id", "=", teamId)),
);

/** The active members who have waking mail, or a direct prompt, that they have not handled. */
export const membersWithMail = async ({ tx, team }: TeamContext) =>
  new Set((await namesWithMail(tx, team.id)).map((row) => row.name));

const firstWaking = prepared((db, teamId: string, member: string, cursor: number) =>
  db
    .selectFrom("deliveries")
    .select("seq")
    .where("team_id", "=", teamId)
    .where("member", "=", member)
    .where("seq", ">", cursor)
    .where("mode", "=", "wake")
    .limit(1),
);

export const hasWakingMail = async ({ tx, team }: TeamContext, member: string, cursor: number) =>
  (await firstWaking(tx, team.id, member, cursor)).length > 0;

export const asHandled = ({ sender, recipient, topic, chain, mode }: Mail): HandledMail => ({
  from: sender,
  to: recipient,
  topic,
  chain,
  woke: mode === "wake",
});
