/** Nothing that a shell would expand, chain or redirect. */
const PLAIN_ARGUMENTS = /^[\w@%+=:,./ -]*$/;

/** Whether a profile's list covers a command: exactly, or as `PREFIX *` followed by plain arguments. */
export function isAllowedCommand(allowed: readonly string[], command: string): boolean {
  return allowed.some((entry) => {
    if (!entry.endsWith(" *")) return entry === command;
    const prefix = entry.slice(0, -1);
    return `${command} `.startsWith(prefix) && PLAIN_ARGUMENTS.test(command.slice(prefix.length));
  });
}
