import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { onTestFinished } from "vitest";

/** An HTTP proxy that leads every name to the same port of this machine, and notes the names. */
export async function startProxy() {
  const [hosts, sockets] = [[], []];
  const server = createServer().on("connect", ({ url }, socket) => {
    const [host, port] = url.split(":");
    hosts.push(host);
    const onward = connect(Number(port), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    for (const end of [socket, onward]) sockets.push(end.on("error", () => {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, hosts };
}

/** Passes connections on to the loopback server at `url`, and can make them go silent without closing them. */
export async function startRelay(url) {
  const links = new Set();
  let delayed;

  function carry(link, from, to) {
    const send = (deliver) => {
      if (link.unheard.includes(from)) return;
      if (delayed) delayed.push(deliver);
      else deliver();
    };
    from.on("error", () => {});
    from.on("data", (bytes) => send(() => to.write(bytes)));
    from.on("end", () => send(() => to.end()));
    from.on("close", () => send(() => to.destroySoon()));
    from.on("close", () => to.destroyed && links.delete(link));
  }

  const options = { allowHalfOpen: true, noDelay: true };
  const relay = createTcpServer(options, (client) => {
    const server = connect({ ...options, port: Number(new URL(url).port), host: "127.0.0.1" });
    const link = { client, server, unheard: [] };
    links.add(link);
    carry(link, client, server);
    carry(link, server, client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    relay.close();
    for (const { client, server } of links) for (const end of [client, server]) end.destroy();
  });

  const inUse = () => [...links].filter(({ client }) => !client.readableEnded && !client.destroyed);
  return {
    url: Object.assign(new URL(url), { port: relay.address().port }).href,
    /** The connections that are open lose all their bytes for good, as when a firewall forgets them. New ones work. */
    silence({ answersOnly = false } = {}) {
      const open = inUse();
      for (const link of open) link.unheard.push(link.server, ...(answersOnly ? [] : [link.client]));
      return open.length;
    },
    /** Nothing passes on any connection while `meanwhile` runs. It all arrives afterwards, since TCP leaves no gaps. */
    async stall(meanwhile) {
      const open = inUse();
      delayed = [];
      await meanwhile();
      for (const deliver of delayed) deliver();
      delayed = undefined;
      return open.length;
    },
    /** How many silenced connections their clients have not given up. */
    silentInUse: () => inUse().filter(({ unheard }) => unheard.length > 0).length,
  };
}
