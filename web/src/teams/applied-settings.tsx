import { oneOf } from "../../../src/core/lists.ts";
import { backends, type Permission, permissions } from "../../../src/core/vocabulary.ts";
import { useAll, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Budget } from "../api/types.ts";
import { useField } from "../ui/form-state.ts";
import { backendNames, budgetInWords, inWords } from "../ui/format.tsx";
import { Facts, Notice } from "../ui/page.tsx";
import { QUOTED } from "../ui/verdict.tsx";
import type { Staffing } from "./staffing-fields.tsx";

const permissionWords: Record<Permission, string> = {
  safe: "Safe: it asks before it writes",
  edits: "Edits: it changes files without asking",
  auto: "Auto: it changes files and runs sandboxed commands without asking",
};

interface AppliedProps {
  own: Staffing & { budget?: Budget };
  profile: string | null;
  /** What a model falls back on last. */
  hostModel: string | null | undefined;
}

const from = (words: string, source: string) => (
  <>
    {words} <span className="meta">{source}</span>
  </>
);

/** What applies to a member, and where each setting comes from: the member, else its profile, else the team. */
export function AppliedSettings({ own, profile: profileName, hostModel }: AppliedProps) {
  const { team } = useTeam();
  const profile = useAll("profile_list").find(({ name }) => name === profileName);
  const sourceOf = (setting: keyof Staffing) =>
    own[setting]
      ? "its own"
      : profile?.[setting]
        ? `from the profile ${profile.name}`
        : team[setting]
          ? "from the team"
          : "from the host";
  const backend = own.backend ?? profile?.backend ?? team.backend;
  const model = own.model ?? profile?.model ?? (backend === "native" ? (team.model ?? hostModel) : null);
  const permission = own.permission ?? profile?.permission ?? team.permission;
  const inherited: Budget = Object.fromEntries(
    Object.entries(profile?.budget ?? {}).filter(([unit]) => !(unit in (own.budget ?? {}))),
  );
  const budgets = [
    [own.budget, "its own"],
    [inherited, `from the profile ${profile?.name}`],
    [team.budget, "shared by the whole team"],
  ] as const;
  const limits = budgets.flatMap(([budget = {}, source]) =>
    Object.keys(budget).length > 0 ? <p key={source}>{from(budgetInWords(budget), source)}</p> : [],
  );
  const isWider = !own.permission && permissions.indexOf(permission) > permissions.indexOf(team.permission);
  return (
    <>
      <Facts
        facts={{
          "Runs on": from(backendNames[backend], sourceOf("backend")),
          Model: model
            ? from(model, sourceOf("model"))
            : backend === "native"
              ? "None is set"
              : `Chosen by ${backendNames[backend]}`,
          Permission: from(permissionWords[permission], sourceOf("permission")),
          "Needs no approval": [...team.allowedCommands, ...(profile?.allowedCommands ?? [])].join(", "),
          "Daily budget": limits.length > 0 ? limits : "No limit",
        }}
      />
      {isWider && (
        <Notice>
          The team is set to {inWords(team.permission)}, but the profile {profile?.name} allows more.
        </Notice>
      )}
    </>
  );
}

/** The same for what the enclosing form would save. */
export function WillApply({ profile, budget }: { profile?: string | null; budget?: Budget }) {
  const [[backend], [model], [permission], [chosen]] = [
    useField("backend"),
    useField("model_id"),
    useField("permission"),
    useField("profile"),
  ];
  const own = {
    backend: oneOf(backends, backend),
    model: model.trim() || null,
    permission: oneOf(permissions, permission),
    budget,
  };
  return (
    <section aria-label="What will apply" className={QUOTED}>
      <h3 className="meta font-medium">What will apply</h3>
      <AppliedSettings own={own} profile={profile ?? chosen} hostModel={useRead("host_get", {}).data?.model} />
    </section>
  );
}
