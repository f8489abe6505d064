import { Link } from "@tanstack/react-router";
import { groupBy } from "../../../src/core/lists.ts";
import { clip, listOf } from "../../../src/core/text.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { MemberLink } from "../teams/member-link.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { State } from "../ui/badge.tsx";
import { inWords, Time } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import type { Exchange } from "./feed-store.ts";

const deliveryWords = { queued: "Waiting for", shown: "With", handled: "Handled by", undeliverable: "Never reached" };

function Delivery({ message: { delivery, held, discarded } }: { message: Message }) {
  if (held)
    return discarded ? (
      <State is="discarded" />
    ) : (
      <Link to="/approvals" className="link text-xs">
        Held for you. No member has read it.
      </Link>
    );
  const groups = groupBy(delivery, ({ state, wakes }) =>
    state === "queued" && !wakes ? "Quiet mail for" : deliveryWords[state],
  );
  const words = [...groups].map(
    ([state, some]) =>
      `${state} ${some.length > 4 ? `${some.length} members` : listOf(some.map(({ member }) => member))}`,
  );
  return words.length > 0 && <p className="meta">{words.join(" · ")}</p>;
}

function Post({ message, isReply }: { message: Message; isReply?: boolean }) {
  const { path } = useTeam();
  const { from, to, kind, topic, text, createdAt } = message;
  const isMember = from !== "operator" && from !== "host";
  return (
    <article aria-label={`From ${from}`} className="flex gap-3">
      <Avatar name={from} size={isReply ? "small" : "medium"} />
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-0.5">
        <div className="row gap-y-0">
          {isMember ? (
            <MemberLink name={from} className="font-semibold hover:underline" />
          ) : (
            <span className="font-semibold">{inWords(from)}</span>
          )}
          {to && !isReply && <span className="text-muted">to {to}</span>}
          {kind !== "note" && <State is={kind} />}
          {!isReply && (
            <Link to={path("")} search={{ topic }} className="meta hover:underline">
              #{topic}
            </Link>
          )}
          <Time at={createdAt} />
        </div>
        <div className={from === "host" ? "text-muted" : ""}>
          <Markdown>{text}</Markdown>
        </div>
        <Delivery message={message} />
      </div>
    </article>
  );
}

export const ExchangeView = ({ message, replies, quoted }: Exchange) => (
  <div className="mx-auto grid max-w-4xl grid-cols-1 gap-2.5 px-4 py-2.5 md:px-6">
    {quoted && (
      <p className="meta -mb-2 ml-10 truncate">
        In reply to {quoted.from}: {clip(quoted.text, 200)}
      </p>
    )}
    <Post message={message} />
    {replies.length > 0 && (
      <div className="ml-3.5 grid grid-cols-1 gap-2.5 border-l-2 pl-6">
        {replies.map((reply) => (
          <Post key={reply.id} message={reply} isReply />
        ))}
      </div>
    )}
  </div>
);
