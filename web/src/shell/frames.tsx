import { Outlet, useLocation, useNavigate } from "@tanstack/react-router";
import { call, isFailure } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { TeamContext, useMayChange } from "../api/team.ts";
import { DeleteTeam } from "../teams/delete-team.tsx";
import { Button } from "../ui/button.tsx";
import { hostWords } from "../ui/host-words.ts";
import { usePathPart } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Mishap } from "../ui/mishap.tsx";
import { complain } from "../ui/notes.ts";
import { Notice } from "../ui/page.tsx";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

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
  const navigate = useNavigate();
  const restore = useChange(() => call("team_restore", { project_id: team?.id }).catch(complain));
  if (!team) return error ? <Mishap title="This team could not be opened" detail={hostWords(error.message)} /> : null;
  return (
    <TeamContext key={team.id} value={team}>
      {team.archivedAt && (
        <div className="px-4 pt-3 md:px-6">
          <Notice
            action={
              mayRestore && (
                <span className="row">
                  <DeleteTeam name={team.name} onDone={() => navigate({ to: "/" })} />
                  <Button pending={restore.isPending} onClick={() => restore.mutate()}>
                    Restore
                  </Button>
                </span>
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
