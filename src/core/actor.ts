/** Who is calling. It comes from a token or a running turn, never from an argument. */
export type Actor = (
  | { role: "owner"; teamId?: undefined }
  | { role: "viewer"; teamId?: string }
  | { role: "member"; teamId: string; name: string; turnId?: string }
) & {
  /** The call came over MCP or as a tool call, so a model may have written it. */
  viaModel?: boolean;
};

export type Role = Actor["role"];
export type MemberActor = Extract<Actor, { role: "member" }>;

/** The two senders that are not members. No member can take their names. */
export const OPERATOR = "operator";
export const HOST = "host";

export const isMemberName = (sender: string) => sender !== OPERATOR && sender !== HOST;
