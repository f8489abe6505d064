import { RefreshCwIcon } from "lucide-react";
import { clip, plural, someOf } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { Exporter } from "../memory/exporter.tsx";
import { Button, ForOwner } from "../ui/button.tsx";
import { Changes } from "../ui/diff.tsx";
import { Input } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice, Section } from "../ui/page.tsx";

export function SyncPanel() {
  const { project_id } = useTeam();
  const read = useRead("sync_status", { project_id });
  return (
    <Section
      title="Sync"
      caption="Changes to the team's files, apart from the rest of your work. Only these are committed."
      actions={
        <Button icon={RefreshCwIcon} onClick={() => read.refetch()}>
          Refresh
        </Button>
      }
    >
      <div className="card grid grid-cols-1 gap-3 p-4">
        <Exporter />
        {read.data && read.data.behind.length > 0 && (
          <Notice>
            {plural(read.data.behind.length, "file")} would change with an export: {someOf(read.data.behind, 3)}.
          </Notice>
        )}
        <Loaded read={read}>
          {({ changes, branch, fingerprint, behind }) =>
            changes.length === 0 ? (
              <p className="text-muted">
                {behind.length > 0
                  ? "There is nothing to commit until you export."
                  : "The files match the team and the last commit."}
              </p>
            ) : (
              <>
                <Changes changes={changes} />
                <ForOwner>
                  <Form
                    submit={`Commit ${plural(changes.length, "file")}${branch ? ` to ${clip(branch, 24)}` : ""}`}
                    success="Committed."
                    onSubmit={({ text }) => call("sync_commit", { project_id, fingerprint, message: text("message") })}
                  >
                    <Input label="Commit message" name="message" required defaultValue="Update the team's files" />
                  </Form>
                </ForOwner>
              </>
            )
          }
        </Loaded>
      </div>
    </Section>
  );
}
