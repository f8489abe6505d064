import type * as words from "../../core/vocabulary.ts";
import type { Json } from "../columns.ts";

export interface Part {
  name: string;
  roleId: string;
  roleTitle: string;
  summary: string;
  justification: string | null;
  charter: string;
}

export interface Cast {
  mode: words.CastMode;
  intent: words.CastIntent | null;
  goal: string | null;
  seed: string;
  universe: string;
  parts: Part[];
  warnings: string[];
  rationale: string | null;
  /** A model was to choose the roles, and could not. */
  isFallback?: boolean;
  /** For the new members. What is left out follows the team. */
  staffing: { backend?: words.BackendName; model_id?: string; permission?: words.Permission };
}

/** A proposal, and once confirmed a piece of the team's casting history. */
interface Casts {
  id: string;
  team_id: string;
  /** A hash of the roster that it was proposed for. */
  roster: string;
  plan: Json<Cast>;
  expires_at: number;
  confirmed_at: number | null;
}

interface MemberEvents {
  id: string;
  team_id: string;
  member: string;
  kind: words.MemberEventKind;
  text: string;
  at: number;
}

/** A copy, so that a member who can edit the workspace cannot change what a teammate is taught. */
interface Skills {
  team_id: string;
  key: string;
  name: string;
  description: string;
  body: string;
  /** Where in the workspace it was found. */
  path: string | null;
}

/** A file that an export wrote. It still has `earlier_hash` if the export was cut off. */
interface MirrorFiles {
  team_id: string;
  path: string;
  hash: string;
  earlier_hash: string | null;
}

export interface CastingTables {
  casts: Casts;
  member_events: MemberEvents;
  skills: Skills;
  member_skills: { team_id: string; member: string; skill: string };
  mirror_files: MirrorFiles;
  /** Hashes of the records that were imported, so that none comes back after it is edited or erased. */
  imports: { team_id: string; hash: string };
}
