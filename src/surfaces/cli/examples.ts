import type { Command } from "commander";
import { EXAMPLE_MODEL } from "../../core/models/suggested.ts";

/** By command, what follows its name. */
export const examples: Record<string, string[]> = {
  "": ["init", 'run "Add a --json flag, with tests"', "graph land", "demo"],
  init: ["--yes", `--model ${EXAMPLE_MODEL} --check "npm test" --dollars 5`],
  run: [
    '"Add a --json flag, with tests"',
    '--to dev "Fix the typo in the README"',
    "--plan --base develop < goal.md",
    "--pr '#123'",
  ],
  forge: ["connect", "connect --token-env GITEA_TOKEN --label agents --merge approved", "status"],
  apply: ["--dry-run", "--yes"],
  report: ["--since 12h"],
  service: ["install", "logs --follow"],
  "graph request-changes": ['"Keep the old name as an alias"', '--line "lib/option.js:42:This can be private"'],
  "graph land": ["--squash --edit"],
  serve: ["--port 8000 --no-open", "--detach"],
  demo: ["--no-open --fast --exit"],
  team: [
    "create web-app",
    "add web-app backend --profile Backend",
    'post web-app "Add an orders API"',
    "watch web-app",
  ],
  "team create": ['web-app --permission edits --check "npm test"', "docs-site --backend claude-code"],
  "team reset": ["web-app backend", "web-app backend --skip-mail"],
  "team set": [`web-app --model ${EXAMPLE_MODEL}`, "web-app --topic-budget 20 --ask-timeout 5m"],
  "team cast": ['web-app "an orders API with a React front end"', "web-app --scenario api-service --confirm"],
  "team add": ["web-app backend --profile Backend", "web-app --role tester", "web-app docs --backend codex"],
  "team post": [
    'web-app "Page by cursor" --to backend --topic orders-api',
    "web-app - < brief.md",
    'web-app "Fix the build" --wait --timeout 30m',
  ],
  "team status": ["web-app --json"],
  "team feed": ["web-app --topic orders-api --limit 10"],
  "team remove": ["web-app docs"],
  approvals: ["--team web-app", "approve ID --always", 'reject ID "Use the staging database"'],
  question: ['answer ID "Show them, greyed out"'],
  memory: ["search web-app why do webhooks fail", "context web-app backend fix paging"],
  decision: ["inbox web-app", "merge web-app page-by-cursor"],
  session: ["list web-app"],
  task: ['create web-app "Add the orders table" --owner backend', "list web-app --ready"],
  graph: ["create web-app orders.graph.yaml --start", "show web-app Orders", "land web-app Orders"],
  schedule: ['--team web-app --topic sprint "cron:0 9 * * 1" Kick off sprint planning', "list"],
  peer: ["invite laptop --lend office/backend", "list"],
  telegram: ["bind"],
  catalog: ["roles", "scenarios"],
  skill: ["scan web-app", "assign web-app deploy backend"],
  import: ["web-app --dry-run"],
  export: ["web-app"],
  profile: ['set Backend --allow "npm test *" --dollars 3', "create Researcher --persona-file researcher.md"],
  budget: ["web-app --dollars 10", "web-app backend --turns 50"],
  token: ["create --team web-app", "create --team web-app --member designer"],
  call: [`team_status '{"project_id": "web-app"}'`],
  backup: ["nightly.troupe.gz --force"],
  restore: ["nightly.troupe.gz"],
  doctor: ["--json"],
  mcp: ["config claude-code", "config cursor --team web-app --member pair"],
};

export const examplesOf = (path: string) =>
  (examples[path] ?? []).map((rest) => ["troupe", path, rest].filter(Boolean).join(" "));

export function addExamples(command: Command, path = ""): void {
  const lines = examplesOf(path).map((line) => `  ${line}`);
  if (lines.length > 0) command.addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
  for (const child of command.commands) addExamples(child, `${path} ${child.name()}`.trim());
}
