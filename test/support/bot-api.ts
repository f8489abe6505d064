import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

export const BOT_TOKEN = "1234:dummy-bot-token";

/**
 * A local stand-in for Telegram's Bot API. As its documentation has it: an update is given again until getUpdates is
 * called with a higher offset; a text is 1 to 4,096 characters; and an error is {ok, error_code, description, parameters}.
 */
export async function botApi() {
  const arrivals = new EventEmitter();
  const [sent, failures, given] = [[], [], []];
  let [pending, serial] = [[], 0];
  const refuse = (error_code, description, parameters) => ({ ok: false, error_code, description, parameters });
  const methods = {
    getMe: () => ({ ok: true, result: { id: 1234, is_bot: true, first_name: "Troupe", username: "scripted_bot" } }),
    async getUpdates({ offset = 0, timeout }, closed) {
      pending = pending.filter(({ update_id }) => update_id >= offset);
      bot.mostPollers = Math.max(bot.mostPollers, arrivals.listenerCount("update") + 1);
      if (pending.length === 0 && timeout) await once(arrivals, "update", { signal: closed }).catch(() => {});
      return { ok: true, result: pending };
    },
    sendMessage({ chat_id, text, parse_mode }) {
      if (failures.length > 0) return refuse(...failures.shift());
      if (text.length > 4096) return refuse(400, "Bad Request: message is too long");
      sent.push({ message_id: ++serial, chat: { id: chat_id }, text, parse_mode });
      return { ok: true, result: sent.at(-1) };
    },
  };
  const server = createServer(async (request, response) => {
    const [, token, method] = /^\/bot([^/]+)\/(\w+)/.exec(request.url);
    const closed = new AbortController();
    response.on("close", () => closed.abort());
    const answer =
      token === BOT_TOKEN
        ? await methods[method](await json(request).catch(() => ({})), closed.signal)
        : refuse(401, "Unauthorized");
    response.writeHead(answer.error_code ?? 200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const deliver = (message) => arrivals.emit("update", pending.push({ update_id: ++serial, message }));
  const bot = {
    env: { TROUPE_TELEGRAM_TOKEN: BOT_TOKEN, TROUPE_TELEGRAM_API: `http://127.0.0.1:${server.address().port}` },
    mostPollers: 0,
    sent,
    failures,
    say(text, { user = 7, chat = 70, ...more } = {}) {
      given.push({
        message_id: ++serial,
        date: 1,
        chat: { id: chat, type: "group" },
        from: { id: user, is_bot: false, first_name: `User ${user}` },
        text,
        ...more,
      });
      deliver(given.at(-1));
    },
    redeliver: () => deliver(given.at(-1)),
    confirmed: () => expect.poll(() => pending, { timeout: 20_000 }).toEqual([]),
    async hears(text) {
      await expect.poll(() => sent.map((message) => message.text).join(), { timeout: 20_000 }).toContain(text);
      return sent.findLast((message) => message.text.includes(text));
    },
    async bind(world) {
      bot.say(`/bind ${(await world.call("telegram_bind")).code}`);
      await bot.hears("is bound");
    },
  };
  return bot;
}
