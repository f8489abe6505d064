import { Link } from "@tanstack/react-router";
import { CheckCheckIcon, CheckIcon } from "lucide-react";
import { groupBy } from "../../../src/core/lists.ts";
import { clip, listOf } from "../../../src/core/text.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { MemberLink } from "../teams/member-link.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { State } from "../ui/badge.tsx";
import { inWords, Time } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { AttachedFiles } from "./attachments.tsx";
import type { Exchange } from "./feed-store.ts";
import { MessageText } from "./message-text.tsx";

const deliveryWords = { queued: "Waiting for", shown: "With", handled: "Handled by", undeliverable: "Never reached" };

function deliveryInWords(delivery: Message["delivery"]): string {
  const groups = groupBy(delivery, ({ state, wakes }) =>
    state === "queued" && !wakes ? "Quiet mail for" : deliveryWords[state],
  );
  return [...groups]
    .map(
      ([state, some]) =>
        `${state} ${some.length > 4 ? `${some.length} members` : listOf(some.map(({ member }) => member))}`,
    )
    .join(" · ");
}

/** Mail that has arrived needs only a mark. Mail that has not is said in words. */
function Delivery({ message: { delivery, held, discarded } }: { message: Message }) {
  if (held)
    return discarded ? (
      <State is="discarded" />
    ) : (
      <Link to="/approvals" className="link text-xs">
        Held for you. No member has read it.
      </Link>
    );
  if (delivery.length === 0) return null;
  const outstanding = delivery.filter(({ state, wakes }) => wakes && (state === "queued" || state === "undeliverable"));
  if (outstanding.length > 0) return <span className="meta italic">{deliveryInWords(outstanding)}</span>;
  const words = deliveryInWords(delivery);
  const Icon = delivery.some(({ state }) => state === "handled") ? CheckCheckIcon : CheckIcon;
  return (
    <span role="img" aria-label={words} title={words} className="text-muted">
      <Icon size={13} />
    </span>
  );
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
          <Delivery message={message} />
        </div>
        <MessageText from={from} text={text} />
        <AttachedFiles files={message.attachments} />
      </div>
    </article>
  );
}

export const ExchangeView = ({ message, replies, quoted }: Exchange) => (
  <div className="mx-auto grid max-w-4xl grid-cols-1 gap-2.5 px-4 py-2.5 md:px-6">
    {quoted && (
      <p className="meta -mb-2 ml-10 truncate">
        In reply to {quoted.from}: {clip(hostWords(quoted.text.split("\n", 1).join()), 200)}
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
