import { createContext, useContext } from "react";
import { oneOf } from "../../../src/core/lists.ts";
import { Failure } from "../api/client.ts";
import type { Edit, Edits, Fields } from "./edits.ts";

interface FormState {
  /** What is saved or suggested, with the edits over it. */
  values: Fields;
  errors: Record<string, string>;
  isUnsaved(name: string): boolean;
  edit(name: string, edit: Omit<Edit, "from">, fallback: string): void;
}

export const FormContext = createContext<FormState | undefined>(undefined);

/** A field of the enclosing form. `label` names it in a conflict, and `fallback` is its value if the form gives none. */
export function useField(
  name: string,
  label = "",
  fallback = "",
  choices?: Edit["choices"],
): [string, (value: string) => void] {
  const form = useContext(FormContext);
  return [form?.values[name] ?? fallback, (to) => form?.edit(name, { label, choices, to }, fallback)];
}

export function valuesOf(form: HTMLFormElement, edits: Edits) {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? "").trim();
  return {
    text,
    /** Undefined if it was left empty. */
    given: (name: string) => text(name) || undefined,
    lines: (name: string) =>
      text(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    number: (name: string) => (text(name) ? Number(text(name)) : undefined),
    choice: <Choice extends string>(name: string, choices: readonly Choice[]) => oneOf(choices, text(name)),
    /** The host would take a bare number for seconds, which is seldom what was meant. */
    duration(name: string) {
      if (/^[\d.]+$/.test(text(name)))
        throw new Failure("invalid", `${name}: needs a unit, as in ${text(name)}m for minutes.`);
      return text(name) || undefined;
    },
    isOn: (name: string) => data.has(name),
    isEdited: (name: string) => name in edits,
    /** Those of the arguments whose fields were edited. */
    edited: <Arguments extends object>(all: Arguments) =>
      Object.fromEntries(Object.entries(all).filter(([name]) => name in edits)) as Partial<Arguments>,
  };
}
export type Values = ReturnType<typeof valuesOf>;
