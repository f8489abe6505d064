import { expect } from "vitest";
import { browserTest, openApp, seriousFindings } from "../support/browser.ts";
import { cloneOn } from "../support/forges/connected.ts";
import { githubStandIn } from "../support/forges/github.ts";
import { workshop } from "../support/graphs.ts";
import { hasSchemas } from "../support/programs.ts";

browserTest.skipIf(!hasSchemas)(
  "a forge is connected in Settings, and a published graph shows its CI and reviews",
  async () => {
    const forge = await githubStandIn();
    const world = await workshop({ workspace: (await cloneOn(forge)).workspace }, undefined, {
      FORGE_TOKEN: forge.token,
    });
    const { graph_id } = await world.finished({ "a.txt": "A\n" });
    const page = await openApp(world, "settings?tab=forge");

    await page.hit("Connect");
    await page.sees("The host has no token");
    await page.write("Token's variable", "FORGE_TOKEN");
    await page.hit("Connect");
    await page.sees("owner/shop, as team");
    await page.go(`graphs/${graph_id}`);
    await page.hit("Open a pull request");
    await page.dialog.hit("Publish");
    await page.region("Pull request").sees("It has no CI results");

    forge.ci(forge.pulls()[0].head.sha, "success");
    forge.review(1, "approve");
    await world.call("graph_publish", { graph_id });
    for (const path of [`graphs/${graph_id}`, "/", "settings?tab=forge"]) {
      await page.go(path);
      await page.sees("CI is green. owner approved it.");
      expect(await seriousFindings(page)).toEqual([]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: `${process.env.SCREENSHOTS}/forge-${path.slice(0, 5).replace("/", "home")}.png`,
        });
    }
  },
);
