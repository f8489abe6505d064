import { useEffect, useState } from "react";
import { connect, listen } from "./events.ts";
import { gathered } from "./gathered.ts";
import { refresh } from "./queries.ts";

/** The reads that each kind of event can outdate. */
const outdated: Record<string, RegExp> = {
  message: /^(team_status|topic_list)/,
  mail: /^team_status/,
  ask: /^team_status/,
  topic: /^(team_status|topic_list)/,
  contract: /^team_(status|contracts)/,
  team: /^(team_|approval_|context_)/,
  member: /^(team_(get|status|member)|member_|cast_)/,
  approval: /^(approval_|team_status)/,
  turn: /^(turn_|team_status|member_)/,
  spend: /^usage_/,
  task: /^(task_|graph_)/,
  graph: /^(task_|graph_)/,
  memory: /^(memory_|context_)/,
  proposal: /^(decision_|team_status|context_)/,
  decision: /^(decision_|context_)/,
  session: /^(session_|context_)/,
  skill: /^skill_/,
  profile: /^(profile_|team_get)/,
  token: /^token_/,
  schedule: /^schedule_/,
  telegram: /^telegram_/,
  peer: /^peer_/,
  price: /^price_/,
  online: /^/,
  offline: /^caller_get/,
};

/** Keeps every read fresh, and says whether the host can be reached. */
export function useLive(): boolean {
  const [isOnline, setOnline] = useState(true);
  useEffect(() => {
    const stale = new Set<RegExp>();
    const flush = gathered(() => {
      const patterns = [...stale];
      stale.clear();
      return refresh((name) => patterns.some((pattern) => pattern.test(name)));
    });
    const stopListening = listen(({ type }) => {
      setOnline(type !== "offline");
      const pattern = type === "turn.text" ? undefined : outdated[type.replace(/\..*/, "")];
      if (!pattern) return;
      stale.add(pattern);
      flush();
    });
    const disconnect = connect();
    return () => {
      stopListening();
      disconnect();
    };
  }, []);
  return isOnline;
}
