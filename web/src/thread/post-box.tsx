import { useEffect, useId, useState } from "react";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Status } from "../api/types.ts";
import { Composer } from "../ui/composer.tsx";
import { Input, Select } from "../ui/fields.tsx";

export function PostBox({ topics, topic: shown = "" }: { topics: Status["topics"]; topic?: string }) {
  const { team, active, project_id } = useTeam();
  const [to, setTo] = useState("");
  const [topic, setTopic] = useState(shown);
  const suggestions = useId();
  useEffect(() => setTopic(shown), [shown]);
  return (
    <Composer
      label={`Post to ${team.name}`}
      draftKey={project_id}
      submit="Post"
      send={(text, idempotency_key) => call("team_post", { project_id, text, to, topic, idempotency_key })}
    >
      <Select
        bare
        label="Recipient"
        className="w-32 sm:w-36"
        none="To everyone"
        value={to}
        onChoose={setTo}
        choices={active.map(({ name }) => [name, `To ${name}`])}
      />
      <Input
        bare
        label="Topic"
        className="w-32 sm:w-40"
        placeholder="# general"
        list={suggestions}
        value={topic}
        onChange={(event) => setTopic(event.target.value)}
      />
      <datalist id={suggestions}>
        {topics.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Composer>
  );
}
