import { useEffect, useEffectEvent, useId } from "react";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Message, Status } from "../api/types.ts";
import { Composer } from "../ui/composer.tsx";
import { type Choice, Input, Select } from "../ui/fields.tsx";
import { useKeptJson } from "../ui/kept-state.ts";
import { AttachButton, DropArea, useAttachments } from "./attachments.tsx";

interface PostBoxProps {
  topics: Status["topics"];
  /** The topic that the feed shows. A post goes to it, unless its draft has one. */
  topic?: string;
  onPosted(message: Message): void;
}

type Draft = { text: string; to: string; topic?: string };

export function PostBox({ topics, topic: shown = "", onPosted }: PostBoxProps) {
  const { team, active, project_id } = useTeam();
  const [draft, setDraft] = useKeptJson<Draft>(`post ${project_id}`, { text: "", to: "" }, sessionStorage);
  const { text, to, topic = shown } = draft;
  const edit = (change: Partial<Draft>) => setDraft((now) => ({ ...now, ...change }));
  const suggestions = useId();
  const followFeed = useEffectEvent((_topic: string) => text === "" && edit({ topic: undefined }));
  useEffect(() => void followFeed(shown), [shown]);
  const isGone = to !== "" && !active.some(({ name }) => name === to);
  const recipients = active.map(({ name }): Choice => [name, `To ${name}`]);
  const attachments = useAttachments("post");
  async function send(_text: string, idempotency_key: string): Promise<void> {
    onPosted(await call("team_post", { project_id, text, to, topic, attachments: attachments.ids, idempotency_key }));
    attachments.remove(attachments.ids);
  }
  return (
    <DropArea attachments={attachments}>
      <Composer
        label={`Post to ${team.name}`}
        submit="Post"
        text={text}
        onText={(change) => setDraft((now) => ({ topic, ...now, text: change(now.text) }))}
        address={[to, topic, attachments.ids]}
        missing={(isGone && `${to} has left. Choose another recipient`) || attachments.missing}
        send={send}
      >
        <Select
          bare
          label="Recipient"
          className="w-32 sm:w-36"
          none="To everyone"
          value={to}
          onChoose={(name) => edit({ to: name })}
          choices={isGone ? [...recipients, [to, `To ${to} (removed)`]] : recipients}
        />
        <Input
          bare
          label="Topic"
          className="w-22 sm:w-40"
          placeholder="# general"
          list={suggestions}
          value={topic}
          onChange={(event) => edit({ topic: event.target.value })}
        />
        <datalist id={suggestions}>
          {topics.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <AttachButton attachments={attachments} />
      </Composer>
    </DropArea>
  );
}
