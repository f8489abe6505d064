// The only model names that Troupe itself knows. Vendors retire models often, so their own lists come first wherever they answer.

export const suggestedModels = {
  anthropic: ["claude-sonnet-5-5", "claude-opus-5-5"],
  openai: ["gpt-6.1-sol", "gpt-6-astra"],
  google: ["gemini-3.8-flash"],
} as const;

export type Vendor = keyof typeof suggestedModels;

export const EXAMPLE_MODEL = `anthropic/${suggestedModels.anthropic[0]}`;

/** What the tested version of Codex runs on when it is given no model. */
export const CODEX_MODEL = "openai/gpt-6.3-astra";

/** A Claude model that has no listed price is counted at this one's, until Claude Code gives its own figure. */
export const COSTLY_CLAUDE_MODEL = `anthropic/${suggestedModels.anthropic[1]}`;
