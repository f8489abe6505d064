export const codingAgents = ["claude-code", "codex", "acp"] as const;
export type CodingAgentName = (typeof codingAgents)[number];

export const backends = ["native", ...codingAgents, "external"] as const;
export type BackendName = (typeof backends)[number];

export const permissions = ["safe", "edits"] as const;
export type Permission = (typeof permissions)[number];

export const providers = ["anthropic", "openai", "google", "ollama", "compatible"] as const;
export type Provider = (typeof providers)[number];

export const messageKinds = ["note", "proposal", "decision", "question", "answer", "escalation"] as const;
export type MessageKind = (typeof messageKinds)[number];

export const topicStatuses = ["open", "agreed", "escalated"] as const;
export type TopicStatus = (typeof topicStatuses)[number];

export const contractStatuses = ["proposed", "agreed", "rejected"] as const;
export type ContractStatus = (typeof contractStatuses)[number];

export const verdicts = ["approve", "reject"] as const;
export type Verdict = (typeof verdicts)[number];

export const approvalKinds = ["action", "escalation", "held", "budget", "stalled"] as const;
export type ApprovalKind = (typeof approvalKinds)[number];

export const approvalStatuses = ["pending", "approved", "rejected", "answered", "withdrawn"] as const;
export type ApprovalStatus = (typeof approvalStatuses)[number];

export const memberStates = ["idle", "working", "waiting", "paused", "parked"] as const;
export type MemberState = (typeof memberStates)[number];

export const turnStatuses = ["running", "completed", "interrupted", "suspended", "failed", "cut-off"] as const;
export type TurnStatus = (typeof turnStatuses)[number];

export const stepKinds = ["prompt", "reply", "tool", "summary", "note"] as const;
export type StepKind = (typeof stepKinds)[number];

export const stepStatuses = ["started", "done", "failed", "uncertain"] as const;
export type StepStatus = (typeof stepStatuses)[number];
