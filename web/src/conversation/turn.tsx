import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { LoaderCircleIcon } from "lucide-react";
import { useState } from "react";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { useSignals } from "../api/events.ts";
import { readOptions } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { Badge, State } from "../ui/badge.tsx";
import { compact, inWords, money, Time } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Fold, Notice } from "../ui/page.tsx";
import { StepView } from "./step.tsx";

type Turn = ItemOf<"turn_list">;

function Receipt({ included, omitted }: OutputOf<"turn_get">["receipt"]) {
  return (
    <Fold
      summary={
        <span className="text-xs">
          Context receipt: {included.length} given, {omitted.length} left out
        </span>
      }
    >
      <ul className="grid grid-cols-1 gap-1.5">
        {included.map(({ id, kind, label }) => (
          <li key={id}>
            <Badge tone="good">{inWords(kind)}</Badge> {label}
          </li>
        ))}
        {omitted.map(({ id, kind, label, explanation }) => (
          <li key={id}>
            <Badge>{inWords(kind)}</Badge> {label} <span className="meta block">{explanation}</span>
          </li>
        ))}
      </ul>
    </Fold>
  );
}

/** What a member's latest turn has written so far. The page listens, since the first words come before the turn is on screen. */
export function useStreamed(member: string | undefined) {
  const { project_id } = useTeam();
  const [streamed, setStreamed] = useState({ turnId: "", passages: [""] });
  useSignals(({ type, teamId, data }) => {
    if (type !== "turn.text" && type !== "turn.step") return;
    if (teamId !== project_id || data.member !== member) return;
    const { turnId } = data;
    const write = (change: (passages: string[]) => string[]) =>
      setStreamed((before) => ({ turnId, passages: change(before.turnId === turnId ? before.passages : [""]) }));
    if (type === "turn.text") write((before) => [...before.slice(0, -1), `${before.at(-1)}${data.text}`]);
    if (type === "turn.step" && data.kind === "reply") write((before) => [...before.slice(-1), ""]);
  });
  return streamed;
}

/** It gives way to the journal's copy once that has been read. */
function Streaming({ passages, replies }: { passages: string[]; replies: string[] }) {
  const text = passages.filter((passage) => !replies.some((reply) => reply.includes(passage.trim()))).join("\n\n");
  return (
    <div className="grid grid-cols-1 gap-2">
      {text && <Markdown>{text}</Markdown>}
      <LoaderCircleIcon size={15} className="animate-spin text-accent" />
    </div>
  );
}

export function TurnView({
  id,
  topic,
  status,
  cause,
  model,
  startedAt,
  inputTokens,
  outputTokens,
  dollars,
  direct,
  passages,
}: Turn & { passages: string[] }) {
  const input = { project_id: useTeam().project_id, turn_id: id };
  // A finished journal never changes, so no event makes it stale.
  const journal = useQuery({
    ...readOptions("turn_get", input),
    ...(status !== "running" && { queryKey: ["journal", input] }),
    placeholderData: keepPreviousData,
  });
  return (
    <article aria-label={`Turn on ${topic}`} className="card grid grid-cols-1 gap-3 p-4">
      <div className="row">
        <State is={status} />
        <span className="font-medium">{direct ? "Direct prompt" : `#${topic}`}</span>
        <Time at={startedAt} />
        <span className="meta ml-auto tabular-nums">
          {[model, `${compact(inputTokens)} in`, `${compact(outputTokens)} out`, dollars !== null && money(dollars)]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </div>
      <Loaded read={journal}>{({ steps }) => steps.map((step) => <StepView key={step.id} {...step} />)}</Loaded>
      {status === "running" && (
        <Streaming
          passages={passages}
          replies={journal.data?.steps.flatMap(({ kind, text }) => (kind === "reply" ? text : [])) ?? []}
        />
      )}
      {cause && (
        <Notice tone={status === "failed" ? "bad" : "warn"}>
          {status === "failed" ? hostWords(cause) : `Stopped: ${cause}.`}
        </Notice>
      )}
      {journal.data && <Receipt {...journal.data.receipt} />}
    </article>
  );
}
