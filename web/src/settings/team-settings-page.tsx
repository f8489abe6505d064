import { useMayChange, useTeam } from "../api/team.ts";
import { ArchiveTeam, RenameTeam } from "../teams/team-actions.tsx";
import { backendNames, durationInWords, inWords } from "../ui/format.tsx";
import { Facts, Notice, Page } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { TeamBudgets } from "./budgets.tsx";
import { ForgeSettings } from "./forge-settings.tsx";
import { GeneralSettings } from "./general-settings.tsx";
import { TeamFile } from "./team-file.tsx";

/** For a viewer, and for anybody while the team is archived. */
function ReadOnlySettings() {
  const { team } = useTeam();
  return (
    <>
      <Notice tone="plain">
        {team.archivedAt ? "These can be changed once the team is restored." : "Only the owner can change these."}
      </Notice>
      <div className="card p-4">
        <Facts
          facts={{
            "Runs on": [backendNames[team.backend], team.model].filter(Boolean).join(", "),
            Permission: inWords(team.permission),
            Folder: team.workspace ?? "None",
            "Check command": team.check ?? "None",
            "Setup command": team.setup ?? "None",
            "Base branch": team.base,
            "Allowed commands": team.allowedCommands.join(", "),
            Network: team.network?.join(", "),
            "Exchanges a topic": team.topicBudget,
            "An ask waits": durationInWords(team.askTimeout),
          }}
        />
      </div>
      <TeamBudgets />
    </>
  );
}

export const TeamSettingsPage = () => (
  <Page
    title="Team settings"
    actions={
      <>
        <RenameTeam />
        <ArchiveTeam />
      </>
    }
  >
    {useMayChange() ? (
      <UrlTabs
        label="Team settings"
        tabs={{
          general: ["General", <GeneralSettings key="general" />],
          budgets: ["Budgets", <TeamBudgets key="budgets" />],
          forge: ["Forge", <ForgeSettings key="forge" />],
          file: ["File", <TeamFile key="file" />],
        }}
      />
    ) : (
      <ReadOnlySettings />
    )}
  </Page>
);
