import type { Command } from "commander";

/** The headings of `troupe --help`, in order. A command that is not listed goes under the last. */
const HEADINGS: Record<string, string[]> = {
  "Get work done:": ["init", "run", "report", "graph", "approvals", "question", "open", "demo"],
  "Shape a team:": ["team", "apply", "profile", "skill", "catalog", "budget", "usage", "price"],
  "Plan and remember:": ["task", "schedule", "memory", "decision", "session", "import", "export", "sync"],
  "Connect:": ["forge", "mcp", "telegram", "peer", "token", "call"],
  "Run the host:": ["serve", "service", "doctor", "backup", "restore"],
  "More:": [],
};

/** A group's commands, as its help lists them. */
export const commandsOf = (group: Command) => group.createHelp().visibleCommands(group);

/** Fails as commander does on an unknown command, naming the nearest. It returns only if the group has this one. */
function requireCommand(group: Command, word: string): void {
  const plain = group.createCommand().copyInheritedSettings(group);
  const visible = commandsOf(group);
  for (const command of group.commands) plain.command(command.name(), { hidden: !visible.includes(command) });
  plain.parse(["--", word], { from: "user" });
}

/** Commander has no public way to ask which command a group runs when none is named. */
export const defaultCommandOf = (group: Command & { _defaultCommandName?: string }) =>
  group.commands.find((command) => command.name() === group._defaultCommandName);

/** A group with a default command would take a mistyped name for that command's argument, and suggest nothing. */
export const groupWithDefault = (program: Command, name: string) =>
  program.command(name).hook("preSubcommand", (group, chosen) => {
    const [word = ""] = group.args;
    if (word !== chosen.name() && /^[a-z]+$/.test(word)) requireCommand(group, word);
  });

function showHelp(command: Command, [word, ...rest]: string[]): never {
  if (word === undefined || command.commands.length === 0) return command.help();
  requireCommand(command, word);
  return showHelp(command.commands.find((child) => child.name() === word) ?? command, rest);
}

/** Commander's own `help` reads only one word, and answers a mistyped one with no suggestion. */
function addHelpCommand(group: Command): void {
  if (group.commands.length === 0) return;
  for (const child of group.commands) addHelpCommand(child);
  group
    .command("help [command...]")
    .description("show the help of a command")
    .action((words) => showHelp(group, words));
}

/** Call it once the program has all its commands. */
export function addHelp(program: Command): void {
  addHelpCommand(program);
  const headings = Object.keys(HEADINGS);
  for (const command of program.commands)
    command.helpGroup(headings.find((heading) => HEADINGS[heading]?.includes(command.name())) ?? "More:");
  const order = Object.values(HEADINGS).flat();
  const rank = (command: Command) => (order.includes(command.name()) ? order.indexOf(command.name()) : order.length);
  (program.commands as Command[]).sort((a, b) => rank(a) - rank(b));
}
