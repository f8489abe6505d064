import type { Environment } from "./home.ts";

/** What tools need in order to find themselves. Anything not named here could be a secret, and is left out. */
const HARMLESS = new RegExp(
  `^(${[
    "PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\\w+|TZ|TMPDIR|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)",
    "(JAVA|CARGO|RUSTUP|PNPM|VOLTA)_HOME|GOPATH|GOROOT|(NVM|ASDF|ASDF_DATA|MISE_DATA)_DIR|(PYENV|RBENV)_ROOT|VIRTUAL_ENV",
    "SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_CERT",
    "SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|TEMP|TMP",
  ].join("|")})$`,
  "i",
);

export const pick = (env: Environment, names: RegExp): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && names.test(name) ? [[name, value]] : [])),
  );

export const scrubbed = (env: Environment) => pick(env, HARMLESS);
