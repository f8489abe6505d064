import { Link } from "@tanstack/react-router";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDownIcon, MessagesSquareIcon, SearchIcon, UsersIcon } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { isFailure } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { AddMember } from "../teams/member-dialogs.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, buttonClass, ForOwner } from "../ui/button.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Empty, Notice } from "../ui/page.tsx";
import type { FeedFilter } from "./feed-store.ts";
import { threaded, useFeed } from "./feed-store.ts";
import { ExchangeView } from "./message.tsx";

/** How near the top the reader must be, in exchanges, for older ones to be loaded. */
const LOOK_AHEAD = 30;

/** How near the end the reader must be, in pixels, to be following it. */
const END = 60;

interface ExchangesProps {
  feed: ReturnType<typeof useFeed>;
  messages: Message[];
  posts: number;
}

function Exchanges({ feed, messages, posts }: ExchangesProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const exchanges = useMemo(() => threaded(messages), [messages]);
  const list = useVirtualizer({
    count: exchanges.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => exchanges[index]?.message.id ?? index, [exchanges]),
    estimateSize: () => 88,
    overscan: 6,
    paddingStart: 8,
    paddingEnd: 8,
    anchorTo: "end",
    followOnAppend: true,
    scrollEndThreshold: END,
  });
  const rows = list.getVirtualItems();
  const hasSettled = useRef(false);
  const [isFollowing, setFollowing] = useState(true);
  const newest = messages.at(-1)?.seq ?? 0;
  const [seen, setSeen] = useState(newest);
  if (isFollowing && seen !== newest) setSeen(newest);
  const unseen = messages.length - 1 - messages.findLastIndex(({ seq }) => seq <= seen);
  // The feed opens at its end, and returns there with each post of the reader's own.
  useLayoutEffect(() => {
    list.scrollToEnd({
      onSettled: () => {
        hasSettled.current = true;
      },
    });
  }, [list, posts]);
  // A growing draft takes room from the feed, which would leave a follower short of the end.
  const onResize = useEffectEvent(() => isFollowing && list.scrollToEnd());
  useEffect(() => {
    const observer = new ResizeObserver(() => onResize());
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    feed.show(
      rows.flatMap(({ index }) => exchanges[index] ?? []).flatMap(({ message, replies }) => [message, ...replies]),
    );
    if (hasSettled.current && feed.hasOlder && !feed.error && (rows[0]?.index ?? 0) < LOOK_AHEAD) feed.loadOlder();
  });
  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scroller}
        aria-label="Messages"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          setFollowing(scrollHeight - scrollTop - clientHeight <= END)
        }
        className="absolute inset-0 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {rows.map(({ key, index, start }) => (
            <div
              key={key}
              data-index={index}
              ref={list.measureElement}
              className="absolute inset-x-0 top-0"
              style={{ transform: `translateY(${start}px)` }}
            >
              {exchanges[index] && <ExchangeView {...exchanges[index]} />}
            </div>
          ))}
        </div>
      </section>
      {!isFollowing && (
        <Button
          icon={ArrowDownIcon}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-lg"
          onClick={() => list.scrollToEnd()}
        >
          Latest {unseen > 0 && <Badge tone="accent">{unseen} new</Badge>}
        </Button>
      )}
    </div>
  );
}

/** `posts` counts what the reader has posted from this page. */
export function Feed({ filter, posts }: { filter: FeedFilter; posts: number }) {
  const feed = useFeed(filter);
  const { active, path } = useTeam();
  const { messages, error } = feed;
  const cast = (
    <ForOwner>
      <Link to={path("/team/cast")} className={buttonClass("primary")}>
        Cast team
      </Link>
      <AddMember />
    </ForOwner>
  );
  return (
    <>
      {error && !(messages && isFailure(error, "offline")) && (
        <div className="p-3">
          <Notice tone="bad" action={<Button onClick={feed.update}>Try again</Button>}>
            {hostWords(error.message)}
          </Notice>
        </div>
      )}
      {messages?.length ? (
        <Exchanges feed={feed} messages={messages} posts={posts} />
      ) : (
        <div className="flex-1 p-4 md:p-6">
          {messages &&
            (Object.values(filter).some(Boolean) ? (
              <Empty
                icon={SearchIcon}
                title="No message matches"
                action={
                  <Link to={path("")} className={buttonClass()}>
                    Clear the filters
                  </Link>
                }
              />
            ) : active.length === 0 ? (
              <Empty icon={UsersIcon} title="Nobody is on this team yet" action={cast} />
            ) : (
              <Empty icon={MessagesSquareIcon} title="No messages yet">
                Members sleep until mail arrives. Post a goal, and they will work it out between them.
              </Empty>
            ))}
        </div>
      )}
    </>
  );
}
