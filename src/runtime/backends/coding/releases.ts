import type { CodingAgentName } from "../../../core/vocabulary.ts";

/** `oldest` is the version that the tests run. An older CLI may ignore the settings that confine it, so it is not run at all. */
export const releases: Record<CodingAgentName, { install: string; oldest?: string }> = {
  "claude-code": { install: "npm install -g @anthropic-ai/claude-code, or set TROUPE_CLAUDE_BIN.", oldest: "2.1.358" },
  codex: { install: "npm install -g @openai/codex, or set TROUPE_CODEX_BIN.", oldest: "0.177.3" },
  acp: { install: "npm install -g opencode-ai, or set TROUPE_ACP_COMMAND." },
};

export const versionIn = (text: string) => /\d+\.\d+\.\d+/.exec(text)?.[0];

export const isOlder = (version: string, than: string) => version.localeCompare(than, "en", { numeric: true }) < 0;
