import { ArchiveIcon, PauseIcon, PlayIcon } from "lucide-react";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";

/** For one member, or without `member` for the whole team. */
export function PauseToggle({ isStopped, member: member_name }: { isStopped: boolean; member?: string }) {
  const { project_id } = useTeam();
  return (
    <Action
      icon={isStopped ? PlayIcon : PauseIcon}
      run={() => call(isStopped ? "team_resume" : "team_pause", { project_id, member_name })}
    >
      {isStopped ? "Resume" : "Pause"}
    </Action>
  );
}

export function ArchiveTeam() {
  const { team, project_id } = useTeam();
  return (
    <FormButton
      button={{ icon: ArchiveIcon, children: "Archive" }}
      title={`Archive ${team.name}`}
      description="Its work stops and it becomes read-only. Nothing is deleted, and you can restore it."
      submit="Archive"
      onSubmit={() => call("team_archive", { project_id })}
    />
  );
}
