import type { ChannelName } from "../../core/vocabulary.ts";

import type { Flag } from "../columns.ts";

interface Schedules {
  id: string;
  team_id: string;
  timing: string;
  timezone: string;
  text: string;
  topic: string;
  recipient: string | null;
  /** Its text is a goal, which is planned and started. */
  is_goal: Flag;
  paused: Flag;
  /** Null while it is paused, and once it has no time left. */
  next_run_at: number | null;
  last_run_at: number | null;
  created_at: number;
}

/** One row. */
interface Telegram {
  chat_id: number | null;
  user_id: number | null;
  user_name: string | null;
  code_hash: string | null;
  code_expires_at: number | null;
  bot_name: string | null;
  problem: string | null;
}

/** A push stays after it is sent, so that a reply to it can be traced. */
interface Outbox {
  id: string;
  channel: ChannelName;
  /** Where on the channel, such as a chat's id. */
  address: string;
  text: string;
  approval_id: string | null;
  /** The channel's own id for it, once it is sent. */
  reference: string | null;
  due_at: number | null;
  tries: number;
}

interface Peers {
  key: string;
  name: string;
  /** A paired Troupe host, or any other A2A agent. */
  kind: "host" | "agent";
  url: string | null;
  /** What this host shows the peer. */
  token: string | null;
  /** Of what the peer shows this host: its token, or until then the invitation's code. */
  inbound_hash: string | null;
  invitation_expires_at: number | null;
  allow_http: Flag;
  /** The member here that answers the peer's mail. */
  lent_team: string | null;
  lent_member: string | null;
  problem: string | null;
  created_at: number;
}

/** The batch of mail that is with a peer, so that a retry asks after it instead of sending it again. */
interface PeerThreads {
  team_id: string;
  member: string;
  batch: string | null;
  message_id: string;
  task_id: string | null;
  context_id: string | null;
}

/** A batch that a peer has sent here. While it is `working` there is a prompt with its id. */
interface PeerTasks {
  id: string;
  peer: string;
  message_id: string;
  context_id: string;
  state: "working" | "completed" | "canceled";
  reply: string;
}

/** Whose mail a lent member is answering: a member of a team on a peer. */
export interface Guest {
  peer: string;
  team: string;
  member: string;
}

export interface RemoteTables {
  schedules: Schedules;
  telegram: Telegram;
  outbox: Outbox;
  telegram_seen: { chat_id: number; message_id: number };
  peers: Peers;
  peer_threads: PeerThreads;
  peer_tasks: PeerTasks;
}
