/** What one sandboxed process may do. It can read most of the machine, and write only where this says. All paths are real. */
export interface Confinement {
  cwd: string;
  writable: string[];
  /** Exceptions inside what is writable. */
  readOnly: string[];
  /** It can neither read nor write these. */
  hidden: string[];
  /**
   * Paths that it needs, or texts that may name some. The machine's temporary folders are replaced by an empty one, in
   * which only what these name shows.
   */
  mentions: string[];
  /** An empty folder that serves as its temporary one. Without it, what it writes there is kept in memory. */
  temporary?: string;
  network: "loopback" | "all";
  /** Holds the sockets through which it reaches the team's network list. */
  gatewayFolder?: string;
  /** Holds the sockets through which one turn's commands reach each other's ports. */
  neighbourFolder?: string;
}
