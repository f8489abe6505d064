import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { useUrlState } from "./kept-state.ts";

interface TabsProps {
  label: string;
  value: string;
  onChoose(value: string): void;
  tabs: Record<string, [label: ReactNode, content: ReactNode]>;
}

export const Tabs = ({ label, value, onChoose, tabs }: TabsProps) => (
  <Radix.Root value={value in tabs ? value : Object.keys(tabs)[0]} onValueChange={onChoose} className="min-w-0">
    <Radix.List aria-label={label} className="mb-5 flex flex-wrap gap-x-1 shadow-[inset_0_-1px_var(--color-line)]">
      {Object.entries(tabs).map(([key, [words]]) => (
        <Radix.Trigger
          key={key}
          value={key}
          className="touch flex shrink-0 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 px-2 py-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-accent aria-selected:text-ink"
        >
          {words}
        </Radix.Trigger>
      ))}
    </Radix.List>
    {Object.entries(tabs).map(([key, [, content]]) => (
      <Radix.Content key={key} value={key} tabIndex={-1} className="grid grid-cols-1 gap-6 outline-none">
        {content}
      </Radix.Content>
    ))}
  </Radix.Root>
);

/** Tabs whose choice is in the URL. */
export function UrlTabs({ name = "tab", ...rest }: Pick<TabsProps, "label" | "tabs"> & { name?: string }) {
  const [value, onChoose] = useUrlState(name);
  return <Tabs {...{ value, onChoose }} {...rest} />;
}
