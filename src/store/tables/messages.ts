import type { Generated } from "kysely";
import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

interface Topics {
  team_id: string;
  key: string;
  name: string;
  status: words.TopicStatus;
  exchanges: number;
  last_seq: number;
}

interface Messages {
  id: string;
  team_id: string;
  seq: number;
  kind: words.MessageKind;
  topic: string;
  sender: string;
  recipient: string | null;
  text: string;
  /** Whom it wakes. Null means everybody that it reaches. */
  wakes: Json<string[]> | null;
  /** Its place in a chain of closing texts, or 0. */
  chain: number;
  reply_to: string | null;
  hold: "held" | "discarded" | null;
  idempotency_key: string | null;
  attachments: Json<Attached[]> | null;
  created_at: number;
}

/** What a message says of each file that it carries. */
export interface Attached {
  id: string;
  name: string;
  mediaType: string;
  bytes: number;
}

/** The content is in the database, as text, so that every host and every backup has it. */
interface Attachments {
  id: string;
  team_id: string;
  name: string;
  media_type: string;
  bytes: number;
  is_posted: Flag;
  created_at: number;
  base64: string;
}

interface Deliveries {
  team_id: string;
  member: string;
  seq: number;
  /** `inline` mail came back as the result of the tool call that waited for it. */
  mode: "wake" | "quiet" | "inline";
}

interface Asks {
  /** The id of the question's message. */
  id: string;
  team_id: string;
  asker: string;
  target: string;
  topic: string;
  status: "held" | "open" | "answered" | "cancelled";
  /** The asker is blocked on it: an edge of the wait graph. */
  waiting: Flag;
  turn_id: string | null;
  /** The host on which the asker waits. */
  host_id: string | null;
  /** Null once it has timed out. It can still be answered. */
  deadline: number | null;
  answer_id: string | null;
  cancel_reason: string | null;
}

interface Contracts {
  id: string;
  team_id: string;
  version: number;
  status: words.ContractStatus;
  /** Only its first agreement counts as progress. */
  was_agreed: Generated<Flag>;
}

interface ContractVersions {
  contract_id: string;
  version: number;
  title: string;
  body: Json<unknown>;
  body_schema: Json<unknown>;
  /** The proposal on the bus, which gives the version its author, topic and time. */
  message_id: string;
}

interface ContractParties {
  contract_id: string;
  version: number;
  member: string;
  shown: Flag;
  verdict: words.Verdict | null;
  comment: string | null;
}

export interface MessageTables {
  topics: Topics;
  messages: Messages;
  attachments: Attachments;
  deliveries: Deliveries;
  asks: Asks;
  contracts: Contracts;
  contract_versions: ContractVersions;
  contract_parties: ContractParties;
}
