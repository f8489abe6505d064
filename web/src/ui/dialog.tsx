import { XIcon } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { useRef, useState } from "react";
import type { ButtonProps } from "./button.tsx";
import { Button, ForOwner } from "./button.tsx";
import type { FormProps } from "./form.tsx";
import { Form } from "./form.tsx";

const shapes = {
  dialog: "top-[8dvh] left-1/2 max-h-[84dvh] w-[calc(100%-1.5rem)] max-w-lg -translate-x-1/2",
  wide: "top-[8dvh] left-1/2 max-h-[84dvh] w-[calc(100%-1.5rem)] max-w-3xl -translate-x-1/2",
  drawer: "inset-y-0 right-0 w-full max-w-2xl rounded-none border-y-0 border-r-0",
  menu: "inset-y-0 left-0 w-72 rounded-none border-y-0 border-l-0",
};

interface DialogProps {
  title: string;
  description?: ReactNode;
  shape?: keyof typeof shapes;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. A stray click outside closes only what holds no typing, and a form keeps its draft. */
export function Dialog({ title, description, shape = "dialog", onClose, children }: DialogProps) {
  const [opener] = useState(document.activeElement);
  const hasTyping = useRef(false);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-[#0007]" />
        <Radix.Content
          className={`floating fixed flex flex-col outline-none ${shapes[shape]}`}
          onInput={() => {
            hasTyping.current = true;
          }}
          onOpenAutoFocus={(event) => {
            if (shape !== "drawer" || !(event.target instanceof HTMLElement)) return;
            event.preventDefault();
            event.target.focus();
          }}
          onInteractOutside={(event) => {
            const isOnNote = event.target instanceof Element && event.target.closest("[data-sonner-toaster]");
            if (hasTyping.current || isOnNote) event.preventDefault();
          }}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <header className="py-4 pr-14 pl-5">
            <Radix.Title className="font-semibold text-lg">{title}</Radix.Title>
            <Radix.Description asChild>
              <div className="text-muted">{description}</div>
            </Radix.Description>
          </header>
          <div className="grid min-h-0 flex-1 grid-cols-1 content-start gap-4 overflow-y-auto px-5 pt-1 pb-5">
            {children}
          </div>
          <Button look="quiet" icon={XIcon} aria-label="Close" className="absolute top-3.5 right-3" onClick={onClose} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A button for the owner, and the dialog that it opens. */
export function Opens({ dialog, ...button }: ButtonProps & { dialog(close: () => void): ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <ForOwner>
      <Button pending={false} {...button} onClick={() => setOpen(true)} />
      {isOpen && dialog(() => setOpen(false))}
    </ForOwner>
  );
}

export type FormDialogProps = Omit<DialogProps, "children"> & FormProps;

export const FormDialog = ({ title, description, shape, onClose, ...form }: FormDialogProps) => (
  <Dialog {...{ title, description, shape, onClose }}>
    <Form draft={title} {...form} onDone={onClose} onCancel={onClose} />
  </Dialog>
);

/** A button for the owner that opens a form. With no fields, it asks for confirmation. */
export const FormButton = ({ button, ...form }: Omit<FormDialogProps, "onClose"> & { button: ButtonProps }) => (
  <Opens {...button} dialog={(close) => <FormDialog {...form} onClose={close} />} />
);
