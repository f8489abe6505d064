import { Volume2Icon, VolumeOffIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { useSignals } from "../api/events.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { Button } from "../ui/button.tsx";
import type { FeedFilter } from "./feed-store.ts";

const SPOKEN_CHARACTERS = 600;

const spoken = ({ from, text }: Message) =>
  `${from}: ${clip(text.replace(/```.*?(```|$)/gs, " Code. ").replace(/\b[a-z]+_[0-9a-v]{15}\b|[*_`#>|]/g, ""), SPOKEN_CHARACTERS)}`;

function Speaker({ filter: { topic, member } }: { filter: FeedFilter }) {
  const { project_id } = useTeam();
  useEffect(() => () => speechSynthesis.cancel(), []);
  useSignals(({ type, teamId, data }) => {
    if (type !== "message.posted" || teamId !== project_id) return;
    const message = data as Message;
    const isShown =
      (!topic || topic === message.topic) && (!member || member === message.from || member === message.to);
    if (isShown && !message.held && message.from !== "operator")
      speechSynthesis.speak(new SpeechSynthesisUtterance(spoken(message)));
  });
  return null;
}

export function ReadAloud({ filter }: { filter: FeedFilter }) {
  const [isOn, setOn] = useState(false);
  return (
    "speechSynthesis" in window && (
      <>
        <Button
          look={isOn ? "primary" : "plain"}
          icon={isOn ? Volume2Icon : VolumeOffIcon}
          aria-label="Read new messages aloud"
          aria-pressed={isOn}
          onClick={() => setOn(!isOn)}
        />
        {isOn && <Speaker filter={filter} />}
      </>
    )
  );
}
