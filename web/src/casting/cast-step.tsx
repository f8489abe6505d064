import { groupBy, oneOf } from "../../../src/core/lists.ts";
import { someOf } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { CARD_CHOICE, Check, Group, Select, TextArea, toggled } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { inWords } from "../ui/format.tsx";
import { Fold, Section } from "../ui/page.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { requestFor, type useBrief } from "./brief.ts";

const buttons = { free_text: "Formulate →", scenario: "Review", analysis: "Analyze →" };
const sizes = Array.from({ length: 12 }, (_, index) => String(index + 1));

export function CastStep({
  brief,
  edit,
  onProposed,
}: Pick<ReturnType<typeof useBrief>, "brief" | "edit"> & { onProposed(): void }) {
  const { team, active, project_id } = useTeam();
  const present = active.filter(({ isSystem }) => !isSystem).map(({ name }) => name);
  const roles = useAll("catalog_list_roles");
  const scenarios = useAll("catalog_list_scenarios");
  const universes = useAll("catalog_list_universes").filter(
    ({ id }) => team.universes.length === 0 || team.universes.includes(id),
  );
  const { mode } = brief;

  /** The same choices lead back to the same proposal, with its amendments, and pay for no second model call unless the first failed. */
  async function propose(): Promise<void> {
    const input = requestFor(brief, scenarios, present.length > 0);
    const request = JSON.stringify(input);
    const { proposed } = brief;
    const earlier =
      proposed?.request === request &&
      (await call("cast_get", { project_id, proposal_id: proposed.id }).catch(() => undefined));
    const { proposalId: id } =
      (earlier && !earlier.isFallback && earlier) || (await call("team_cast", { project_id, ...input }));
    edit({ proposed: { id, request } });
    onProposed();
  }

  const size = (
    <div className="grid gap-4 sm:grid-cols-2">
      {present.length > 0 && (
        <Select
          label="The present team"
          value={brief.startsOver ? "recast" : "augment"}
          onChoose={(intent) => edit({ startsOver: intent === "recast" })}
          choices={[
            ["augment", "Stays, and is added to"],
            ["recast", "Is replaced"],
          ]}
          hint={
            brief.startsOver
              ? "A member whose role is chosen again stays."
              : `The model is told of ${someOf(present, 5)}.`
          }
        />
      )}
      <Select
        label={present.length > 0 && !brief.startsOver ? "Members to add" : "Team size"}
        none="As many as it needs"
        value={brief.size}
        onChoose={(chosen) => edit({ size: chosen })}
        choices={sizes}
      />
    </div>
  );
  const formulate = (
    <>
      <TextArea
        label="Goal"
        name="goal"
        value={brief.goal}
        onChange={({ target }) => edit({ goal: target.value })}
        placeholder="An orders API with a React front end"
        hint="Describe the work in plain language. The team's model picks roles from the catalog, and keeps any that you check."
      />
      {size}
    </>
  );
  const templates = (
    <Group label="Template" className="sm:grid-cols-2 lg:grid-cols-3">
      {scenarios.map(({ id, title, summary, roleIds }) => (
        <Check
          key={id}
          type="radio"
          name="scenario"
          className={CARD_CHOICE}
          label={<span className="font-medium">{title}</span>}
          hint={summary}
          checked={brief.scenario === id}
          onChange={() => edit({ scenario: id, roles: roleIds })}
        />
      ))}
    </Group>
  );
  const analyze = (
    <>
      <p className="text-muted">
        Troupe looks at the workspace's file names, package manifests and README, and suggests roles. It opens nothing
        else.
      </p>
      {size}
    </>
  );
  const missing = {
    free_text: !brief.goal.trim() && "Describe a goal first",
    scenario: brief.roles.length === 0 && "Choose a template or at least one role",
    analysis: !team.workspace && "The team needs a workspace first",
  }[mode];

  return (
    <Form submit={buttons[mode]} missing={missing} onSubmit={propose} isSticky>
      <Tabs
        label="How to cast"
        value={mode}
        onChoose={(chosen) => edit({ mode: oneOf(["free_text", "scenario", "analysis"], chosen) })}
        tabs={{
          free_text: ["Formulate", formulate],
          scenario: ["Template", templates],
          analysis: ["Analyze", analyze],
        }}
      />
      <Section title="Roles">
        <div className="card gap-6 p-4 pb-0 sm:columns-2 lg:columns-3">
          {[...groupBy(roles, ({ area }) => area)].map(([area, some]) => (
            <div key={area} className="break-inside-avoid pb-4">
              <Group label={inWords(area)} className="!gap-1">
                {some.map(({ id, title, summary }) => (
                  <Check
                    key={id}
                    label={title}
                    title={summary}
                    checked={brief.roles.includes(id)}
                    onChange={() => edit({ roles: toggled(brief.roles, id) })}
                  />
                ))}
              </Group>
            </div>
          ))}
        </div>
      </Section>
      <Fold summary="Universe" open={brief.universe !== "" || undefined}>
        <Select
          bare
          label="Universe"
          name="universe"
          className="max-w-sm"
          none={team.universe ? `The team's own (${inWords(team.universe)})` : "Random (any universe)"}
          value={brief.universe}
          onChoose={(universe) => edit({ universe })}
          choices={universes.map(({ id, title, names }) => [
            id,
            names.length > 0 ? `${title}: ${names.slice(0, 3).join(", ")}…` : title,
          ])}
          hint="A team's names come from one universe, and are permanent."
        />
      </Fold>
    </Form>
  );
}
