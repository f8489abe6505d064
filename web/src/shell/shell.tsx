import { Link, Outlet } from "@tanstack/react-router";
import { InboxIcon, MenuIcon, WifiOffIcon } from "lucide-react";
import { useState } from "react";
import { Toaster } from "sonner";
import { useLive } from "../api/live.ts";
import { useRead } from "../api/queries.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Logo } from "./logo.tsx";
import { useNotifications } from "./notifications.tsx";
import { Palette } from "./palette.tsx";
import { usePlaces } from "./places.ts";
import { useShortcuts } from "./shortcuts.ts";
import { ApprovalCount, Sidebar } from "./sidebar.tsx";

export function Shell() {
  const isOnline = useLive();
  useNotifications();
  const banner = useRead("caller_get", {}).data?.banner;
  const [open, setOpen] = useState<"palette" | "menu">();
  const { ofHost, ofTeam } = usePlaces();
  const [close, openPalette] = [() => setOpen(undefined), () => setOpen("palette")];
  useShortcuts([...ofHost, ...ofTeam], openPalette);
  return (
    <div className="flex h-dvh max-md:flex-col">
      <button
        type="button"
        className="floating fixed top-2 left-2 not-focus:sr-only px-3 py-2"
        onClick={() => document.querySelector("main")?.focus()}
      >
        Skip to the page
      </button>
      <aside
        aria-label="Sidebar"
        className="flex w-56 shrink-0 flex-col gap-3 overflow-y-auto border-r bg-side p-3 max-md:hidden"
      >
        <div className="px-2 py-1">
          <Logo />
        </div>
        <Sidebar openPalette={openPalette} />
      </aside>
      <header className="flex items-center justify-between border-b bg-side px-2 py-1.5 md:hidden">
        <Button look="quiet" icon={MenuIcon} aria-label="Menu" onClick={() => setOpen("menu")} />
        <Logo />
        <Link to="/approvals" className={buttonClass("quiet")}>
          <InboxIcon size={16} />
          <span className="sr-only">Approvals</span>
          <ApprovalCount />
        </Link>
      </header>
      <main tabIndex={-1} className="relative flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto outline-none">
        {banner && (
          <p role="note" className="sticky top-0 z-30 shrink-0 bg-fill px-3 py-1.5 text-center font-medium text-white">
            {banner}
          </p>
        )}
        {!isOnline && (
          <p
            role="status"
            className="sticky top-0 z-40 flex items-center justify-center gap-2 border-b bg-card px-3 py-1.5 text-warn"
          >
            <WifiOffIcon size={15} /> Offline. Trying to reach the host…
          </p>
        )}
        <Outlet />
      </main>
      {open === "palette" && <Palette onClose={close} />}
      {open === "menu" && (
        <Dialog title="Menu" shape="menu" onClose={close}>
          <Sidebar openPalette={openPalette} onNavigate={close} />
        </Dialog>
      )}
      <Toaster
        position="top-center"
        mobileOffset={{ top: 64 }}
        toastOptions={{ className: "!border-edge !bg-card !text-ink !font-sans !text-sm pointer-events-auto" }}
      />
    </div>
  );
}
