import { existsSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commandWorld } from "../../support/commands.ts";
import { folder, read, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";

const swap = (old_text, new_text, path) => ({ path, old_text, new_text });

test("several edits build on each other, across files, and none is made if one does not fit", async () => {
  const world = await commandWorld({ workspace: repository({ "a.txt": "one\r\ntwo\r\n", "b.txt": "three\n" }) });
  const results = await world.does(
    use("edit_file", { ...swap("one", "1", "a.txt"), more: [swap("three", "3", "b.txt"), swap("absent", "")] }),
    use("edit_file", { ...swap("one", "1", "a.txt"), more: [swap("three", "3", "b.txt"), swap("1\ntwo", "1\n2")] }),
  );
  expect(results).toEqual([
    expect.stringMatching(/^Edit 3, in a.txt.*No edit was made/),
    "Changed a.txt.\nChanged b.txt.",
  ]);
  expect([read(world.workspace, "a.txt"), read(world.workspace, "b.txt")]).toEqual(["1\r\n2\r\n", "3\n"]);
});

test("files are moved and deleted inside the workspace, over nothing, and a link is taken for itself", async () => {
  const [workspace, outside] = [repository({ "a.txt": "a", "b.txt": "b", "dir/c.txt": "c" }), folder({ kept: "kept" })];
  symlinkSync(join(outside, "kept"), join(workspace, "link"));
  symlinkSync(outside, join(workspace, "way-out"));
  const world = await commandWorld({ workspace });
  const refused = [
    use("move_file", { path: "a.txt", to: "b.txt" }),
    use("move_file", { path: "a.txt", to: "way-out/a.txt" }),
    use("move_file", { path: "a.txt", to: ".git/hooks/pre-commit" }),
    use("delete_file", { path: "way-out/kept" }),
    use("delete_file", { path: "dir" }),
    use("delete_file", { path: ".git/HEAD" }),
  ];
  await world.does(
    ...refused,
    use("move_file", { path: "a.txt", to: "new/place.txt" }),
    use("move_file", { path: "link", to: "moved" }),
    use("delete_file", { path: "way-out" }),
    use("delete_file", { path: "b.txt" }),
  );
  const statuses = (await world.turn("ann")).steps.filter(({ tool }) => tool).map(({ status }) => status);
  expect(statuses).toEqual([...refused.map(() => "failed"), "done", "done", "done", "done"]);
  expect([read(workspace, "new/place.txt"), read(outside, "kept")]).toEqual(["a", "kept"]);
  expect(readlinkSync(join(workspace, "moved"))).toBe(join(outside, "kept"));
  expect(["a.txt", "b.txt", "way-out"].filter((name) => existsSync(join(workspace, name)))).toEqual([]);
});

test("a safe member's deletion waits for the operator, who is shown what goes", async () => {
  const world = await commandWorld({ permission: "safe", workspace: repository({ "a.txt": "precious\n" }) });
  await world.start(use("delete_file", { path: "a.txt" }));
  expect(JSON.stringify(await world.approval("action"))).toContain("-precious");
  await world.decide({ verdict: "reject" });
  await world.results();
  expect(read(world.workspace, "a.txt")).toBe("precious\n");
});

test("a file that is moved to a folder keeps its name", async () => {
  const world = await commandWorld({ workspace: repository({ "a.txt": "a", "b.txt": "b", "dir/c.txt": "c" }) });
  const results = await world.does(
    use("move_file", { path: "a.txt", to: "dir" }),
    use("move_file", { path: "b.txt", to: "new/" }),
  );
  expect(results).toEqual(["Moved a.txt to dir/a.txt.", "Moved b.txt to new/b.txt."]);
});
