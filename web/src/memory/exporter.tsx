import { UploadIcon } from "lucide-react";
import { useState } from "react";
import { plural, someOf } from "../../../src/core/text.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import { Action, ForOwner } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { checked } from "../ui/edits.ts";
import { Check } from "../ui/fields.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Code } from "../ui/markdown.tsx";
import { Fold, Notice } from "../ui/page.tsx";

export const SkippedFiles = ({ skipped }: Pick<OutputOf<"memory_export">, "skipped">) =>
  skipped.map(({ path, reason }) => (
    <Notice key={path + reason}>
      <code className="text-xs">{path}</code> was skipped. {hostWords(reason)}
    </Notice>
  ));

/** These were skipped only because their text is somebody else's. */
const isReplaceable = ({ reason }: { reason: string }) => /^(Troupe did not write it|It has been edited)/.test(reason);

export function Exporter() {
  const { project_id } = useTeam();
  const [done, setDone] = useState<OutputOf<"memory_export">>();
  const run = async (overwrite: string[]) => setDone(await call("memory_export", { project_id, overwrite }));
  const foreign = done?.skipped.filter(isReplaceable) ?? [];
  const replace = (
    <FormButton
      button={{ children: "Replace…" }}
      title="Replace these files"
      description="A copy of each is kept in the host's state folder. To take edits in instead, import first."
      submit="Replace"
      look="danger"
      initial={Object.fromEntries(foreign.map(({ path }) => [path, checked(true)]))}
      onSubmit={({ isOn }) => run(foreign.map(({ path }) => path).filter(isOn))}
    >
      <div className="grid gap-1.5">
        {foreign.map(({ path, reason }) => (
          <Check key={path} name={path} label={path} hint={reason} />
        ))}
      </div>
    </FormButton>
  );
  return (
    <ForOwner>
      <div className="row">
        <Action icon={UploadIcon} run={() => run([])}>
          Export
        </Action>
        <span role="status" className="text-muted">
          {done
            ? `Wrote ${plural(done.written, "file")} and removed ${done.removed}. ${done.unchanged} needed no change.`
            : "Writes the team and its memory to .squad/."}
        </span>
      </div>
      {done && done.replaced.length > 0 && (
        <Fold summary={`Replaced ${plural(done.replaced.length, "file")}, and kept a copy of each`}>
          <Code>{done.replaced.map(({ keptAt }) => keptAt).join("\n")}</Code>
        </Fold>
      )}
      {foreign.length > 0 && (
        <Notice action={replace}>
          Left alone, because somebody else wrote or edited them:{" "}
          {someOf(
            foreign.map(({ path }) => path),
            3,
          )}
          .
        </Notice>
      )}
      {done && <SkippedFiles skipped={done.skipped.filter((file) => !isReplaceable(file))} />}
    </ForOwner>
  );
}
