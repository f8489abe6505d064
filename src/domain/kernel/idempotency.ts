import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { digest } from "../../core/id.ts";
import { quote } from "../../core/text.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { TeamContext } from "./context.ts";

export const idempotencyKey = field.line.optional().describe("Repeating a call with the same key does nothing more.");

interface KeyedCall {
  operation: string;
  input: { idempotency_key?: string; project_id?: string };
}

function fingerprintOf({ idempotency_key: _key, project_id: _team, ...input }: KeyedCall["input"]): string {
  return digest(JSON.stringify(input));
}

/** What an earlier call with the same key gave. */
export async function earlierResult<Result>({ tx, team }: TeamContext, { operation, input }: KeyedCall) {
  const key = input.idempotency_key;
  if (key === undefined) return undefined;
  const earlier = await tx
    .selectFrom("idempotency_keys")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("operation", "=", operation)
    .where("key", "=", key)
    .executeTakeFirst();
  if (earlier && earlier.fingerprint !== fingerprintOf(input))
    throw new Refusal("conflict", `The idempotency_key ${quote(key)} was already used with other arguments.`);
  return earlier && (unpack(earlier.result) as Result);
}

/** Does the work, unless a call with the same key has. The result is kept for good, so it should be small. */
export async function onceForKey<Result>(
  context: TeamContext,
  call: KeyedCall,
  work: () => Promise<Result>,
): Promise<Result> {
  const { operation, input } = call;
  const earlier = await earlierResult<Result>(context, call);
  if (earlier !== undefined) return earlier;
  const result = await work();
  const key = input.idempotency_key;
  if (key === undefined) return result;
  await context.tx
    .insertInto("idempotency_keys")
    .values({
      team_id: context.team.id,
      operation,
      key,
      fingerprint: fingerprintOf(input),
      result: pack<unknown>(result),
    })
    .execute();
  return result;
}
