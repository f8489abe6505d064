import { onTestFinished } from "vitest";
import { startHost } from "../../src/host.ts";
import { apiClient, OWNER_TOKEN, TEAM } from "./api.ts";
import { testClock } from "./clock.ts";
import { freshEnvironment } from "./places.ts";
import { scriptedModel } from "./scripted-model.ts";

/** A real host in this process, with a test clock, a scripted model and one team. `script` also adds its members. */
export async function startWorld({ env: extra, team, script = {} } = {}) {
  const model = await scriptedModel();
  const clock = testClock();
  const env = { ...(await freshEnvironment()), ...model.env, TROUPE_TOKEN: OWNER_TOKEN, TROUPE_LOG: "error" };
  Object.assign(env, typeof extra === "function" ? extra(model) : extra);
  const api = apiClient();
  let host;

  async function restart(change, { samePort } = {}) {
    const port = samePort ? Number(new URL(host.url).port) : 0;
    await host?.stop();
    host = await startHost({ env: Object.assign(env, change), clock, port, hostname: "127.0.0.1" });
    await api.attach(host.url);
  }
  await restart();
  onTestFinished(() => host.stop());

  if (team !== null) await api.call("team_create", { name: TEAM, ...team });
  model.script(script);
  for (const name of Object.keys(script)) await api.call("team_member_add", { name });
  return Object.assign(api, { model, clock, env, restart, stop: () => host.stop() });
}
