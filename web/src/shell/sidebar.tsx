import { Link, useNavigate } from "@tanstack/react-router";
import { LogOutIcon, SearchIcon } from "lucide-react";
import { useState } from "react";
import { useRead } from "../api/queries.ts";
import { teamPath } from "../api/team.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { inWords } from "../ui/format.tsx";
import { Key } from "../ui/keys.tsx";
import { complain } from "../ui/notes.ts";
import type { Place } from "./places.ts";
import { usePlaces } from "./places.ts";
import { signOut } from "./sign-in.tsx";
import { applyTheme, currentTheme, themes } from "./theme.ts";

const ITEM =
  "touch flex h-8 w-full items-center gap-2.5 rounded-md px-2 text-muted hover:bg-wash hover:text-ink aria-[current=page]:bg-wash aria-[current=page]:font-medium aria-[current=page]:text-ink";

export function ApprovalCount() {
  const { data } = useRead("approval_list", { limit: 500 });
  return (
    data && (
      <Badge tone={data.items.length > 0 ? "warn" : "plain"}>
        {data.items.length}
        {data.nextCursor && "+"}
      </Badge>
    )
  );
}

export function Sidebar({ openPalette, onNavigate }: { openPalette(): void; onNavigate?(): void }) {
  const navigate = useNavigate();
  const { team, teams, ofHost, ofTeam } = usePlaces();
  const [theme, setTheme] = useState(currentTheme);
  const link = ({ label, to, icon: Icon }: Place) => (
    <Link
      key={to}
      to={to}
      className={ITEM}
      activeOptions={{ exact: label === "Thread" || to === "/", includeSearch: false }}
      onClick={onNavigate}
    >
      <Icon size={16} />
      <span className="flex-1">{label}</span>
      {to === "/approvals" && <ApprovalCount />}
    </Link>
  );
  return (
    <nav aria-label="Main" className="flex flex-1 flex-col gap-0.5">
      <button type="button" className={ITEM} onClick={openPalette}>
        <SearchIcon size={16} />
        <span className="flex-1 text-left">Go to…</span>
        <Key>Ctrl K</Key>
      </button>
      {ofHost.map(link)}
      {team && (
        <Select
          bare
          label="Team"
          className="mt-4 mb-1.5 font-medium"
          value={team.name}
          choices={teams.map(({ name }) => name)}
          onChoose={(name) => {
            onNavigate?.();
            void navigate({ to: teamPath(name) });
          }}
        />
      )}
      {ofTeam.map(link)}
      <div className="mt-auto flex gap-1 pt-4">
        <Select
          bare
          label="Theme"
          className="flex-1"
          value={theme}
          choices={themes.map((name) => [name, `${inWords(name)} theme`])}
          onChoose={(name) => {
            applyTheme(name);
            setTheme(name);
          }}
        />
        <Button look="quiet" icon={LogOutIcon} aria-label="Sign out" onClick={() => signOut().catch(complain)} />
      </div>
    </nav>
  );
}
