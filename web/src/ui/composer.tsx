import type { ReactNode } from "react";
import { useRef } from "react";
import { useChange } from "../api/queries.ts";
import { Button, ForOwner } from "./button.tsx";
import { TextArea } from "./fields.tsx";
import { useKept } from "./kept-state.ts";
import { Notice } from "./page.tsx";

interface ComposerProps {
  label: string;
  /** The draft is kept under this name, so that leaving the page does not lose it. */
  draftKey: string;
  submit: string;
  send(text: string, idempotencyKey: string): Promise<unknown>;
  children?: ReactNode;
}

export function Composer({ label, draftKey, submit, send, children }: ComposerProps) {
  const [text, setText] = useKept(`draft ${draftKey}`, "", sessionStorage);
  // Sending the same text again after a lost answer must not post it twice.
  const attempt = useRef({ text: "", key: "" });
  const change = useChange(async () => {
    if (attempt.current.text !== text)
      attempt.current = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    await send(text, attempt.current.key);
    attempt.current.text = "";
    if (sessionStorage.getItem(`draft ${draftKey}`) === text) setText("");
  });
  return (
    <ForOwner>
      <form
        className="grid grid-cols-1 gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          if (text.trim() && !change.isPending) change.mutate();
        }}
      >
        {change.error && <Notice tone="bad">{change.error.message}</Notice>}
        <TextArea
          bare
          data-composer
          label={label}
          placeholder={`${label}…`}
          rows={2}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <div className="row">
          {children}
          <div className="row ml-auto max-sm:[&>.meta]:sr-only">
            <Button
              type="submit"
              look="primary"
              pending={change.isPending}
              missing={!text.trim() && "Write something first"}
            >
              {submit}
            </Button>
          </div>
        </div>
      </form>
    </ForOwner>
  );
}
