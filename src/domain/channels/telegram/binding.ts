import type { Row } from "../../../store/tables.ts";
import type { HostContext } from "../../kernel/context.ts";

export const telegramOf = ({ tx }: HostContext) => tx.selectFrom("telegram").selectAll().executeTakeFirstOrThrow();

export async function updateTelegram(context: HostContext, change: Partial<Row<"telegram">>): Promise<void> {
  await context.tx.updateTable("telegram").set(change).execute();
  context.emit("telegram.updated", {});
}
