import { z } from "zod";
import { iso } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { line, reference } from "../../core/fields.ts";
import { digest, newId, newSecret } from "../../core/id.ts";
import { quote } from "../../core/text.ts";
import type { Row } from "../../store/tables.ts";
import { withTeam } from "../kernel/context.ts";
import { everyone, hostOperation, owner } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { activeMember } from "../teams/members.ts";

const tokenView = z.object({
  id: z.string(),
  role: z.enum(["viewer", "member"]),
  teamId: z.string().nullable(),
  member: z.string().nullable(),
  label: z.string().nullable(),
  createdAt: z.string(),
});

const viewToken = ({ id, role, team_id, member, label, created_at }: Row<"tokens">) => ({
  id,
  role,
  teamId: team_id,
  member,
  label,
  createdAt: iso(created_at),
});

export const tokenCreate = hostOperation({
  name: "token_create",
  description: "Mint a token, shown only once. A viewer token without project_id reads every team.",
  allow: owner,
  reach: "direct",
  input: z.object({
    project_id: reference.optional(),
    role: tokenView.shape.role,
    member_name: reference.optional(),
    label: line.optional(),
  }),
  output: tokenView.extend({ token: z.string() }),
  async run(context, { project_id, role, member_name, label }) {
    if ((role === "member") !== (member_name !== undefined)) {
      throw new Refusal("invalid", "A member token needs member_name, and a viewer token takes none.");
    }
    const team = project_id || member_name ? await teamFor(context, context.actor, project_id) : undefined;
    const member = team && member_name ? await activeMember(withTeam(context, team), member_name) : undefined;
    const token = newSecret("minted");
    const row = await context.tx
      .insertInto("tokens")
      .values({
        id: newId("tok"),
        hash: digest(token),
        role,
        team_id: team?.id,
        member: member?.name,
        label,
        created_at: context.now,
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    context.emit("token.updated", { id: row.id });
    return { ...viewToken(row), token };
  },
});

export const tokenList = hostOperation({
  name: "token_list",
  description: "List the tokens that have been minted, without their secrets.",
  allow: owner,
  reach: "direct",
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(tokenView),
  run: async ({ tx }, page) => mapPage(await readPage(tx.selectFrom("tokens").selectAll(), "id", page), viewToken),
});

export const tokenRevoke = hostOperation({
  name: "token_revoke",
  description: "Revoke a token by its id.",
  allow: owner,
  reach: "direct",
  input: z.object({ id: reference }),
  output: tokenView,
  async run({ tx, emit }, { id }) {
    const row = await tx.deleteFrom("tokens").where("id", "=", id).returningAll().executeTakeFirst();
    if (!row) throw new Refusal("not-found", `No token ${quote(id)}. See: troupe token list.`);
    emit("token.updated", { id });
    return viewToken(row);
  },
});

export const callerGet = hostOperation({
  name: "caller_get",
  description: "Say whose token this is.",
  allow: everyone,
  effect: "reads",
  input: z.object({}),
  output: z.object({
    role: z.enum(everyone),
    teamId: z.string().nullable(),
    member: z.string().nullable(),
    banner: z.string().nullable().describe("What the host tells everybody who opens it."),
  }),
  run: async ({ actor, settings }) => ({
    banner: settings.banner,
    role: actor.role,
    teamId: actor.teamId ?? null,
    member: actor.role === "member" ? actor.name : null,
  }),
});
