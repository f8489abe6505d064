import { groupBy } from "../../../src/core/lists.ts";
import { Section } from "../ui/page.tsx";

interface Point {
  day: string;
  name: string;
  value: number;
}

const HUES = [277, 195, 75, 345, 145, 235];
const OTHERS = "All others";
const colourOf = (index: number) =>
  index < HUES.length ? `oklch(${index % 2 ? 0.72 : 0.62} 0.13 ${HUES[index]})` : "var(--color-edge)";

const sum = (points: Point[]) => points.reduce((total, { value }) => total + value, 0);
const dayInWords = (day: string) =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

interface ChartProps {
  title: string;
  days: string[];
  points: Point[];
  budget: number | undefined;
  format(value: number): string;
}

/** A stacked bar for each day. The list beside it holds the totals, for those who cannot see the bars. */
export function Chart({ title, days, points, budget, format }: ChartProps) {
  const ranked = [...groupBy(points, ({ name }) => name)].sort((a, b) => sum(b[1]) - sum(a[1]));
  const rest = ranked.slice(HUES.length).flatMap(([, own]) => own);
  const series = [...ranked.slice(0, HUES.length), ...(rest.length > 0 ? [[OTHERS, rest] as const] : [])];
  const byDay = groupBy(points, ({ day }) => day);
  const highest = Math.max(budget ?? 0, ...[...byDay.values()].map(sum)) || 1;
  const step = 10 ** Math.floor(Math.log10(highest));
  const top = Math.ceil((highest * 1.05) / step) * step;
  const height = (value: number) => `${(value / top) * 100}%`;
  return (
    <Section title={title}>
      <div className="card grid gap-6 p-4 lg:grid-cols-[minmax(0,1fr)_15rem]">
        <div
          role="img"
          aria-label={`${title}, by day`}
          className="meta grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1.5 pt-2 tabular-nums"
        >
          <div className="-my-2 flex flex-col justify-between whitespace-nowrap text-right">
            {[1, 0.5, 0].map((share) => (
              <span key={share}>{format(top * share)}</span>
            ))}
          </div>
          <div className="relative flex h-44 gap-px border-y sm:gap-1">
            <div className="absolute inset-x-0 top-1/2 border-t" />
            {days.map((day) => (
              <div
                key={day}
                className="relative flex flex-1 flex-col-reverse hover:bg-wash/60"
                title={[
                  dayInWords(day),
                  ...(byDay.get(day) ?? []).map(({ name, value }) => `${name}: ${format(value)}`),
                ].join("\n")}
              >
                {series.map(([name, own], index) => (
                  <div
                    key={name}
                    className="mx-auto w-full max-w-12"
                    style={{
                      height: height(sum(own.filter((point) => point.day === day))),
                      background: colourOf(index),
                    }}
                  />
                ))}
              </div>
            ))}
            {budget !== undefined && (
              <div
                className="pointer-events-none absolute inset-x-0 border-warn border-b border-dashed text-warn"
                style={{ bottom: height(budget) }}
              >
                Daily budget
              </div>
            )}
          </div>
          <div className="col-start-2 flex justify-between">
            {[0, days.length >> 1, days.length - 1].map((index) => (
              <span key={index}>{dayInWords(days[index] ?? "")}</span>
            ))}
          </div>
        </div>
        <ul className="grid grid-cols-1 content-start gap-1.5">
          {series.map(([name, own], index) => (
            <li key={name} className="flex items-center gap-2">
              <span className="size-2.5 shrink-0 rounded-sm" style={{ background: colourOf(index) }} />
              <span className="truncate">{name}</span>
              <span className="ml-auto whitespace-nowrap text-muted tabular-nums">{format(sum(own))}</span>
            </li>
          ))}
        </ul>
      </div>
    </Section>
  );
}
