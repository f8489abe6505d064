/** The hosts that are up on a PostgreSQL store. Whatever names a host that is not here has been left behind. */
interface Hosts {
  id: string;
  machine: string;
  home: string;
  pid: number;
  /** By the database's clock, the only one that hosts share. */
  expires_at: number;
}

/** Work that one host does at a time: a step of an attempt, or a leader's job such as polling Telegram. */
interface Leases {
  name: string;
  host_id: string;
  team_id: string | null;
  attempt_id: string | null;
}

export interface HostTables {
  hosts: Hosts;
  leases: Leases;
}
