import { useState } from "react";
import { toast } from "sonner";
import { listOf } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";

/** For an archived team. Such a team is read-only, so the caller decides who is shown this. */
export function DeleteTeam({ name, onDone }: { name: string; onDone(): Promise<void> }) {
  const [isAsking, setAsking] = useState(false);

  async function deleteTeam(): Promise<void> {
    const { keptFolders } = await call("team_delete", { project_id: name });
    if (keptFolders.length > 0)
      toast(`Left in place: ${listOf(keptFolders)}`, { duration: Infinity, closeButton: true });
    await onDone();
  }

  return (
    <>
      <Button look="danger" onClick={() => setAsking(true)}>
        Delete
      </Button>
      {isAsking && (
        <FormDialog
          title={`Delete ${name} for good`}
          description="Its messages, memory, tasks and costs are deleted, and cannot be restored. Its branches and worktrees stay."
          submit="Delete for good"
          look="danger"
          onSubmit={deleteTeam}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
