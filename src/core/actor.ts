/** Who is calling. It comes from a token or a running turn, never from an argument. */
export type Actor = (
  | { role: "owner"; teamId?: undefined }
  | { role: "viewer"; teamId?: string }
  | {
      role: "member";
      teamId: string;
      name: string;
      turnId?: string;
      /** That of its turn. */
      topic?: string;
    }
) & {
  /** The call came over MCP or as a tool call, so a model may have written it. */
  viaModel?: boolean;
};

export type Role = Actor["role"];
export type MemberActor = Extract<Actor, { role: "member" }>;

/** The two senders that are not members. No member can take their names. */
export const OPERATOR = "operator";
export const HOST = "host";

export const COORDINATOR = "Coordinator";
export const SCRIBE = "Scribe";

export const nameOf = (actor: Actor) => (actor.role === "member" ? actor.name : OPERATOR);

/** A token in the Coordinator's name is not enough: the host must be running the turn. */
export const isCoordinating = (actor: Actor) =>
  actor.role === "member" && actor.name === COORDINATOR && actor.turnId !== undefined;

export const isMemberName = (sender: string) => sender !== OPERATOR && sender !== HOST;
