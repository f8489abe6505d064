import { commit, folder, git, repository } from "./places.ts";
import { hasLfs } from "./programs.ts";
import { sandboxTest } from "./sandbox.ts";

/** A repository with a submodule at vendor/lib, which has two commits and is at the first. */
export function withSubmodule(files = { "app.txt": "app\n" }) {
  const library = repository({ "lib.txt": "one\n" });
  commit(library, { "lib.txt": "two\n" });
  const workspace = repository(files);
  git(workspace, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "vendor/lib");
  git(`${workspace}/vendor/lib`, "checkout", "-q", "HEAD~");
  commit(workspace, {});
  return { workspace, newer: git(library, "rev-parse", "HEAD") };
}

export const lfsTest = sandboxTest.skipIf(!hasLfs);

export function withLfs() {
  const workspace = folder();
  git(workspace, "init", "-q", "-b", "main");
  git(workspace, "lfs", "install", "--local");
  commit(workspace, { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "old.bin": "old content\n" });
  return workspace;
}
