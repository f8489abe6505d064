import { CheckIcon, CopyIcon } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { useContext, useId, useState } from "react";
import { Badge } from "./badge.tsx";
import { Button } from "./button.tsx";
import { copyText } from "./clipboard.ts";
import { checked, type Edit } from "./edits.ts";
import { FormContext, useField } from "./form-state.ts";
import { hostWords } from "./host-words.ts";
import { complain } from "./notes.ts";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** The label is for screen readers only. */
  bare?: boolean;
  className?: string;
}

interface FieldProps extends Labelled {
  name?: string | undefined;
  children(attributes: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }): ReactNode;
}

function Field({ label, hint, bare, className = "", name = "", children }: FieldProps) {
  const id = useId();
  const form = useContext(FormContext);
  const error = form?.errors[name];
  const described = [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return (
    <div className={`grid min-w-0 content-start gap-1 ${className}`}>
      <div className={bare ? "sr-only" : "flex items-center gap-2"}>
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {form?.isUnsaved(name) && <Badge tone="accent">Unsaved</Badge>}
      </div>
      {error && (
        <p id={`${id}-error`} role="alert" className="text-bad text-xs">
          {error}
        </p>
      )}
      {children({ id, "aria-describedby": described || undefined, "aria-invalid": error ? true : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="meta">
          {hint}
        </p>
      )}
    </div>
  );
}

type Bindable = Pick<ComponentProps<"input">, "name" | "type" | "value" | "defaultValue">;

/** A named field with no value of its own has it from its form. A password is never kept. */
function useBinding(label: string, { name, type, value, defaultValue }: Bindable, choices?: Edit["choices"]) {
  const [held, hold] = useField(name ?? "", label, String(defaultValue ?? ""), choices);
  if (!name || value !== undefined || type === "password") return {};
  const onChange = ({ target }: { target: { value: string } }) => hold(target.value);
  return { value: held, defaultValue: undefined, onChange };
}

export function Input({ label, hint, bare, className, ...rest }: Labelled & ComponentProps<"input">) {
  const binding = useBinding(label, rest);
  return (
    <Field {...{ label, hint, bare, className }} name={rest.name}>
      {(attributes) => <input autoComplete="off" className="control" {...attributes} {...rest} {...binding} />}
    </Field>
  );
}

/** Shows something that is to be copied. */
export function Copyable({ value, ...labelled }: Labelled & { value: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => copyText(value).then(() => setCopied(value));
  return (
    <Field {...labelled}>
      {(attributes) => (
        <div className="flex gap-2">
          <input readOnly className="control" value={value} onFocus={({ target }) => target.select()} {...attributes} />
          <Button icon={copied === value ? CheckIcon : CopyIcon} onClick={() => copy().catch(complain)}>
            {copied === value ? "Copied" : "Copy"}
          </Button>
        </div>
      )}
    </Field>
  );
}

function submitOnCommandEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}

export function TextArea({ label, hint, bare, className, rows = 3, ...rest }: Labelled & ComponentProps<"textarea">) {
  const binding = useBinding(label, rest);
  return (
    <Field {...{ label, hint, bare, className }} name={rest.name}>
      {(attributes) => (
        <textarea
          className="control field-sizing-content max-h-[55dvh] py-1.5"
          rows={rows}
          style={{ minHeight: `max(${rows * 1.375 + 0.875}rem, var(--touch))` }}
          onKeyDown={submitOnCommandEnter}
          {...attributes}
          {...rest}
          {...binding}
        />
      )}
    </Field>
  );
}

export type Choice = string | readonly [value: string, label: string];

interface SelectProps extends Labelled, Omit<ComponentProps<"select">, "onChange"> {
  choices: readonly Choice[];
  /** The words for choosing none. */
  none?: string;
  onChoose?(value: string): void;
}

export function Select({ label, hint, bare, className, choices, none, onChoose, ...rest }: SelectProps) {
  const options = choices.map((choice) => (typeof choice === "string" ? ([choice, choice] as const) : choice));
  const binding = useBinding(label, rest, Object.fromEntries(options.filter(([value, words]) => value !== words)));
  const chosen = String(binding.value ?? rest.value ?? "");
  // A browser would show the first option in place of one that is no longer offered.
  if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, hostWords(chosen)]);
  return (
    <Field {...{ label, hint, bare, className }} name={rest.name}>
      {(attributes) => (
        <select
          className="control h-8 truncate"
          onChange={(event) => onChoose?.(event.target.value)}
          {...attributes}
          {...rest}
          {...binding}
        >
          {none && <option value="">{none}</option>}
          {options.map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** A checkbox, or with `type="radio"` one of a group. */
export function Check({
  label,
  hint,
  className = "",
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentProps<"input">) {
  const [held, hold] = useField(rest.name ?? "", String(label));
  const binding = rest.name !== undefined &&
    rest.checked === undefined && {
      checked: held !== "",
      onChange: ({ target }: { target: HTMLInputElement }) => hold(checked(target.checked)),
    };
  return (
    <label className={`touch flex cursor-pointer items-start gap-2 max-md:items-center ${className}`}>
      <input type="checkbox" className="size-5 shrink-0 md:mt-1 md:size-3.5" {...rest} {...binding} />
      <span className="min-w-0">
        {label}
        {hint && <span className="meta block">{hint}</span>}
      </span>
    </label>
  );
}

export const CARD_CHOICE = "card p-3 has-checked:border-accent has-checked:bg-accent/5";

export const Group = ({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) => (
  <fieldset className="min-w-0">
    <legend className="mb-1.5 font-medium">{label}</legend>
    <div className={`grid gap-2 ${className}`}>{children}</div>
  </fieldset>
);

export const toggled = <Item,>(items: Item[], item: Item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
