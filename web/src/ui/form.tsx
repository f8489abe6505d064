import type { RefObject } from "react";
import { type ReactNode, useContext, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { toast } from "sonner";
import { useChange } from "../api/queries.ts";
import { TeamContext } from "../api/team.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { copyText } from "./clipboard.ts";
import { Conflicts } from "./conflicts.tsx";
import { afterSaving, type Conflict, conflictsIn, type Edits, type Fields, withEdit, withoutEdit } from "./edits.ts";
import { FormContext, type Values, valuesOf } from "./form-state.ts";
import { fieldErrors } from "./host-words.ts";
import { useKeptJson } from "./kept-state.ts";
import { complain, noteDone } from "./notes.ts";
import { Refusal } from "./refusal.tsx";
export interface FormProps {
  submit: string;
  look?: ButtonProps["look"];
  missing?: ButtonProps["missing"] | ((values: Fields) => ButtonProps["missing"]);
  onSubmit(values: Values): Promise<unknown>;
  onDone?(): void;
  onCancel?(): void;
  /** Said in passing when it has worked. */
  success?: string;
  /** What is typed is kept under this name, within the team, until it is sent or discarded. Default: the button's words. */
  draft?: string;
  /** For a form that edits a record: its fields as they are saved now. */
  saved?: Fields;
  /** For a form that makes something: what its fields start with. */
  initial?: Fields;
  inWords?(name: string, value: string): ReactNode;
  /** More buttons, before the usual ones. */
  extra?: ReactNode;
  /** What to offer beside a refusal. */
  remedy?(error: Error): ReactNode;
  /** For a long form on a page, whose button should stay in sight. In a dialog it always does. */
  isSticky?: boolean;
  children?: ReactNode;
}

/** Shows the first field that was refused, even if it is folded away. */
function revealRefused(form: HTMLFormElement | null): void {
  const field = form?.querySelector<HTMLElement>("[aria-invalid=true]");
  field?.closest("details")?.setAttribute("open", "");
  field?.scrollIntoView({ block: "center" });
  field?.focus({ preventScroll: true });
}

/** A refusal goes beside the field that it names, and otherwise beside the button. */
function useRefusal(form: RefObject<HTMLFormElement | null>, error: Error | null) {
  const refusal = useMemo(() => {
    const names = [...(form.current?.querySelectorAll("[name]:not([type=hidden])") ?? [])].map(
      (field) => field.getAttribute("name") ?? "",
    );
    const { byField, rest } = fieldErrors(error?.message ?? "", names);
    return { byField, rest: Object.keys(byField).length === 0 ? error : rest ? new Error(rest) : null };
  }, [form, error]);
  useEffect(() => {
    if (Object.keys(refusal.byField).length > 0) revealRefused(form.current);
  }, [form, refusal]);
  return refusal;
}

/** The edits outlast the form, which says so as it goes. */
function useDraft(name: string) {
  const key = `form ${useContext(TeamContext)?.id ?? ""} ${name}`;
  const [edits, setEdits] = useKeptJson<Edits>(key, {}, sessionStorage);
  const isDirty = Object.keys(edits).length > 0;
  const [wasRestored] = useState(isDirty);
  const isSending = useRef(false);

  const onLeave = useEffectEvent(() => {
    // If somebody else's change closed the form, there may be no way back to it.
    const typed = Object.values(edits)
      .map(({ to }) => to)
      .join("\n\n");
    const action = { label: "Copy it", onClick: () => void copyText(typed).catch(complain) };
    if (isDirty && !isSending.current) toast("Your draft is kept for when you come back.", { id: key, action });
  });
  useEffect(() => () => onLeave(), []);
  return { edits, setEdits, isDirty, wasRestored, isSending };
}

/** A form that loses nothing: not to a refusal, to leaving it, or to somebody else's save. */
export function Form(props: FormProps) {
  const { submit, look = "primary", onSubmit, onDone, onCancel, success, draft = submit, saved, initial } = props;
  const element = useRef<HTMLFormElement>(null);
  const { edits, setEdits, isDirty, wasRestored, isSending } = useDraft(draft);
  const settle = (sent: Edits) => setEdits((now) => afterSaving(now, sent));
  const change = useChange(
    async (values: Values) => {
      isSending.current = true;
      await onSubmit(values);
      if (success) noteDone(success);
      // A form that stays keeps showing its edits until what is saved has been read again.
      if (onDone) settle(edits);
      onDone?.();
      return onDone ? {} : edits;
    },
    { onSuccess: settle },
  );
  useEffect(() => {
    isSending.current = change.isPending;
  });
  const refusal = useRefusal(element, change.error);
  const conflicts = saved && !change.isPending ? conflictsIn(edits, saved) : [];
  const start = { ...initial, ...saved };
  const values = { ...start, ...Object.fromEntries(Object.entries(edits).map(([name, { to }]) => [name, to])) };
  const missing =
    (conflicts.length > 0 && "Choose a version first") ||
    (typeof props.missing === "function" ? props.missing(values) : props.missing) ||
    (saved && !isDirty && !change.isPending && "No changes yet");

  function drop(next: Edits): void {
    setEdits(() => next);
    change.reset();
    noteDone("Discarded your changes.", () => setEdits((now) => ({ ...edits, ...now })));
  }

  const settleConflict = ({ name, label, theirs, yours }: Conflict, keep: "theirs" | "yours") => {
    if (keep === "theirs") return drop(withoutEdit(edits, name));
    setEdits((now) => ({ ...now, [name]: { label, from: theirs, to: yours } }));
    change.reset();
  };

  return (
    <FormContext
      value={{
        values,
        errors: refusal.byField,
        isUnsaved: (name) => saved !== undefined && name in edits,
        edit: (name, edit, fallback) =>
          setEdits((now) => withEdit(now, name, { ...edit, from: start[name] ?? fallback })),
      }}
    >
      <form
        ref={element}
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!missing) change.mutate(valuesOf(event.currentTarget, edits));
        }}
      >
        {props.children}
        <div className={`form-foot ${props.isSticky ? "sticky bottom-0 z-10 border-t bg-page py-3" : ""}`}>
          {conflicts.length > 0 ? (
            <Conflicts conflicts={conflicts} inWords={props.inWords} onSettle={settleConflict} />
          ) : (
            refusal.rest && <Refusal error={refusal.rest} />
          )}
          <div className="row justify-end">
            {props.extra}
            {change.error && props.remedy?.(change.error)}
            {isDirty && (saved || wasRestored) && (
              <Button look="quiet" onClick={() => drop({})}>
                {saved ? "Discard changes" : "Discard draft"}
              </Button>
            )}
            {onCancel && (
              <Button look="quiet" onClick={onCancel}>
                Cancel
              </Button>
            )}
            <Button type="submit" look={look} pending={change.isPending} missing={missing}>
              {submit}
            </Button>
          </div>
        </div>
      </form>
    </FormContext>
  );
}
