import { toast } from "sonner";

import { plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Team } from "../api/types.ts";
import { FormButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { compact, money } from "../ui/format.tsx";
import { ROWS } from "../ui/loaded.tsx";
import { Section } from "../ui/page.tsx";

type Budget = Team["budget"];

const whenEmpty = (own: number | undefined, inherited: number | undefined) =>
  own === undefined && inherited !== undefined ? `${inherited} (profile)` : "No limit";

/** `inherited` is what holds where a field is left empty. It is only shown, so that it goes on following its profile. */
export const BudgetFields = ({ budget, inherited }: { budget?: Budget; inherited?: Budget }) => (
  <div className="grid grid-cols-3 gap-3">
    <Input
      label="Dollars a day"
      name="dollars"
      type="number"
      min={0}
      step="any"
      placeholder={whenEmpty(budget?.dollars, inherited?.dollars)}
      defaultValue={budget?.dollars}
    />
    <Input
      label="Tokens a day"
      name="tokens"
      type="number"
      min={0}
      placeholder={whenEmpty(budget?.tokens, inherited?.tokens)}
      defaultValue={budget?.tokens}
    />
    <Input
      label="Turns a day"
      name="turns"
      type="number"
      min={0}
      placeholder={whenEmpty(budget?.turns, inherited?.turns)}
      defaultValue={budget?.turns}
    />
  </div>
);

export const budgetIn = ({ number }: Values): Budget => ({
  dollars: number("dollars"),
  tokens: number("tokens"),
  turns: number("turns"),
});

const budgetInWords = ({ dollars, tokens, turns }: Budget) =>
  [
    dollars !== undefined && money(dollars),
    tokens !== undefined && `${compact(tokens)} tokens`,
    turns !== undefined && plural(turns, "turn"),
  ]
    .filter(Boolean)
    .join(", ") || "No limit";

export function TeamBudgets() {
  const { team, active, project_id } = useTeam();
  const payers = [
    { label: "The whole team", member_name: undefined, budget: team.budget, ownBudget: team.budget },
    ...active.map(({ name, budget, ownBudget }) => ({ label: name, member_name: name, budget, ownBudget })),
  ];
  return (
    <Section
      title={`Daily budgets of ${team.name}`}
      caption="Whoever has spent its budget is parked until the next UTC day, or until you allow more."
    >
      <ul className={ROWS}>
        {payers.map(({ label, member_name, budget, ownBudget }) => (
          <li key={label} className="row !py-2">
            <span className="font-medium">{label}</span>
            <span className="ml-auto text-muted">{budgetInWords(budget)}</span>
            <FormButton
              button={{ children: "Edit", "aria-label": `Edit the budget of ${label.replace("The", "the")}` }}
              title={`Budget: ${label}`}
              submit="Save"
              onSubmit={async (values) => {
                const { dollars = null, tokens = null, turns = null } = budgetIn(values);
                const { warnings } = await call("budget_set", { project_id, member_name, dollars, tokens, turns });
                for (const warning of warnings) toast.warning(warning, { duration: Infinity, closeButton: true });
              }}
            >
              <BudgetFields budget={ownBudget} inherited={budget} />
            </FormButton>
          </li>
        ))}
      </ul>
    </Section>
  );
}
