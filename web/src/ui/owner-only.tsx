import { Link } from "@tanstack/react-router";
import { LockIcon } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { TeamContext, teamPath, useMayChange } from "../api/team.ts";
import { buttonClass } from "./button.tsx";
import { Empty } from "./page.tsx";

/** For a page that is all controls. Whoever may not use them is told why, and where to go. */
export function OwnerOnly({ can, children }: { can: string; children: ReactNode }) {
  const team = useContext(TeamContext);
  if (useMayChange()) return children;
  return (
    <Empty
      icon={LockIcon}
      title={team?.archivedAt ? `The team must be restored before anybody can ${can}` : `Only the owner can ${can}`}
      action={
        <Link to={team ? teamPath(team.name) : "/"} className={buttonClass()}>
          {team ? "Go to the thread" : "Go to Teams"}
        </Link>
      }
    />
  );
}
