import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { nameKey } from "../../core/text.ts";
import { forgeKinds } from "../../core/vocabulary.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { ForgeAddress, ForgeSettings, ForgeSite } from "../../store/tables/forges.ts";
import type { Row } from "../../store/tables.ts";
import { Remote } from "../../workspace/git/remote.ts";
import { findRepository, type Repository } from "../../workspace/git/repository.ts";
import { withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import { machineOf, workingRepository } from "../tasks/graphs/graph-repository.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { findAddress, repositoryUrl } from "./address.ts";
import { unless } from "./api/client.ts";
import type { Comment, Forge } from "./api/forge.ts";
import { gitea } from "./api/gitea.ts";
import { github } from "./api/github.ts";
import { readToken } from "./token.ts";

export const forgeSettings = z.object({
  kind: z
    .enum(forgeKinds)
    .optional()
    .describe("Default: found from the origin remote, as the url and the repository are."),
  url: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/[@?#]/.test(url), "must hold no user name, password or query")
    .optional()
    .describe("The forge's home page."),
  repository: z
    .string()
    .regex(/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/, "must be OWNER/NAME")
    .optional(),
  token_env: z
    .string()
    .regex(
      /^(?!gh[pousr]_|github_pat_|[0-9a-f]{40}$)[A-Za-z_]\w{0,60}$/,
      "must be the name of a variable, and not the token",
    )
    .optional()
    .describe(
      "The host's variable that holds the token. Default: GH_TOKEN, GITHUB_TOKEN, GH_ENTERPRISE_TOKEN or GITEA_TOKEN, or else `gh auth token`.",
    ),
  label: field.line
    .refine((label) => !label.includes(","), "must hold no comma")
    .optional()
    .describe("An issue that a writer gives this label becomes a goal. Default: troupe."),
  merge: z
    .enum(["never", "approved"])
    .optional()
    .describe(
      "With `approved`, the host merges once a writer has approved the head and its CI is green. Default: never.",
    ),
  poll: z
    .union([z.number(), z.string()])
    .refine((poll) => (field.duration.safeParse(poll).data ?? 0) >= 100, 'must be seconds or text such as "1m"')
    .optional()
    .describe("How often to look. Default: 1m."),
  max_running: field.count.optional().describe("How many labelled issues are worked on at once. Default: 2."),
  max_rounds: field.count
    .optional()
    .describe("How often a pull request goes back to members before it is escalated. Default: 5."),
  ignore: z.array(field.line).max(100).optional().describe("The logins of bots that have write access."),
});

export const forgeDefaults = {
  label: "troupe",
  merge: "never" as const,
  poll: "1m",
  max_running: 2,
  max_rounds: 5,
  ignore: [] as string[],
};

export function withDefaults(settings: ForgeSettings) {
  const { label, merge, poll, max_running, max_rounds, ignore } = forgeDefaults;
  return {
    label: settings.label ?? label,
    merge: settings.merge ?? merge,
    poll: field.duration.parse(settings.poll ?? poll),
    maxRunning: settings.max_running ?? max_running,
    maxRounds: settings.max_rounds ?? max_rounds,
    ignore: settings.ignore ?? ignore,
  };
}

export const forgeOf = ({ tx, team }: TeamContext) =>
  tx.selectFrom("forges").selectAll().where("team_id", "=", team.id).executeTakeFirst();

export async function updateForge({ tx, team, emit }: TeamContext, change: Partial<Row<"forges">>): Promise<void> {
  await tx.updateTable("forges").set(change).where("team_id", "=", team.id).execute();
  emit("forge.updated", {});
}

export const FORGE_SUBJECT = "forge";

/** With no `site`, the next poll tries the settings first. */
export async function saveForge(context: TeamContext, settings: ForgeSettings, site?: ForgeSite): Promise<void> {
  const row = { settings: pack(settings), site: site ? pack(site) : null, problem: null, failures: 0 };
  await context.tx
    .insertInto("forges")
    .values({ team_id: context.team.id, ...row })
    .onConflict((conflict) => conflict.column("team_id").doUpdateSet(row))
    .execute();
  await withdrawApproval(context, FORGE_SUBJECT);
  context.emit("forge.requested", {});
}

/** The operator wants the forge tried now. If it still fails, there is a new item. */
export async function retryForge(context: TeamContext): Promise<void> {
  await updateForge(context, { failures: 0 });
  context.emit("forge.requested", {});
}

async function reach(
  steps: StepwiseContext,
  repository: Repository,
  address: ForgeAddress,
  { token_env }: ForgeSettings,
) {
  const token = await readToken(steps, address, token_env);
  return {
    forge: { github, gitea }[address.kind](machineOf(steps), address, token),
    remote: new Remote(repository, `${repositoryUrl(address)}.git`, token),
  };
}

/** Finds the forge, and tries each kind of call that the team will make. Its only change is to add the label. */
export async function tryForge(steps: StepwiseContext, settings: ForgeSettings): Promise<ForgeSite> {
  const { repository } = await workingRepository(steps);
  const address = await findAddress(repository, settings);
  const { forge, remote } = await reach(steps, repository, address, settings);
  const found = await forge.repository().catch(unless(403, 404));
  if (!found)
    throw new Refusal(
      "not-found",
      `${repositoryUrl(address)} does not exist, or the token lacks the right to read the repository.`,
    );
  const { defaultBranch, mayPush } = found;
  const login = (await forge.login().catch(unless(403, 404))) ?? "";
  const missing = login ? [] : ["read its own account"];
  const trials: ReturnType<Forge["trials"]> = [
    ...forge.trials(defaultBranch),
    // Any account may ask about itself, so this asks about the one that stands for deleted users.
    ["see who has write access", () => forge.isWriter("ghost")],
    [
      "push",
      async () =>
        remote.push((await remote.fetch(defaultBranch)) ?? (await repository.head()), "troupe-trial", {
          isTrial: true,
        }),
    ],
  ];
  for (const [right, trial] of trials) {
    await trial().catch((error) => {
      if (!(error instanceof Refusal) || error.code !== "conflict") throw error;
      missing.push(right);
    });
  }
  if (missing.length > 0)
    throw new Refusal(
      "forbidden",
      `In ${address.repository}, the token lacks the right to: ${missing.join("; ")}.${mayPush ? "" : ` ${login} has no write access there.`}`,
    );
  await forge.ensureLabel(withDefaults(settings).label);
  return { ...address, login, defaultBranch, mayListJobs: await forge.mayListJobs() };
}

/** A team's way to its forge, for one poll or one operation. */
export type ForgeLink = Awaited<ReturnType<typeof openLink>>;

export async function openLink(steps: StepwiseContext) {
  const row = await forgeOf(steps);
  if (!row) throw notConnected(steps);
  const settings = unpack(row.settings);
  const site = row.site ? unpack(row.site) : await tryForge(steps, settings);
  if (!row.site) {
    await steps.change(async (context) => {
      if ((await forgeOf(context))?.settings === row.settings) await updateForge(context, { site: pack(site) });
    });
  }
  const { repository } = await findRepository(machineOf(steps), workspaceFolder(steps).root);
  const { forge, remote } = await reach(steps, repository, site, settings);
  const rules = withDefaults(settings);
  const isWriter = once(forge.isWriter);
  const isIgnored = (login: string) => login === "" || rules.ignore.some((other) => nameKey(other) === nameKey(login));
  return {
    ...{ steps, site, rules, forge, remote, repository, isWriter },
    branchHead: once(forge.branchHead),
    /** Only people with write access are heard. A bot that shares a person's login is known by the hidden mark that it starts with. */
    isHeard: async ({ author, isBot, body }: Omit<Comment, "id">) =>
      !isBot && !body.trimStart().startsWith("<!--") && !isIgnored(author) && (await isWriter(author)),
  };
}

export const notConnected = ({ team }: TeamContext) =>
  new Refusal("conflict", `${team.name} is not connected to a forge. Run: troupe forge connect`);

/** Asks only once about each name. */
function once<T>(ask: (name: string) => Promise<T>): (name: string) => Promise<T> {
  const asked = new Map<string, Promise<T>>();
  return (name) => {
    const answer = asked.get(name) ?? ask(name);
    asked.set(name, answer);
    return answer;
  };
}
