import type { Environment } from "../../core/home.ts";
import { whyNoSandbox } from "../../workspace/sandbox/sandbox.ts";
import type { Member } from "./members.ts";

/** Why a member with `auto` is asked about its commands as if it had `edits`. Undefined if it is not, or has no `auto`. */
export async function whyAutoAsks(
  { permission, backend }: Pick<Member, "permission" | "backend">,
  env: Environment,
): Promise<string | undefined> {
  if (permission !== "auto" || backend === "external" || backend === "peer") return undefined;
  if (backend === "acp")
    return "Its commands need approval in spite of auto, because an ACP agent runs them in its own shell, which reaches the network.";
  const reason = await whyNoSandbox(env);
  return reason && `Its commands need approval in spite of auto, because there is no sandbox: ${reason}.`;
}
