import { useNavigate } from "@tanstack/react-router";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { teamPath, useMayChange } from "../api/team.ts";
import { HowToAddKey } from "../settings/how-to-add-key.tsx";
import { Input } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Mishap } from "../ui/mishap.tsx";
import { Page, Section } from "../ui/page.tsx";
import { RepositorySetup } from "./repository-setup.tsx";
import { StaffingFields, staffingFields, teamStaffingIn } from "./staffing-fields.tsx";

export function NewTeamPage({ isFirst = false }) {
  const navigate = useNavigate();
  const host = useRead("host_get", {});
  const [made] = useUrlState("made");
  async function create(values: Values) {
    const { name } = await call("team_create", {
      name: values.text("name"),
      workspace: values.given("workspace"),
      ...teamStaffingIn(values),
      context_related: true,
    });
    await navigate({ to: teamPath(name, "/team") });
  }
  if (!useMayChange()) return <Mishap title="Only the owner makes teams" detail="You are signed in as a viewer." />;
  return (
    <Page
      title={isFirst ? "Welcome to Troupe" : "New team"}
      subtitle="Choose what the team runs on and where it works. Nothing is spent until you give it work."
    >
      <Loaded read={host}>
        {({ repository, backend, model, choices, codingAgents: found }) => (
          <>
            {!model && choices.length === 0 && <HowToAddKey />}
            <Section
              title="From a repository"
              caption="Troupe finds its commands, and proposes a small team with a daily budget."
            >
              <div className="card grid grid-cols-1 gap-3 p-5">
                <RepositorySetup
                  repository={repository}
                  made={made}
                  onMade={(name) => navigate({ to: "/new", search: { made: name } })}
                />
              </div>
            </Section>
            {!made && (
              <Section title="Or an empty team">
                <div className="card p-5">
                  <Form
                    submit="Create team"
                    onSubmit={create}
                    initial={staffingFields({
                      permission: "auto",
                      backend:
                        (backend === "native" && !model && found.find(({ isInstalled }) => isInstalled)?.name) ||
                        backend,
                    })}
                  >
                    <Input label="Name" name="name" required placeholder="web-app" />
                    <Input
                      label="Workspace"
                      name="workspace"
                      defaultValue={repository ?? ""}
                      placeholder="/path/to/repository"
                      hint="A folder on the host's machine. Without one, members can talk but not build."
                    />
                    <StaffingFields />
                  </Form>
                </div>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
