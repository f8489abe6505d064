import { digest, newId } from "../../core/id.ts";
import { pack, unpack } from "../../store/columns.ts";
import { insertRows } from "../../store/prepared.ts";
import type { Guest } from "../../store/tables/remote.ts";
import type { Receipt } from "../../store/tables/turns.ts";
import type { Row, TurnRow } from "../../store/tables.ts";
import { blocksFor, blocksOf } from "../approvals/blocks.ts";
import type { Team, TeamContext } from "../kernel/context.ts";
import type { Briefing } from "../knowledge/context/briefing.ts";
import { buildBriefing } from "../knowledge/context/briefing.ts";
import { compileContext, NO_CONTEXT, receiptOf } from "../knowledge/context/compiler.ts";
import { asHandled, membersWithMail } from "../messaging/mail.ts";
import { routeClosingText, topicOf } from "../messaging/wake-rules.ts";
import { skillsOf } from "../skills/skills.ts";
import { enforceBudgets } from "../spend/budgets.ts";
import { countTurn } from "../spend/ledger.ts";
import type { AttemptContext } from "../tasks/graphs/attempts.ts";
import { attemptContextOf } from "../tasks/graphs/attempts.ts";
import { activeMembers, charterOf, isStaffed, type Member } from "../teams/members.ts";
import { type Profile, profileNamed } from "../teams/profiles.ts";
import { nextPrompt } from "./direct-prompts.ts";
import { asksShownTo, type Handover, nextMail, takeBatch } from "./mail-handover.ts";
import { type EarlierTask, earlierTasksOf, subjectOfWork, withoutStaleMail } from "./task-context.ts";
import { latestTurn, turnsOf } from "./turns.ts";

export interface Unfinished {
  cause: string;
  steps: Pick<Row<"steps">, "tool" | "input" | "status" | "gate">[];
}

/** Everything that a backend needs to start a turn. */
export interface TurnInput extends Handover {
  turn: TurnRow;
  /** The member's turn before this one. */
  previous: TurnRow | undefined;
  team: Team;
  member: Member;
  /** The graph node that it is working on. Its folder and permission are already in `member`. */
  attemptContext: AttemptContext | undefined;
  /** What it has outside the task. */
  own: Pick<Member, "workspace" | "permission">;
  /** Whom it is standing in for, if the prompt is a peer's. */
  guest: Guest | undefined;
  /** In place of mail. */
  prompt: Row<"prompts"> | undefined;
  profile: Profile | undefined;
  charter: string;
  skills: { name: string; description: string }[];
  /** Only when the member has not been told this roster yet. */
  roster: Teammate[] | undefined;
  /** Only when its last turn was in another conversation. */
  earlierTasks: EarlierTask[];
  briefing: Briefing;
  /** What earlier tries at this mail got done. */
  unfinished: Unfinished | undefined;
}

export interface Teammate {
  name: string;
  role: string;
}

export const teammatesOf = (roster: Member[], name: string): Teammate[] =>
  roster.filter((other) => other.name !== name).map((other) => ({ name: other.name, role: other.role_title }));

const isHandled = ({ status }: TurnRow) => status === "completed" || status === "interrupted";

const RECALLED_STEPS = 40;

async function unfinishedWork(context: TeamContext, previous: TurnRow | undefined): Promise<Unfinished | undefined> {
  if (!previous || isHandled(previous)) return undefined;
  const turns = turnsOf(context, previous.member).orderBy("id", "desc").limit(1);
  const settled = await turns.where("status", "in", ["completed", "interrupted"]).executeTakeFirst();
  const steps = await context.tx
    .selectFrom("turns")
    .innerJoin("steps", "steps.turn_id", "turns.id")
    .select(["steps.tool", "steps.input", "steps.status", "steps.gate"])
    .where("turns.team_id", "=", context.team.id)
    .where("turns.member", "=", previous.member)
    .where("turns.id", ">", settled?.id ?? "")
    .where("turns.conversation", "=", previous.conversation)
    .where("steps.kind", "=", "tool")
    .orderBy("steps.id", "desc")
    .limit(RECALLED_STEPS)
    .execute();
  return { cause: previous.cause ?? previous.status, steps: steps.reverse() };
}

export async function openTurn(
  context: TeamContext,
  { name, backend, model }: Member,
  previous: TurnRow | undefined,
  topic: string,
  receipt: Receipt,
  conversation = name,
): Promise<TurnRow> {
  const turn: TurnRow = {
    // Ids order a member's turns, so one must follow the last even if the clock was set back across a restart.
    id: newId("trn", previous?.id),
    team_id: context.team.id,
    member: name,
    conversation,
    host_id: context.hostId,
    backend,
    model,
    topic,
    status: "running",
    receipt: pack(receipt),
    started_at: context.now,
    cause: null,
    ended_at: null,
    input_tokens: 0,
    output_tokens: 0,
    unpriced_tokens: 0,
    dollars: 0,
  };
  await insertRows(context.tx, "turns", [turn]);
  await countTurn(context, turn, 1);
  context.emit("turn.started", { turnId: turn.id, member: name, topic });
  return turn;
}

/** Starts a turn if the member has waking mail and nothing stands in the way. */
export async function beginTurn(context: TeamContext, name: string): Promise<TurnInput | undefined> {
  const { team } = context;
  // Reconciling has mostly read these in the same transaction.
  const [roster, hasMail, blocks] = await Promise.all([
    activeMembers(context),
    membersWithMail(context),
    blocksOf(context),
  ]);
  const member = roster.find((candidate) => candidate.name === name);
  if (!member || !isStaffed(member) || team.archived_at !== null) return undefined;
  if (!hasMail.has(name) || blocksFor(blocks, name).length > 0) return undefined;
  const [previous, prompt, profile, charter, skills] = await Promise.all([
    latestTurn(context, name),
    nextPrompt(context, name),
    member.profile ? profileNamed(context, member.profile) : undefined,
    charterOf(context, member),
    skillsOf(context, name),
    nextMail(context.tx, team.id, name, member.cursor),
  ]);
  if (previous?.ended_at === null) return undefined;
  if (await enforceBudgets(context, member, "turn")) return undefined;

  // A peer may have the last batch already, so another try must be that batch and no more.
  const sent = member.backend === "peer" && previous && !isHandled(previous) ? unpack(previous.receipt).mail.length : 0;
  const batch = prompt ? [] : await takeBatch(context, name, member.cursor, sent || undefined);
  const guest = prompt?.guest ? unpack(prompt.guest) : undefined;
  const attemptContext = guest ? undefined : await attemptContextOf(context, name);
  const conversation = guest
    ? [name, guest.peer, guest.team, guest.member].join("/")
    : (attemptContext?.attempt.conversation ?? name);
  const earlier = previous?.conversation === conversation ? previous : undefined;
  const isNewTask =
    attemptContext &&
    !earlier &&
    !(await turnsOf(context, name).where("conversation", "=", conversation).limit(1).executeTakeFirst());
  const mail = isNewTask && member.backend !== "peer" ? await withoutStaleMail(context, batch, attemptContext) : batch;
  const teammates = teammatesOf(roster, name);
  const rosterHash = digest(JSON.stringify(teammates)).slice(0, 12);
  const waking = mail.filter((item) => item.mode === "wake" && item.id !== attemptContext?.attempt.notice_id).reverse();
  const about = [...waking.map((item) => item.text), attemptContext && (await subjectOfWork(context, attemptContext))];
  const query = prompt?.text ?? about.filter(Boolean).join("\n");
  const [compiled, asks] = await Promise.all([
    // What this team knows is not a peer's to hear.
    guest ? NO_CONTEXT : compileContext(context, { agent: name, query }),
    asksShownTo(context, { name, shown: batch.at(-1)?.seq ?? 0 }),
  ]);
  const receipt = { mail: mail.map((item) => item.id), roster: rosterHash, prompt: prompt?.id, ...receiptOf(compiled) };

  const turn = await openTurn(
    context,
    member,
    previous,
    guest ? `peer ${guest.peer}` : topicOf(mail.map(asHandled)),
    receipt,
    conversation,
  );
  const briefed = earlier?.status === "completed" && unpack(earlier.receipt).roster === rosterHash;
  const hasMoved = attemptContext
    ? isNewTask && attemptContext.attempt.kind === "work"
    : previous && !earlier && !guest;
  return {
    turn,
    previous,
    team,
    member: attemptContext
      ? {
          ...member,
          workspace: attemptContext.folder ?? member.workspace,
          permission: attemptContext.mayEdit ? member.permission : "safe",
        }
      : member,
    attemptContext,
    prompt,
    guest,
    own: member,
    profile,
    charter: charter.content,
    skills,
    roster: briefed || guest ? undefined : teammates,
    earlierTasks: hasMoved ? await earlierTasksOf(context, name, attemptContext?.node) : [],
    briefing: await buildBriefing(context, turn, compiled),
    // What was done in another conversation was done in another folder.
    unfinished: await unfinishedWork(context, guest || attemptContext ? earlier : previous),
    mail,
    closing: routeClosingText(mail.map(asHandled), asks),
  };
}
