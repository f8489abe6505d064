import { useNavigate } from "@tanstack/react-router";
import { ArchiveIcon, PauseIcon, PlayIcon } from "lucide-react";
import { toast } from "sonner";
import { call } from "../api/client.ts";
import { teamPath, useTeam } from "../api/team.ts";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { hostWords } from "../ui/host-words.ts";
import { complain } from "../ui/notes.ts";

/** For one member, or without `member` for the whole team. */
export function PauseToggle({ isStopped, member: member_name }: { isStopped: boolean; member?: string }) {
  const { project_id } = useTeam();

  async function resume(): Promise<void> {
    const { heldBy } = await call("team_resume", { project_id, member_name });
    for (const { text, approvalId: id } of heldBy) {
      const allow = (approval: string) => () =>
        call("approval_decide", { id: approval, verdict: "approve" }).catch(complain);
      const action = id && { label: "Allow as much again", onClick: allow(id) };
      toast.warning(hostWords(text), { action, duration: 20_000, closeButton: true });
    }
  }

  return (
    <Action<unknown>
      icon={isStopped ? PlayIcon : PauseIcon}
      run={isStopped ? resume : () => call("team_pause", { project_id, member_name })}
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

export function RenameTeam() {
  const { team } = useTeam();
  const navigate = useNavigate();
  return (
    <FormButton
      button={{ children: "Rename" }}
      title={`Rename ${team.name}`}
      description="Links and scripts that use the old name stop working. Its id stays the same."
      submit="Rename"
      saved={{ name: team.name }}
      onSubmit={async ({ text }) => {
        const { name } = await call("team_update", { project_id: team.id, name: text("name") });
        await navigate({ to: teamPath(name, "/settings") });
      }}
    >
      <Input label="Name" name="name" required />
    </FormButton>
  );
}
