import type { Generated } from "kysely";
import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

type Hold = "held" | "discarded" | null;

/** Memories that are searched together: a team's shared ones, or one member's or profile's private ones. */
interface Shelves {
  /** Short, because every row of the index repeats it. */
  id: Generated<number>;
  name: string;
  /** How many memories are indexed, and their length in terms. */
  size: Generated<number>;
  length: Generated<number>;
  last_position: Generated<number>;
  written_at: Generated<number>;
}

interface Memories {
  id: string;
  team_id: string;
  shelf: number;
  /** Its place in the namespace, which the store calls a shelf. Memories that were written together are side by side. */
  position: number;
  scope: words.MemoryScope;
  /** Whose memory it is. `author` wrote this revision. */
  agent: string;
  author: string;
  type: words.MemoryType;
  kind: string | null;
  content: string;
  importance: words.Importance;
  /** As ",one,two,", which both engines can match. */
  tags: string;
  session_id: string | null;
  provenance: words.Provenance;
  trust: words.TrustState;
  approved_by: string | null;
  hold: Hold;
  revision: number;
  fingerprint: string;
  /** Whose prompts it may enter, as the eligibility rules decided when it was last changed. */
  lane: string | null;
  awaits_vector: Flag;
  created_at: number;
  updated_at: number;
  archived_at: number | null;
}

interface MemoryTerms {
  shelf: number;
  term: string;
  /** A scope or a lane. */
  section: string;
  hit: number;
}

interface MemoryVectors {
  memory_id: string;
  shelf: number;
  model: string;
  dimensions: number;
  vector: unknown;
}

/** What a memory or a decision was before an edit. */
interface Revisions {
  record_id: string;
  revision: number;
  state: Json<unknown>;
}

interface Proposals {
  id: string;
  team_id: string;
  slug: string;
  /** The slug that was asked for, by which a retry finds the entry. */
  handle: string;
  agent: string;
  type: words.EntryType;
  title: string;
  content: string;
  rationale: string | null;
  provenance: words.Provenance;
  topic: string | null;
  contract_id: string | null;
  status: words.EntryStatus;
  hold: Hold;
  revision: number;
  /** The Coordinator has been asked to review it. */
  offered: Flag;
  decision_id: string | null;
  closed_by: string | null;
  reason: string | null;
  created_at: number;
  closed_at: number | null;
}

interface Decisions {
  id: string;
  team_id: string;
  agent: string;
  type: words.DecisionType;
  title: string;
  content: string;
  rationale: string | null;
  status: words.DecisionStatus;
  provenance: words.Provenance;
  trust: words.TrustState;
  approved_by: string | null;
  entry_id: string | null;
  topic: string | null;
  contract_id: string | null;
  superseded_by: string | null;
  revision: number;
  created_at: number;
  updated_at: number;
}

interface WorkSessions {
  id: string;
  team_id: string;
  session_id: string;
  focus_area: string;
  active_issues: Json<string[]>;
  summary: string | null;
  serialized_state: string | null;
  revision: Generated<number>;
  started_at: number;
  updated_at: number;
  ended_at: number | null;
}

/** A record that a member's conversation was given, and by which turn. Null means that it may be forgotten or outdated. */
interface Briefings {
  team_id: string;
  member: string;
  record_id: string;
  turn_id: string | null;
}

export interface KnowledgeTables {
  shelves: Shelves;
  memories: Memories;
  memory_terms: MemoryTerms;
  memory_vectors: MemoryVectors;
  revisions: Revisions;
  proposals: Proposals;
  decisions: Decisions;
  work_sessions: WorkSessions;
  briefings: Briefings;
  /** Those that the Scribe has not been given yet. */
  finished_topics: { team_id: string; topic: string };
}
