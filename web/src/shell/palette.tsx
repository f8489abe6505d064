import { useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import { useRead } from "../api/queries.ts";
import { conversationPath, teamPath, useMayChange } from "../api/team.ts";
import { Dialog } from "../ui/dialog.tsx";
import { inWords } from "../ui/format.tsx";
import { Key } from "../ui/keys.tsx";
import { usePlaces } from "./places.ts";
import { applyTheme, themes } from "./theme.ts";

export function Palette({ onClose }: { onClose(): void }) {
  const navigate = useNavigate();
  const { team, teams, ofHost, ofTeam } = usePlaces();
  const members = useRead("team_get", { project_id: team?.name }, { enabled: team !== undefined }).data?.members ?? [];
  const mayChange = useMayChange();
  const within = (rest: string) => teamPath(team?.name ?? "", rest);
  const go = (label: string, to: string, key?: string) => ({ label, key, run: () => void navigate({ to }) });
  const groups: Record<string, { label: string; key?: string; run(): void }[]> = {
    "Go to": [...ofTeam, ...ofHost].map(({ label, to, key }) => go(label, to, key)),
    Do: mayChange
      ? [
          go("New team", "/new"),
          ...(team
            ? [
                go("Cast team", within("/team/cast")),
                go("New graph", within("/graphs/new")),
                go("Import or export .squad/", within("/memories/import")),
              ]
            : []),
        ]
      : [],
    Members: members
      .filter(({ status }) => status === "active")
      .map(({ name }) => go(`${name}'s conversation`, conversationPath(team?.name ?? "", name))),
    Teams: teams.map(({ name }) => go(`Switch to ${name}`, teamPath(name))),
    Theme: themes.map((theme) => ({ label: `${inWords(theme)} theme`, run: () => applyTheme(theme) })),
  };
  return (
    <Dialog title="Go anywhere" onClose={onClose}>
      <Command label="Command" loop>
        <Command.Input placeholder="Type a page, a member or a command…" className="control" />
        <Command.List className="mt-2 max-h-80 overflow-y-auto [&_[cmdk-group-heading]]:px-2 [&_[cmdk-group-heading]]:pt-2 [&_[cmdk-group-heading]]:pb-1 [&_[cmdk-group-heading]]:text-muted [&_[cmdk-group-heading]]:text-xs">
          <Command.Empty className="p-4 text-center text-muted">Nothing matches.</Command.Empty>
          {Object.entries(groups)
            .filter(([, items]) => items.length > 0)
            .map(([heading, items]) => (
              <Command.Group key={heading} heading={heading}>
                {items.map(({ label, key, run }) => (
                  <Command.Item
                    key={label}
                    value={label}
                    onSelect={() => {
                      onClose();
                      run();
                    }}
                    className="touch flex cursor-pointer items-center justify-between rounded-md px-2 py-1.5 aria-selected:bg-wash"
                  >
                    {label}
                    {key && <Key>{`G then ${key.toUpperCase()}`}</Key>}
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
      <p className="meta row">
        <Key>/</Key> search <Key>C</Key> write <Key>Ctrl Enter</Key> send <Key>Ctrl K</Key> this list
      </p>
    </Dialog>
  );
}
