import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { isPrivateAddress } from "../../../src/workspace/network/web-page.ts";
import { commandWorld } from "../../support/commands.ts";
import { framedTexts } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { startProxy } from "../../support/proxy.ts";
import { use } from "../../support/scripted-model.ts";

const PAGE = `<title>Skip</title><nav>Menu</nav><script>run()</script><h1>Café</h1><p>See <a href="/next">more</a>.</p>`;

async function site() {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const location = new URL(url, "http://site").searchParams.get("to");
    if (location) return response.writeHead(302, { location }).end();
    if (url === "/huge") return response.end("x".repeat(5_000_001));
    if (url === "/deep")
      return response.writeHead(200, { "content-type": "text/html" }).end(`Top${"<div>".repeat(2000)}Bottom`);
    if (url === "/long") return response.end(`${"x".repeat(30_000)}The end`);
    response.writeHead(200, { "content-type": "text/html; charset=iso-8859-1" }).end(Buffer.from(PAGE, "latin1"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { asked, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}

const get = (url, from) => use("fetch_page", { url, from });

test("a listed page comes as text, a long one in parts, and a huge one is refused", async () => {
  const { host, url, asked } = await site();
  const world = await commandWorld({ network: [host] });
  const [page, , end, huge] = await world.does(
    get(`${url}/?to=/page`),
    get(`${url}/long`),
    get(`${url}/long`, 30_000),
    get(`${url}/huge`),
  );
  expect(framedTexts(page, "web-page")).toEqual([`Café\n\nSee more [${url}/next].`]);
  expect(framedTexts(end, "web-page")).toEqual(["The end"]);
  expect(huge).toContain("past the limit of 5,000,000 bytes");
  expect(asked).toEqual(["/?to=/page", "/page", "/long", "/huge"]);
  expect(await world.approvals("all")).toEqual([]);
});

test("a private address that the list does not name is never reached, however it is spelled or led to", async () => {
  const [listed, other] = [await site(), await site()];
  const world = await commandWorld({ network: [listed.host] });
  const spellings = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"].map(
    (host) => `http://${host}:${other.port}`,
  );
  const results = await world.does(...[...spellings, `${listed.url}/?to=${other.url}`].map((url) => get(url)));
  for (const result of results) expect(result).toContain("is a private address");
  expect([other.asked, await world.approvals("all")]).toEqual([[], []]);
});

test("another site needs approval, which does not cover where it redirects", async () => {
  const [{ port, asked }, proxy] = [await site(), await startProxy()];
  const world = await commandWorld({}, { HTTP_PROXY: proxy.url });
  const url = `http://docs.invalid:${port}/?to=http://elsewhere.invalid:${port}/`;
  await world.start(get(url));
  expect(JSON.stringify(await world.approval("action"))).toContain(url);
  expect(asked).toEqual([]);
  await world.decide();
  expect(await world.results()).toEqual([expect.stringContaining("not on the team's network list")]);
  expect(proxy.hosts).toEqual(["docs.invalid"]);
});

test("the private ranges are told from the public ones", () => {
  const closed = [
    "10.1.2.3",
    "172.31.0.1",
    "192.168.0.1",
    "169.254.0.1",
    "100.64.0.1",
    "::1",
    "fd00::1",
    "::ffff:10.0.0.1",
  ];
  expect([...closed, "172.32.0.1", "203.0.113.1", "2001:db8::1"].filter(isPrivateAddress)).toEqual(closed);
});

test("a page that is nested past reading says so", async () => {
  const { host, url } = await site();
  const world = await commandWorld({ network: [host] });
  expect(await world.does(get(`${url}/deep`))).toEqual([expect.stringMatching(/Top\s+\[Cut: the page is nested/)]);
});
