import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { MessageText } from "../thread/message-text.tsx";
import { Person } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Comparison, Diff } from "../ui/diff.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Code, Markdown } from "../ui/markdown.tsx";
import { Fold, Notice } from "../ui/page.tsx";

type Step = OutputOf<"turn_get">["steps"][number];

const FRAME = /<untrusted-data kind="([\w-]+)">\n(.*)\n<\/untrusted-data>/g;

const TEXT_FRAME = /<(untrusted-\w{16}) kind="([\w-]+)">\n(.*?)\n<\/\1>/gs;

const unframed = (text: string) =>
  text
    .replace(TEXT_FRAME, "$3")
    .replace(FRAME, (whole, _kind, json) => (json.length < 50_000 ? prettyJson(json) : whole));

/** A journal may have had a secret cut out of it, which can leave JSON that does not parse. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

const prettyJson = (json: string) => JSON.stringify(parsed(json), null, 2);

/** A letter in plain text has its heading on its first line. Frames inside one are only what it quotes. */
function lettersIn(prompt: string): { id: string; from: string; text: string }[] {
  const inJson = prompt.replace(TEXT_FRAME, (_whole, _tag, kind: string, body: string) => {
    const [heading = "", ...lines] = body.split("\n");
    const letter = { ...Object(parsed(heading)), text: lines.join("\n") };
    return kind === "mail"
      ? `<untrusted-data kind="mail">\n${JSON.stringify([letter]).replace(/[\u2028\u2029]/g, " ")}\n</untrusted-data>`
      : "";
  });
  return [...inJson.matchAll(FRAME)]
    .flatMap(([, kind, json = ""]) => (kind === "mail" ? parsed(json) : []))
    .map(Object);
}

function Prompt({ text }: Step) {
  const letters = lettersIn(text);
  return (
    <div className="grid grid-cols-1 gap-2 rounded-md bg-side p-3">
      {letters.map(({ id, from, text: said }) => (
        <div key={String(id)}>
          <span className="font-medium">
            <Person name={String(from)} />
          </span>
          <div className="ml-6.5">
            <MessageText from={String(from)} text={String(said)} />
          </div>
        </div>
      ))}
      <Fold summary={<span className="text-xs">The prompt as sent</span>}>
        <Code>{text}</Code>
      </Fold>
    </div>
  );
}

/** The backends each have their own names for an edit's arguments. */
function Arguments({ input }: Step) {
  const given = Object(input);
  const [before = "", after] = [
    given.old_text ?? given.old_string ?? given.oldString,
    given.new_text ??
      given.new_string ??
      given.newString ??
      (given.path || given.file_path || given.filePath ? given.content : undefined),
  ];
  if (typeof before === "string" && typeof after === "string")
    return before ? <Comparison before={before} after={after} /> : <Diff text={after.trimEnd().replace(/^/gm, "+")} />;
  return typeof given.command === "string" ? (
    <Code>{given.command}</Code>
  ) : (
    <Code>{JSON.stringify(input ?? {}, null, 2)}</Code>
  );
}

function ToolCall(step: Step) {
  const { command, path, file_path, filePath, pattern, to, title, subject } = Object(step.input);
  const target = [command, path, file_path, filePath, pattern, to, title, subject].find(
    (value) => typeof value === "string",
  );
  const summary = (
    <>
      <span className="shrink-0 font-medium font-mono text-ink text-xs">{step.tool}</span>
      <span className="truncate font-mono text-xs">{target}</span>
      {step.exitCode ? (
        <Badge tone="bad">Exit code {step.exitCode}</Badge>
      ) : (
        step.outcome !== "succeeded" && <State is={step.outcome} />
      )}
    </>
  );
  return (
    <Fold summary={summary}>
      <Arguments {...step} />
      {step.text && <Code>{unframed(step.text)}</Code>}
    </Fold>
  );
}

export function StepView(step: Step) {
  switch (step.kind) {
    case "prompt":
      return <Prompt {...step} />;
    case "tool":
      return <ToolCall {...step} />;
    case "summary":
      return (
        <Fold summary="The conversation was summarised">
          <Markdown>{step.text}</Markdown>
        </Fold>
      );
    case "note":
      return <Notice>{hostWords(step.text)}</Notice>;
    case "reply":
      return step.text.trim() === "[no reply]" ? (
        <p className="text-muted">It had nothing to add.</p>
      ) : (
        <Markdown>{step.text}</Markdown>
      );
  }
}
