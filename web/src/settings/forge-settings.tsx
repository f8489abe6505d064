import { Link } from "@tanstack/react-router";
import { forgeKinds } from "../../../src/core/vocabulary.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { PullRequestLine } from "../review/pull-request.tsx";
import { State } from "../ui/badge.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { checked } from "../ui/edits.ts";
import { Check, Input, Select, TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { durationInWords } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Loaded } from "../ui/loaded.tsx";
import { visible } from "../ui/markdown.tsx";
import { Empty, Notice, Section } from "../ui/page.tsx";

type Forge = NonNullable<OutputOf<"forge_get">>;

function ConnectionForm({ forge }: { forge: Forge | null }) {
  const { project_id } = useTeam();
  const connect = ({ given, number, lines, choice, isOn, duration }: Values) =>
    call("forge_connect", {
      project_id,
      ...{
        kind: choice("kind", forgeKinds),
        url: given("url"),
        repository: given("repository"),
        token_env: given("token_env"),
      },
      ...{
        label: given("label"),
        merge: isOn("merge") ? "approved" : "never",
        poll: duration("poll"),
        ignore: lines("ignore"),
      },
      ...{ max_running: number("max_running"), max_rounds: number("max_rounds") },
    });
  const disconnect = (
    <FormButton
      button={{ children: "Disconnect", className: "mr-auto" }}
      title="Disconnect"
      description="The host stops polling. Graphs and pull requests stay as they are."
      submit="Disconnect"
      look="danger"
      onSubmit={() => call("forge_disconnect", { project_id })}
    />
  );
  const fromOrigin = "Found from the origin remote";
  return (
    <Form
      submit={forge ? "Try and save" : "Connect"}
      success="Connected."
      draft="forge"
      initial={{ merge: checked(forge?.merge === "approved") }}
      onSubmit={connect}
      extra={forge && disconnect}
    >
      <div className="card grid gap-4 p-4 sm:grid-cols-2">
        <Input
          label="Token's variable"
          name="token_env"
          defaultValue={forge?.tokenEnv ?? ""}
          placeholder="The usual ones, or gh auth token"
          hint="The name of a variable of the host's. The token is never stored."
        />
        <Input
          label="Label"
          name="label"
          defaultValue={forge?.label ?? "troupe"}
          hint="An issue that a writer gives it becomes a goal."
        />
        <Input label="Forge's address" name="url" placeholder={forge?.url ?? fromOrigin} />
        <Input label="Repository" name="repository" placeholder={forge?.repository ?? fromOrigin} />
        <Select
          label="Kind"
          name="kind"
          none="Find out"
          defaultValue={forge?.kind ?? ""}
          choices={[
            ["github", "GitHub"],
            ["gitea", "Gitea"],
          ]}
        />
        <Input
          label="Look every"
          name="poll"
          defaultValue={durationInWords(forge?.poll ?? 60)}
          hint="Such as 30s or 5m."
        />
        <Input label="Issues at once" name="max_running" type="number" min={1} defaultValue={forge?.maxRunning ?? 2} />
        <Input
          label="Rounds before you are asked"
          name="max_rounds"
          type="number"
          min={1}
          defaultValue={forge?.maxRounds ?? 5}
        />
        <TextArea
          label="Bots to ignore"
          name="ignore"
          rows={2}
          defaultValue={forge?.ignore.join("\n")}
          hint="One login on each line."
        />
        <Check
          name="merge"
          label="Merge approved pull requests"
          hint="Once a writer has approved the very head, and its CI is green."
        />
      </div>
    </Form>
  );
}

function Work({ work }: Pick<Forge, "work">) {
  const { path } = useTeam();
  if (work.length === 0) return <Empty title="Nothing yet. Give an issue the label." />;
  return (
    <ul className="card divide-y">
      {work.map(({ id, issue, title, stage, graphId, detail, pullRequest }) => (
        <li key={id} className="grid grid-cols-1 gap-1 p-3">
          <div className="row">
            {issue && <span className="meta">#{issue}</span>}
            <Link to={path(graphId ? `/graphs/${graphId}` : "/graphs")} className="font-medium hover:underline">
              {visible(title)}
            </Link>
            <State is={pullRequest?.state ?? stage} />
          </div>
          {pullRequest ? <PullRequestLine pullRequest={pullRequest} /> : detail && <p>{visible(detail)}</p>}
        </li>
      ))}
    </ul>
  );
}

export function ForgeSettings() {
  const read = useRead("forge_get", { project_id: useTeam().project_id });
  const forge = read.data;
  if (forge === undefined) return <Loaded read={read}>{() => null}</Loaded>;
  return (
    <>
      {forge?.problem && <Notice tone="bad">{hostWords(forge.problem)}</Notice>}
      {forge?.warnings.map((warning) => (
        <Notice key={warning}>{hostWords(warning)}</Notice>
      ))}
      <Section
        title="Connection"
        caption={
          forge?.url
            ? `Connected to ${forge.url}/${forge.repository}, as ${forge.login}.`
            : "Take issues from GitHub or Gitea, and give back pull requests."
        }
      >
        <ConnectionForm forge={forge} />
      </Section>
      {forge && (
        <Section title="Issues and pull requests">
          <Work work={forge.work} />
        </Section>
      )}
    </>
  );
}
