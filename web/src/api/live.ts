import { useEffect, useState } from "react";
import { connect, listen } from "./events.ts";
import { gathered } from "./gathered.ts";
import { readsOutdatedBy } from "./outdated-reads.ts";
import { refresh } from "./queries.ts";

/** Keeps every read fresh, and says whether the host can be reached. */
export function useLive(): boolean {
  const [isOnline, setOnline] = useState(true);
  useEffect(() => {
    const stale = new Set<string>();
    let isAllStale = false;
    const flush = gathered(() => {
      const [names, isAll] = [new Set(stale), isAllStale];
      stale.clear();
      isAllStale = false;
      return refresh((name) => isAll || names.has(name));
    });
    const stopListening = listen(({ type }) => {
      setOnline(type !== "offline");
      if (type === "online") isAllStale = true;
      else for (const name of type === "offline" ? ["caller_get"] : readsOutdatedBy(type)) stale.add(name);
      if (isAllStale || stale.size > 0) flush();
    });
    const disconnect = connect();
    return () => {
      stopListening();
      disconnect();
    };
  }, []);
  return isOnline;
}
