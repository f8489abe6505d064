import { type ReactNode, useRef } from "react";
import { useChange } from "../api/queries.ts";
import { Button, ForOwner } from "./button.tsx";
import { TextArea } from "./fields.tsx";
import { Refusal } from "./refusal.tsx";

interface ComposerProps {
  label: string;
  submit: string;
  /** The caller keeps the draft, so that leaving the page does not lose it. */
  text: string;
  onText(change: (text: string) => string): void;
  missing?: string | false;
  send(text: string, idempotencyKey: string): Promise<unknown>;
  /** Whatever else is sent with the text. */
  address?: unknown;
  children?: ReactNode;
}

export function Composer({ label, submit, text, onText, send, address, children, ...rest }: ComposerProps) {
  // Sending the same message again after a lost answer must not post it twice.
  const attempt = useRef({ message: "", key: "" });
  const change = useChange(async () => {
    const message = JSON.stringify([text, address]);
    if (attempt.current.message !== message)
      attempt.current = { message, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    await send(text, attempt.current.key);
    attempt.current.message = "";
    onText((now) => (now === text ? "" : now));
  });
  const missing = text.trim() ? rest.missing : "Write something first";

  return (
    <ForOwner>
      <form
        className="grid grid-cols-1 gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          if (!missing) change.mutate();
        }}
      >
        {change.error && <Refusal error={change.error} />}
        <TextArea
          bare
          data-composer
          label={label}
          placeholder={`${label}…`}
          rows={2}
          className="[&_textarea]:max-h-[30dvh]"
          value={text}
          onChange={({ target: { value } }) => onText(() => value)}
        />
        <div className="row">
          {children}
          <div className={`row ml-auto ${text.trim() ? "" : "max-sm:[&>.meta]:sr-only"}`}>
            <Button type="submit" look="primary" pending={change.isPending} missing={missing}>
              {submit}
            </Button>
          </div>
        </div>
      </form>
    </ForOwner>
  );
}
