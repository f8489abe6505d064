import { call } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Budget } from "../api/types.ts";
import { FormButton } from "../ui/dialog.tsx";
import type { Fields } from "../ui/edits.ts";
import { Input } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { budgetInWords } from "../ui/format.tsx";
import { ROWS } from "../ui/loaded.tsx";
import { noteWarnings } from "../ui/notes.ts";
import { Section } from "../ui/page.tsx";

const whenEmpty = (inherited: number | undefined) => (inherited === undefined ? "No limit" : `${inherited} (profile)`);

export const budgetFields = ({ dollars, tokens, turns }: Budget): Fields => ({
  dollars: String(dollars ?? ""),
  tokens: String(tokens ?? ""),
  turns: String(turns ?? ""),
});

/** `inherited` is what holds where a field is left empty. It is only shown, so that it goes on following its profile. */
export const BudgetFields = ({ inherited }: { inherited?: Budget | undefined }) => (
  <div className="grid grid-cols-3 gap-3">
    <Input
      label="Dollars a day"
      name="dollars"
      type="number"
      min={0}
      step="any"
      placeholder={whenEmpty(inherited?.dollars)}
    />
    <Input label="Tokens a day" name="tokens" type="number" min={0} placeholder={whenEmpty(inherited?.tokens)} />
    <Input label="Turns a day" name="turns" type="number" min={0} placeholder={whenEmpty(inherited?.turns)} />
  </div>
);

export const budgetIn = ({ number }: Values): Budget => ({
  dollars: number("dollars"),
  tokens: number("tokens"),
  turns: number("turns"),
});

export function TeamBudgets() {
  const { team, active, project_id } = useTeam();
  const profiles = useAll("profile_list");
  const payers = [
    { ...team, label: "The whole team", member_name: undefined, ownBudget: team.budget, profile: null },
    ...active.map((member) => ({ ...member, label: member.name, member_name: member.name })),
  ];
  return (
    <Section
      title={`Daily budgets of ${team.name}`}
      caption="Whoever has spent its budget is parked until the next UTC day, or until you allow more."
    >
      <ul className={ROWS}>
        {payers.map(({ label, member_name, budget, ownBudget, profile, revision }) => (
          <li key={label} className="row !py-2">
            <span className="font-medium">{label}</span>
            <span className="ml-auto text-muted">{budgetInWords(budget)}</span>
            <FormButton
              button={{ children: "Edit", "aria-label": `Edit the budget of ${label.replace("The", "the")}` }}
              title={`Budget: ${label}`}
              submit="Save"
              saved={budgetFields(ownBudget)}
              onSubmit={async (values) => {
                const { dollars = null, tokens = null, turns = null } = budgetIn(values);
                const change = {
                  member_name,
                  expected_revision: revision,
                  ...values.edited({ dollars, tokens, turns }),
                };
                noteWarnings((await call("budget_set", { project_id, ...change })).warnings);
              }}
            >
              <BudgetFields inherited={profiles.find(({ name }) => name === profile)?.budget} />
            </FormButton>
          </li>
        ))}
      </ul>
    </Section>
  );
}
