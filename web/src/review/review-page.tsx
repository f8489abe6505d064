import { useNavigate } from "@tanstack/react-router";
import { MessageSquareIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { plural } from "../../../src/core/text.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Graph } from "../api/types.ts";
import { graphState } from "../graphs/graphs-page.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Select, TextArea } from "../ui/fields.tsx";
import { inWords, worded } from "../ui/format.tsx";
import { usePathPart, useUrlState } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { visible } from "../ui/markdown.tsx";
import { noteDone } from "../ui/notes.ts";
import { Empty, Notice, Page, Section } from "../ui/page.tsx";
import type { Line } from "./file-diff.tsx";
import { FileDiff } from "./file-diff.tsx";
import { anchorOf, FileTree } from "./file-tree.tsx";
import { LandingButtons } from "./landing.tsx";
import { PullRequestCard } from "./pull-request.tsx";
import { ResultCard } from "./result.tsx";
import type { LineComment } from "./review-state.ts";
import { isOn, useComments, useSeenFiles } from "./review-state.ts";

type Diff = OutputOf<"graph_diff">;
type Comments = ReturnType<typeof useComments>;

function RequestChanges({
  graph,
  head,
  comments: [comments, setComments],
}: {
  graph: Graph;
  head: string;
  comments: Comments;
}) {
  const { project_id, path } = useTeam();
  const navigate = useNavigate();
  const written = comments.lines.filter(({ text }) => text.trim());

  async function send(): Promise<void> {
    const request = { comment: comments.whole.trim() || undefined, comments: written, head };
    const { id } = await call("graph_request_changes", { project_id, graph_id: graph.id, ...request });
    setComments(() => ({ whole: "", lines: [] }));
    await navigate({ to: path(`/graphs/${id}`) });
  }

  return (
    <FormButton
      button={{
        icon: MessageSquareIcon,
        children: `Request changes${written.length > 0 ? ` (${written.length})` : ""}`,
      }}
      title="Request changes"
      description={`Each comment goes to whoever wrote its line. The result is checked like any task${graph.landedCommit ? ", in a follow-up graph" : ""}.`}
      submit="Send"
      missing={written.length === 0 && !comments.whole.trim() && "Write a comment first"}
      onSubmit={send}
    >
      {written.length > 0 && comments.head !== head && (
        <Notice>The graph has changed since you wrote these, so check that their lines are still right.</Notice>
      )}
      {written.map((comment) => (
        <div key={JSON.stringify([comment.path, comment.side, comment.line])}>
          <code className="meta">
            {visible(comment.path)}:{comment.line}
          </code>
          <p className="whitespace-pre-wrap">{comment.text}</p>
        </div>
      ))}
      <TextArea
        label="On the whole"
        value={comments.whole}
        onChange={({ target }) => setComments(() => ({ ...comments, whole: target.value }))}
      />
    </FormButton>
  );
}

interface FilesProps {
  graph: Graph;
  diff: Diff;
  view: "unified" | "split";
  comments: Comments;
  mayComment: boolean;
  /** The diff is against the last look, so its old lines are not those of the graph's base. */
  isPartial: boolean;
}

function Files({
  graph,
  diff: { files, head },
  view,
  comments: [comments, setComments],
  mayComment,
  isPartial,
}: FilesProps) {
  const { isSeen, markSeen } = useSeenFiles(graph.id);
  const [focused, setFocused] = useState<string>();
  const setLines = (lines: LineComment[]) =>
    setComments(() => ({ ...comments, lines, head: comments.lines.length > 0 ? comments.head : (head ?? undefined) }));

  function remove(comment: LineComment): void {
    setLines(comments.lines.filter((other) => other !== comment));
    if (comment.text.trim())
      noteDone("Removed your comment.", () => setComments((now) => ({ ...now, lines: [...now.lines, comment] })));
  }
  const keyOf = (path: string, { side, line }: Line) => JSON.stringify([path, side, line]);

  const open = (path: string) => (line: Line) => {
    if (isPartial && line.side === "old") return void toast("That line is gone. Comment on one near it.");
    if (!comments.lines.some(isOn(path, line))) setLines([...comments.lines, { path, ...line, text: "" }]);
    setFocused(keyOf(path, line));
  };

  const editor = (path: string) => (line: Line) => {
    const comment = comments.lines.find(isOn(path, line));

    return (
      comment && (
        <div className="flex items-end gap-2 border-y bg-side p-2 font-sans text-sm">
          <TextArea
            bare
            rows={2}
            className="flex-1"
            label={`Your comment on line ${line.line}`}
            placeholder="What should change? It is sent with Request changes."
            autoFocus={focused === keyOf(path, line)}
            value={comment.text}
            onChange={({ target }) =>
              setLines(comments.lines.map((other) => (other === comment ? { ...comment, text: target.value } : other)))
            }
          />
          <Button look="quiet" pending={false} onClick={() => remove(comment)}>
            Remove
          </Button>
        </div>
      )
    );
  };

  if (files.length === 0)
    return <Empty title={isPartial ? "Nothing has changed since your last look" : "No task has merged a change yet"} />;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[15rem_minmax(0,1fr)]">
      <nav
        aria-label="Files"
        className="max-h-48 overflow-y-auto text-xs lg:sticky lg:top-4 lg:max-h-[calc(100dvh-2rem)]"
      >
        <p className="meta mb-1 px-1">
          {files.filter(isSeen).length} of {plural(files.length, "file")} seen
        </p>
        <FileTree files={files} isSeen={isSeen} />
      </nav>
      <div className="grid grid-cols-1 gap-3">
        {files.map((file) => (
          <section
            key={file.path}
            id={anchorOf(file.path)}
            aria-label={file.path}
            className="card scroll-mt-4 overflow-hidden"
          >
            <header className="row bg-side px-3 py-1.5">
              <h3 className="font-mono text-xs">{visible(file.path)}</h3>
              {file.status !== "modified" && <Badge>{inWords(file.status)}</Badge>}
              <span className="meta mr-auto tabular-nums">
                +{file.additions} −{file.deletions}
              </span>
              <Check label="Seen" checked={isSeen(file)} onChange={({ target }) => markSeen(file, target.checked)} />
            </header>
            {!isSeen(file) && (
              <FileDiff
                file={file}
                view={view}
                onComment={mayComment ? open(file.path) : undefined}
                under={editor(file.path)}
              />
            )}
          </section>
        ))}
      </div>
    </div>
  );
}

function Review({ graph }: { graph: Graph }) {
  const { project_id, path } = useTeam();
  const about = { project_id, graph_id: graph.id };
  const [view, setView] = useUrlState("view", "unified");
  const [since, setSince] = useUrlState("since");
  const read = useRead("graph_diff", { ...about, since_last_look: since !== "" });
  const result = useRead("graph_result", about);
  const comments = useComments(graph.id);
  const mayChange = useMayChange();
  const { head, lastLook } = read.data ?? {};
  const mayComment = mayChange && graph.status === "completed" && !graph.revertedCommit;
  useEffect(() => {
    if (head && mayComment) call("graph_mark_seen", { project_id, graph_id: graph.id, head }).catch(() => {});
  }, [project_id, graph.id, head, mayComment]);

  return (
    <Page
      title={`Review: ${graph.name}`}
      trail={[
        ["Graphs", path("/graphs")],
        [graph.name, path(`/graphs/${graph.id}`)],
      ]}
      width="wide"
      subtitle={<State is={graphState(graph)} />}
      actions={
        <>
          {mayComment && head && <RequestChanges graph={graph} head={head} comments={comments} />}
          <LandingButtons graph={graph} />
        </>
      }
    >
      {graph.status !== "completed" && (
        <Notice tone="plain">This is what has been merged so far. Comments open once the graph is complete.</Notice>
      )}
      <PullRequestCard graph={graph} />
      <Loaded read={result}>{(loaded) => <ResultCard result={loaded} />}</Loaded>
      <Section
        title="Changes"
        caption={mayComment && "Click a line's number to comment on it."}
        actions={
          <>
            {lastLook && (
              <Check
                label="Only what changed since your last look"
                checked={since !== ""}
                onChange={({ target }) => setSince(target.checked ? "last-look" : "")}
              />
            )}
            <Select bare label="Layout" value={view} onChoose={setView} choices={worded(["unified", "split"])} />
          </>
        }
      >
        <Loaded read={read}>
          {(diff) => (
            <Files
              {...{ graph, diff, comments, mayComment }}
              view={view === "split" ? "split" : "unified"}
              isPartial={since !== "" && Boolean(lastLook)}
            />
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

export function ReviewPage() {
  const read = useRead("graph_get", { project_id: useTeam().project_id, graph_id: usePathPart("graphId") });
  return read.data ? (
    <Review key={read.data.id} graph={read.data} />
  ) : (
    <Page title="Review">
      <Loaded read={read}>{() => null}</Loaded>
    </Page>
  );
}
