import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** The label is for screen readers only. */
  bare?: boolean;
  className?: string;
}

function Field({
  label,
  hint,
  bare,
  className = "",
  children,
}: Labelled & { children(ids: { id: string; "aria-describedby"?: string }): ReactNode }) {
  const id = useId();
  return (
    <div className={`grid min-w-0 content-start gap-1 ${className}`}>
      <label htmlFor={id} className={bare ? "sr-only" : "font-medium"}>
        {label}
      </label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="meta">
          {hint}
        </p>
      )}
    </div>
  );
}

export const Input = ({ label, hint, bare, className, ...rest }: Labelled & ComponentProps<"input">) => (
  <Field {...{ label, hint, bare, className }}>
    {(ids) => <input autoComplete="off" className="control" {...ids} {...rest} />}
  </Field>
);

/** Shows something that is to be copied. */
export const Copyable = (props: Labelled & { value: string }) => (
  <Input readOnly onFocus={({ target }) => target.select()} {...props} />
);

function submitOnCommandEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}

export const TextArea = ({
  label,
  hint,
  bare,
  className,
  rows = 3,
  ...rest
}: Labelled & ComponentProps<"textarea">) => (
  <Field {...{ label, hint, bare, className }}>
    {(ids) => (
      <textarea
        className="control field-sizing-content max-h-[55dvh] py-1.5"
        rows={rows}
        style={{ minHeight: `${rows * 1.375 + 0.875}rem` }}
        onKeyDown={submitOnCommandEnter}
        {...ids}
        {...rest}
      />
    )}
  </Field>
);

export type Choice = string | readonly [value: string, label: string];

interface SelectProps extends Labelled, Omit<ComponentProps<"select">, "onChange"> {
  choices: readonly Choice[];
  /** The words for choosing none. */
  none?: string;
  onChoose?(value: string): void;
}

export const Select = ({ label, hint, bare, className, choices, none, onChoose, ...rest }: SelectProps) => (
  <Field {...{ label, hint, bare, className }}>
    {(ids) => (
      <select className="control h-8 truncate" onChange={(event) => onChoose?.(event.target.value)} {...ids} {...rest}>
        {none && <option value="">{none}</option>}
        {choices
          .map((choice) => (typeof choice === "string" ? [choice, choice] : choice))
          .map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
      </select>
    )}
  </Field>
);

/** A checkbox, or with `type="radio"` one of a group. */
export const Check = ({
  label,
  hint,
  className = "",
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentProps<"input">) => (
  <label className={`flex cursor-pointer items-start gap-2 ${className}`}>
    <input type="checkbox" className="mt-1 size-3.5 shrink-0" {...rest} />
    <span className="min-w-0">
      {label}
      {hint && <span className="meta block">{hint}</span>}
    </span>
  </label>
);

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
