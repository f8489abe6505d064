// Runs inside the Linux sandbox, whose loopback is its own, and starts the command once the ways out are open. It relays the
// gateway's ports to the gateway's Unix sockets, and the ports of the turn's background processes to theirs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { constants } from "node:os";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

export interface BridgePlan {
  gateway?: { folder: string; ports: number[] } | undefined;
  /** With a `name`, this command's own ports are offered there too. */
  neighbours?: { folder: string; name?: string | undefined } | undefined;
}

const LOOK_MS = 100;

const [plan = "{}", command = "", ...args] = process.argv.slice(2);
const { gateway, neighbours }: BridgePlan = JSON.parse(plan);

/** The ports at which this process listens for somebody else. */
const relays = new Map<number, Server[]>();

function join(one: Socket, other: Socket): void {
  one.on("error", () => other.destroy());
  other.on("error", () => one.destroy());
  one.pipe(other).pipe(one);
}

async function relay(port: number, path: string, greeting = ""): Promise<void> {
  const servers: Server[] = [];
  relays.set(port, servers);
  for (const host of ["127.0.0.1", "::1"]) {
    const server = createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connect({ path, allowHalfOpen: true });
      if (greeting) outside.write(greeting);
      join(inside, outside);
    });
    servers.push(server);
    await once(server.listen({ host, port }), "listening").catch((error) => {
      // Not every machine has IPv6.
      if (host !== "::1" && !greeting) console.error(`The sandbox cannot open localhost:${port}: ${error.message}`);
    });
  }
}

/** A neighbour opens with five digits: the port that it wants, or zero to be told which there are. */
const greetingFor = (port: number) => String(port).padStart(5, "0");

function ownPorts(): number[] {
  const tables = readdirSync("/proc/net").filter((name) => /^tcp6?$/.test(name));
  const listening = tables.flatMap((name) => [
    ...readFileSync(`/proc/net/${name}`, "utf8").matchAll(/:(\w{4}) \w+:0000 0A /g),
  ]);
  return listening.map(([, port = ""]) => Number.parseInt(port, 16)).filter((port) => !relays.has(port));
}

const offerOwnPorts = (path: string) =>
  createServer({ allowHalfOpen: true }, (neighbour) => {
    neighbour.on("error", () => {});
    neighbour.once("readable", () => {
      const port = Number(String(neighbour.read(5)));
      if (port > 0 && port < 65_536)
        join(neighbour, connect({ host: "localhost", port, allowHalfOpen: true, autoSelectFamily: true }));
      else neighbour.end(ownPorts().join());
    });
  }).listen(path);

/** A server may start late, or stop, so the neighbours are asked again and again. */
async function followNeighbours(folder: string, own: string | undefined): Promise<void> {
  const offered = new Map<number, string>();
  for (const path of readdirSync(folder)
    .filter((name) => name !== own)
    .map((name) => `${folder}/${name}`)) {
    const ports = await text(connect(path).end(greetingFor(0))).catch(() => "");
    for (const port of ports.match(/\d+/g) ?? []) offered.set(Number(port), path);
  }
  for (const [port, servers] of relays) {
    if (offered.has(port) || gateway?.ports.includes(port)) continue;
    for (const server of servers) server.close();
    relays.delete(port);
  }
  const taken = ownPorts();
  for (const [port, path] of offered)
    if (!relays.has(port) && !taken.includes(port)) await relay(port, path, greetingFor(port));
}

for (const port of gateway?.ports ?? []) await relay(port, `${gateway?.folder}/${port}`);
if (neighbours?.name) offerOwnPorts(`${neighbours.folder}/${neighbours.name}`);
if (neighbours) await followNeighbours(neighbours.folder, neighbours.name);
spawn(command, args, { stdio: "inherit" }).on("exit", (code, signal) =>
  process.exit(code ?? 128 + constants.signals[signal ?? "SIGKILL"]),
);
while (neighbours) {
  await setTimeout(LOOK_MS);
  await followNeighbours(neighbours.folder, neighbours.name);
}
