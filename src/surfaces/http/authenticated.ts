import type { HttpBindings } from "@hono/node-server";
import type { Actor } from "../../core/actor.ts";

export interface Authenticated {
  Bindings: HttpBindings;
  Variables: { actor: Actor; recheck(): Promise<Actor> };
}
