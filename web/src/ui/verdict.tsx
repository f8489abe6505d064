import { type ReactNode, useState } from "react";
import { Failure } from "../api/client.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { Dialog, type FormDialogProps, Opens } from "./dialog.tsx";
import { Form } from "./form.tsx";
import type { Values } from "./form-state.ts";
import { Notice } from "./page.tsx";

interface VerdictProps<Subject> extends Omit<FormDialogProps, "onClose" | "onSubmit" | "children" | "draft"> {
  /** As it is now. */
  on: Subject;
  /** The record's text, and any fields. */
  children(shown: Subject): ReactNode;
  /** It must send the revision of `shown`. */
  onSubmit(shown: Subject, values: Values): Promise<unknown>;
}

type Revised = { id: string; revision: number };

/** The dialog goes on showing the revision that it opened with, until the reader asks for the next. */
function VerdictDialog<Subject extends Revised>({
  on,
  children,
  onSubmit,
  ...form
}: VerdictProps<Subject> & { onClose(): void }) {
  const [shown, setShown] = useState(on);
  const isOutdated = on.revision !== shown.revision;
  return (
    <Dialog title={form.title} description={form.description} onClose={form.onClose}>
      <Form
        {...form}
        key={shown.revision}
        draft={`${form.title} ${on.id}`}
        onDone={form.onClose}
        onCancel={form.onClose}
        extra={
          isOutdated && (
            <div className="basis-full">
              <Notice action={<Button onClick={() => setShown(on)}>Show the new version</Button>}>
                This has been changed since you opened it.
              </Notice>
            </div>
          )
        }
        onSubmit={async (values) => {
          if (isOutdated) throw new Failure("conflict", "It has changed.", true);
          await onSubmit(shown, values);
        }}
      >
        {children(shown)}
      </Form>
    </Dialog>
  );
}

/** A button that opens a verdict on a record. The verdict is on the text that the dialog shows, and on no other. */
export const VerdictButton = <Subject extends Revised>({
  button,
  ...verdict
}: VerdictProps<Subject> & { button: ButtonProps }) => (
  <Opens {...button} dialog={(close) => <VerdictDialog {...verdict} onClose={close} />} />
);

export const QUOTED = "grid grid-cols-1 gap-2 rounded-md bg-side p-3";
