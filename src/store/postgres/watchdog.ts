import type { Socket } from "node:net";
import pg from "pg";
import { SECOND } from "../../core/clock.ts";

// A firewall or a failover can leave a connection open and silent, and whatever waits on it then waits for ever. A deadline
// on queries would also end those that are only slow, so the server is asked which it is.

/** Whether the server is at work for this process of its own. A server that is too busy to say may be. */
async function isWorking(config: pg.ClientConfig, pid: number | undefined): Promise<boolean> {
  const client = new pg.Client({ ...config, query_timeout: config.connectionTimeoutMillis }).on("error", () => {});
  try {
    await client.connect();
    const { rowCount } = await client.query(
      "select from pg_stat_activity where pid = $1 and state = 'active' and wait_event_type is distinct from 'Client'",
      [pid],
    );
    return rowCount === 1;
  } catch (error) {
    return error instanceof pg.DatabaseError;
  } finally {
    void client.end().finally(() => client.connection.stream.destroy());
  }
}

/** Pings a connection whenever it is quiet, and breaks it if no answer comes. Its user is then told, and makes another. */
export async function watchForSilence(client: pg.Client, config: pg.ClientConfig): Promise<void> {
  const socket = client.connection.stream as Socket;
  const patience = Math.max(Number(config.connectionTimeoutMillis) / 4, SECOND);
  const breakOff = () => socket.destroy(new Error("the connection has gone silent"));
  let pid: number | undefined;
  let isPinging = false;

  async function ping(): Promise<void> {
    isPinging = true;
    // Even a refusal, as inside a failed transaction, is an answer.
    await client.query("select 1").catch((error) => error instanceof pg.DatabaseError || breakOff());
    isPinging = false;
  }

  socket.setTimeout(patience).on("timeout", async () => {
    const { bytesRead } = socket;
    if (!isPinging) void ping();
    else if (!(await isWorking(config, pid)) && socket.bytesRead === bytesRead) breakOff();
    socket.setTimeout(patience);
  });
  // Behind a pooler, the id that a connection is given at its start is not the server's.
  pid = (await client.query<{ pid: number }>("select pg_backend_pid() as pid")).rows[0]?.pid;
}
