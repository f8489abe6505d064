import { z } from "zod";
import type { Actor, Role } from "../core/actor.ts";
import { Refusal } from "../core/errors.ts";
import { reference } from "../core/fields.ts";
import { checkStanding } from "./access/standing.ts";
import { teamFor } from "./roster/teams.ts";
import { type HostScope, inHost, inTeam, reading, type Scope, type Services, withTeam } from "./scope.ts";
import { Wait } from "./wait.ts";

export interface Call {
  actor: Actor;
  signal?: AbortSignal;
  /** Wraps the time that the call spends waiting, so that a turn can give up its slot meanwhile. */
  whileWaiting?<T>(wait: () => Promise<T>): Promise<T>;
}

/** A token's role, or the Coordinator during a turn that the host is running. */
type Allowed = Role | "coordinator";

interface Terms<Name extends string, Input extends z.ZodObject, Output extends z.ZodType, Caller extends Allowed> {
  name: Name;
  description: string;
  allow: readonly Caller[];
  /** What a caller who is not allowed should do. */
  instead?: string;
  /**
   * How near to a model it may come. `direct` is HTTP and the CLI only, `mcp` (the default) adds MCP clients,
   * `coordinator` adds its turns, and `turn` adds every member's, where the description is paid for in every request.
   */
  reach?: "direct" | "mcp" | "coordinator" | "turn";
  /** Arguments that a turn has little use for. They are not described to it. */
  unlisted?: readonly string[];
  /** Arguments that widen what members may do. No model is shown them or may send them. */
  ownerArguments?: readonly string[];
  /** `reads` runs without a lock. `notes` only records that the caller has seen something. */
  effect?: "reads" | "notes" | "changes";
  input: Input;
  output: Output;
}

export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> extends Terms<Name, Input, Output, Allowed> {
  /** Expects parsed input from a caller with the authority. Go through `invoke`. */
  execute(services: Services, call: Call, input: z.output<Input>): Promise<z.output<Output>>;
}

type Calling<Caller extends Allowed> = {
  actor: Extract<Actor, { role: Caller extends "coordinator" ? "member" : Caller }>;
};

export const everyone = ["owner", "viewer", "member"] as const;
export const owner = ["owner"] as const;
export const members = ["member"] as const;
export const ownerAndMembers = ["owner", "member"] as const;
export const reviewers = ["owner", "coordinator"] as const;
export const ownerAndViewers = ["owner", "viewer"] as const;

export function hostOperation<
  Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  Caller extends Allowed,
>(
  definition: Terms<Name, Input, Output, Caller> & {
    run(scope: HostScope & Calling<Caller>, input: z.output<Input>): Promise<z.output<Output>>;
  },
): Operation<Name, Input, Output> {
  return {
    ...definition,
    execute(services, call, input) {
      const run = (scope: HostScope) => definition.run({ ...scope, ...(call as Calling<Caller>) }, input);
      return definition.effect === "reads" ? run(reading(services)) : inHost(services, run);
    },
  };
}

const projectId = reference.optional().describe("The team's name or id. A member's token implies it.");

/** An operation on one team. It gains `project_id`, and changes run under the team's lock. */
export function teamOperation<
  Name extends string,
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
  Caller extends Allowed,
  Prepared = undefined,
>(
  definition: Terms<Name, z.ZodObject<Shape>, Output, Caller> & {
    whenArchived?: true;
    /** Finds the team from the other arguments, for a caller that left out `project_id`. */
    teamOf?(scope: HostScope, input: z.output<z.ZodObject<Shape>>): Promise<string>;
    /** Slow work that must not hold the lock. It can only read. */
    prepare?(
      scope: Scope & Calling<Caller>,
      input: z.output<z.ZodObject<Shape>>,
      services: Services,
    ): Promise<Prepared>;
    /** Slow work that follows the commit. */
    afterwards?(services: Services): Promise<void>;
    run(
      scope: Scope & Calling<Caller>,
      input: z.output<z.ZodObject<Shape>>,
      prepared: Prepared,
    ): Promise<z.output<Output> | Wait<z.output<Output>>>;
  },
): Operation<Name, z.ZodObject<{ project_id: typeof projectId } & Shape, z.core.$strict>, Output> {
  const { effect = "changes", whenArchived } = definition;
  return {
    ...definition,
    input: z.strictObject({ project_id: projectId, ...definition.input.shape }),
    async execute(services, call, parsed) {
      const input = parsed as z.output<z.ZodObject<Shape>> & { project_id?: string };
      const { actor } = call as Calling<Caller>;
      const host = reading(services);
      const team = await teamFor(host, actor, input.project_id ?? (await definition.teamOf?.(host, input)));
      const unlocked = { ...withTeam(host, team), actor };
      const prepared = (await definition.prepare?.(unlocked, input, services)) as Prepared;

      const result = await (effect === "reads"
        ? definition.run(unlocked, input, prepared)
        : inTeam(services, team.id, async (scope) => {
            if (scope.team.archived_at !== null && effect === "changes" && !whenArchived) {
              throw new Refusal("conflict", `${team.name} is archived. Restore it with: troupe team restore.`);
            }
            await checkStanding(scope, actor);
            return definition.run({ ...scope, actor }, input, prepared);
          }));
      await definition.afterwards?.(services);
      if (!(result instanceof Wait)) return result;
      const finish = () => result.finish(services, team.id, call.signal);
      return call.whileWaiting ? call.whileWaiting(finish) : finish();
    },
  };
}
