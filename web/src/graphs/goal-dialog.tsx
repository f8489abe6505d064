import { Link, useNavigate } from "@tanstack/react-router";
import { TargetIcon } from "lucide-react";
import { clip } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useAll, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { AttachButton, DropArea, useAttachments } from "../thread/attachments.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Input, Select, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { noteWarnings } from "../ui/notes.ts";
import { Notice } from "../ui/page.tsx";

function PublishChoice() {
  const forge = useRead("forge_get", { project_id: useTeam().project_id }).data;
  return forge && <Check name="publish" label="Open a pull request for it" hint="A goal of #123 takes that issue." />;
}

export function GiveGoal() {
  const { project_id, path, active } = useTeam();
  const navigate = useNavigate();

  const attachments = useAttachments("goal");
  const builders = active
    .filter(({ isSystem }) => !isSystem)
    .map(({ name }) => [name, `${name}, as one task with no plan`] as const);

  async function give({ text, given, isOn }: Values): Promise<void> {
    const request = {
      project_id,
      goal: text("goal"),
      to: given("to"),
      base: given("base"),
      start: !isOn("plan"),
      publish: isOn("publish"),
      attachments: attachments.ids,
    };
    const { graphId, warnings } = await call("graph_draft", request);
    attachments.remove(attachments.ids);
    noteWarnings(warnings);
    await navigate({ to: path(graphId ? `/graphs/${graphId}` : "/graphs") });
  }

  return (
    <FormButton
      button={{
        look: "primary",
        icon: TargetIcon,
        children: "Give a goal",
        missing: builders.length === 0 && "Add a member first",
      }}
      title="Give a goal"
      description="The team plans it, builds it in worktrees and checks it. Your own files change only when you land it."
      submit="Run"
      missing={attachments.missing}
      onSubmit={give}
    >
      <DropArea attachments={attachments}>
        <TextArea
          label="Goal"
          name="goal"
          required
          rows={5}
          hint="Paste or drop screenshots, logs and documents here."
        />
        <AttachButton attachments={attachments}>Attach files</AttachButton>
      </DropArea>
      <div className="grid gap-4 sm:grid-cols-2">
        <Select label="For" name="to" none="The Coordinator, to plan" choices={builders} />
        <Input label="Base branch" name="base" placeholder="The one that is checked out" />
      </div>
      <Check name="plan" label="Show me the plan before it starts" />
      <PublishChoice />
    </FormButton>
  );
}

export function GoalsInPlanning() {
  const { project_id, path } = useTeam();
  return useAll("goal_list", { project_id, status: "planning" })
    .slice(0, 3)
    .map(({ id, text, topic }) => (
      <Notice
        key={id}
        tone="accent"
        action={
          <Link to={path("")} search={{ topic }} className="link">
            Follow
          </Link>
        }
      >
        The Coordinator has this goal to plan: {clip(text, 200)}
      </Notice>
    ));
}
