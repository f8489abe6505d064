import { Link } from "@tanstack/react-router";
import { EyeIcon, FolderIcon } from "lucide-react";
import { listOf, plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Diff } from "../ui/diff.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { OwnerOnly } from "../ui/owner-only.tsx";
import { Empty, Facts, Fold, Notice, Page, Section } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";
import { QUOTED } from "../ui/verdict.tsx";
import { Exporter, SkippedFiles } from "./exporter.tsx";
import { LegacyReview } from "./legacy-review.tsx";

function Adoption() {
  const { project_id } = useTeam();
  const change = useChange((input: { dry_run?: boolean; accept?: string[] }) =>
    call("squad_import", { project_id, ...input }),
  );
  const inbox = useChange(() => call("memory_import", { project_id }));
  const found = change.data;
  const edits = found?.edits.filter(({ accepted }) => !accepted) ?? [];
  const error = change.error ?? inbox.error;
  const isNew =
    found &&
    found.members.length +
      found.reservedNames.length +
      found.decisions +
      found.memories +
      found.proposals +
      found.skills >
      0;
  return (
    <div className="card grid grid-cols-1 gap-3 p-4">
      <div className="row">
        <Button icon={EyeIcon} pending={change.isPending} onClick={() => change.mutate({ dry_run: true })}>
          Preview
        </Button>
        <Button look="quiet" pending={inbox.isPending} onClick={() => inbox.mutate()}>
          Import only the inbox
        </Button>
      </div>
      {error && <Refusal error={error} />}
      {inbox.data && (
        <>
          <Notice tone="good">Imported {plural(inbox.data.proposals, "proposal")}.</Notice>
          <SkippedFiles skipped={inbox.data.skipped} />
        </>
      )}
      {found && (
        <>
          <Notice tone={found.dryRun ? "plain" : "good"}>
            {!found.dryRun
              ? "Adopted."
              : isNew
                ? "Nothing has changed yet. Adopting the folder would add:"
                : edits.length > 0
                  ? "The folder has nothing new, but it has been edited."
                  : "The team already has everything in the folder."}
          </Notice>
          {isNew && (
            <Facts
              facts={{
                Members: listOf(found.members),
                "Reserved names": listOf(found.reservedNames),
                Decisions: String(found.decisions),
                Memories: String(found.memories),
                Proposals: String(found.proposals),
                Skills: String(found.skills),
                "Not used": found.ignored.join(", "),
              }}
            />
          )}
          {found.dryRun &&
            found.charters.map(({ name, roleTitle, content }) => (
              <Fold key={name} summary={`The charter of ${name}, ${roleTitle}`}>
                <div className={QUOTED}>
                  <Markdown isWrapped>{content || "It has none."}</Markdown>
                </div>
              </Fold>
            ))}
          <SkippedFiles skipped={found.skipped} />
          {edits.map(({ id, about, path, diff }) => (
            <div key={id} className="grid grid-cols-1 gap-2">
              <div className="row">
                <span className="font-medium">{about}</span>
                <code className="meta mr-auto">{path}</code>
                <Button pending={change.isPending} onClick={() => change.mutate({ accept: [id] })}>
                  {found.dryRun && isNew ? "Adopt, with this edit" : "Take this edit"}
                </Button>
              </div>
              <Diff text={diff} />
            </div>
          ))}
          {found.dryRun && isNew && (
            <div className="row justify-end">
              <span className="meta">Charters take effect at once.</span>
              <Button look="primary" pending={change.isPending} onClick={() => change.mutate({})}>
                Adopt
              </Button>
            </div>
          )}
        </>
      )}
    </div>
  );
}

export function ImportPage() {
  const { team, path } = useTeam();
  return (
    <Page
      title="Import and export"
      trail={[["Team Memory", path("/memories")]]}
      subtitle="The database is the authority. The files in .squad/ are a mirror of it."
    >
      <OwnerOnly can="import or export">
        {team.workspace ? (
          <>
            <Section
              title="Import"
              caption="Adopt the workspace's .squad/ folder. It adds what the team lacks, and offers edits."
            >
              <Adoption />
            </Section>
            <Section title="Export" caption="Files that somebody else wrote or edited are left alone.">
              <div className="card grid grid-cols-1 gap-3 p-4">
                <Exporter />
              </div>
            </Section>
          </>
        ) : (
          <Empty
            icon={FolderIcon}
            title="This team has no workspace"
            action={
              <Link to={path("/settings")} className={buttonClass("primary")}>
                Choose a folder
              </Link>
            }
          />
        )}
        <LegacyReview />
      </OwnerOnly>
    </Page>
  );
}
