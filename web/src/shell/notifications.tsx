import { useNavigate } from "@tanstack/react-router";
import { BellIcon } from "lucide-react";
import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { useSignals } from "../api/events.ts";
import { Button } from "../ui/button.tsx";
import { summaryInWords } from "../ui/host-words.ts";

/** A browser offers notifications only on HTTPS or localhost. */
const permission = () => ("Notification" in window ? Notification.permission : "denied");

/** Tells the operator of each new item in the inbox, unless they are looking at the app. */
export function useNotifications(): void {
  const navigate = useNavigate();
  useSignals(({ type, data }) => {
    if (type !== "approval.opened" || permission() !== "granted" || document.hasFocus()) return;
    // With one tag, several tabs show it once.
    const notification = new Notification(data.kind === "review" ? "Ready for review" : "Troupe needs you", {
      body: clip(summaryInWords(data), 200),
      tag: data.id,
    });
    notification.onclick = () => {
      window.focus();
      void navigate({ to: "/approvals" });
    };
  });
}

export function NotificationsButton() {
  const [state, setState] = useState(permission);
  if (state !== "default") return null;
  return (
    <Button look="quiet" icon={BellIcon} onClick={async () => setState(await Notification.requestPermission())}>
      Notify me
    </Button>
  );
}
