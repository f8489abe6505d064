import { Link } from "@tanstack/react-router";
import { useRead } from "../api/queries.ts";
import { WithTeam } from "../teams/with-team.tsx";
import { buttonClass } from "../ui/button.tsx";
import { OwnerOnly } from "../ui/owner-only.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { TeamBudgets } from "./budgets.tsx";
import { Messaging } from "./messaging.tsx";
import { Models } from "./models.tsx";
import { Peers } from "./peers.tsx";
import { Profiles } from "./profiles.tsx";
import { Tokens } from "./tokens.tsx";

function AllBudgets() {
  const teams = useRead("team_list", { limit: 500 }).data?.items;
  if (teams?.length === 0)
    return (
      <Empty
        title="Budgets belong to teams"
        action={
          <Link to="/new" className={buttonClass("primary")}>
            New team
          </Link>
        }
      />
    );
  return teams?.map(({ name }) => (
    <WithTeam key={name} name={name}>
      <TeamBudgets />
    </WithTeam>
  ));
}

export const SettingsPage = () => (
  <Page title="Settings">
    <OwnerOnly can="see the host's settings">
      <UrlTabs
        label="Settings"
        tabs={{
          models: ["Models", <Models key="models" />],
          profiles: ["Profiles", <Profiles key="profiles" />],
          budgets: ["Budgets", <AllBudgets key="budgets" />],
          messaging: ["Messaging", <Messaging key="messaging" />],
          peers: ["Peers", <Peers key="peers" />],
          tokens: ["Tokens", <Tokens key="tokens" />],
        }}
      />
    </OwnerOnly>
  </Page>
);
