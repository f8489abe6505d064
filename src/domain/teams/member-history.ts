import { newId } from "../../core/id.ts";
import type { MemberEventKind } from "../../core/vocabulary.ts";
import type { TeamContext } from "../kernel/context.ts";

export const noteHistory = ({ tx, team, now }: TeamContext, member: string, kind: MemberEventKind, text: string) =>
  tx
    .insertInto("member_events")
    .values({ id: newId("evt"), team_id: team.id, member, kind, text, at: now })
    .execute();

export const historyOf = ({ tx, team }: TeamContext, member: string) =>
  tx
    .selectFrom("member_events")
    .select(["id", "kind", "text", "at"])
    .where("team_id", "=", team.id)
    .where("member", "=", member);
