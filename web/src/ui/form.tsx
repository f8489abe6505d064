import type { ReactNode } from "react";
import { toast } from "sonner";
import { oneOf } from "../../../src/core/lists.ts";
import { useChange } from "../api/queries.ts";
import type { ButtonProps } from "./button.tsx";
import { Button } from "./button.tsx";
import { Notice } from "./page.tsx";

function valuesOf(form: HTMLFormElement) {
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
    isOn: (name: string) => data.has(name),
  };
}
export type Values = ReturnType<typeof valuesOf>;

export interface FormProps {
  submit: string;
  look?: ButtonProps["look"];
  missing?: ButtonProps["missing"];
  onSubmit(values: Values): Promise<unknown>;
  onDone?(): void;
  onCancel?(): void;
  /** Said in passing when it has worked. */
  success?: string;
  clears?: boolean;
  /** More buttons, before the usual ones. */
  extra?: ReactNode;
  /** For a long form, whose button should stay in sight. */
  isSticky?: boolean;
  children?: ReactNode;
}

/** A refusal is shown in place, and what was typed stays. */
export function Form({
  submit,
  look = "primary",
  missing,
  onSubmit,
  onDone,
  onCancel,
  success,
  clears,
  extra,
  isSticky,
  children,
}: FormProps) {
  const change = useChange(async (form: HTMLFormElement) => {
    await onSubmit(valuesOf(form));
    if (clears) form.reset();
    if (success) toast.success(success);
    onDone?.();
  });
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!change.isPending && !missing) change.mutate(event.currentTarget);
      }}
    >
      {children}
      {change.error && <Notice tone="bad">{change.error.message}</Notice>}
      <div className={`row justify-end ${isSticky ? "sticky bottom-0 border-t bg-page py-3" : ""}`}>
        {extra}
        {onCancel && (
          <Button look="quiet" onClick={onCancel}>
            Cancel
          </Button>
        )}
        <Button type="submit" look={look} pending={change.isPending} missing={missing}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
