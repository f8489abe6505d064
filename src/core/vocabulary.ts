export const codingAgents = ["claude-code", "codex", "acp"] as const;
export type CodingAgentName = (typeof codingAgents)[number];

export const backends = ["native", ...codingAgents, "external", "peer"] as const;
export type BackendName = (typeof backends)[number];

/** Each allows all that those before it do. */
export const permissions = ["safe", "edits", "auto"] as const;
export type Permission = (typeof permissions)[number];

export const providers = [
  "anthropic",
  "openai",
  "google",
  "ollama",
  "compatible",
  "bedrock",
  "vertex",
  "azure",
] as const;
export type Provider = (typeof providers)[number];

export const messageKinds = ["note", "proposal", "decision", "question", "answer", "escalation"] as const;
export type MessageKind = (typeof messageKinds)[number];

export const topicStatuses = ["open", "agreed", "escalated"] as const;
export type TopicStatus = (typeof topicStatuses)[number];

export const contractStatuses = ["proposed", "agreed", "rejected"] as const;
export type ContractStatus = (typeof contractStatuses)[number];

export const verdicts = ["approve", "reject"] as const;
export type Verdict = (typeof verdicts)[number];

export const approvalKinds = ["action", "escalation", "held", "budget", "stalled", "review"] as const;
export type ApprovalKind = (typeof approvalKinds)[number];

export const approvalStatuses = ["pending", "approved", "rejected", "answered", "withdrawn"] as const;
export type ApprovalStatus = (typeof approvalStatuses)[number];

export const memberStates = ["idle", "working", "waiting", "paused", "parked"] as const;

export const turnStatuses = ["running", "completed", "interrupted", "suspended", "failed", "cut-off"] as const;
export type TurnStatus = (typeof turnStatuses)[number];

export const stepKinds = ["prompt", "reply", "tool", "summary", "note"] as const;
export type StepKind = (typeof stepKinds)[number];

export const stepStatuses = ["started", "done", "failed", "uncertain"] as const;
export type StepStatus = (typeof stepStatuses)[number];

/** What became of a tool call, in more detail than its status gives. */
export const stepOutcomes = [
  "running",
  "awaiting_approval",
  "rejected",
  "not_run",
  "succeeded",
  "failed",
  "uncertain",
] as const;
export type StepOutcome = (typeof stepOutcomes)[number];

export const memoryScopes = ["private", "agent", "team"] as const;
export type MemoryScope = (typeof memoryScopes)[number];

export const memoryTypes = ["core_context", "learning", "pattern", "update"] as const;
export type MemoryType = (typeof memoryTypes)[number];

export const importances = ["low", "medium", "high"] as const;
export type Importance = (typeof importances)[number];

export const provenances = ["human", "run", "legacy"] as const;
export type Provenance = (typeof provenances)[number];

export const trustStates = ["pending", "approved", "legacy"] as const;
export type TrustState = (typeof trustStates)[number];

/** The decisions that bind every member. */
export const boundaryTypes = ["architectural", "scope"] as const;

export const decisionTypes = [...boundaryTypes, "process", "technical"] as const;
export type DecisionType = (typeof decisionTypes)[number];

export const decisionStatuses = ["active", "superseded", "archived"] as const;
export type DecisionStatus = (typeof decisionStatuses)[number];

export const entryTypes = [...decisionTypes, "learning", "pattern", "update"] as const;
export type EntryType = (typeof entryTypes)[number];

export const entryStatuses = ["pending", "merged", "rejected"] as const;
export type EntryStatus = (typeof entryStatuses)[number];

/** Who reviews beside the owner: nobody, the Coordinator except for boundaries, or the Coordinator for everything. */
export const reviewPolicies = ["owner", "shared", "coordinator"] as const;
export type ReviewPolicy = (typeof reviewPolicies)[number];

export const isBoundaryType = (type: string) => boundaryTypes.some((boundary) => boundary === type);

export const coordinatorMayReview = (policy: ReviewPolicy, type: string) =>
  policy === "coordinator" || (policy === "shared" && !isBoundaryType(type));

export const recordKinds = ["decision", "session", "memory", "proposal"] as const;
export type RecordKind = (typeof recordKinds)[number];

export const omissionReasons = [
  "over-budget",
  "title-only",
  "decisions-only",
  "legacy",
  "held",
  "archived",
  "superseded",
  "not-merged",
  "not-a-boundary",
  "wrong-type",
  "not-high-importance",
  "not-cross-team",
  "not-approved",
  "not-related",
] as const;
export type OmissionReason = (typeof omissionReasons)[number];

export const castModes = ["free_text", "scenario", "analysis", "manual"] as const;
export type CastMode = (typeof castModes)[number];

export const castIntents = ["new", "augment", "recast"] as const;
export type CastIntent = (typeof castIntents)[number];

export const memberEventKinds = [
  "added",
  "cast",
  "imported",
  "re-roled",
  "charter-edited",
  "skills-changed",
  "retired",
  "reinstated",
] as const;
export type MemberEventKind = (typeof memberEventKinds)[number];

export const taskStatuses = ["pending", "in_progress", "completed", "deleted", "failed", "skipped"] as const;
export type TaskStatus = (typeof taskStatuses)[number];

export const taskActions = [
  "claim",
  "release",
  "edit",
  "set_dependencies",
  "complete",
  "reopen",
  "reassign",
  "delete",
] as const;
export type TaskAction = (typeof taskActions)[number];

export const goalStatuses = ["planning", "planned", "dropped"] as const;
export type GoalStatus = (typeof goalStatuses)[number];

/** Which items of the inbox are pushed to a channel such as Telegram. */
export const notifyLevels = ["escalations", "all"] as const;
export type NotifyLevel = (typeof notifyLevels)[number];

export const graphStatuses = ["draft", "running", "paused", "completed", "failed", "cancelled"] as const;
export type GraphStatus = (typeof graphStatuses)[number];

/** In order up to `completed`. An attempt is `waiting` until its member is free. */
export const attemptStages = [
  "preparing",
  "waiting",
  "working",
  "checking",
  "reviewing",
  "merging",
  "completed",
  "failed",
  "blocked",
  "uncertain",
  "cancelled",
] as const;
export type AttemptStage = (typeof attemptStages)[number];

export const evidenceKinds = [
  "wait",
  "start",
  "skip",
  "setup",
  "submit",
  "blocked",
  "check",
  "review",
  "conflict",
  "merge",
  "finish",
  "contract",
  "uncertain",
  "operator",
] as const;
export type EvidenceKind = (typeof evidenceKinds)[number];

export const resolutions = ["retry", "restart", "accept", "fail", "skip"] as const;
export type Resolution = (typeof resolutions)[number];

/** The settings that may hold each provider's key. */
export const providerKeys: Record<Provider, [string, ...string[]]> = {
  anthropic: ["ANTHROPIC_API_KEY"],
  openai: ["OPENAI_API_KEY"],
  google: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  ollama: ["OLLAMA_API_KEY"],
  compatible: ["TROUPE_MODEL_KEY"],
  bedrock: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
  vertex: ["GOOGLE_VERTEX_API_KEY"],
  azure: ["AZURE_API_KEY"],
};

// Who wakes whom. A team must neither loop for ever nor stop in silence, and every rule for that is here,
// free of the database. docs/guides/teams.md states them in prose.

export const DEFAULT_TOPIC = "general";

export type BlockCause = "paused" | "retry" | "failure" | "setup" | "budget" | "breaker";

/** The ways of reaching the operator outside Troupe. */
export const channelNames = ["telegram"] as const;
export type ChannelName = (typeof channelNames)[number];

/** The file, at the top of a workspace, that describes its team. */
export const TEAM_FILE = "troupe.yaml";

export const forgeKinds = ["github", "gitea"] as const;
export type ForgeKind = (typeof forgeKinds)[number];

export const pullStates = ["open", "merged", "closed"] as const;
export type PullState = (typeof pullStates)[number];

export const checkStates = ["pending", "success", "failure", "skipped"] as const;
export type CheckState = (typeof checkStates)[number];

export const ciStates = ["none", "pending", "success", "failure"] as const;
export type CiState = (typeof ciStates)[number];

export const reviewVerdicts = ["approved", "changes_requested"] as const;
export type ReviewVerdict = (typeof reviewVerdicts)[number];

/**
 * A `stopped` job has a pull request that is still open, and goes on if its issue is labelled again. An `ending` one has only its
 * status comment left to write.
 */
export const forgeJobStages = ["queued", "active", "stopped", "ending", "ended"] as const;
export type ForgeJobStage = (typeof forgeJobStages)[number];
