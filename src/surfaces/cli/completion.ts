// Each shell's script only asks `troupe complete` what may come next, so it never goes out of date.

import { Argument, type Command, type Option } from "commander";
import { Refusal } from "../../core/errors.ts";
import type { Connection } from "../client/connection.ts";
import { commandsOf, defaultCommandOf } from "./help.ts";
import { allTeams, teamsHere } from "./implied-names.ts";

/** Where Troupe has nothing to offer, each falls back on the names of files. */
const SCRIPTS: Record<string, string> = {
  bash: `_troupe() {
  local word format=%q
  [[ \${COMP_WORDS[COMP_CWORD]} == [\\"\\']* ]] && format=%s
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$(printf $format "$word")"); done \\
    < <(troupe complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _troupe troupe`,
  zsh: `#compdef troupe
_troupe() {
  local -a found
  found=(\${(f)"$(troupe complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _troupe ]]; then _troupe; else compdef _troupe troupe; fi`,
  fish: `function __troupe_complete
  set -l current (commandline -ct)
  troupe complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$current"
end
complete -c troupe -f -a '(__troupe_complete)'`,
};

/** What the words before the cursor have settled. */
interface Position {
  command: Command;
  operands: string[];
  /** The option whose value comes next. */
  option?: Option | undefined;
  team?: string | undefined;
}

function positionAfter(program: Command, words: string[]): Position {
  const position: Position = { command: program, operands: [] };
  for (const word of words) {
    const { command, operands, option } = position;
    position.option = undefined;
    if (option) {
      if (option.long === "--team") position.team = word;
    } else if (word.startsWith("-")) {
      position.command = defaultCommandOf(command) ?? command;
      position.option = position.command.options.find(
        ({ long, short, required }) => required && [long, short].includes(word),
      );
    } else if (operands.length === 0 && command.commands.length > 0) {
      // `help` takes the same words as the group that it is in.
      if (word !== "help") position.command = command.commands.find((child) => child.name() === word) ?? command;
    } else operands.push(word);
  }
  return position;
}

/** The names of teams or members that could come next. A team that works in this folder may be left out. */
async function namesAt(connection: Connection, { command, operands, option, team }: Position): Promise<string[]> {
  const takes = command.registeredArguments.map((argument) => argument.name());
  const placeholder = option?.flags.match(/<(\w+)>/)?.[1];
  if (![placeholder, ...takes].some((name) => name === "team" || name === "member")) return [];
  // With no host the store would be opened, and pressing Tab must not create or upgrade it.
  if (!connection.url()) return [];

  const teams = await allTeams(connection);
  const named = teams.find(({ name }) => name === (team ?? operands[0]));
  const [here, ...othersHere] = teamsHere(teams);
  const meant = named ?? (othersHere.length === 0 ? here : undefined);
  const ifTeamLeftOut = takes[0] === "team" && !named ? takes[operands.length + 1] : undefined;
  const wanted = option ? [placeholder] : [takes[operands.length], ifTeamLeftOut];
  const roster = meant && wanted.includes("member") && (await connection.call("team_get", { project_id: meant.id }));
  return [...(wanted.includes("team") ? teams : []), ...(roster ? roster.members : [])].map(({ name }) => name);
}

async function candidates(program: Command, connection: Connection, words: string[]): Promise<string[]> {
  const position = positionAfter(program, words.slice(0, -1));
  const { command, operands, option } = position;
  if (!option && words.at(-1)?.startsWith("-"))
    return command
      .createHelp()
      .visibleOptions(defaultCommandOf(command) ?? command)
      .flatMap(({ long }) => long ?? []);
  if (!option && command.commands.length > 0) return commandsOf(command).map((child) => child.name());
  const choices = (option ?? command.registeredArguments[operands.length])?.argChoices;
  // A host that is down or refuses must not spoil the line that is being typed.
  return (
    choices ?? namesAt(connection, position).catch((error) => (error instanceof Refusal ? [] : Promise.reject(error)))
  );
}

export function completionCommands(program: Command, connection: Connection): void {
  program
    .command("completion")
    .description("print the script that completes commands, flags and names in your shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      `
To turn it on, add a line to your shell's start-up file:
  ~/.bashrc                    eval "$(troupe completion bash)"
  ~/.zshrc, after compinit     eval "$(troupe completion zsh)"
  ~/.config/fish/config.fish   troupe completion fish | source`,
    )
    .action((shell: string) => console.log(SCRIPTS[shell]));

  program.command("complete [words...]", { hidden: true }).action(async (asTyped: string[]) => {
    // No name holds a quote or a backslash, so any is the shell's. Bash makes a word of the = in --team=NAME.
    const words = asTyped
      .filter((word, index) => word !== "=" || index === asTyped.length - 1)
      .map((word) => word.replace(/["'\\]|^=$/g, ""));
    const typed = words.at(-1) ?? "";
    for (const candidate of await candidates(program, connection, words))
      if (candidate.startsWith(typed)) console.log(candidate);
  });
}
