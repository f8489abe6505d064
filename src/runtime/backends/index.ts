import type { BackendName } from "../../core/vocabulary.ts";
import type { Backend } from "../turn.ts";

/** Loaded on first use, so that an idle host does not carry the model SDKs in memory. */
const loaders: Record<Exclude<BackendName, "external">, () => Promise<Backend>> = {
  native: async () => (await import("./native/native.ts")).native,
};

export function backendFor(name: BackendName): Promise<Backend> {
  if (name === "external") throw new Error("The host runs no turns for an external member.");
  return loaders[name]();
}
