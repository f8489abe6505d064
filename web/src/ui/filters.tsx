import { useEffect, useEffectEvent, useState } from "react";
import { type Choice, Input, Select } from "./fields.tsx";
import { useUrlState } from "./kept-state.ts";

const TYPING_MS = 250;

/** Reports what was typed once the typing pauses. */
export function SearchBox({
  label,
  value,
  onSearch,
  className = "min-w-40 flex-1",
}: {
  label: string;
  value: string;
  onSearch(text: string): void;
  className?: string;
}) {
  const [text, setText] = useState(value);
  const search = useEffectEvent(() => text.trim() !== value && onSearch(text.trim()));
  useEffect(() => setText((typed) => (typed.trim() === value ? typed : value)), [value]);
  useEffect(() => {
    const timer = setTimeout(() => search(), text ? TYPING_MS : 0);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <Input
      type="search"
      bare
      label={label}
      placeholder={label}
      value={text}
      onChange={(event) => setText(event.target.value)}
      className={className}
    />
  );
}

/** A filter of a list, kept in the URL. */
export function UrlFilter({
  name,
  label,
  none,
  choices,
}: {
  name: string;
  label: string;
  none: string;
  choices: readonly Choice[];
}) {
  const [value, onChoose] = useUrlState(name);
  return <Select bare {...{ label, none, choices, value, onChoose }} />;
}
