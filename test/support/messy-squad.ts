/** A `.squad/` folder in the shapes that public ones have. */
export const messySquad = {
  ".squad/team.md": `# Team

> Orders, rebuilt.

## Coordinator

| Name | Role | Notes |
|---|---|---|
| Squad | Coordinator | Routes work |

## Team Roster

| Name | Role | Charter | Status |
|------|------|---------|--------|
| 🔧 Vega | Backend Dev | \`.squad/agents/vega/charter.md\` | ✅ Active |
| **Lyra** | Tester | [charter](agents/lyra/charter.md) | active |
| Orion | Lead | — | 📋 Silent |
| Scribe | Logger | — | Silent |
| Ralph | Work Monitor | — | 🔄 Monitor |
| @copilot | Coding Agent | — | Active |
`,
  ".squad/casting/registry.json": `\ufeff${JSON.stringify({
    agents: [
      { persistentName: "Vega", universe: "Stars", status: "active" },
      { persistentName: "Rigel", universe: "Stars", status: "retired" },
    ],
  })}`,
  ".squad/agents/vega/charter.md": "# Vega — Backend Dev\r\n\r\nOwns the order service.\r\n",
  ".squad/agents/vega/history.md": `# Vega — History

## Learnings

- The pool leaks on timeout.
- Staging has no replica.

### 2026-02-01: Index work

Partial indexes halved the scan.
`,
  ".squad/agents/_alumni/rigel/history.md": "## Learnings\n\n- Rigel knew the cron box.\n",
  ".squad/decisions.md": `# Squad Decisions

## Active Decisions

### 2026-03-01: Use UTC everywhere
**By:** Lyra
**What:** Store instants only.

### Context

Two offices disagreed.

\`\`\`md
### Not a heading
\`\`\`

# Decision: Soft deletes (Vega, 2026-03-04)

## Rationale

Audits need the rows.

### ADR-001: One database

Sharding can wait.

## Governance

- Changes need consensus.
`.replaceAll("\n", "\r\n"),
  ".squad/decisions/decisions.md": "## D1 — Queue in Postgres\n\nNo broker\u0007 yet.\n",
  ".squad/decisions-archive.md": "### 2025-11-02: Use Mongo\n\nIt seemed quick.\n",
  ".squad/decisions/inbox/vega-paging.md":
    "# Decision: Page by cursor\n\n**Requested by:** Sam\n**Author:** Vega (Backend Dev)\n\n## Why\n\nOffsets drift.\n\n---\n",
  ".squad/decisions/inbox/lyra-retry.md": "### 2026-03-02T09-15-00Z: Retry twice\n**By:** Lyra\nThen give up.\n",
  ".squad/decisions/inbox/orion-cache-keys.md": "Prefix keys with the tenant.\n",
  ".squad/decisions/inbox/latin1.md": Buffer.from("caf\xe9", "latin1"),
  ".squad/skills/triage/SKILL.md": "# Triage\n\nSort by harm.\n",
};
