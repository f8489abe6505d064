import type { LucideIcon } from "lucide-react";
import { LoaderCircleIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useId, useRef } from "react";
import { useChange } from "../api/queries.ts";
import { useMayChange } from "../api/team.ts";
import { complain, noteDone } from "./notes.ts";
import { Refusal } from "./refusal.tsx";

const looks = {
  primary: "border-transparent bg-fill text-white hover:brightness-110",
  plain: "border-edge bg-card hover:bg-wash",
  quiet: "border-transparent text-muted hover:bg-wash hover:text-ink",
  danger: "border-edge bg-card text-bad hover:bg-wash",
};

export const buttonClass = (look: keyof typeof looks = "plain") =>
  `touch inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border px-2.5 font-medium aria-disabled:cursor-not-allowed aria-disabled:opacity-55 ${looks[look]}`;

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
  /** Given by a button that changes something, which is then guarded against a blind click. */
  pending?: boolean;
  /** What the user must do first. It is shown beside the button, which is then disabled. */
  missing?: string | false;
}

/** A button that cannot be used stays focusable, so that the keyboard keeps its place and the reason can be heard. */
export function Button({ look, icon, pending, missing, children, onClick, className = "", ...rest }: ButtonProps) {
  const hint = useId();
  const Icon = pending ? LoaderCircleIcon : icon;
  const isOff = Boolean(pending || missing);
  return (
    <>
      {missing && (
        <span id={hint} className="meta">
          {missing}
        </span>
      )}
      <button
        type="button"
        title={rest["aria-label"]}
        data-acts={pending === undefined ? undefined : ""}
        aria-busy={pending || undefined}
        {...rest}
        aria-disabled={isOff || undefined}
        aria-describedby={missing ? hint : undefined}
        className={`${buttonClass(look)} ${className}`}
        onClick={(event) => (isOff ? event.preventDefault() : onClick?.(event))}
      >
        {Icon && <Icon size={15} className={pending ? "animate-spin" : ""} />}
        {children}
      </button>
    </>
  );
}

interface ActionProps<Result> extends ButtonProps {
  run(): Promise<Result>;
  /** Says what was done, where the page does not make that plain. */
  done?: string;
  undo?: ((result: Result) => Promise<unknown>) | undefined;
  /** Of the record that it acts on. With a new one it counts as a new button, which has yet to be read. */
  revision?: number;
}

/** A button that makes one change, with its own pending state, and any refusal beside it. Only the owner sees it. */
export function Action<Result>({ run, done, undo, revision, ...rest }: ActionProps<Result>) {
  const button = useRef<HTMLButtonElement>(null);
  const change = useChange(
    async () => {
      const result = await run();
      if (done) noteDone(done, undo && (() => undo(result)));
    },
    // The page is drawn again first, and that may take the button away.
    { onError: (error) => void setTimeout(() => button.current?.isConnected || complain(error), 100) },
  );
  return (
    useMayChange() && (
      <>
        <Button key={revision} ref={button} {...rest} pending={change.isPending} onClick={() => change.mutate()} />
        {change.error && <Refusal error={change.error} className="order-last basis-full" />}
      </>
    )
  );
}

export const ForOwner = ({ children }: { children: ReactNode }) => useMayChange() && children;
