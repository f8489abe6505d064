import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { mortalHost } from "../support/built.ts";
import { runGraph } from "../support/graphs.ts";
import { folder, repository } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { use } from "../support/scripted-model.ts";
import { slowProgram } from "../support/slow-program.ts";

sandboxTest("a host that stalls while it looks for the sandbox does not run a command outside it", async () => {
  const escaped = join(folder(), "escaped");
  const { PATH, stops } = slowProgram("which", "bash");
  const script = { ann: [use("task_submit", { summary: "Done." }), ""] };
  const host = await mortalHost(script, { workspace: repository(), auto_review: false }, () => ({ PATH }));

  const graph = await runGraph(host, [{ key: "a", subject: "Look", check: `touch '${escaped}'; true` }]);

  await stops[0].reached();
  await graph.reaches("completed");
  expect(existsSync(escaped)).toBe(false);
});
