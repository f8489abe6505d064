import { Link } from "@tanstack/react-router";
import { ChartColumnIcon } from "lucide-react";
import { oneOf } from "../../../src/core/lists.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { WaitingOnYou } from "../approvals/waiting-on-you.tsx";
import { buttonClass, ForOwner } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { compact, money } from "../ui/format.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Empty, Meter, Notice, Page, Section, Table } from "../ui/page.tsx";
import { Chart } from "./chart.tsx";

type Usage = OutputOf<"usage_get">;
type Sums = Usage["total"];

const units = {
  tokens: {
    label: "Tokens",
    of: (sums: Sums) => sums.inputTokens + sums.outputTokens,
    format: (value: number) => compact(value),
  },
  dollars: { label: "Cost", of: (sums: Sums) => sums.pricedDollars, format: money },
  turns: { label: "Turns", of: (sums: Sums) => sums.turns, format: (value: number) => compact(value) },
};
const unitNames = ["tokens", "dollars", "turns"] as const;

function Budgets({ usage, today }: { usage: Usage; today: string }) {
  const { team, active, path } = useTeam();
  const payers = [
    { name: "The team", budget: team.budget, spent: usage.days.find(({ name }) => name === today) },
    ...active.map(({ name, budget }) => ({
      name,
      budget,
      spent: usage.membersByDay.find((row) => row.day === today && row.name === name),
    })),
  ];
  const rows = payers.flatMap(({ name, budget, spent }) =>
    unitNames.flatMap((unit) =>
      budget[unit] === undefined ? [] : { name, unit, limit: budget[unit], used: spent ? units[unit].of(spent) : 0 },
    ),
  );
  const edit = (
    <ForOwner>
      <Link to={path("/settings")} search={{ tab: "budgets" }} className={buttonClass()}>
        Set budgets
      </Link>
    </ForOwner>
  );
  return (
    <Section
      title="Today against budgets"
      caption={rows.length === 0 ? "No budget is set, so nothing limits a day's spending." : "Days run by UTC."}
      actions={edit}
    >
      <div className="card grid gap-x-8 gap-y-4 p-4 empty:hidden sm:grid-cols-2">
        {rows.map(({ name, unit, limit, used }) => {
          const words = `${units[unit].format(used)} of ${units[unit].format(limit)}${unit === "dollars" ? "" : ` ${unit}`}`;
          return (
            <div key={`${name} ${unit}`} className="grid gap-1.5">
              <p className="flex justify-between gap-2">
                {name} <span className="text-muted tabular-nums">{words}</span>
              </p>
              <Meter label={words} value={used} of={limit} />
            </div>
          );
        })}
      </div>
    </Section>
  );
}

const exact = (count: number) => count.toLocaleString("en");

function Counts({ usage: { members, total } }: { usage: Usage }) {
  return (
    <Section title="Exact counts" caption="Cached tokens are a part of the input.">
      <div className="card">
        <Table className="w-full text-right tabular-nums [&_tr>*]:px-3.5 [&_tr>*]:py-2">
          <thead className="meta">
            <tr>
              {["Member", "Input", "Cached", "Output", "Turns", "Cost"].map((heading) => (
                <th key={heading} scope="col" className="font-medium first:text-left">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...members, { ...total, name: "All together" }].map((sums) => (
              <tr key={sums.name} className="border-t last:font-semibold">
                <th scope="row" className="text-left font-[inherit]">
                  {sums.name}
                </th>
                <td>{exact(sums.inputTokens)}</td>
                <td>{exact(sums.cachedTokens)}</td>
                <td>{exact(sums.outputTokens)}</td>
                <td>{exact(sums.turns)}</td>
                <td>{money(sums.dollars)}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </Section>
  );
}

function Report({ usage, length, unit }: { usage: Usage; length: number; unit: keyof typeof units }) {
  const { team, path } = useTeam();
  const { total, since } = usage;
  const days = Array.from({ length }, (_, index) =>
    new Date(Date.parse(since) + index * 86_400_000).toISOString().slice(0, 10),
  );
  const { label, of, format } = units[unit];
  const chart = (by: string, rows: Usage["membersByDay"]) => (
    <Chart
      title={`${label} by ${by}`}
      days={days}
      budget={team.budget[unit]}
      format={format}
      points={rows.map((row) => ({ ...row, value: of(row) }))}
    />
  );
  const figures = {
    Cost: total.pricedDollars > 0 ? money(total.pricedDollars) : money(total.dollars),
    Tokens: compact(units.tokens.of(total)),
    "Input from cache": `${Math.round((100 * total.cachedTokens) / (total.inputTokens || 1))}%`,
    Turns: compact(total.turns),
  };
  return (
    <>
      {usage.days.length === 0 ? (
        <Empty
          icon={ChartColumnIcon}
          title="Nothing spent in this period"
          action={
            <Link to={path("")} className={buttonClass()}>
              Go to the thread
            </Link>
          }
        >
          An idle team makes no model calls.
        </Empty>
      ) : (
        <>
          <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
            {Object.entries(figures).map(([name, figure]) => (
              <div key={name} className="card p-3.5">
                <dt className="meta">{name}</dt>
                <dd className="font-semibold text-xl tabular-nums">{figure}</dd>
              </div>
            ))}
          </dl>
          {total.unpricedTokens > 0 && (
            <Notice
              action={
                <ForOwner>
                  <Link to="/settings" className={buttonClass()}>
                    Set a price
                  </Link>
                </ForOwner>
              }
            >
              The cost leaves out {compact(total.unpricedTokens)} tokens whose price is unknown.
            </Notice>
          )}
          {chart("member", usage.membersByDay)}
          {chart("topic", usage.topicsByDay)}
          <Counts usage={usage} />
        </>
      )}
      <Budgets usage={usage} today={days.at(-1) ?? ""} />
    </>
  );
}

const periods = ["7", "30", "90"] as const;

export function UsagePage() {
  const [period, setPeriod] = useUrlState("days", "30");
  const [unit, setUnit] = useUrlState("unit", "tokens");
  const days = Number(oneOf(periods, period) ?? 30);
  const { project_id, active } = useTeam();
  const read = useRead("usage_get", { project_id, days });
  const actions = (
    <>
      <Select
        bare
        label="Measure"
        value={unit}
        onChoose={setUnit}
        choices={unitNames.map((name) => [name, units[name].label])}
      />
      <Select
        bare
        label="Period"
        value={period}
        onChoose={setPeriod}
        choices={periods.map((count) => [count, `Last ${count} days`])}
      />
    </>
  );
  return (
    <Page title="Usage" width="wide" actions={actions}>
      <WaitingOnYou members={active.map(({ name }) => name)} only={({ kind }) => kind === "budget"} />
      <Loaded read={read}>
        {(usage) => <Report usage={usage} length={days} unit={oneOf(unitNames, unit) ?? "tokens"} />}
      </Loaded>
    </Page>
  );
}
