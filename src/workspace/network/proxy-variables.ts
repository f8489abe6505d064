import { pick } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";

/** The user's own proxy settings, for a command that reaches the network directly. */
export const hostProxyVariables = (env: Environment) => pick(env, /^(HTTPS?|ALL|NO)_PROXY$/i);

/** Points each common tool at the gateway. Java and Yarn have spellings of their own, and Node must be asked. */
export function gatewayVariables(port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const usual = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "localhost,127.0.0.1,::1" };
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value])),
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    GRADLE_OPTS: java.join(" "),
    MAVEN_OPTS: [...java, "-Daether.connector.http.useSystemProperties=true"].join(" "),
  };
}
