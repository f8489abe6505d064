import { GitMergeIcon } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph } from "../api/types.ts";
import { Action } from "../ui/button.tsx";
import { FormButton, FormDialog, Opens } from "../ui/dialog.tsx";
import { Check, Input, TextArea } from "../ui/fields.tsx";
import { useField } from "../ui/form-state.ts";
import { noteDone, noteWarnings } from "../ui/notes.ts";
import { PublishButton } from "./pull-request.tsx";

function tell(done: string, warnings: string[]): void {
  noteDone(done);
  noteWarnings(warnings);
}

function SquashFields({ suggested }: { suggested: string | undefined }) {
  const [squash] = useField("squash");
  return (
    <>
      <Check name="squash" label="Squash into one commit" />
      {squash && suggested !== undefined && (
        <TextArea label="Commit message" name="message" rows={6} defaultValue={suggested} />
      )}
    </>
  );
}

function LandDialog({ graph, onClose }: { graph: Graph; onClose(): void }) {
  const about = { project_id: useTeam().project_id, graph_id: graph.id };
  const suggested = useRead("graph_result", about).data?.commitMessage;

  // What is landed is what was on screen when the dialog opened.
  const [expected_revision] = useState(graph.revision);
  return (
    <FormDialog
      title={`Land ${graph.name}`}
      description={`This merges ${graph.branch} into a branch of yours. A conflict or a failed check changes nothing.`}
      submit="Land"
      draft={`land ${graph.id}`}
      onClose={onClose}
      remedy={({ message }) =>
        message.includes("catch-up") && (
          <Action
            done="The team is merging your branch into the graph."
            run={() => call("graph_catch_up", about).then(onClose)}
          >
            Have the team merge it
          </Action>
        )
      }
      onSubmit={async ({ given, isOn }) => {
        const squash = isOn("squash");
        const message = squash ? given("message") : undefined;
        const { landedBranch, warnings } = await call("graph_land", {
          ...about,
          into: given("into"),
          squash,
          message,
          expected_revision,
        });
        tell(`Landed on ${landedBranch ?? "the detached HEAD"}.`, warnings);
      }}
    >
      <Input
        label="Branch"
        name="into"
        placeholder={graph.landsOn ?? "The one that is checked out"}
        hint={graph.baseBranch && `The graph started from ${graph.baseBranch}.`}
      />
      <SquashFields suggested={suggested} />
    </FormDialog>
  );
}

/** Land for a graph that is ready, and Revert for one that has landed. */
export function LandingButtons({ graph }: { graph: Graph }) {
  const { project_id } = useTeam();
  // A pull request is merged, and reverted, on its forge.
  if (graph.pullRequest) return null;
  if (graph.hasWorkToLand)
    return (
      <>
        <PublishButton graph={graph} />
        <Opens look="primary" icon={GitMergeIcon} dialog={(close) => <LandDialog graph={graph} onClose={close} />}>
          Land
        </Opens>
      </>
    );
  if (!graph.landedCommit || graph.revertedCommit) return null;
  return (
    <FormButton
      button={{ children: "Revert" }}
      title={`Revert ${graph.name}`}
      description={`This adds a commit to ${graph.landedBranch ?? "your checkout"} that undoes it. Your later changes stay.`}
      submit="Revert"
      look="danger"
      onSubmit={async () =>
        tell("Reverted.", (await call("graph_revert", { project_id, graph_id: graph.id })).warnings)
      }
    />
  );
}
