import { Link } from "@tanstack/react-router";
import { PlusIcon, SparklesIcon, WorkflowIcon } from "lucide-react";
import { plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { State } from "../ui/badge.tsx";
import { buttonClass, ForOwner } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { GiveGoal, GoalsInPlanning } from "./goal-dialog.tsx";

export const graphState = ({ status, landedCommit, revertedCommit, hasWorkToLand }: ItemOf<"graph_list">) =>
  revertedCommit ? "reverted" : landedCommit ? "landed" : hasWorkToLand ? "ready_for_review" : status;

export function GraphsPage() {
  const { project_id, path, active } = useTeam();
  const list = usePages("graph_list", { project_id });
  const actions = (
    <ForOwner>
      {active.length > 0 && (
        <FormButton
          button={{ icon: SparklesIcon, children: "Draft from a goal" }}
          title="Draft from a goal"
          description="The Coordinator drafts the graph. Nothing runs until you start it."
          submit="Ask the Coordinator"
          success="The Coordinator has the goal. Its draft will show here."
          onSubmit={({ text }) => call("graph_draft", { project_id, goal: text("goal") })}
        >
          <TextArea label="Goal" name="goal" required />
        </FormButton>
      )}
      <GiveGoal />
      <Link to={path("/graphs/new")} className={buttonClass()}>
        <PlusIcon size={15} /> New graph
      </Link>
    </ForOwner>
  );
  return (
    <Page
      title="Graphs"
      subtitle="Tasks that the host schedules, checks and merges."
      actions={list.data?.length !== 0 && actions}
    >
      <GoalsInPlanning />
      <Paged
        list={list}
        empty={
          <Empty icon={WorkflowIcon} title="No graphs yet" action={actions}>
            Each task is built in a worktree of its own, and is done only once it passes its check and is merged.
          </Empty>
        }
      >
        {(graph) => {
          const total = Object.values(graph.counts).reduce((sum, count) => sum + count, 0);
          return (
            <li key={graph.id} className="row">
              <Link to={path(`/graphs/${graph.id}`)} className="font-medium hover:underline">
                {graph.name}
              </Link>
              <State is={graphState(graph)} />
              <span className="meta ml-auto">
                {graph.counts.completed ?? 0} of {plural(total, "task")} completed
              </span>
              <Time at={graph.updatedAt} />
            </li>
          );
        }}
      </Paged>
    </Page>
  );
}
