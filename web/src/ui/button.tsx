import type { LucideIcon } from "lucide-react";
import { LoaderCircleIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useId } from "react";
import { toast } from "sonner";
import { useChange } from "../api/queries.ts";
import { useMayChange } from "../api/team.ts";

const looks = {
  primary: "border-transparent bg-fill text-white hover:brightness-110",
  plain: "border-edge bg-card hover:bg-wash",
  quiet: "border-transparent text-muted hover:bg-wash hover:text-ink",
  danger: "border-edge bg-card text-bad hover:bg-wash",
};

export const buttonClass = (look: keyof typeof looks = "plain") =>
  `inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border px-2.5 font-medium aria-disabled:cursor-not-allowed aria-disabled:opacity-55 ${looks[look]}`;

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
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

export const complain = (error: Error) => void toast.error(error.message, { duration: 12_000 });

/** A button that makes one change, with its own pending state. Only the owner sees it. */
export function Action({ run, ...rest }: ButtonProps & { run(): Promise<unknown> }) {
  const change = useChange(() => run().catch(complain));
  return useMayChange() && <Button {...rest} pending={change.isPending} onClick={() => change.mutate()} />;
}

export const ForOwner = ({ children }: { children: ReactNode }) => useMayChange() && children;
