import { Outlet, useLocation } from "@tanstack/react-router";
import { CompassIcon } from "lucide-react";
import { call, isFailure } from "../api/client.ts";
import { TeamContext, useMayChange, usePathPart } from "../api/place.ts";
import { useChange, useRead } from "../api/queries.ts";
import { Button, buttonClass, complain } from "../ui/button.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Empty, Notice, Page } from "../ui/page.tsx";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

export const Mishap = ({ title, detail }: { title: string; detail?: string }) => (
  <Page title={title}>
    <Empty
      icon={CompassIcon}
      title={detail ?? "The link may be old."}
      action={
        <a href="/" className={buttonClass()}>
          Go to Teams
        </a>
      }
    />
  </Page>
);

export function Gate() {
  const caller = useRead("caller_get", {});
  const isSigningIn = useLocation().pathname === "/sign-in";
  if (isSigningIn || isFailure(caller.error, "unauthenticated")) return <SignIn />;
  return caller.data ? (
    <Shell />
  ) : (
    <main className="p-6">
      <Loaded read={caller}>{() => null}</Loaded>
    </main>
  );
}

export function TeamFrame() {
  const read = useRead("team_get", { project_id: usePathPart("projectId") });
  const { data: team, error } = read;
  const mayRestore = useMayChange();
  const restore = useChange(() => call("team_restore", { project_id: team?.id }).catch(complain));
  if (!team) return error ? <Mishap title="This team could not be opened" detail={error.message} /> : null;
  return (
    <TeamContext key={team.id} value={team}>
      {team.archivedAt && (
        <div className="px-4 pt-3 md:px-6">
          <Notice
            action={
              mayRestore && (
                <Button pending={restore.isPending} onClick={() => restore.mutate()}>
                  Restore
                </Button>
              )
            }
          >
            This team is archived, and read-only.
          </Notice>
        </div>
      )}
      <Outlet />
    </TeamContext>
  );
}
