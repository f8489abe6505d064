import { clip, plural, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import { clockTime, indent, oneLine, paint, table } from "./terminal.ts";

type Status = OutputOf<"team_status">;
type Message = Status["recent"][number];

export const memberTable = (members: Omit<Status["members"][number], "warning">[]) =>
  table(
    ["MEMBER", "STATE", "DETAIL"],
    members.map(({ name, state, detail }, index) => [
      name,
      state,
      detail && detail === members[index - 1]?.detail ? "The same." : (detail ?? ""),
    ]),
  );

export const contractTable = (contracts: Status["contracts"]) =>
  table(
    ["CONTRACT", "TITLE", "VERSION", "STATUS", "VERDICTS"],
    contracts.map(({ id, title, version, status, parties, verdicts }) => {
      const of = (party: string) => verdicts.find(({ member }) => member === party)?.verdict ?? "undecided";
      return [id, clip(title, 50), version, status, parties.map((party) => `${party}: ${of(party)}`).join(", ")];
    }),
  );

function heading({ createdAt, from, to, kind, topic, held, discarded }: Message): string {
  const marks = [kind === "note" ? "" : kind, discarded ? "discarded" : held ? "held" : ""].filter(Boolean).join(", ");
  return [
    paint("dim", clockTime(createdAt)),
    paint("cyan", `#${oneLine(topic)}`),
    `${paint("bold", from)} → ${to ?? "team"}`,
    marks && paint(kind === "escalation" || held ? "yellow" : "dim", `(${marks})`),
  ]
    .join(" ")
    .trimEnd();
}

/** The text is indented, so that no line of it can pass for another message's heading. */
export const messageBlock = (message: Message) => `${heading(message)}\n${indent(message.text)}`;

export function deliveryInWords({ delivery }: Message): string {
  const states = delivery.map(({ member, state, wakes }) => `${member}: ${state}${wakes ? "" : " (quiet)"}`);
  return states.length > 0 ? states.join(", ") : "no member";
}

export function statusInWords({
  name,
  archived,
  members,
  stopped,
  readyForReview,
  pullRequests,
  topics,
  contracts,
  recent,
  pendingApprovals,
  pendingProposals,
}: Status): string {
  return [
    paint("bold", name) + (archived ? " (archived)" : ""),
    pendingApprovals > 0 &&
      paint("yellow", `${plural(pendingApprovals, "item")} waiting for you. See: troupe approvals`),
    pullRequests.map(({ graph, summary, url }) => oneLine(`${graph}: ${summary} ${url}`)).join("\n"),
    readyForReview
      .filter(({ id }) => !pullRequests.some(({ graphId }) => graphId === id))
      .map((graph) =>
        paint("green", `${oneLine(graph.name)} is ready for review: troupe graph diff ${typed(name)} ${graph.id}`),
      )
      .join("\n"),
    pendingProposals > 0 && `${plural(pendingProposals, "proposal")} to review. See: troupe decision inbox`,
    members.length > 0 ? memberTable(members) : "No members yet. Add one with: troupe team add",
    ...members.map(({ name, warning }) => warning && paint("yellow", `${name}: ${oneLine(warning)}`)),
    // The members' own lines say what holds them.
    stopped
      .filter(({ kind, approvalId }) => !approvalId && kind !== "member" && kind !== "team")
      .map(({ kind, name, text }) => paint("yellow", oneLine(kind === "topic" ? `#${name}: ${text}` : text)))
      .join("\n"),
    topics.length > 0 &&
      table(
        ["TOPIC", "STATUS", "EXCHANGES"],
        topics.map((topic) => [topic.name, topic.status, `${topic.exchanges} of ${topic.budget}`]),
      ),
    contracts.length > 0 && contractTable(contracts),
    recent.map((message) => `${heading(message)}  ${clip(oneLine(message.text), 80)}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
