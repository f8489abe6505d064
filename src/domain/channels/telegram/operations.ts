import { randomBytes } from "node:crypto";
import { z } from "zod";
import { MINUTE } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { digest } from "../../../core/id.ts";
import type { HostContext } from "../../kernel/context.ts";
import { hostOperation, owner } from "../../kernel/operation.ts";
import { clearOutbox, unsentOn } from "../notifications.ts";
import { telegramOf, updateTelegram } from "./binding.ts";

const CODE_LIFETIME = 10 * MINUTE;

const telegramView = z.object({
  configured: z.boolean().describe("The host has TROUPE_TELEGRAM_TOKEN."),
  bot: z.string().nullable(),
  boundTo: z.string().nullable().describe("The user who speaks as the operator."),
  unsent: z.number(),
  problem: z.string().nullable(),
});

async function viewTelegram(context: HostContext): Promise<z.output<typeof telegramView>> {
  const { bot_name: bot, user_name: boundTo, problem } = await telegramOf(context);
  const { unsent } = await unsentOn(context, "telegram")
    .select((eb) => eb.fn.countAll<number>().as("unsent"))
    .executeTakeFirstOrThrow();
  return { configured: context.settings.telegram.token !== undefined, bot, boundTo, unsent, problem };
}

export const telegramGet = hostOperation({
  name: "telegram_get",
  description: "Show whether a Telegram chat is bound, and whether pushes are getting through.",
  allow: owner,
  effect: "reads",
  input: z.object({}),
  output: telegramView,
  run: viewTelegram,
});

export const telegramBind = hostOperation({
  name: "telegram_bind",
  description: "Make a code. Whoever sends it to the bot within ten minutes speaks as the operator from that chat.",
  allow: owner,
  reach: "direct",
  input: z.object({}),
  output: z.object({ code: z.string(), bot: z.string().nullable() }),
  async run(context) {
    if (!context.settings.telegram.token)
      throw new Refusal(
        "invalid",
        "Start the host with TROUPE_TELEGRAM_TOKEN, the token that @BotFather gives your bot.",
      );
    const code = randomBytes(8).toString("hex");
    await updateTelegram(context, { code_hash: digest(code), code_expires_at: context.now + CODE_LIFETIME });
    return { code, bot: (await telegramOf(context)).bot_name };
  },
});

export const telegramUnbind = hostOperation({
  name: "telegram_unbind",
  description: "Forget the bound chat, and what was waiting to be sent to it.",
  allow: owner,
  reach: "direct",
  input: z.object({}),
  output: telegramView,
  async run(context) {
    await clearOutbox(context, "telegram");
    await updateTelegram(context, { chat_id: null, user_id: null, user_name: null, code_hash: null, problem: null });
    return viewTelegram(context);
  },
});
