import { expect } from "vitest";
import { apiClient } from "../support/api.ts";
import { cli, mortalHost } from "../support/built.ts";
import { cloneOn } from "../support/forges/connected.ts";
import { githubStandIn } from "../support/forges/github.ts";
import { builds, plans } from "../support/goals.ts";
import { change } from "../support/graphs.ts";
import { folder, test } from "../support/places.ts";
import { hasSchemas } from "../support/programs.ts";

test.skipIf(!hasSchemas)(
  "with two hosts, each write happens once, even when the one that polls is killed in the middle of one",
  async () => {
    const forge = await githubStandIn();
    const { network, workspace } = await cloneOn(forge);
    const first = await mortalHost({ dev: builds({ "a.txt": "A\n" }) }, { workspace, permission: "edits" }, () => ({
      FORGE_TOKEN: forge.token,
      TROUPE_LEASE: "3s",
    }));
    first.model.script({ Coordinator: plans("Letters", [change("a", "dev")]) });
    await first.call("forge_connect", { token_env: "FORGE_TOKEN", poll: 0.1 });
    const another = () => cli({ ...first.env, TROUPE_HOME: folder() }).serve();

    const killed = network.losesAnswerTo(/POST .*\/comments$/, () => first.kill());
    const issue = forge.openIssue("Add a letter", "Any.");
    forge.label(issue);
    await killed;
    const [{ url }] = await Promise.all([another(), another()]);
    const survivor = apiClient();
    await survivor.attach(url);
    await expect.poll(() => forge.comments(issue).join(), { timeout: 60_000 }).toContain("is open");

    const posts = network.calls
      .filter(({ line, status }) => line.startsWith("POST") && status === 201)
      .map(({ line }) => line.split("/").at(-1));
    expect(posts).toEqual(["labels", "comments", "pulls"]);
    expect((await survivor.call("goal_list")).items).toHaveLength(1);
  },
);
