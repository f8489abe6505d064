import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph } from "../api/types.ts";
import type { Tone } from "../ui/badge.tsx";
import { Badge } from "../ui/badge.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { inWords } from "../ui/format.tsx";
import { visible } from "../ui/markdown.tsx";
import { noteWarnings } from "../ui/notes.ts";

type PullRequest = NonNullable<Graph["pullRequest"]>;

const TONES: Record<PullRequest["checks"][number]["state"], Tone> = {
  success: "good",
  failure: "bad",
  pending: "warn",
  skipped: "plain",
};

export const PullRequestLink = ({ number, url }: Pick<PullRequest, "number" | "url">) => (
  <a href={url} target="_blank" rel="noreferrer" className="link">
    Pull request #{number}
  </a>
);

/** The summary starts with the pull request's name, which becomes the link. */
export const PullRequestLine = ({ pullRequest }: { pullRequest: PullRequest }) => (
  <p>
    <PullRequestLink {...pullRequest} />
    {visible(pullRequest.summary.replace(/^Pull request #\d+/, ""))}
  </p>
);

export function PullRequestCard({ graph: { pullRequest } }: { graph: Graph }) {
  if (!pullRequest) return null;
  return (
    <section aria-label="Pull request" className="card grid grid-cols-1 gap-2 p-4">
      <PullRequestLine pullRequest={pullRequest} />
      {pullRequest.checks.length > 0 && (
        <ul className="row">
          {pullRequest.checks.map(({ name, state }) => (
            <li key={name} className="row">
              <Badge tone={TONES[state]}>{inWords(state)}</Badge> {visible(name)}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

export function PublishButton({ graph }: { graph: Graph }) {
  const { project_id } = useTeam();
  const forge = useRead("forge_get", { project_id }).data;
  if (!forge || !graph.hasWorkToLand || graph.pullRequest) return null;
  return (
    <FormButton
      button={{ children: "Open a pull request" }}
      title={`Publish ${graph.name}`}
      description={`This pushes ${graph.branch} to ${forge.repository ?? "the forge"}, and opens a pull request for it.`}
      submit="Publish"
      onSubmit={async () => {
        noteWarnings((await call("graph_publish", { project_id, graph_id: graph.id })).warnings);
      }}
    />
  );
}
