import type { BackendName } from "../../core/vocabulary.ts";
import type { Backend } from "../turns/turn.ts";

/** Loaded on first use, so that an idle host does not carry the SDKs in memory. */
export async function backendFor(name: BackendName): Promise<Backend> {
  if (name === "external") throw new Error("The host runs no turns for an external member.");
  if (name === "peer") return (await import("./peer/member.ts")).peerMember;
  if (name === "native") return (await import("./native/native.ts")).native;
  return (await import("./coding/member.ts")).codingMember(name);
}
