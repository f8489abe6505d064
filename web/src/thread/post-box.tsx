import { useEffect, useEffectEvent, useId } from "react";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Message, Status } from "../api/types.ts";
import { Composer } from "../ui/composer.tsx";
import { type Choice, Input, Select } from "../ui/fields.tsx";
import { useKeptJson } from "../ui/kept-state.ts";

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
  return (
    <Composer
      label={`Post to ${team.name}`}
      submit="Post"
      text={text}
      onText={(change) => setDraft((now) => ({ topic, ...now, text: change(now.text) }))}
      address={[to, topic]}
      missing={isGone && `${to} has left. Choose another recipient`}
      send={async (_, idempotency_key) =>
        onPosted(await call("team_post", { project_id, text, to, topic, idempotency_key }))
      }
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
        className="w-32 sm:w-40"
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
    </Composer>
  );
}
