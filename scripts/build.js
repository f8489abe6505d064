import { chmodSync, rmSync } from "node:fs";
import { execaSync } from "execa";
import { build } from "vite";
import { writeClientTypes } from "./client-types.js";
import { vendorLibraries } from "./vendor.js";

rmSync("dist", { recursive: true, force: true });
// Types are checked by `npm run typecheck`, so that an install does not wait for it.
const { failed } = execaSync("tsc", ["--noCheck"], { preferLocal: true, stdio: "inherit", reject: false });
if (failed) process.exit(1);
await vendorLibraries();
await writeClientTypes();
await build({ root: "web" });
chmodSync("dist/main.js", 0o755);
