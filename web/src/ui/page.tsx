import { Link } from "@tanstack/react-router";
import type { LucideIcon } from "lucide-react";
import { ChevronRightIcon, InboxIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Fragment, useEffect, useId } from "react";
import type { Tone } from "./badge.tsx";
import { tones } from "./badge.tsx";

interface PageProps {
  title: string;
  subtitle?: ReactNode;
  /** The pages above this one. */
  trail?: [label: string, to?: string][];
  actions?: ReactNode;
  /** `full` fills the window, and leaves scrolling to its content. */
  width?: "narrow" | "wide" | "full";
  children: ReactNode;
}

const widths = {
  narrow: "mx-auto grid w-full max-w-4xl grid-cols-1 gap-6 p-4 md:p-6",
  wide: "mx-auto grid w-full max-w-7xl grid-cols-1 gap-6 p-4 md:p-6",
  full: "flex min-h-0 flex-1 flex-col",
};

export function Page({ title, subtitle, trail, actions, width = "narrow", children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Troupe`;
  }, [title]);
  return (
    <div className={widths[width]}>
      <header className={`row justify-between gap-y-3 ${width === "full" ? "border-b px-4 py-3 md:px-6" : ""}`}>
        <div className="min-w-0">
          {trail && (
            <nav aria-label="Breadcrumb" className="meta mb-1">
              {trail.map(([label, to], index) => (
                <Fragment key={label}>
                  {index > 0 && " / "}
                  {to ? (
                    <Link to={to} className="hover:text-ink hover:underline">
                      {label}
                    </Link>
                  ) : (
                    label
                  )}
                </Fragment>
              ))}
            </nav>
          )}
          <h1 className="font-semibold text-lg">{title}</h1>
          {subtitle && <div className="row text-muted">{subtitle}</div>}
        </div>
        <div className="row empty:hidden">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Section({
  title,
  caption,
  actions,
  children,
}: {
  title: string;
  caption?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="grid min-w-0 grid-cols-1 content-start gap-2.5">
      <div className="row justify-between">
        <div>
          <h2 id={id} className="font-semibold">
            {title}
          </h2>
          {caption && <p className="text-muted">{caption}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export const Empty = ({
  icon: Icon = InboxIcon,
  title,
  action,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}) => (
  <div className="grid justify-items-center gap-1 rounded-lg border border-dashed px-6 py-10 text-center">
    <Icon size={22} className="mb-1 text-muted" />
    <p className="font-medium">{title}</p>
    {children && <p className="max-w-md text-muted">{children}</p>}
    {action && <div className="row mt-3 justify-center empty:hidden">{action}</div>}
  </div>
);

export const Notice = ({
  tone = "warn",
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}) => (
  <div role={tone === "bad" ? "alert" : "status"} className={`row justify-between rounded-md px-3 py-2 ${tones[tone]}`}>
    <div className="min-w-0 flex-1 basis-48 whitespace-pre-wrap">{children}</div>
    {action && <div className="row text-ink">{action}</div>}
  </div>
);

export const Facts = ({ facts }: { facts: Record<string, ReactNode> }) => (
  <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5">
    {Object.entries(facts).map(
      ([name, value]) =>
        value && (
          <Fragment key={name}>
            <dt className="whitespace-nowrap text-muted">{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ),
    )}
  </dl>
);

export const Fold = ({
  summary,
  open,
  onToggle,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  onToggle?(): void;
  children: ReactNode;
}) => (
  <details open={open} onToggle={onToggle} className="min-w-0">
    <summary className="touch flex list-none items-center gap-1.5 rounded text-muted hover:text-ink">
      <ChevronRightIcon size={14} className="shrink-0 [details[open]>summary>&]:rotate-90" />
      {summary}
    </summary>
    <div className="mt-2 grid grid-cols-1 gap-3">{children}</div>
  </details>
);

/** It scrolls sideways where it must, and breaks no word. */
export const Table = ({ className = "", children }: { className?: string; children: ReactNode }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  <div tabIndex={0} className="overflow-x-auto">
    <table className={`wrap-normal ${className}`}>{children}</table>
  </div>
);

export function Meter({ label, value, of }: { label: string; value: number; of: number }) {
  const share = of > 0 ? Math.min(value / of, 1) : 1;
  return (
    <div role="img" aria-label={label} className="h-1.5 overflow-hidden rounded-full bg-wash">
      <div
        className={`h-full rounded-full ${share >= 1 ? "bg-bad" : share >= 0.75 ? "bg-warn" : "bg-fill"}`}
        style={{ width: `${share * 100}%` }}
      />
    </div>
  );
}
