import { z } from "zod";
import type { Actor, MemberActor, Role } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { reference } from "../../core/fields.ts";
import { assertActorActive } from "./active-actor.ts";
import type { Team } from "./context.ts";
import {
  type HostContext,
  hostTransaction,
  partOfChange,
  readOnlyContext,
  type Services,
  type TeamContext,
  teamTransaction,
  withTeam,
} from "./context.ts";
import { ownTeam, teamFor } from "./team-lookup.ts";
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
  /** Arguments that widen what members may do. No model is shown them or may send them. `a.b` is `b` in each item of `a`. */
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
  /** The same for a member, as a part of a change to its team. Only an operation that is one change has it. */
  executeWithin?(
    context: TeamContext,
    actor: MemberActor,
    input: z.output<Input>,
  ): Promise<z.output<Output> | Wait<z.output<Output>>>;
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
    run(context: HostContext & Calling<Caller>, input: z.output<Input>): Promise<z.output<Output>>;
  },
): Operation<Name, Input, Output> {
  return {
    ...definition,
    execute(services, call, input) {
      const run = (context: HostContext) => definition.run({ ...context, ...(call as Calling<Caller>) }, input);
      return definition.effect === "reads" ? run(readOnlyContext(services)) : hostTransaction(services, run);
    },
  };
}

/** An operation on the host that has slow work to do, and so makes its own changes. */
export const stepwiseHostOperation = <Name extends string, Input extends z.ZodObject, Output extends z.ZodType>(
  definition: Terms<Name, Input, Output, Allowed> & {
    run(services: Services, input: z.output<Input>): Promise<z.output<Output>>;
  },
): Operation<Name, Input, Output> => ({
  ...definition,
  execute: (services, _call, input) => definition.run(services, input),
});

const projectId = reference.optional().describe("The team's name or id. A member's token implies it.");

interface TeamTerms<Name extends string, Shape extends z.ZodRawShape, Output extends z.ZodType, Caller extends Allowed>
  extends Terms<Name, z.ZodObject<Shape>, Output, Caller> {
  whenArchived?: true;
  /** Finds the team from the other arguments, for a caller that left out `project_id`. */
  teamOf?(context: HostContext, input: z.output<z.ZodObject<Shape>>): Promise<string | undefined>;
}

function checkOpen(
  { effect = "changes", whenArchived }: Pick<Operation, "effect"> & { whenArchived?: true },
  { name, archived_at }: Team,
): void {
  if (archived_at === null || effect !== "changes" || whenArchived) return;
  throw new Refusal("conflict", `${name} is archived. Restore it with: troupe team restore.`);
}

/** A context that holds no lock, for work that waits on a model, a process or the disk. */
export interface StepwiseContext<Who = Actor> extends TeamContext {
  actor: Who;
  services: Services;
  signal: AbortSignal | undefined;
  /** One transaction, under the team's lock. */
  change<T>(work: (context: TeamContext & { actor: Who }) => Promise<T>): Promise<T>;
}

/** An operation on one team that has slow work to do around its changes. It gains `project_id`. */
export function stepwiseOperation<
  Name extends string,
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
  Caller extends Allowed,
>(
  definition: TeamTerms<Name, Shape, Output, Caller> & {
    run(
      steps: StepwiseContext<Calling<Caller>["actor"]>,
      input: z.output<z.ZodObject<Shape>>,
    ): Promise<z.output<Output> | Wait<z.output<Output>>>;
  },
): Operation<Name, z.ZodObject<{ project_id: typeof projectId } & Shape, z.core.$strict>, Output> {
  return {
    ...definition,
    input: z.strictObject({ project_id: projectId, ...definition.input.shape }),
    async execute(services, call, parsed) {
      const input = parsed as z.output<z.ZodObject<Shape>> & { project_id?: string };
      const { actor } = call as Calling<Caller>;
      const { signal } = call;
      const host = readOnlyContext(services);
      const team = await teamFor(host, actor, input.project_id ?? (await definition.teamOf?.(host, input)));
      checkOpen(definition, team);
      const change: StepwiseContext<typeof actor>["change"] = (work) =>
        teamTransaction(services, team.id, async (context) => {
          checkOpen(definition, context.team);
          await assertActorActive(context, actor);
          return work(Object.assign(context, { actor }));
        });
      const result = await definition.run(
        Object.assign(withTeam(host, team), { actor, services, signal, change }),
        input,
      );
      if (!(result instanceof Wait)) return result;
      const finish = () => result.finish(services, team.id, signal);
      return call.whileWaiting ? call.whileWaiting(finish) : finish();
    },
  };
}

/** An operation on one team that only reads, or is one transaction under the team's lock. It gains `project_id`. */
export function teamOperation<
  Name extends string,
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
  Caller extends Allowed,
>(
  definition: TeamTerms<Name, Shape, Output, Caller> & {
    run(
      context: TeamContext & Calling<Caller>,
      input: z.output<z.ZodObject<Shape>>,
    ): Promise<z.output<Output> | Wait<z.output<Output>>>;
  },
) {
  if (definition.effect === "reads") return stepwiseOperation<Name, Shape, Output, Caller>(definition);
  const operation = stepwiseOperation<Name, Shape, Output, Caller>({
    ...definition,
    run: (steps, input) => steps.change((context) => definition.run(context, input)),
  });
  operation.executeWithin = async (context, actor, parsed) => {
    const input = parsed as z.output<z.ZodObject<Shape>> & { project_id?: string };
    checkOpen(definition, ownTeam(context.team, input.project_id ?? (await definition.teamOf?.(context, input))));
    return partOfChange(context, () => definition.run({ ...context, ...({ actor } as Calling<Caller>) }, input));
  };
  return operation;
}
