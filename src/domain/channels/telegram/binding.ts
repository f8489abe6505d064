import type { Row } from "../../../store/tables.ts";
import type { HostScope } from "../../kernel/context.ts";

export const telegramOf = ({ tx }: HostScope) => tx.selectFrom("telegram").selectAll().executeTakeFirstOrThrow();

export async function updateTelegram(scope: HostScope, change: Partial<Row<"telegram">>): Promise<void> {
  await scope.tx.updateTable("telegram").set(change).execute();
  scope.announce("telegram.updated", {});
}
