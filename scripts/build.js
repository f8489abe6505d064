import { chmodSync, rmSync } from "node:fs";
import { execaSync } from "execa";
import { build } from "vite";
import { writeClientTypes } from "./client-types.js";

rmSync("dist", { recursive: true, force: true });
const { failed } = execaSync("tsc", { preferLocal: true, stdio: "inherit", reject: false });
if (failed) process.exit(1);
await writeClientTypes();
await build({ root: "web" });
chmodSync("dist/main.js", 0o755);
