import type { ReactNode } from "react";
import { variablesIn, variablesInWords } from "../../../src/core/variables.ts";
import { reviewPolicies } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Team } from "../api/types.ts";
import { StaffingFields, staffingFields, teamStaffingIn } from "../teams/staffing-fields.tsx";
import { checked, type Fields } from "../ui/edits.ts";
import { Check, Input, Select, TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { durationInWords } from "../ui/format.tsx";
import { Section } from "../ui/page.tsx";

const reviewers = [
  ["shared", "The Coordinator, except for boundaries"],
  ["owner", "Only you"],
  ["coordinator", "The Coordinator, for everything"],
] as const;

const teamFields = (team: Team): Fields => ({
  ...staffingFields(team),
  workspace: team.workspace ?? "",
  check: team.check ?? "",
  setup: team.setup ?? "",
  base: team.base ?? "",
  resume_tasks: checked(team.resumeTasks),
  notify: checked(team.notify === "all"),
  allowed_commands: team.allowedCommands.join("\n"),
  network: team.network?.join("\n") ?? "",
  env: variablesInWords(team.env).join("\n"),
  copy: team.copy.join("\n"),
  setup_inputs: team.setupInputs.join("\n"),
  topic_budget: String(team.topicBudget),
  breaker: String(team.breaker),
  ask_timeout: durationInWords(team.askTimeout),
  context_memories: String(team.contextMemories),
  context_tokens: String(team.contextTokens),
  reviewer: team.reviewer,
  auto_review: checked(team.autoReview),
  context_related: checked(team.contextRelated),
});

function settingsIn(values: Values) {
  const { given, lines, number, choice, isOn, duration } = values;
  const staffing = teamStaffingIn(values);
  return {
    ...staffing,
    model_id: staffing.backend === "native" ? (staffing.model_id ?? null) : undefined,
    workspace: given("workspace") ?? null,
    check: given("check") ?? null,
    setup: given("setup") ?? null,
    base: given("base") ?? null,
    resume_tasks: isOn("resume_tasks"),
    notify: isOn("notify") ? "all" : "escalations",
    allowed_commands: lines("allowed_commands"),
    network: lines("network").length > 0 ? lines("network") : null,
    env: variablesIn(lines("env")),
    copy: lines("copy"),
    setup_inputs: lines("setup_inputs"),
    topic_budget: number("topic_budget"),
    breaker: number("breaker"),
    ask_timeout: duration("ask_timeout"),
    context_memories: number("context_memories"),
    context_tokens: number("context_tokens"),
    reviewer: choice("reviewer", reviewPolicies),
    auto_review: isOn("auto_review"),
    context_related: isOn("context_related"),
  } as const;
}

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <Section title={title}>
    <div className="card grid gap-4 p-4 sm:grid-cols-2">{children}</div>
  </Section>
);

const COUNT = { type: "number", min: 0, required: true };

export function GeneralSettings() {
  const { team, project_id } = useTeam();
  return (
    <Form
      submit="Save"
      success="Saved."
      draft="settings"
      saved={teamFields(team)}
      onSubmit={(values) =>
        call("team_update", { project_id, expected_revision: team.revision, ...values.edited(settingsIn(values)) })
      }
      isSticky
    >
      <Part title="Members' defaults">
        <StaffingFields />
      </Part>
      <Part title="Workspace">
        <Input label="Folder" name="workspace" className="sm:col-span-2" />
        <Input label="Check command" name="check" placeholder="npm test" hint="A graph's changes must pass it." />
        <Input
          label="Setup command"
          name="setup"
          placeholder="npm ci"
          hint="It prepares each worktree, and can install packages."
        />
        <Input
          label="Base branch"
          name="base"
          placeholder="The one that is checked out"
          hint="Where graphs start and land."
        />
        <div className="grid content-end gap-2">
          <Check name="resume_tasks" label="Go on with tasks after a restart" />
          <Check name="notify" label="Push all that needs you to Telegram" hint="Otherwise only escalations." />
        </div>
      </Part>
      <Part title="Commands">
        <TextArea
          label="Allowed commands"
          name="allowed_commands"
          rows={2}
          placeholder="npm test *"
          hint="One a line. They need no approval, whatever the permission."
        />
        <TextArea
          label="Network"
          name="network"
          rows={2}
          placeholder="packages"
          hint="One a line: packages, a domain, or localhost:PORT. With none, only setup has a network."
        />
        <TextArea
          label="Variables"
          name="env"
          rows={2}
          placeholder="NODE_ENV=test"
          hint="One a line. A name alone passes on the host's value, which is never stored."
        />
        <TextArea
          label="Files to copy"
          name="copy"
          rows={2}
          placeholder=".env"
          hint="One glob a line. These ignored files are copied to each worktree."
        />
        <TextArea
          label="Files that setup reads"
          name="setup_inputs"
          rows={2}
          placeholder="package-lock.json"
          hint="One a line. While none of them changes, what setup made is used again."
        />
      </Part>
      <Part title="Loop guards">
        <Input label="Exchanges a topic" name="topic_budget" hint="Before the topic comes to you." {...COUNT} />
        <Input
          label="Exchanges without a word from you"
          name="breaker"
          hint="Before the whole team is parked."
          {...COUNT}
        />
        <Input label="How long an ask waits" name="ask_timeout" required hint="Such as 90s, 15m or 2h." />
      </Part>
      <Part title="Memory">
        <Input label="Memories in a turn's context" name="context_memories" {...COUNT} />
        <Input label="Tokens in a turn's context" name="context_tokens" {...COUNT} />
        <Select label="Who reviews beside you" name="reviewer" choices={reviewers} />
        <Check
          name="auto_review"
          label="Review when the team rests"
          hint="Wakes the Scribe and the Coordinator."
          className="self-end"
        />
        <Check
          name="context_related"
          label="Give members what matches their work"
          hint="Any approved decision or memory, within the budget."
        />
      </Part>
    </Form>
  );
}
