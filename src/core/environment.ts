import type { Environment } from "./home.ts";

/** What tools need in order to find themselves. Anything not named here could be a secret, and is left out. */
const HARMLESS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|(JAVA|CARGO|RUSTUP|PNPM|VOLTA)_HOME|GOPATH|GOROOT|NVM_DIR|PYENV_ROOT|VIRTUAL_ENV|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|TEMP|TMP)$/i;

export const pick = (env: Environment, names: RegExp): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && names.test(name) ? [[name, value]] : [])),
  );

export const scrubbed = (env: Environment) => pick(env, HARMLESS);
