import { UploadIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useState } from "react";
import { plural } from "../../../src/core/text.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import { Action, ForOwner } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Notice } from "../ui/page.tsx";

export const SkippedFiles = ({
  skipped,
  action,
}: {
  skipped: OutputOf<"memory_export">["skipped"];
  action?(path: string): ReactNode;
}) =>
  skipped.map(({ path, reason }) => (
    <Notice key={path + reason} action={action?.(path)}>
      <code className="text-xs">{path}</code> was skipped. {reason}
    </Notice>
  ));

export function Exporter() {
  const { project_id } = useTeam();
  const [done, setDone] = useState<OutputOf<"memory_export">>();
  const run = (overwrite: string[]) => async () => setDone(await call("memory_export", { project_id, overwrite }));
  const replace = (path: string) => (
    <FormButton
      button={{ children: "Replace" }}
      title="Replace this file"
      description={`A copy of what ${path} holds now is kept in the host's state folder. To take an edit in instead, import first.`}
      submit="Replace"
      look="danger"
      onSubmit={run([path])}
    />
  );
  return (
    <ForOwner>
      <div className="row">
        <Action icon={UploadIcon} run={run([])}>
          Export
        </Action>
        <span role="status" className="text-muted">
          {done
            ? `Wrote ${plural(done.written, "file")} and removed ${done.removed}. ${done.unchanged} needed no change.`
            : "Writes the team and its memory to .squad/."}
        </span>
      </div>
      {done?.replaced.map(({ path, keptAt }) => (
        <Notice key={path} tone="plain">
          <code className="text-xs">{path}</code> was replaced. What it held is kept in{" "}
          <code className="text-xs">{keptAt}</code>.
        </Notice>
      ))}
      {done && <SkippedFiles skipped={done.skipped} action={replace} />}
    </ForOwner>
  );
}
