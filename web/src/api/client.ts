import type { InputOf, OperationName, OutputOf } from "../../../src/domain/all-operations.ts";

/** A refusal from the host, or with the code `offline`, no answer at all. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** The record was changed after the revision that the call named. */
    readonly isStale = false,
  ) {
    super(message);
  }
}

export const isFailure = (error: unknown, code: string) => error instanceof Failure && error.code === code;

export async function request<Value>(
  method: string,
  path: string,
  input?: object,
  signal?: AbortSignal,
): Promise<Value> {
  const answer = await fetch(path, { method, body: JSON.stringify(input), signal })
    .then((response) => response.json())
    .catch(() => ({ ok: false, error: { code: "offline", message: "The host did not answer." } }));
  if (answer.ok) return answer.value;
  const { code, message, revision } = answer.error;
  throw new Failure(code, message, code === "team-task-conflict" || revision !== undefined);
}

export const call = <Name extends OperationName>(name: Name, input: InputOf<Name>, signal?: AbortSignal) =>
  request<OutputOf<Name>>("POST", `/api/ops/${name}`, input, signal);
