import type { ReactNode } from "react";
import { variablesIn, variablesInWords } from "../../../src/core/variables.ts";
import { reviewPolicies } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import { StaffingFields, teamStaffingIn } from "../teams/staffing-fields.tsx";
import { ArchiveTeam, RenameTeam } from "../teams/team-actions.tsx";
import { ForOwner } from "../ui/button.tsx";
import { Check, Input, Select, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { Form } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { TeamBudgets } from "./budgets.tsx";
import { ForgeSettings } from "./forge-settings.tsx";
import { TeamFile } from "./team-file.tsx";

const reviewers = [
  ["shared", "The Coordinator, except for boundaries"],
  ["owner", "Only you"],
  ["coordinator", "The Coordinator, for everything"],
] as const;

function General() {
  const { team, project_id } = useTeam();
  function save(values: Values) {
    const { text, given, lines, number, choice, isOn } = values;
    const staffing = teamStaffingIn(values);
    return call("team_update", {
      project_id,
      ...staffing,
      model_id: staffing.backend === "native" ? (staffing.model_id ?? null) : undefined,
      workspace: given("workspace") ?? null,
      check: given("check") ?? null,
      setup: given("setup") ?? null,
      base: given("base") ?? null,
      resume_tasks: isOn("resumeTasks"),
      notify: isOn("notifyAll") ? "all" : "escalations",
      allowed_commands: lines("commands"),
      // A value of several lines could not be read back from the box, so it is sent only if it was edited.
      env: text("env") === variablesInWords(team.env).join("\n").trim() ? undefined : variablesIn(lines("env")),
      copy: lines("copy"),
      network: lines("network").length > 0 ? lines("network") : team.network?.length === 0 ? [] : null,
      topic_budget: number("topicBudget"),
      breaker: number("breaker"),
      ask_timeout: given("askTimeout"),
      reviewer: choice("reviewer", reviewPolicies),
      auto_review: isOn("autoReview"),
      context_memories: number("contextMemories"),
      context_tokens: number("contextTokens"),
    });
  }
  const count = (name: "topicBudget" | "breaker" | "contextMemories" | "contextTokens") => ({
    name,
    type: "number",
    min: 0,
    required: true,
    defaultValue: team[name],
  });
  const part = (title: string, fields: ReactNode) => (
    <Section title={title}>
      <div className="card grid gap-4 p-4 sm:grid-cols-2">{fields}</div>
    </Section>
  );
  return (
    <Form
      submit="Save"
      success="Saved."
      onSubmit={save}
      extra={
        <span className="row mr-auto">
          {" "}
          <RenameTeam /> <ArchiveTeam />
        </span>
      }
    >
      {part("Members' defaults", <StaffingFields current={team} />)}
      {part(
        "Workspace",
        <>
          <Input label="Folder" name="workspace" defaultValue={team.workspace ?? ""} className="sm:col-span-2" />
          <Input
            label="Check command"
            name="check"
            defaultValue={team.check ?? ""}
            placeholder="npm test"
            hint="A graph's changes must pass it."
          />
          <Input
            label="Setup command"
            name="setup"
            defaultValue={team.setup ?? ""}
            placeholder="npm ci"
            hint="It prepares each worktree, and can install packages."
          />
          <Input
            label="Base branch"
            name="base"
            defaultValue={team.base ?? ""}
            placeholder="The one that is checked out"
            hint="Where graphs start and land."
          />
          <div className="grid content-end gap-2">
            <Check name="resumeTasks" defaultChecked={team.resumeTasks} label="Go on with tasks after a restart" />
            <Check
              name="notifyAll"
              defaultChecked={team.notify === "all"}
              label="Push all that needs you to Telegram"
              hint="Otherwise only escalations."
            />
          </div>
        </>,
      )}
      {part(
        "Commands",
        <>
          <TextArea
            label="Allowed commands"
            name="commands"
            rows={2}
            placeholder="npm test *"
            defaultValue={team.allowedCommands.join("\n")}
            hint="One a line. They need no approval, whatever the permission."
          />
          <TextArea
            label="Network"
            name="network"
            rows={2}
            placeholder="packages"
            defaultValue={team.network?.join("\n")}
            hint="One a line: packages, a domain, or localhost:PORT. With none, only setup has a network."
          />
          <TextArea
            label="Variables"
            name="env"
            rows={2}
            placeholder="NODE_ENV=test"
            defaultValue={variablesInWords(team.env).join("\n")}
            hint="One a line. A name alone passes on the host's value, which is never stored."
          />
          <TextArea
            label="Files to copy"
            name="copy"
            rows={2}
            placeholder=".env"
            defaultValue={team.copy.join("\n")}
            hint="One glob a line. These ignored files are copied to each worktree."
          />
        </>,
      )}
      {part(
        "Loop guards",
        <>
          <Input label="Exchanges a topic" hint="Before the topic comes to you." {...count("topicBudget")} />
          <Input
            label="Exchanges without a word from you"
            hint="Before the whole team is parked."
            {...count("breaker")}
          />
          <Input
            label="How long an ask waits"
            name="askTimeout"
            required
            hint="Such as 90s, 15m or 2h."
            defaultValue={team.askTimeout % 60 ? `${team.askTimeout}s` : `${team.askTimeout / 60}m`}
          />
        </>,
      )}
      {part(
        "Memory",
        <>
          <Input label="Memories in a turn's context" {...count("contextMemories")} />
          <Input label="Tokens in a turn's context" {...count("contextTokens")} />
          <Select label="Who reviews beside you" name="reviewer" defaultValue={team.reviewer} choices={reviewers} />
          <Check
            name="autoReview"
            defaultChecked={team.autoReview}
            label="Review when the team rests"
            hint="Wakes the Scribe and the Coordinator."
            className="self-end"
          />
        </>,
      )}
    </Form>
  );
}

export const TeamSettingsPage = () => (
  <Page title="Team settings">
    <ForOwner>
      <UrlTabs
        label="Team settings"
        tabs={{
          general: ["General", <General key="general" />],
          budgets: ["Budgets", <TeamBudgets key="budgets" />],
          forge: ["Forge", <ForgeSettings key="forge" />],
          file: ["File", <TeamFile key="file" />],
        }}
      />
    </ForOwner>
  </Page>
);
