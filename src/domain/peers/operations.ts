import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { flag } from "../../store/columns.ts";
import type { HostContext } from "../kernel/context.ts";
import { hostTransaction, readOnlyContext, withTeam } from "../kernel/context.ts";
import { hostOperation, owner, stepwiseHostOperation } from "../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../kernel/page.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { activeMember } from "../teams/members.ts";
import { cancelPeerTasks } from "./guests.ts";
import type { Terms } from "./invitations.ts";
import { invite, joinPeer, ownUrl } from "./invitations.ts";
import type { Peer } from "./peers.ts";
import { addPeer, checkUrl, peerNamed, updatePeer } from "./peers.ts";

const peerView = z.object({
  name: z.string(),
  kind: z.enum(["host", "agent"]),
  url: z.string().nullable(),
  status: z.enum(["invited", "expired", "paired", "unreachable"]).describe("As of the last time that it had mail."),
  problem: z.string().nullable(),
  lends: z.string().nullable().describe("The member here that answers its mail, as TEAM/MEMBER."),
  members: z.array(z.string()).describe("Those here that it may speak as."),
});

async function viewPeer({ tx, now }: HostContext, peer: Peer): Promise<z.output<typeof peerView>> {
  const { key, name, kind, url, problem, lent_team, lent_member, invitation_expires_at: expiry } = peer;
  const lender = await tx
    .selectFrom("teams")
    .select("name")
    .where("id", "=", lent_team ?? "")
    .executeTakeFirst();
  const peerMembers = await tx
    .selectFrom("members")
    .innerJoin("teams", "teams.id", "team_id")
    .select(["teams.name as team", "members.name"])
    .where("peer", "=", key)
    .where("retired_at", "is", null)
    .orderBy("teams.key")
    .orderBy("members.key")
    .execute();
  return {
    name,
    kind,
    url,
    problem,
    status: expiry !== null ? (expiry > now ? "invited" : "expired") : problem ? "unreachable" : "paired",
    lends: lender ? `${lender.name}/${lent_member}` : null,
    members: peerMembers.map((activeTurn) => `${activeTurn.team}/${activeTurn.name}`),
  };
}

const lend = field.reference
  .nullish()
  .describe("TEAM/MEMBER: the member here that answers the peer's mail, under its own permission and budgets.");
const allow_http = z.boolean().default(false).describe("Allow plain HTTP beyond this machine.");
const terms = z.object({
  name: field.name,
  lend,
  allow_http,
  url: field.optionalLine.describe(
    "Where the other host reaches this one. Default: TROUPE_PUBLIC_URL, else this host's address.",
  ),
});

async function loanOf(
  context: HostContext,
  given: string | null | undefined,
): Promise<Pick<Peer, "lent_team" | "lent_member">> {
  if (!given) return { lent_team: null, lent_member: null };
  const [teamName, name] = given.split("/");
  if (!teamName || !name) throw new Refusal("invalid", "lend: must be TEAM/MEMBER.");
  const team = await teamFor(context, { role: "owner" }, teamName);
  const member = await activeMember(withTeam(context, team), name);
  if (member.is_system || member.backend === "external" || member.backend === "peer")
    throw new Refusal("invalid", `lend: ${member.name} is not a project member that this host runs.`);
  return { lent_team: team.id, lent_member: member.name };
}

const termsIn = async (context: HostContext, input: z.output<typeof terms>): Promise<Terms> => ({
  name: input.name,
  allow_http: flag(input.allow_http),
  ...(await loanOf(context, input.lend)),
});

export const peerInvite = hostOperation({
  name: "peer_invite",
  description:
    "Make an invitation for another host, which will be known here by this name. It works once, within an hour.",
  allow: owner,
  reach: "direct",
  input: terms,
  output: z.object({ invitation: z.string() }),
  async run(context, input) {
    const agreed = await termsIn(context, input);
    return { invitation: await invite(context, agreed, ownUrl(context.settings, input.url, agreed)) };
  },
});

export const peerJoin = stepwiseHostOperation({
  name: "peer_join",
  description: "Pair with the host that made an invitation. It will be known here by this name.",
  allow: owner,
  reach: "direct",
  input: terms.extend({ invitation: z.string().trim().max(1000) }),
  output: peerView,
  async run(services, input) {
    const agreed = await termsIn(readOnlyContext(services), input);
    const peer = await joinPeer(services, agreed, input.invitation, ownUrl(services.settings, input.url, agreed));
    return viewPeer(readOnlyContext(services), peer);
  },
});

export const peerAdd = hostOperation({
  name: "peer_add",
  description: "Name any other A2A agent as a peer, by the URL under which it serves its card.",
  allow: owner,
  reach: "direct",
  input: z.object({
    name: field.name,
    url: field.reference,
    token: z
      .string()
      .trim()
      .regex(/^[!-~]{1,8000}$/, "must be plain ASCII")
      .optional()
      .describe("Sent to it as a bearer token."),
    allow_http,
  }),
  output: peerView,
  run: async (context, { name, url, token, allow_http }) =>
    viewPeer(
      context,
      await addPeer(context, {
        name,
        kind: "agent",
        url: checkUrl(url, allow_http).href,
        token,
        allow_http: flag(allow_http),
      }),
    ),
});

export const peerLend = stepwiseHostOperation({
  name: "peer_lend",
  description: "Choose the member that answers a paired host's mail, or none. Its work in hand is cancelled.",
  allow: owner,
  reach: "direct",
  input: z.object({ name: field.reference, lend }),
  output: peerView,
  async run(services, input) {
    const peer = await hostTransaction(services, async (context) => {
      const before = await peerNamed(context, input.name);
      return (await updatePeer(context, before.key, await loanOf(context, input.lend))) ?? before;
    });
    await cancelPeerTasks(services, peer);
    return viewPeer(readOnlyContext(services), peer);
  },
});

export const peerRevoke = stepwiseHostOperation({
  name: "peer_revoke",
  description: "Forget a peer and its token. Members that name it keep their mail, and are parked.",
  allow: owner,
  reach: "direct",
  input: z.object({ name: field.reference }),
  output: peerView,
  async run(services, { name }) {
    const peer = await hostTransaction(services, async (context) => {
      const found = await peerNamed(context, name);
      await context.tx.deleteFrom("peers").where("key", "=", found.key).execute();
      context.emit("peer.updated", { peer: found.name });
      return found;
    });
    await cancelPeerTasks(services, peer);
    return viewPeer(readOnlyContext(services), peer);
  },
});

export const peerList = hostOperation({
  name: "peer_list",
  description: "List the paired hosts and other A2A agents.",
  allow: owner,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(peerView),
  async run(context, input) {
    const page = await readPage(context.tx.selectFrom("peers").selectAll(), "key", input);
    const items = [];
    for (const peer of page.items) items.push(await viewPeer(context, peer));
    return { ...page, items };
  },
});
