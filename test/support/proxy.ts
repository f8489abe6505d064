import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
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
