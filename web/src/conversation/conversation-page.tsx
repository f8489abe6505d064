import { MessageSquareIcon, SquareIcon } from "lucide-react";
import { nameKey } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { usePages, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { WaitingOnYou } from "../approvals/waiting-on-you.tsx";
import { PauseToggle } from "../teams/team-actions.tsx";
import { State } from "../ui/badge.tsx";
import { Action, Button } from "../ui/button.tsx";
import { Composer } from "../ui/composer.tsx";
import { backendNames } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { useKeptJson, usePathPart } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Empty, Notice, Page } from "../ui/page.tsx";
import { TurnView, useStreamed } from "./turn.tsx";

export function ConversationPage() {
  const { team, project_id, path } = useTeam();
  const name = usePathPart("member");
  const member = team.members.find((candidate) => nameKey(candidate.name) === nameKey(name));
  const about = { project_id, member_name: name };
  const activity = useRead("team_status", { project_id }).data?.members.find(
    (candidate) => candidate.name === member?.name,
  );
  const turns = usePages("turn_list", { ...about, limit: 10 });
  const prompts = useRead("member_prompt_list", about).data?.items ?? [];
  const isRunning = turns.data?.[0]?.status === "running";
  const streamed = useStreamed(member?.name);
  const [draft, setDraft] = useKeptJson(`prompt ${project_id} ${nameKey(name)}`, "", sessionStorage);
  const isHosted = member?.backend !== "external";
  const actions = activity && (
    <>
      {isRunning && (
        <Action look="danger" icon={SquareIcon} run={() => call("team_interrupt", about)}>
          Interrupt
        </Action>
      )}
      <PauseToggle member={name} isStopped={activity.state === "paused" || activity.state === "parked"} />
    </>
  );
  const subtitle = member && (
    <>
      {member.roleTitle} · {member.model ?? backendNames[member.backend]} <State is={activity?.state ?? "retired"} />{" "}
      {hostWords(activity?.detail ?? "")}
    </>
  );
  return (
    <Page
      title={member?.name ?? name}
      trail={[[team.name, path("")], ["Conversation"]]}
      subtitle={subtitle}
      actions={actions}
      width="full"
    >
      {/* A reversed column opens at its end, and stays there as it grows. */}
      <div key={name} className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto">
        <div className="mx-auto mb-auto grid w-full max-w-4xl grid-cols-1 gap-3 p-4 md:p-6">
          {turns.hasNextPage && (
            <Button
              className="justify-self-center"
              pending={turns.isFetchingNextPage}
              onClick={() => turns.fetchNextPage()}
            >
              Earlier turns
            </Button>
          )}
          <Loaded read={turns}>
            {(items) =>
              items.length > 0 ? (
                items
                  .toReversed()
                  .map((turn) => (
                    <TurnView key={turn.id} {...turn} passages={streamed.turnId === turn.id ? streamed.passages : []} />
                  ))
              ) : (
                <Empty icon={MessageSquareIcon} title="No turns yet">
                  {isHosted
                    ? "It wakes when mail arrives, or when you prompt it here."
                    : "An external client runs this member, so the host keeps no journal of it."}
                </Empty>
              )
            }
          </Loaded>
          {prompts.slice(isRunning && turns.data?.[0]?.direct ? 1 : 0).map(({ id, text }) => (
            <Notice key={id} tone="plain">
              Queued: {text}
            </Notice>
          ))}
          {member && <WaitingOnYou members={[member.name]} />}
        </div>
      </div>
      {activity && isHosted && (
        <div className="border-t px-4 py-3 empty:hidden md:px-6">
          <Composer
            label={`Prompt ${activity.name}`}
            text={draft}
            onText={setDraft}
            address={name}
            submit="Send"
            send={(text, idempotency_key) => call("member_prompt", { ...about, text, idempotency_key })}
          >
            <span className="meta">This is not team mail. The reply stays here.</span>
          </Composer>
        </div>
      )}
    </Page>
  );
}
